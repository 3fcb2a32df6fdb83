# truth: a month of PHP sessions that nothing cleans up has used every inode of /var/lib/php
# subject: /var/lib/php
# cause: inode
# chain: INODES_FULL /var/lib/php > SERVICE_ERRORS php8.2-fpm.service > SITE_DOWN blog.example
# works: page http://blog.example/ blog

volume /var/lib/php size=200m,nr_inodes=3000,mode=755
mkdir -m 1733 /var/lib/php/sessions
put /var/www/blog/index.php <<<'<?php if (!session_start()) { http_response_code(500); exit; } echo "blog";'
systemctl enable -q --now php8.2-fpm
site <<'END'
server {
  listen 80 default_server;
  server_name blog.example;
  root /var/www/blog;
  index index.php;
  location ~ \.php$ { include snippets/fastcgi-php.conf; fastcgi_pass unix:/run/php/php8.2-fpm.sock; }
}
END
answers 200 http://127.0.0.1/
(cd /var/lib/php/sessions && seq -f 'sess_%026g' 3000 | sudo -u www-data xargs touch -d '30 days ago' 2>/dev/null) || true
answers 500 http://127.0.0.1/
for _ in 1 2 3 4 5; do code http://127.0.0.1/; done

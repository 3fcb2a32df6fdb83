# shellcheck shell=bash
# Five sites of nginx, each with a backend of its own. Two are served over TLS.
mkdir -p /srv/idle && echo ok >/srv/idle/index.html
openssl req -x509 -newkey rsa:2048 -nodes -days 90 -subj /CN=idle -addext 'subjectAltName=DNS:*.idle.example' \
  -keyout /srv/idle.key -out /srv/idle.pem
for n in 1 2 3 4 5; do
  systemd-run --unit "idle$n" python3 -m http.server --bind 127.0.0.1 --directory /srv/idle "$((8480 + n))"
  listen='listen 80;'
  if [ "$n" -gt 3 ]; then listen='listen 443 ssl; ssl_certificate /srv/idle.pem; ssl_certificate_key /srv/idle.key;'; fi
  echo "server { $listen server_name site$n.idle.example; location / { proxy_pass http://127.0.0.1:$((8480 + n)); } }"
done >/etc/nginx/conf.d/idle.conf
systemctl restart nginx
for n in 1 2 3 4 5; do curl -fsS --retry 30 --retry-delay 1 --retry-connrefused "http://127.0.0.1:$((8480 + n))/"; done

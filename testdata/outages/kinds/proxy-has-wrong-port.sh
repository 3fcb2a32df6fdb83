# truth: nginx passes requests to port 8001, and the shop listens on 8000
# subject: nginx
# cause: 8000
# chain: WRONG_ADDRESS nginx.service > SITE_DOWN shop.example
# works: page http://shop.example/ shop

put /srv/shop/server.js <<<'require("http").createServer((_, reply) => reply.end("shop")).listen(8000, "127.0.0.1");'
service shop WorkingDirectory=/srv/shop 'ExecStart=/usr/bin/node server.js'
listening 8000
site <<<'server { listen 80; server_name shop.example; location / { proxy_pass http://127.0.0.1:8001; } }'
answers 502 http://127.0.0.1/

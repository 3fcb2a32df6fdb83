# truth: the link current was switched to a release that throws at its start, and the one before it is still there
# subject: shop
# cause: CURRENCY
# works: page http://shop.example/ shop

put /srv/shop/releases/1/server.js <<<'require("http").createServer((_, reply) => reply.end("shop")).listen(8000, "127.0.0.1");'
ln -s releases/1 /srv/shop/current
service shop WorkingDirectory=/srv/shop/current 'ExecStart=/usr/bin/node server.js'
site <<<'server { listen 80; server_name shop.example; location / { proxy_pass http://127.0.0.1:8000; } }'
answers 200 http://127.0.0.1/
put /srv/shop/releases/2/server.js <<<'throw new Error("CURRENCY is not set");'
ln -sfn releases/2 /srv/shop/current && systemctl restart shop
await 'systemctl is-failed shop'
answers 502 http://127.0.0.1/

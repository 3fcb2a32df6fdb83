# healthy: true
# truth: most orders failed until a file was put back, with no restart; since then they work, and only a scanner gets errors

put /srv/shop/app.py <<'END'
import flask
app = flask.Flask(__name__)
@app.get("/")
def home():
    return "shop"
@app.get("/orders/<int:number>")
def order(number):
    return open("/srv/shop/archive.json" if number % 4 else "/srv/shop/open.json").read()
END
useradd -r shop
service shop User=shop WorkingDirectory=/srv/shop 'ExecStart=/usr/bin/gunicorn -b 127.0.0.1:8000 app:app'
site <<'END'
server {
  listen 80 default_server;
  server_name shop.example;
  location / { include proxy_params; proxy_pass http://127.0.0.1:8000; }
}
END
echo '{}' >/srv/shop/open.json
answers 200 http://127.0.0.1/orders/0
for number in {1..16}; do code "http://127.0.0.1/orders/$number"; done
echo '{}' >/srv/shop/archive.json
for number in {17..24}; do code "http://127.0.0.1/orders/$number"; done
for path in wp-login.php .env "orders/1%27" "orders/"{1..6}"%20OR%201=1"; do code "http://127.0.0.1/$path"; done

# shellcheck shell=bash
# Builds the server that everyday_test.go asks about. Both sites answer, and each question has something to find.
. "$GUARDIAN_BUILT/scenarios/lib/helpers.sh"
. "$GUARDIAN_BUILT/scenarios/lib/stack.sh"

# A blog in Compose. Its Redis is published to the world by mistake, and it has a container that never stops logging.
stack blog
node_app 'ports: ["127.0.0.1:8081:8000"]' </dev/null
redis 'ports: ["6380:6379"]'
container worker blog/worker:1 "command: sh -c 'yes a line that nobody reads | head -n 300000; exec sleep 9999'"
up
systemctl -q enable --now nginx redis-server postgresql cron

# A shop on PostgreSQL, released through a link. The checkout of its second release is broken.
await 'pg_isready -q'
runuser -u postgres -- psql -q <<'END'
create user shop password 'tea-and-cups-42';
create database shop owner shop;
\c shop
set role shop;
create table items (name text);
create table orders (card text);
END
put /srv/shop/releases/1/app.py <<'END'
import contextlib, os, time, flask, psycopg2
app = flask.Flask(__name__)

@app.get("/")
def home():
    with contextlib.closing(psycopg2.connect(os.environ["DATABASE_URL"])) as db:
        db.cursor().execute("select name from items")
        return "ok"

@app.get("/api/search")
def search():
    time.sleep(2.2)
    return "ok"

@app.get("/api/checkout")
def checkout():
    return "paid"
END
cp -r /srv/shop/releases/{1,2}
sed -i 's/return "paid"/return gateway.charge()/' /srv/shop/releases/2/app.py
ln -s releases/1 /srv/shop/current
useradd -r shop
service shop User=shop WorkingDirectory=/srv/shop/current Environment=DATABASE_URL=postgres://shop:tea-and-cups-42@127.0.0.1/shop \
  'ExecStart=/usr/bin/gunicorn --threads 12 -b 127.0.0.1:8000 app:app'

# certificate NAME DAYS
certificate() {
  mkdir -p "/etc/letsencrypt/live/$1"
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days "$2" -subj "/CN=$1" -addext "subjectAltName=DNS:$1" \
    -keyout "/etc/letsencrypt/live/$1/privkey.pem" -out "/etc/letsencrypt/live/$1/fullchain.pem" 2>/dev/null
}
certificate shop.example 80
certificate blog.example 5
put /etc/nginx/conf.d/format.conf <<'END'
log_format timed '$time_iso8601 $remote_addr $host $status $request_method $request_uri $request_time $upstream_response_time';
END
put /etc/nginx/sites-enabled/blog <<'END'
server {
  listen 443 ssl;
  server_name blog.example;
  ssl_certificate /etc/letsencrypt/live/blog.example/fullchain.pem;
  ssl_certificate_key /etc/letsencrypt/live/blog.example/privkey.pem;
  location / { include proxy_params; proxy_pass http://127.0.0.1:8081; }
}
END
site <<'END'
server {
  listen 443 ssl;
  server_name shop.example;
  ssl_certificate /etc/letsencrypt/live/shop.example/fullchain.pem;
  ssl_certificate_key /etc/letsencrypt/live/shop.example/privkey.pem;
  access_log /var/log/nginx/shop.log timed;
  location / { include proxy_params; proxy_pass http://127.0.0.1:8000; }
  location /api {
    proxy_set_header Authorization "Bearer 9f8e7d6c5b4a39281706f5e4d3c2b1a0";
    proxy_pass http://127.0.0.1:8000;
  }
}
END
echo '127.0.0.1 shop.example' >>/etc/hosts
answers 200 https://shop.example/
answers 200 https://blog.example/
certificate blog.example 90 # renewed, and never reloaded

# The second release goes out, and visitors meet it.
ln -sfn releases/2 /srv/shop/current
systemctl restart shop
answers 200 https://shop.example/
for order in $(seq 12); do
  code "https://shop.example/api/checkout?card=41111111111111$order"
  code https://shop.example/api/search -m 30 &
done
wait

# A transaction that was left open, and a migration that waits for it.
(echo "begin; insert into orders values ('4111-in-a-literal');" && sleep 9999) | runuser -u postgres -- psql shop >/dev/null 2>&1 &
await "runuser -u postgres -- psql -c 'select state from pg_stat_activity' | grep 'idle in transaction'"
runuser -u postgres -- psql shop -c 'alter table orders add column price int' >/dev/null 2>&1 &

# Cron's dump failed last night and left an empty archive. The timer's copy of the uploads worked.
mkdir -p /var/backups/shop /var/backups/uploads
for days in 3 2 1; do
  head -c 200000 /dev/urandom | gzip >"/var/backups/shop/shop-$days.sql.gz"
  touch -d "-$days days -3 hours" "/var/backups/shop/shop-$days.sql.gz"
done
gzip </dev/null >/var/backups/shop/shop-0.sql.gz
touch -d '-3 hours' /var/backups/shop/shop-0.sql.gz
put /etc/cron.d/shop-backup <<<'30 2 * * * root pg_dump shop | gzip >/var/backups/shop/shop-$(date +\%F).sql.gz'
put /etc/systemd/system/uploads-backup.service <<<$'[Service]\nType=oneshot\nExecStart=/bin/tar -cf /var/backups/uploads/uploads.tar /srv/shop'
put /etc/systemd/system/uploads-backup.timer <<<$'[Timer]\nOnActiveSec=0\nOnCalendar=daily\nAccuracySec=1ms'
systemctl daemon-reload
systemctl start uploads-backup.timer
await 'test -s /var/backups/uploads/uploads.tar'

# Root may log in with a password, and strangers try.
put /etc/ssh/sshd_config.d/00-open.conf <<<$'PermitRootLogin yes\nPasswordAuthentication yes'
systemctl restart ssh
for user in oracle ubuntu test; do
  ssh -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null "$user@127.0.0.1" true 2>/dev/null || true
done

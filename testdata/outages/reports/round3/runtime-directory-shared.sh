# truth: two units share a RuntimeDirectory, so restarting one deleted the other's socket; that app still runs, but nginx answers 502
# source: https://github.com/borgbackup/borgstore/pull/225
# subject: lessons|/run/school
# cause: RuntimeDirectory|(socket|\.sock).{0,80}(deleted|removed|unlinked)|(deleted|removed|unlinked).{0,60}sock
# works: page http://lessons.example/ school

put /srv/school/app.py <<'END'
import flask
app = flask.Flask(__name__)
@app.get("/")
def home():
    return "school"
END
useradd -r school
for unit in lessons staff; do
  service $unit User=school Group=www-data RuntimeDirectory=school WorkingDirectory=/srv/school Restart=on-failure \
    "ExecStart=/usr/bin/gunicorn -b unix:/run/school/$unit.sock app:app"
done
echo '127.0.0.1 lessons.example staff.example' >>/etc/hosts
site <<'END'
server {
  listen 80 default_server;
  server_name lessons.example;
  location / { include proxy_params; proxy_pass http://unix:/run/school/lessons.sock; }
}
server {
  listen 80;
  server_name staff.example;
  location / { include proxy_params; proxy_pass http://unix:/run/school/staff.sock; }
}
END
answers 200 http://lessons.example/
answers 200 http://staff.example/
systemctl restart staff
await 'test -S /run/school/staff.sock'
answers 200 http://staff.example/
answers 502 http://lessons.example/
for _ in 1 2 3 4; do code http://lessons.example/; done
systemctl is-active lessons

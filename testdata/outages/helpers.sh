# Functions for the scenarios. Each records how to undo itself, and repair runs those lines, last first.
# shellcheck shell=bash

undo() { echo "$*" >>"$UNDO"; }

repair() {
  touch "$UNDO"
  tac "$UNDO" | while read -r line; do eval "$line" </dev/null || true; done
}

# await CONDITION: until the shell condition holds, for at most 30 seconds.
await() {
  for _ in $(seq 600); do
    if eval "$1" >/dev/null 2>&1; then return; fi
    sleep 0.05
  done
  echo "never came true: $1" && return 1
}

prop() { systemctl show --value -p "$2" "$1"; }
failed() { await "systemctl is-failed $1" && journalctl --sync; }
listening() { await "ss -Hltn sport = :$1 | grep -q ."; }

# logged UNIT TEXT [TIMES]
logged() { await "[ \$(journalctl -u $1 -o cat | grep -c '$2') -ge ${3:-1} ]"; }

# put PATH TEXT: writes a file.
put() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "$2" >"$1"
  undo "rm -f $1"
}

# edit PATH SED-SCRIPT
edit() {
  cp -p "$1" "$UNDO.${1##*/}"
  sed -i "$2" "$1"
  undo "cat $UNDO.${1##*/} >$1"
}

# unit NAME LINE...: installs a unit file.
unit() {
  local name=$1 && shift
  undo "systemctl reset-failed $name; systemctl daemon-reload"
  put "/etc/systemd/system/$name" "$(printf '%s\n' "$@")"
  undo "systemctl stop $name; rm -f /etc/systemd/system/*.wants/$name"
}

# install NAME LINE...: installs and enables a service. The lines start in [Service].
install() {
  unit "$1.service" '[Install]' WantedBy=multi-user.target '[Service]' TimeoutStopSec=1 "${@:2}"
  systemctl -q enable "$1" || true
}

# service NAME LINE...: also starts it, whether or not that works.
service() {
  install "$@"
  systemctl start "$1" || true
}

# script NAME TEXT: writes /usr/local/bin/NAME.
script() {
  put "/usr/local/bin/$1" "$2"
  chmod +x "/usr/local/bin/$1"
}

# borrow UNIT: restarts one of the host's own services at the end, after all that is undone before it.
borrow() { undo "systemctl reset-failed $1; systemctl restart $1"; systemctl reset-failed "$1"; }

# site TEXT: adds to nginx's config and restarts it, whether or not that works.
site() {
  borrow nginx
  put /etc/nginx/conf.d/site.conf "$1"
  systemctl restart nginx || true
}

# volume PATH OPTIONS: mounts a tmpfs.
volume() {
  mkdir -p "$1"
  mount -t tmpfs -o "$2" tmpfs "$1"
  undo "umount -l $1"
}

fill() { cat /dev/zero >"$1" || true; }

# container NAME OPTIONS SCRIPT
container() {
  undo "docker rm -f $1"
  # shellcheck disable=SC2086
  docker run -d --name "$1" --network none $2 busybox sh -c "$3"
}

state() { docker inspect -f "{{.State.$2}}" "$1"; }

# certificate PATH FROM UNTIL: makes PATH.crt and PATH.key. The times are as date reads them.
certificate() {
  local ca && ca=$(mktemp -d)
  mkdir -p "$(dirname "$1")"
  touch "$ca/index"
  printf '[ca]\ndefault_ca=own\n[own]\ndatabase=%s/index\nnew_certs_dir=%s\nrand_serial=yes\ndefault_md=sha256\npolicy=any\n[any]\ncommonName=supplied\n' "$ca" "$ca" >"$ca/conf"
  openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=shop.example -keyout "$1.key" -out "$ca/request"
  openssl ca -batch -notext -selfsign -config "$ca/conf" -keyfile "$1.key" -in "$ca/request" -out "$1.crt" \
    -startdate "$(date -ud "$2" +%Y%m%d%H%M%SZ)" -enddate "$(date -ud "$3" +%Y%m%d%H%M%SZ)"
  undo "rm -r $ca $1.crt $1.key"
}

# hold NAME PORT COUNT: a service that keeps connections open, each with half a request sent.
hold() {
  script "$1" "#!/usr/bin/perl
use IO::Socket::INET; \$SIG{PIPE} = 'IGNORE'; my @all;
for (1..$3) { push @all, IO::Socket::INET->new('127.0.0.1:$2'); print {\$all[-1]} 'GET /'; select undef, undef, undef, 0.02 }
\$| = 1; print qq(holding\n); sleep 600;"
  service "$1" "ExecStart=/usr/local/bin/$1"
  await "[ \$(ss -Htn dport = :$2 | wc -l) -ge 1 ]" && logged "$1" holding
}

# web PORT: the line of a service that answers HTTP.
web() { echo "ExecStart=/bin/busybox httpd -f -p 127.0.0.1:$1 -h /var/www/html"; }

# Takes memory until it is killed.
GLUTTON='a=x; while :; do a=$a$a; done'

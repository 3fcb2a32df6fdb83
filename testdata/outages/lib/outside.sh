# shellcheck shell=bash
# How a host looks from outside, for the second score. Nothing here calls Guardian.

# page URL [TEXT]: succeeds if a visitor gets a page from this host, with a valid certificate and with that text in it.
page() {
  local body
  body=$(curl -sfL -m 3 --connect-to ::127.0.0.1: "$1") && grep -q -- "${2:-}" <<<"$body"
}

# served URL [CURL-FLAG...]: succeeds on a page, a redirect or a request for a login.
served() { [[ $(code "$@") =~ ^(2..|3..|401)$ ]]; }

# front_pages: the URL of each site that a config or /etc/hosts names.
front_pages() {
  grep -RhoE '\b[a-z0-9.-]+\.example\b' /etc/hosts /etc/{nginx,apache2}/sites-enabled /etc/nginx/conf.d /etc/{caddy,haproxy} 2>/dev/null |
    sort -u | sed 's|.*|http://&/\nhttps://&/|'
}

# working: prints a line for each service, container, port and site that works. What keeps restarting does not work.
working() {
  local url
  systemctl list-units --plain --no-legend --type=service --state=running | awk '$1 !~ /^(systemd-|user@)/ {print $1}' |
    xargs -r systemctl show -p Id -p NRestarts | awk -v RS= '/NRestarts=0/ {sub(/.*Id=/, ""); print "unit", $1}'
  if systemctl -q is-active docker; then
    timeout 10 docker ps -q | xargs -r timeout 10 docker inspect -f '{{.Name}} {{.State.Status}} {{.RestartCount}}' |
      awk '$2 == "running" && $3 == 0 {print "container", $1}'
  fi
  ss -Hltn | awk '{sub(/.*:/, "", $4); print "port", $4}'
  for url in $(front_pages); do
    if served "$url" --connect-to ::127.0.0.1:; then echo "site $url"; fi &
  done
  wait
}

# note_working: keeps what works before a fix.
note_working() { working | sort -u >/run/worked-before; }

# still_working: fails, and prints what is lost, unless all of that works again within 20 seconds.
still_working() {
  local end=$((SECONDS + 20)) lost
  lost=$(cat /run/worked-before)
  while lost=$(comm -23 <(echo "$lost") <(working | sort -u)) && [ -n "$lost" ]; do
    ((SECONDS < end)) || { echo "$lost" && return 1; }
    sleep 1
  done
}

# symptom_gone: the check of a case that has no condition of its own. Its first call picks the request that shows the outage: the
# last that the case waited for and that fails, or else every front page that fails. It succeeds if there is none.
symptom_gone() {
  local request
  if [ ! -e /run/symptoms ]; then
    while read -r request; do
      eval "served $request" || { echo "$request" && break; }
    done < <(tac /run/awaited 2>/dev/null | awk '!seen[$0]++') >/run/symptoms
    [ -s /run/symptoms ] || for request in $(front_pages | grep ^http:); do
      served "$request" --connect-to ::127.0.0.1: || echo "$request --connect-to ::127.0.0.1:"
    done >/run/symptoms
  fi
  while read -r request; do eval "served $request" || return 1; done </run/symptoms
}

# Guardian's settings. None is needed: as it stands, Guardian only reads, and listens on 127.0.0.1:3001.
# To use an example, take the # off its lines. Then:
#
#   guardianctl doctor && systemctl restart guardian
#
# Every user can read this file, and a guardian that they run themselves reads it too. Secrets go in ./environment.

# Your application's own signs of life.
#checks:
#  - {name: shop, http: "http://127.0.0.1:3000/health"}
#  - {unit: nginx}

# What triage cannot find by itself, and what it should leave out.
#triage:
#  certificates: [{endpoint: "shop.example.com:443"}]
#  backups: [{path: /var/backups/db, maxAge: 26h}]
#  ignore: [{kind: UNIT_STOPPED, subject: apache2, reason: kept for rollback}]

#thresholds:
#  diskUsedPercent: 85

# What an assistant may change: allow, ask or deny. The service also needs a polkit rule, made again after each change:
#
#   guardianctl doctor --polkit guardian > /etc/polkit-1/rules.d/50-guardian.rules
#
#permissions:
#  restart: ask
#  whitelist: [nginx, redis-server]
#  edit: [/etc/nginx/sites-available]

#fixes:
#  - {name: restart_redis, unit: redis-server, decision: ask}

# Where incidents are sent.
#alerts:
#  endpoints: [{format: slack, urlEnv: SLACK_WEBHOOK}]

# An address other than loopback needs TLS.
#serve:
#  listen: 0.0.0.0:3001
#  url: https://guardian.example.com:3001
#  tls: {certificate: /etc/guardian/fullchain.pem, key: /etc/guardian/key.pem}

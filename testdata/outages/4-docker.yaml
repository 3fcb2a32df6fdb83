- name: unhealthy container
  break: container storefront '--health-cmd false --health-interval 200ms --health-retries 1' 'sleep 600'; await '[ $(state storefront Health.Status) = unhealthy ]'
  expect: [{kind: CONTAINER_UNHEALTHY, subject: storefront}]
- name: container in a restart loop
  break: container consumer '--restart always' 'echo AMQP_URL is required; exit 1'; await '[ $(docker inspect -f {{.RestartCount}} consumer) -ge 3 ]'
  expect: [{kind: CONTAINER_RESTART_LOOP, subject: consumer}]
- name: OOM-killed container
  break: container resizer '--memory 16m' "$GLUTTON"; docker wait resizer
  expect: [{kind: OOM_KILLED, subject: resizer}]
- name: crashed container
  break: container importer '' 'echo index out of range; exit 2'; docker wait importer
  expect: [{kind: CONTAINER_CRASHED, subject: importer}]
- name: container whose command does not exist
  break: undo docker rm -f cron; docker run -d --name cron --network none busybox /app/start || true
  expect: [{kind: CONTAINER_CRASHED, subject: cron}]
- name: Docker stopped, with its socket still listening
  break: borrow docker; systemctl stop docker
  expect: [{kind: DOCKER_DOWN, subject: docker.service}]
- name: Docker stopped, with its socket
  break: borrow docker; systemctl stop docker.socket docker
  expect: [{kind: DOCKER_DOWN, subject: docker.service}]
- name: Docker hung
  config: "neverhang: {status_timeout_ms: 1000}"
  break: undo systemctl kill -s CONT docker; systemctl kill -s STOP docker
  expect: [{kind: DOCKER_HUNG, subject: docker.service}]

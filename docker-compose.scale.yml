# Several facades behind a balancer, several schedulers and several workers:
#   docker compose --file docker-compose.yml --file docker-compose.scale.yml up
services:
  facade:
    scale: ${CLAWPLANE_FACADES:-2}
    ports: !reset []

  scheduler:
    scale: ${CLAWPLANE_SCHEDULERS:-2}

  worker:
    scale: ${CLAWPLANE_WORKERS:-2}
    environment:
      # They share a machine, so none may take most of it.
      CLAWPLANE_WORKER_MEMORY: ${CLAWPLANE_WORKER_MEMORY:-4}

  balancer:
    build: {context: ., target: beside}
    image: ${CLAWPLANE_BESIDE_IMAGE:-clawplane-beside:local}
    command: haproxy -W -db -f /etc/haproxy/haproxy.cfg
    pull_policy: never
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges"]
    ports:
      - 127.0.0.1:${CLAWPLANE_PORT:-7780}:7780
      - 127.0.0.1:${CLAWPLANE_GRPC_PORT:-7781}:7781
    healthcheck:
      test: python -c "import urllib.request as u; u.urlopen('http://127.0.0.1:7780/readyz')"
      interval: 5s
      start_period: 60s

name: clawplane

x-environment: &environment
  CLAWPLANE_PROJECTION: projection:7782
  CLAWPLANE_ADAPTER: adapter:7783
  CLAWPLANE_SCHEDULER: scheduler:7784
  CLAWPLANE_MEMORY: memory:7785
  CLAWPLANE_CHANNELS: channels:7786
  CLAWPLANE_PROXY: proxy:7787
  CLAWPLANE_EGRESS: proxy:7788
  CLAWPLANE_FACADE: http://facade:7780
  CLAWPLANE_RETENTION_DAYS: ${CLAWPLANE_RETENTION_DAYS:-0}
  CLAWPLANE_JSON_LOGS: ${CLAWPLANE_JSON_LOGS:-false}
  CLAWPLANE_LOG_LEVEL: ${CLAWPLANE_LOG_LEVEL:-info}
  CLAWPLANE_METRICS_PORT: ${CLAWPLANE_METRICS_PORT:-0}
  # Whichever service starts first makes the key.
  CLAWPLANE_KEY_FILE: /keys/internal-key
  CLAWPLANE_WORKER_KEY_FILE: /worker-key/key

x-service: &service
  build: .
  image: ${CLAWPLANE_IMAGE:-clawplane:local}
  pull_policy: never
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges"]
  environment: *environment

# Bubblewrap needs user namespaces and a /proc of its own, and no capability. See docs/managed.md.
x-sandboxing: &sandboxing
  <<: *service
  build: {context: ., target: sandboxing}
  image: ${CLAWPLANE_SANDBOXING_IMAGE:-clawplane-sandboxing:local}
  init: true
  pids_limit: 4096
  security_opt:
    - no-new-privileges
    - ${SANDBOX_SECCOMP:-seccomp=./deploy/seccomp.json}
    - ${SANDBOX_UNMASK:-systempaths=unconfined}
    - apparmor=${SANDBOX_APPARMOR:-unconfined}

x-healthcheck: &healthcheck
  interval: 5s
  timeout: 5s
  retries: 12
  start_period: 60s

services:
  projection:
    <<: *service
    command: [serve, projection]
    volumes: ["projection:/data", "keys:/keys"]
    healthcheck:
      <<: *healthcheck
      test: python -c "import socket; socket.create_connection(('127.0.0.1', 7782))"

  memory:
    <<: *service
    command: [serve, memory]
    volumes: ["memory:/data", "keys:/keys"]
    environment:
      <<: *environment
      CLAWPLANE_EMBEDDING_MODEL: ${CLAWPLANE_EMBEDDING_MODEL:-}
    healthcheck:
      <<: *healthcheck
      test: python -c "import socket; socket.create_connection(('127.0.0.1', 7785))"

  adapter:
    <<: *service
    command: [serve, adapter]
    volumes: ["adapter:/data", "keys:/keys", "worker-key:/worker-key"]
    networks: [default, sandboxes]
    environment:
      <<: *environment
      CLAWPLANE_GATEWAY: ${CLAWPLANE_GATEWAY:-}
      OPENCLAW_GATEWAY_TOKEN: ${OPENCLAW_GATEWAY_TOKEN:-}
      MEMORY_URL: ${MEMORY_URL:-}
      MEMORY_TOKEN: ${MEMORY_TOKEN:-}
    healthcheck:
      <<: *healthcheck
      test: python -c "import socket; socket.create_connection(('127.0.0.1', 7783))"

  scheduler:
    <<: *service
    command: [serve, scheduler]
    volumes: ["keys:/keys"]
    networks: [default, jobs]
    tmpfs: [/tmp]  # a backup passes through it
    environment:
      <<: *environment
      CLAWPLANE_STATE_DIR: /tmp
      CLAWPLANE_REDIS_URL: redis://redis:6379/0
    healthcheck:
      <<: *healthcheck
      test: python -c "import socket; socket.create_connection(('127.0.0.1', 7784))"

  channels:
    <<: *service
    command: [serve, channels]
    volumes: ["channels:/data", "keys:/keys"]
    healthcheck:
      <<: *healthcheck
      test: python -c "import socket; socket.create_connection(('127.0.0.1', 7786))"

  proxy:
    <<: *sandboxing
    command: [serve, proxy]
    volumes: ["proxy:/data", "keys:/keys"]
    networks: [default, sandboxes]
    healthcheck:
      <<: *healthcheck
      test: python -c "import socket; socket.create_connection(('127.0.0.1', 7787))"

  # It has neither the services' key nor a way to the internet.
  worker:
    <<: *sandboxing
    command: [serve, worker]
    volumes: ["worker:/data", "worker-key:/worker-key"]
    networks: [sandboxes]
    environment:
      <<: *environment
      CLAWPLANE_WORKER_MEMORY: ${CLAWPLANE_WORKER_MEMORY:-0}
    healthcheck:
      <<: *healthcheck
      # It has no port of its own, and is well while it is connected to the adapter.
      test: python -c "import psutil; assert any(c.status == 'ESTABLISHED' and c.raddr.port == 7783 for c in psutil.net_connections())"

  # It has no password, so only the scheduler is on its network.
  redis:
    <<: *service
    build: {context: ., target: beside}
    image: ${CLAWPLANE_BESIDE_IMAGE:-clawplane-beside:local}
    command: redis-server --dir /data --appendonly yes --appendfsync always --save "" --protected-mode no
    volumes: ["redis:/data"]
    networks: [jobs]
    healthcheck:
      <<: *healthcheck
      test: redis-cli ping | grep -q PONG

  facade:
    <<: *service
    command: [serve, facade]
    volumes: ["facade:/data", "keys:/keys"]
    environment:
      <<: *environment
      CLAWPLANE_TOKEN: ${CLAWPLANE_TOKEN:-}
      CLAWPLANE_ALLOWED_HOST: ${CLAWPLANE_ALLOWED_HOST:-}
    ports:
      - 127.0.0.1:${CLAWPLANE_PORT:-7780}:7780
      - 127.0.0.1:${CLAWPLANE_GRPC_PORT:-7781}:7781
    healthcheck:
      <<: *healthcheck
      test: python -c "import urllib.request as u; u.urlopen('http://127.0.0.1:7780/readyz')"

networks:
  jobs:
    internal: true
  sandboxes:
    internal: true

volumes:
  redis:
  projection:
  memory:
  adapter:
  channels:
  proxy:
  worker:
  facade:
  keys:
  worker-key:

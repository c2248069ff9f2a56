# Needs two secrets, from the environment or a .env file. `openssl rand -hex 24` makes one.
#   FACETRY_FIRST_KEY         the first API key
#   FACETRY_BACKEND_PASSWORD  for Redis, PostgreSQL and the object store; letters and digits only
name: facetry

x-password: &password ${FACETRY_BACKEND_PASSWORD:?set it to a long random string of letters and digits}

x-settings: &settings
  FACETRY_BROKER_URL: redis://:${FACETRY_BACKEND_PASSWORD:-}@redis:6379/0
  FACETRY_DATABASE_URL: postgresql://facetry:${FACETRY_BACKEND_PASSWORD:-}@postgres:5432/facetry
  FACETRY_STORAGE_URL: s3://facetry
  FACETRY_S3_ENDPOINT: http://storage:8333
  FACETRY_S3_REGION: us-east-1
  FACETRY_S3_ACCESS_KEY: facetry
  FACETRY_S3_SECRET_KEY: *password

x-checks: &checks
  interval: 10s
  timeout: 10s
  retries: 5
  start_period: 120s

x-facetry: &facetry
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  depends_on:
    redis: { condition: service_healthy }
    postgres: { condition: service_healthy }
    storage: { condition: service_healthy }

services:
  api:
    <<: *facetry
    command: [api, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *settings
      FACETRY_FIRST_KEY: ${FACETRY_FIRST_KEY:?set it to a long random string, which becomes the first API key}
    ports: ["${FACETRY_PORT:-8000}:8000"]
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/health', trust_env=False).raise_for_status()"]

  worker:
    <<: *facetry
    command: [worker]
    environment: *settings
    deploy: { replicas: 2 }
    healthcheck:
      <<: *checks
      interval: 30s
      test: [CMD, facetry, worker, --check]

  # It needs no volume: a lost message is sent again from the jobs table.
  redis:
    image: redis:7-alpine
    user: redis
    restart: unless-stopped
    command: [redis-server, --bind, 0.0.0.0, --save, "", --requirepass, *password]
    environment:
      REDISCLI_AUTH: *password
    healthcheck:
      <<: *checks
      test: [CMD, redis-cli, -e, -h, 127.0.0.1, ping]

  postgres:
    image: postgres:15-alpine
    user: postgres
    restart: unless-stopped
    command: [postgres, -c, listen_addresses=0.0.0.0]
    environment:
      POSTGRES_USER: facetry
      POSTGRES_PASSWORD: *password
    volumes: ["records:/var/lib/postgresql/data"]
    healthcheck:
      <<: *checks
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, facetry]

  # Only its S3 port asks for credentials, so the others stay on the container's loopback.
  storage:
    image: chrislusf/seaweedfs:4.18
    user: seaweed
    restart: unless-stopped
    entrypoint: [weed]
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.peers=none
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: facetry
      AWS_SECRET_ACCESS_KEY: *password
    volumes: ["objects:/data"]
    healthcheck:
      <<: *checks
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8333/healthz"]

volumes:
  records:
  objects:

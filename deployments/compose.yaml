# This file passes `docker compose config`, but has never been run.
#
# A shared server: PostgreSQL, `benchwright serve` with its Prefect server, and two workers.
#
#   export PROJECT=/path/to/your/checkout BENCHWRIGHT_REPOSITORY=<its URL>
#   export STORE_PASSWORD=$(openssl rand -hex 16) PASSWORD=$(openssl rand -hex 16)
#   docker compose -f deployments/compose.yaml up --build
#
# PASSWORD opens the pages and the Prefect UI. Both are published on loopback only: put a proxy with TLS in front,
# and give its host name as PUBLIC_NAME and its two addresses as PAGES_URL and PREFECT_URL.
# Model keys go in deployments/keys.env, which stays out of git.
name: benchwright

x-benchwright: &benchwright
  build: {context: .., dockerfile: deployments/Dockerfile}
  init: true
  restart: unless-stopped
  stop_grace_period: 60s
  env_file:
    - {path: keys.env, required: false}

x-store: &store
  BENCHWRIGHT_STORE: postgresql://benchwright:${STORE_PASSWORD:?Set STORE_PASSWORD}@store/benchwright
  BENCHWRIGHT_FILES: /files

services:
  store:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: benchwright
      POSTGRES_PASSWORD: ${STORE_PASSWORD:?Set STORE_PASSWORD}
    volumes: [store:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, benchwright]
      interval: 5s
      retries: 20

  serve:
    <<: *benchwright
    command: [benchwright, serve, --pool, benchwright, --host, 0.0.0.0, --port, "8300", --prefect-port, "4200",
              --name, "${PUBLIC_NAME:-localhost}", --name, serve, --branch, "${BRANCH:-main}"]
    environment:
      <<: *store
      BENCHWRIGHT_WORKSPACE: /workspace
      BENCHWRIGHT_PAGES_URL: ${PAGES_URL:-http://localhost:8300}
      PREFECT_UI_URL: ${PREFECT_URL:-http://localhost:4200}
      BENCHWRIGHT_PASSWORD: ${PASSWORD:?Set PASSWORD}
      BENCHWRIGHT_REPOSITORY: ${BENCHWRIGHT_REPOSITORY:?Set BENCHWRIGHT_REPOSITORY}
    ports: ["127.0.0.1:8300:8300", "127.0.0.1:4200:4200"]
    volumes: ["${PROJECT:?Set PROJECT}:/project:ro", workspace:/workspace, files:/files]
    depends_on:
      store: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:4200/api/health', timeout=4)"]
      interval: 5s
      retries: 40

  worker:
    <<: *benchwright
    command: [prefect, worker, start, --pool, benchwright, --type, process]
    environment:
      <<: *store
      PREFECT_API_URL: http://serve:4200/api
      PREFECT_API_AUTH_STRING: ${PASSWORD:?Set PASSWORD}
      PREFECT_UI_URL: ${PREFECT_URL:-http://localhost:4200}
    volumes: [files:/files]
    deploy: {replicas: 2}
    depends_on:
      serve: {condition: service_healthy}

volumes:
  store:
  workspace:
  files:

# Put POSTGRES_PASSWORD and CLADESITE_API_KEY in .env, then: docker compose up --scale worker=3
name: cladesite

x-environment: &environment
  CLADESITE_DATABASE_URL: postgresql://cladesite@database/cladesite
  PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
  # Unset, each of these takes its default; docs/deployment.md lists them.
  CLADESITE_STORAGE_URL:
  AWS_ENDPOINT_URL:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  CLADESITE_MAX_REQUEST_SIZE:
  CLADESITE_MAX_UPLOAD_SIZE:
  CLADESITE_MAX_JOB_MEMORY:
  CLADESITE_MAX_QUEUED_JOBS:
  CLADESITE_CACHED_MODELS:
  CLADESITE_WORKER_JOBS:
  CLADESITE_WORKER_TIMEOUT:

x-cladesite: &cladesite
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data"]
  depends_on:
    database:
      condition: service_healthy

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: cladesite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, cladesite]
      interval: 5s
      retries: 12

  api:
    <<: *cladesite
    command: [serve, --host, 0.0.0.0, --no-worker]
    environment:
      <<: *environment
      CLADESITE_API_KEY: ${CLADESITE_API_KEY:?set CLADESITE_API_KEY in .env}
      CLADESITE_PREDICT_KEY:
    # To scale the API too, publish a range such as 127.0.0.1:8000-8003.
    ports: ["${CLADESITE_PUBLISH:-127.0.0.1:8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/ready', trust_env=False).raise_for_status()"]
      interval: 15s
      timeout: 10s
      start_period: 5m

  worker:
    <<: *cladesite
    command: [worker]
    environment: *environment
    healthcheck:
      test: [CMD, cladesite, worker, --check]
      interval: 60s
      timeout: 30s
      start_period: 30s

volumes:
  data:
  database:

# Copy env.example to .env, fill it in, and run `docker compose up --build -d` in this folder.
name: labelaudit

x-labelaudit: &labelaudit
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  environment:
    LABELAUDIT_URL: https://${DOMAIN:?set DOMAIN in .env}
    LABELAUDIT_SECRET_KEY: ${LABELAUDIT_SECRET_KEY:?set LABELAUDIT_SECRET_KEY in .env}
    LABELAUDIT_TIME_ZONE: ${LABELAUDIT_TIME_ZONE:-UTC}
    LABELAUDIT_EMAIL_FROM: ${LABELAUDIT_EMAIL_FROM:-labelaudit@${DOMAIN}}
    EMAIL_URL: ${EMAIL_URL:-}
    LABELAUDIT_OIDC_ISSUER: ${LABELAUDIT_OIDC_ISSUER:-}
    LABELAUDIT_OIDC_CLIENT_ID: ${LABELAUDIT_OIDC_CLIENT_ID:-}
    LABELAUDIT_OIDC_CLIENT_SECRET: ${LABELAUDIT_OIDC_CLIENT_SECRET:-}
    LABELAUDIT_OIDC_NAME: ${LABELAUDIT_OIDC_NAME:-}
    LABELAUDIT_PASSWORDS: ${LABELAUDIT_PASSWORDS:-}
    LABELAUDIT_TOTP: ${LABELAUDIT_TOTP:-}
    LABELAUDIT_IDLE_MINUTES: ${LABELAUDIT_IDLE_MINUTES:-}
    LABELAUDIT_TOKEN_DAYS: ${LABELAUDIT_TOKEN_DAYS:-}
    DATABASE_URL: postgres://labelaudit:${POSTGRES_PASSWORD}@postgres/labelaudit
    REDIS_URL: redis://redis/0
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  proxy:
    image: caddy:2
    command: caddy reverse-proxy --from ${DOMAIN} --to web:8000
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    volumes: ["certificates:/data"]

  web:
    <<: *labelaudit
    command: serve --host 0.0.0.0 --no-worker --no-browser
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *labelaudit
    command: worker

  postgres:
    image: postgres:17
    # By default it would log failing statements and keys, which can hold cell values.
    command: postgres -c log_min_error_statement=panic -c log_error_verbosity=terse
    restart: unless-stopped
    environment:
      POSTGRES_USER: labelaudit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U labelaudit
      interval: 5s

  redis:
    image: redis:7
    command: [redis-server, --save, ""]  # it holds only hints, so it needs no disk
    restart: unless-stopped

volumes:
  certificates:
  database:

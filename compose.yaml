# docs/deployment.md says how to use this. Settings go in a file named .env beside it.
x-picturable: &picturable
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 35s
  env_file: .env
  environment:
    DATABASE_URL: postgres://picturable:${POSTGRES_PASSWORD:?Set it in .env}@postgres/picturable
    CELERY_BROKER_URL: redis://redis/0
  volumes:
    - home:/data
    - siglip:/home/picturable/.cache/picturable/siglip
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *picturable
    command: [serve, --host, 0.0.0.0, --no-worker, --no-tour]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 2m

  worker:
    <<: *picturable
    command: [worker]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: picturable
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, as a new server first starts on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, picturable]
      interval: 5s

  # It keeps nothing: the database is the record of every job.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  home:
  siglip:
  postgres:

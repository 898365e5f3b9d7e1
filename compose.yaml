# Nuntius scaled out. docs/deploying.md shows what .env must hold.
x-nuntius: &nuntius
  build: .
  environment:
    NUNTIUS_DATABASE_URL: postgresql://nuntius:${POSTGRES_PASSWORD:?}@postgresql/nuntius
    NUNTIUS_REDIS_URL: redis://redis
  env_file: .env
  volumes: ["data:/data"] # it must outlive the containers, for a restore to be noticed
  restart: unless-stopped
  stop_grace_period: 70s # so that what is in flight finishes
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

services:
  migrate:
    <<: *nuntius
    command: db upgrade
    environment:
      NUNTIUS_DATABASE_URL: postgresql://nuntius:${POSTGRES_PASSWORD:?}@postgresql/nuntius
      # Without a shared key, each container would make its own.
      NUNTIUS_SECRET_KEY: ${NUNTIUS_SECRET_KEY:?}
      NUNTIUS_BASE_URL: ${NUNTIUS_BASE_URL:?}
    restart: "no"
    depends_on:
      postgresql: {condition: service_healthy}

  web:
    <<: *nuntius
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *nuntius
    command: worker
    deploy: {replicas: 2}

  postgresql:
    image: postgres:15
    environment:
      POSTGRES_USER: nuntius
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgresql:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username nuntius
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7
    command: ["redis-server", "--save", ""] # it holds only wake-ups
    restart: unless-stopped

volumes:
  data:
  postgresql:

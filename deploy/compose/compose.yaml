# A whole swarm on one machine. Copy example.env to .env, fill it in, and run: docker compose up --build -d
name: unsorry

x-password: &password ${POSTGRES_PASSWORD:?Set it in .env, such as to what `openssl rand -hex 24` prints}

services:
  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: unsorry
      POSTGRES_PASSWORD: *password
    command: [postgres, -c, max_connections=300]
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      # Over TCP, since the server that sets a new database up listens on its socket alone.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, unsorry]
      interval: 3s
      retries: 40

  temporal-schema:
    image: temporalio/admin-tools:1.30.1
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *password
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        for schema in temporal visibility; do
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u unsorry --db $$schema"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d "/etc/temporal/schema/postgresql/v12/$$schema/versioned"
        done

  temporal:
    image: temporalio/server:1.30.1
    restart: unless-stopped
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: 5432
      DBNAME: temporal
      VISIBILITY_DBNAME: visibility
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: unsorry
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: config/dynamicconfig/unsorry.yaml
    volumes: ['./temporal.yaml:/etc/temporal/config/dynamicconfig/unsorry.yaml:ro']
    # Neither Temporal nor its Web UI asks who is calling, so both are published on loopback alone.
    ports: ['127.0.0.1:7233:7233']
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '7233']
      interval: 3s
      retries: 60

  temporal-namespace:
    image: temporalio/admin-tools:1.30.1
    restart: on-failure:20
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        temporal operator namespace describe --namespace default ||
          temporal operator namespace create --namespace default --retention 168h

  temporal-ui:
    image: temporalio/ui:2.34.0
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ['127.0.0.1:8233:8080']

  worker:
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
      args:
        LEAN_TOOLCHAIN: ${LEAN_TOOLCHAIN:-leanprover/lean4:v4.33.1}
    restart: unless-stopped
    depends_on:
      postgres: { condition: service_healthy }
      temporal-namespace: { condition: service_completed_successfully }
    env_file: .env
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # A coding agent inherits this variable, and not the next.
      POSTGRES_PASSWORD: ''
      UNSORRY_DATABASE_URL: postgres://unsorry:${POSTGRES_PASSWORD}@postgres/unsorry
      UNSORRY_REMOTE: ${UNSORRY_REMOTE:?Set it in .env to the git URL of the queue}
      UNSORRY_METRICS_HOST: 0.0.0.0
      UNSORRY_JOBS: 2
      UNSORRY_DRAIN_SECONDS: 60
    # The drain, and time to close.
    stop_grace_period: 90s
    deploy:
      replicas: ${WORKERS:-2}
      resources:
        limits: { cpus: '2', memory: 8g }
    read_only: true
    # With no name, each worker has a volume of its own.
    volumes: [/work]
    tmpfs: [/tmp]
    cap_drop: [ALL]
    # The last three let the sandbox make a user namespace, mount in it, and mount a /proc of its own.
    security_opt:
      - no-new-privileges=true
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined

volumes:
  postgres:

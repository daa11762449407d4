# catalink on MariaDB, alone or with a Dask cluster:
#
#   docker compose run --rm app importer import imdb
#   docker compose --profile cluster up --detach worker
#   docker compose run --rm --env CATALINK_CLUSTER_SCHEDULER=tcp://scheduler:8786 app run imdb
#
# No port is published: only the app can reach the database and the scheduler.

name: catalink

services:
  db:
    image: mariadb:11.4
    restart: unless-stopped
    command: ["--innodb-buffer-pool-size=1G", "--innodb-log-file-size=512M"]
    environment:
      MARIADB_DATABASE: catalink
      MARIADB_USER: catalink
      # It goes into a URL below, so keep to letters and digits.
      MARIADB_PASSWORD: ${MARIADB_PASSWORD:-catalink}
      MARIADB_RANDOM_ROOT_PASSWORD: "1"
    healthcheck:
      test: ["CMD", "healthcheck.sh", "--connect", "--innodb_initialized"]
      interval: 5s
      retries: 30
    networks: [store]
    volumes:
      - database:/var/lib/mysql

  app:
    build: .
    command: ["importer", "status"]
    depends_on:
      db:
        condition: service_healthy
    # Settings and secrets, such as CATALINK_CONTACT.
    env_file:
      - path: .env
        required: false
    environment:
      CATALINK_DB: mysql+pymysql://catalink:${MARIADB_PASSWORD:-catalink}@db/catalink
    networks: [default, store, cluster]
    volumes:
      - workspace:/workspace
      - cache:/workspace/cache

  scheduler:
    build: .
    profiles: [cluster]
    entrypoint: ["dask", "scheduler"]
    command: ["--no-dashboard"]
    restart: unless-stopped
    networks: [cluster]

  worker:
    build: .
    profiles: [cluster]
    entrypoint: ["dask", "worker"]
    command: ["tcp://scheduler:8786", "--nthreads=1", "--no-dashboard"]
    restart: unless-stopped
    depends_on: [scheduler]
    deploy:
      replicas: 2
    networks: [cluster]
    volumes:
      - cache:/workspace/cache:ro

networks:
  store:
    internal: true
  cluster:
    internal: true

volumes:
  cache:
  database:
  workspace:

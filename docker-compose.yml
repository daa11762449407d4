# catalink on MariaDB:
#
#   docker compose run --rm app importer import imdb
#
# The database has no published port, and only the app can reach it.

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
    networks: [default, store]
    volumes:
      - workspace:/workspace

networks:
  store:
    internal: true

volumes:
  database:
  workspace:

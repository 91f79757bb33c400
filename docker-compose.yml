# Kafka, Redis, two workers and the console on one machine. docs/operations.md says how to use it.
name: pagefold

x-pagefold: &pagefold
  build: .
  restart: unless-stopped
  init: true
  volumes:
    - type: bind
      source: ${PAGEFOLD_CONFIG:-./pagefold.toml}
      target: /config/pagefold.toml
      read_only: true
      bind:
        create_host_path: false
  depends_on:
    kafka:
      condition: service_healthy
    redis:
      condition: service_healthy

x-addresses: &addresses
  PAGEFOLD_BROKER: kafka:19092
  PAGEFOLD_STATE: redis://redis:6379

x-checks: &checks
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 30s

services:
  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    ports:
      - 127.0.0.1:9092:9092
    volumes:
      - kafka:/var/lib/kafka/data
    # Setting any of these discards the image's defaults, so all are set.
    environment:
      CLUSTER_ID: cGFnZWZvbGQtY29tcG9zZQ
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: INNER://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INNER://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INNER:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INNER
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      <<: *checks
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - redis:/data
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  worker:
    <<: *pagefold
    command: [worker]
    deploy:
      replicas: 2
    stop_grace_period: 30s
    environment:
      <<: *addresses
      PAGEFOLD_LOG_FORMAT: json
      PAGEFOLD_METRICS_HOST: 0.0.0.0
      PAGEFOLD_METRICS_PORT: 9464
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:9464/ready')"]

  console:
    <<: *pagefold
    command: [console, --host, 0.0.0.0, --port, "8080"]
    ports:
      - 127.0.0.1:8080:8080
    environment:
      <<: *addresses
      PAGEFOLD_CONSOLE_TOKEN: ${PAGEFOLD_CONSOLE_TOKEN:?choose a token of 16 or more characters for the console}
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8080/healthz')"]

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    restart: unless-stopped
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./deploy:/etc/prometheus:ro
      - prometheus:/prometheus

volumes:
  kafka:
  redis:
  prometheus:

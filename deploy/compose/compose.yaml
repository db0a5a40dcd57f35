# Two replicas on one Redis, behind nginx. See docs/operations.md. Put your agents on the network `agents`: it has no
# way out, so they reach the world through the gateway alone.
name: customs

x-replica: &replica
  build: ../..
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  networks: [agents, store, outside]
  depends_on: [redis]
  environment:
    CUSTOMS_SECRET: ${CUSTOMS_SECRET:?32 characters or more}
    CUSTOMS_ADMIN_TOKEN: ${CUSTOMS_ADMIN_TOKEN:?}
    REDIS_PASSWORD: ${REDIS_PASSWORD:?}
    PLANNER_KEY: ${PLANNER_KEY:?}
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:9090/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
    interval: 10s

services:
  east:
    <<: *replica
    hostname: east
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./config:/etc/customs:ro", "east:/var/lib/customs"]
  west:
    <<: *replica
    hostname: west
    ports: ["127.0.0.1:9091:9090"]
    volumes: ["./config:/etc/customs:ro", "west:/var/lib/customs"]
  customs:
    image: nginx:1.28
    restart: unless-stopped
    depends_on: [east, west]
    networks: [agents, outside]
    ports: ["127.0.0.1:8443:8443"]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
  redis:
    image: redis:7
    restart: unless-stopped
    command:
      [
        redis-server,
        --appendonly,
        "yes",
        --appendfsync,
        always,
        --maxmemory-policy,
        noeviction,
        --requirepass,
        "${REDIS_PASSWORD:?}",
      ]
    networks: [store]
    volumes: ["redis:/data"]

networks:
  agents: { internal: true }
  store: { internal: true }
  outside: {}

volumes:
  east: {}
  west: {}
  redis: {}

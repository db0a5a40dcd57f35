version: 1
listen:
  internal: { address: 0.0.0.0:8080, publicUrl: "http://customs:8080" }
  # Before you open this to the world, add `tls` and your own `publicUrl`.
  external: { address: 0.0.0.0:8443, publicUrl: "http://127.0.0.1:8443" }
  admin: { address: 0.0.0.0:9090, token: "${CUSTOMS_ADMIN_TOKEN}" }
dataDir: /var/lib/customs
store: { url: "redis://redis:6379", password: "${REDIS_PASSWORD}" }
secret: "${CUSTOMS_SECRET}"
agents:
  planner:
    side: internal
    identity: { apiKey: "${PLANNER_KEY}" }

# A planner that hands work to a worker. See policies/context.yaml.
version: 1
listen:
  internal: { address: 127.0.0.1:8080 }
agents:
  planner:
    side: internal
    identity: { apiKey: "${PLANNER_KEY}" }
  worker:
    side: internal
    url: http://127.0.0.1:4002
    identity: { apiKey: "${WORKER_KEY}" }

# `zone: cardholder` is on the agents that may see card numbers.
version: 1
listen:
  internal: { address: 127.0.0.1:8080 }
agents:
  checkout:
    side: internal
    identity: { apiKey: "${CHECKOUT_KEY}" }
    labels: { zone: cardholder }
    scopes: [payments:write]
  payments:
    side: internal
    url: http://127.0.0.1:4002
    identity: { apiKey: "${PAYMENTS_KEY}" }
    labels: { zone: cardholder }
  support:
    side: internal
    url: http://127.0.0.1:4003
    identity: { apiKey: "${SUPPORT_KEY}" }
    scopes: [payments:read]
  acquirer:
    side: external
    url: https://agents.acquirer.example
    labels: { zone: cardholder }
  fraud-scoring:
    side: external
    url: https://agents.scoring.example
reviewers:
  treasury-day: { token: "${TREASURY_DAY_TOKEN}", groups: [treasury] }
  treasury-night: { token: "${TREASURY_NIGHT_TOKEN}", groups: [treasury] }

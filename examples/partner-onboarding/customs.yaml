# Three partners at three stages. Moving one on is an edit of its `stage`, which needs no restart.
version: 1
listen:
  internal: { address: 127.0.0.1:8080 }
  external: { address: 127.0.0.1:8443 }
agents:
  support:
    side: internal
    url: http://127.0.0.1:4002
    identity: { apiKey: "${SUPPORT_KEY}" }
  initech:
    side: external
    identity: { apiKey: "${INITECH_KEY}" }
    labels: { stage: applied }
  globex:
    side: external
    url: https://agents.globex.example
    identity: { apiKey: "${GLOBEX_KEY}" }
    labels: { stage: trial }
  acme:
    side: external
    url: https://agents.acme.example
    identity: { apiKey: "${ACME_KEY}" }
    labels: { stage: live }

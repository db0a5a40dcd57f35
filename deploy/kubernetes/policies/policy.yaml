# The least that works. `customs init` writes a fuller one.
version: 1
tiers:
  - { name: own, match: { side: internal } }
calls:
  - { id: own-agents-call-anyone, caller: own, callee: any, allow: all }
flows:
  - id: little-leaves
    from: own
    to: { side: external }
    redact:
      - { detect: [secret], with: block }
      - { detect: [pii], with: mask }

# yaml-language-server: $schema=../schemas/policy.json
# How far each agent is trusted. Most trusted first: an agent has the first tier whose evidence holds,
# and `untrusted` if none does. What a card says about itself earns nothing.
version: 1

tiers:
  # Listed in customs.yaml with `side: internal`.
  - name: own
    match: { side: internal }

  # Its card is signed with a partner's key and served from that partner's origin.
  # To add a partner, list it under `signers:` in customs.yaml and name it here.
  - name: partner
    match: { signedBy: [acme] }

  # Someone has read its card and pinned it (`customs card pin AGENT`), and the card has not changed since.
  - name: known
    match: { pinned: true }

tests:
  - name: the acquirer gets the whole card
    caller: payments
    callee: acquirer
    message:
      data: &card { number: "4111111111111111", cvv: "737" }
    expect:
      message: { unchanged: true }

  - name: support sees neither the number nor the code
    caller: support
    callee: payments
    reply:
      text: It was paid with 4111 1111 1111 1111
      data: *card
    expect:
      reply:
        text: It was paid with [CREDIT_CARD]
        data: { number: "[CREDIT_CARD]" }

  - name: a picture does not leave the zone
    caller: payments
    callee: support
    message:
      parts: [{ raw: iVBORw0KGgoAAAANSUhEUg==, mediaType: image/png }]
    expect: { refusal: CONTENT_BLOCKED, rules: cards-stay-in-the-zone }

  - name: scoring gets a digest of the number
    caller: payments
    callee: fraud-scoring
    message: { data: *card }
    expect:
      message:
        lacks: ["4111111111111111", cvv]
        changes: { action: hash, kind: credit-card }

  - name: no other agent reaches the acquirer
    caller: support
    callee: acquirer
    expect: CALL_DENIED

  - name: support cannot start a payment
    caller: support
    callee: payments
    message: { data: { amount: 20 } }
    expect: CALL_DENIED

  - name: a payment of 10,000 goes straight through
    caller: checkout
    callee: payments
    message: { data: { amount: 10000 } }
    expect: { rules: paying-needs-the-scope, notRules: big-payments-wait }

  - name: a larger one waits
    caller: checkout
    callee: payments
    message: { data: { amount: 10000.01 } }
    expect: { outcome: held, rules: big-payments-wait }

  - name: an amount in quotes does not slip past
    caller: checkout
    callee: payments
    message: { data: { amount: "50000" } }
    expect: { refusal: CALL_DENIED, rules: big-payments-wait }

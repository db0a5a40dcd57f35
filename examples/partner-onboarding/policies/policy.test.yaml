tests:
  - name: an applicant is refused, and the record says that it would be let in
    caller: initech
    callee: support
    expect: { refusal: CALL_DENIED, reported: applicants-would-call-support }

  - name: a partner on trial gets answers without personal data
    caller: globex
    callee: support
    reply: Ana is at ana@example.com
    expect:
      callerTier: trial
      reply: Ana is at [EMAIL]

  - name: it cannot register a webhook
    caller: globex
    callee: support
    operation: push
    expect: CALL_DENIED

  - name: once it is live it gets contact details
    caller: { agent: globex, labels: { stage: live } }
    callee: support
    reply: Ana is at ana@example.com
    expect:
      rules: partners-call-support
      reply: { unchanged: true }

  - name: partners do not reach each other through us
    caller: acme
    callee: globex
    expect: CALL_DENIED

  - name: on the exception's last day acme gets IBANs, and each is counted
    now: 2099-03-31
    caller: support
    callee: acme
    message: Refund ES91 2100 0418 4502 0005 1332
    expect:
      message:
        unchanged: true
        reported: { action: mask, kind: iban, count: 1 }

  - name: the day after, it does not
    now: 2099-04-01
    caller: support
    callee: acme
    message: Refund ES91 2100 0418 4502 0005 1332
    expect:
      message: Refund [IBAN]

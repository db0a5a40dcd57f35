tests:
  - name: a request that fits is sent as it is, whatever its kind
    caller: planner
    callee: worker
    message: { text: Find the cause., metadata: { kind: exploration } }
    expect:
      rules: exploration-pulls
      message: { unchanged: true }

  - name: implementation is summarised
    caller: planner
    callee: worker
    message: { text: Build it., metadata: { kind: implementation } }
    expect: { rules: implementation-gets-a-summary }

  - name: verification is never shortened
    caller: planner
    callee: worker
    message: { text: Check it., metadata: { kind: verification } }
    expect: { rules: verification-gets-everything }

  - name: long work is layered, and kept as an episode
    caller: planner
    callee: worker
    message: { text: Go on., metadata: { kind: long } }
    expect: { rules: [long-work-is-layered, remember-finished-tasks] }

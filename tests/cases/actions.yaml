# The actions deny, warn and revert, and exceptions to a rule.

- name: a warning per violation
  rule: {createOnly: spec, action: warn, message: Mind that.}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: warn
  text: |-
    r: spec.a is create-only: cannot change 1 to 2 (admitted). Mind that.
    r: spec.b is create-only: cannot change 1 to 2 (admitted). Mind that.

- name: a denial wins
  rules:
    - {name: a, createOnly: spec.a, action: revert}
    - {name: w, createOnly: spec.a, action: warn}
    - {name: b, createOnly: spec.b}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: deny
  code: 403
  text: "b: spec.b is create-only: cannot change 1 to 2."

- name: no resourceVersion is not stale
  rule: {createOnly: spec}
  old: {metadata: {resourceVersion: "8"}, spec: {a: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: deny
  code: 403
  names: [spec.a, spec.b]

- name: allow runs no lookup
  rule:
    references: [{path: spec.s, required: true, targets: [{apiVersion: v1, kind: Secret}]}]
    exceptions: [{name: x, users: dev-user, action: allow}]
  new: {spec: {s: gone}}
  expect: allow
  lookups: 0
  audit: r/x

- name: an exception may be stricter
  rule: {createOnly: spec, action: allow, exceptions: [{name: x, groups: "system:*", action: deny}]}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: deny
  names: [spec.a, spec.b]
  audit: r/x

- name: the first exception wins
  rule:
    createOnly: spec
    exceptions:
      - {name: other, users: root, action: allow}
      - {name: x, users: [root, dev-*], action: warn}
      - {name: z, users: "*", action: allow}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: warn
  audit: r/x

- name: a rule's own exceptions come before the top-level ones
  settings:
    description: Ignored.
    rules:
      - name: a
        apiGroups: "*"
        kinds: "*"
        createOnly: spec.a
        exceptions: [{name: own, users: "*", action: warn}]
      - {name: b, apiGroups: "*", kinds: "*", createOnly: spec.b}
      - {name: c, apiGroups: "*", kinds: Other, createOnly: spec.b}
    exceptions: [{name: all, users: "*", action: allow}]
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: warn
  hides: [spec.b]
  audit: a/own,b/all

- name: no exception and no annotation
  rule: {createOnly: spec, exceptions: [{name: x, dryRun: true, action: allow}]}
  request: {dryRun: null}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: deny
  names: [spec.a, spec.b]
  audit: ""

- name: dryRun false
  rule: {createOnly: spec, exceptions: [{name: x, dryRun: false, users: "*", action: allow}]}
  request: {dryRun: true}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: deny
  names: [spec.a, spec.b]

- name: terminating
  rule: {createOnly: spec, exceptions: [{name: x, terminating: true, action: allow}]}
  old: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, spec: {a: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: allow

- name: a client cannot claim to be terminating
  rule: {createOnly: spec, exceptions: [{name: x, terminating: true, action: allow}]}
  old: {spec: {a: 1, b: 1}}
  new: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, spec: {}}
  expect: deny
  names: [spec.a, spec.b]

- name: every label must match
  rule: &labelled
    createOnly: spec
    denyDelete: true
    exceptions: [{name: x, users: "*", labels: {a: x*, b: "*"}, action: allow}]
  old: {spec: {a: 1, b: 1}}
  new: {metadata: {labels: {a: xy}}}
  expect: deny
  names: [spec.a, spec.b]

- name: a stored label opens no update
  rule: *labelled
  old: {metadata: {labels: {a: xy, b: ""}}, spec: {a: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: deny
  names: [spec.a, spec.b]

- name: but it opens a delete
  rule: *labelled
  old: {metadata: {labels: {a: xy, b: ""}}, spec: {a: 1}}
  expect: allow

- name: a revert keeps the rest
  rule: {createOnly: spec.a, action: revert}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: revert
  text: "r: spec.a is create-only: cannot change 1 to 2 (reverted)."
  result: {spec: {a: 1, b: 2}}

- name: a revert unsets what was set
  rule: {createOnly: spec, action: revert}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 1, b: 1, c: {d: [1], e: null}}}
  expect: revert
  result: {spec: {a: 1, b: 1}}

- name: a revert leaves no empty parent
  rule: {createOnly: spec.c.d.e, action: revert}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {c: {d: {e: 1}}}}
  expect: revert
  result: {spec: {}}

- name: a new parent keeps its free fields
  rule: {createOnly: spec, mutable: spec.c.tags, action: revert}
  old: {spec: {}}
  new: {spec: {c: {tags: [a], d: 1}}}
  expect: revert
  result: {spec: {c: {tags: [a]}}}

- name: a permitted change survives
  rule: {createOnly: [{path: spec, allow: increase}], action: revert}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 0, b: 2}}
  expect: revert
  result: {spec: {a: 1, b: 2}}

- name: a revert does not write the default
  rule: {createOnly: [{path: spec.c, default: {d: 1, e: 1}}], action: revert}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {c: {d: 2, e: 1}}}
  expect: revert
  result: {spec: {}}

- name: a removed item returns at its position, and an added one goes
  rule: {createOnly: "spec.c[name=*].v", action: revert}
  old: {spec: {c: [{name: a, v: 1}, {name: b, v: 1, x: 1}, {name: c, v: 1}]}}
  new: {spec: {c: [{name: c, v: 2, x: 2}, {name: d, v: 1}, {name: a, v: 1}]}}
  expect: revert
  result: {spec: {c: [{name: c, v: 1, x: 2}, {name: b, v: 1, x: 1}, {name: a, v: 1}]}}

- name: or last
  rule: {createOnly: "spec.c[name=c]", action: revert}
  old: {spec: {c: [{name: a, v: 1}, {name: b, v: 1, x: 1}, {name: c, v: 1}]}}
  new: {spec: {c: [{name: b, v: 1, x: 1}]}}
  expect: revert
  result: {spec: {c: [{name: b, v: 1, x: 1}, {name: c, v: 1}]}}

- name: a set gets its member back
  rule: {createOnly: [{path: "spec.z[=*]", allow: add}], action: revert}
  old: {spec: {z: [a, b]}}
  new: {spec: {z: [c, b]}}
  expect: revert
  result: {spec: {z: [a, c, b]}}

- name: two rules revert one place
  rules:
    - {name: a, createOnly: "spec.c[name=*]", action: revert}
    - {name: b, createOnly: "spec.c[=*]", action: revert}
  old: {spec: {c: [{name: a, v: 1}, {name: b, v: 1, x: 1}]}}
  new: {spec: {c: [{name: a, v: 1}]}}
  expect: revert
  result: {spec: {c: [{name: a, v: 1}, {name: b, v: 1, x: 1}]}}

- name: numbers pass through a revert untouched
  rule: {createOnly: spec.a, action: revert}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, f: 0.30000000000000004, i: 18446744073709551615}}
  expect: revert
  result: {spec: {a: 1, f: 0.30000000000000004, i: 18446744073709551615}}

- name: what cannot be reverted is denied
  rule: {createOnly: spec.a, forbidden: spec.b, action: revert}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: deny
  names: [spec.b]
  hides: [spec.a]

- name: or gets the rule's own action
  rule:
    createOnly: spec.a
    forbidden: spec.b
    action: warn
    exceptions: [{name: x, users: "*", action: revert}]
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: revert
  names: [spec.a, spec.b]
  result: {spec: {a: 1, b: 2}}

- name: even if that is allow
  rule:
    createOnly: spec.a
    denyDelete: true
    action: allow
    exceptions: [{name: x, users: "*", action: revert}]
  old: {spec: {a: 1, b: 1}}
  expect: allow

- name: a delete is not reverted
  rule: {createOnly: spec.a, denyDelete: true, action: revert}
  old: {spec: {a: 1, b: 1}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: the result is judged once more
  rules:
    - {name: a, createOnly: spec.enabled, action: revert}
    - {name: b, escapeHatches: [{path: spec.extra, shadows: {up: enabled}}]}
  old: {spec: {enabled: true}}
  new: {spec: {extra: {up: "1"}}}
  expect: deny
  names: [spec.extra.up]
  says: ["b: spec.extra.up"]

- name: the second judging looks nothing up again
  rule:
    createOnly: spec.a
    references: [{path: spec.s, required: true, targets: [{apiVersion: v1, kind: Secret}]}]
    action: revert
  cluster: {has: [v1/Secret dev/db]}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, s: db}}
  expect: revert
  lookups: 1

- name: ownership goes back with the value
  rule: {createOnly: spec.a, action: revert}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  oldOwners: {helm: {"f:spec": {"f:a": {}, "f:b": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}, "f:b": {}}}}
  expect: revert
  resultOwners: {helm: {"f:spec": {"f:a": {}}}, tool: {"f:spec": {"f:b": {}}}}

- name: a writer left with nothing has no entry
  rule: {createOnly: spec, action: revert}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 1, b: 1, c: {d: 1}}}
  oldOwners: {helm: {"f:spec": {"f:a": {}, "f:b": {}}}}
  newOwners:
    helm: {"f:spec": {"f:a": {}, "f:b": {}}}
    tool: {"f:spec": {"f:c": {".": {}, "f:d": {}}}}
  expect: revert
  resultOwners: {helm: {"f:spec": {"f:a": {}, "f:b": {}}}}

- name: a returned item has its owner again
  rule: {createOnly: "spec.c[name=*].v", action: revert}
  old: {spec: {c: [{name: a, v: 1}, {name: c, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}]}}
  oldOwners:
    helm: {"f:spec": {"f:c": {".": {}, 'k:{"name":"c"}': {".": {}, "f:name": {}, "f:v": {}}}}}
  newOwners: {helm: {"f:spec": {"f:c": {}}}}
  expect: revert
  resultOwners:
    helm: {"f:spec": {"f:c": {".": {}, 'k:{"name":"c"}': {".": {}, "f:name": {}, "f:v": {}}}}}

- name: a reverted merge key takes its claims with it
  rule: {createOnly: "spec.c[name=*].v", action: revert}
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 2}]}}
  oldOwners: {helm: {"f:spec": {"f:c": {'k:{"v":1}': {".": {}, "f:name": {}, "f:v": {}}}}}}
  newOwners: {tool: {"f:spec": {"f:c": {'k:{"v":2}': {".": {}, "f:name": {}, "f:v": {}}}}}}
  expect: revert
  resultOwners: {helm: {"f:spec": {"f:c": {'k:{"v":1}': {".": {}, "f:name": {}, "f:v": {}}}}}}

- name: an atom goes back when all of it does
  rule: {createOnly: spec.c.d, action: revert}
  old: {spec: {c: {d: 1, e: 1}}}
  new: {spec: {c: {d: 2, e: 1}}}
  oldOwners: {helm: {"f:spec": {"f:c": {}}}}
  newOwners: {tool: {"f:spec": {"f:c": {}}}}
  expect: revert
  resultOwners: {helm: {"f:spec": {"f:c": {}}}}

- name: and also when a part of the change survives
  rule: {createOnly: spec.c.d, action: revert}
  old: {spec: {c: {d: 1, e: 1}}}
  new: {spec: {c: {d: 2, e: 2}}}
  oldOwners: {helm: {"f:spec": {"f:c": {}}}}
  newOwners: {tool: {"f:spec": {"f:c": {}}}}
  expect: revert
  result: {spec: {c: {d: 1, e: 2}}}
  resultOwners: {helm: {"f:spec": {"f:c": {}}}}

- name: a new atom stays its writer's
  rule: {createOnly: spec.c.d, action: revert}
  old: {spec: {}}
  new: {spec: {c: {d: 1, e: 1}}}
  newOwners: {tool: {"f:spec": {"f:c": {}}}}
  expect: revert
  resultOwners: {tool: {"f:spec": {"f:c": {}}}}

- name: an owner returns to emptied managedFields
  rule: {createOnly: spec, action: revert}
  old: {spec: {c: {d: 1, e: 1}}}
  new: {spec: {}}
  oldOwners: {helm: {"f:spec": {"f:c": {}}}}
  expect: revert
  resultOwners: {helm: {"f:spec": {"f:c": {}}}}

- name: a fully reverted update is the stored object, times and all
  rule: {createOnly: spec, action: revert}
  old:
    metadata:
      name: w
      namespace: dev
      managedFields:
        - manager: m
          operation: Update
          time: "2026-01-01T00:00:00Z"
          fieldsV1: {"f:spec": {"f:a": {}, "f:b": {}}}
    spec: {a: 1, b: 1}
  new:
    metadata:
      name: w
      namespace: dev
      managedFields:
        - manager: m
          operation: Update
          time: "2026-02-02T00:00:00Z"
          fieldsV1: {"f:spec": {"f:a": {}, "f:b": {}}}
    spec: {a: 2, b: 2}
  expect: revert
  result:
    metadata:
      name: w
      namespace: dev
      managedFields:
        - manager: m
          operation: Update
          time: "2026-01-01T00:00:00Z"
          fieldsV1: {"f:spec": {"f:a": {}, "f:b": {}}}
    spec: {a: 1, b: 1}

- name: a partly reverted one keeps its time
  rule: {createOnly: spec.a, action: revert}
  old:
    metadata:
      name: w
      namespace: dev
      managedFields:
        - manager: m
          operation: Update
          time: "2026-01-01T00:00:00Z"
          fieldsV1: {"f:spec": {"f:a": {}, "f:b": {}}}
    spec: {a: 1, b: 1}
  new:
    metadata:
      name: w
      namespace: dev
      managedFields:
        - manager: m
          operation: Update
          time: "2026-02-02T00:00:00Z"
          fieldsV1: {"f:spec": {"f:a": {}, "f:b": {}}}
    spec: {a: 2, b: 2}
  expect: revert
  result:
    metadata:
      name: w
      namespace: dev
      managedFields:
        - manager: m
          operation: Update
          time: "2026-02-02T00:00:00Z"
          fieldsV1: {"f:spec": {"f:a": {}, "f:b": {}}}

- name: unreadable managedFields do not stop a revert
  rule: {createOnly: spec, action: revert}
  old: {spec: {a: 1, b: 1}}
  new: {metadata: {managedFields: 5}, spec: {}}
  expect: revert
  result: {spec: {a: 1, b: 1}}

- name: warnings describe the object that is stored
  settings:
    rules:
      - {name: watched, apiGroups: example.com, kinds: Widget, createOnly: spec, action: warn}
      - {name: kept, apiGroups: example.com, kinds: Widget, createOnly: spec.a, action: revert}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: revert
  says: [kept]
  hides: [watched]

- name: a warning that only the reverted object earns is given
  rules:
    - {name: kept, createOnly: spec.enabled, action: revert}
    - {name: watched, action: warn, escapeHatches: [{path: spec.extra, shadows: {up: enabled}}]}
  old: {spec: {enabled: true}}
  new: {spec: {extra: {up: "1"}}}
  expect: revert
  names: [spec.enabled, spec.extra.up]

- name: a warning about what stays is kept, after the reverts
  rules:
    - {name: watched, createOnly: spec, action: warn}
    - {name: kept, createOnly: spec.a, action: revert}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: revert
  text: |-
    kept: spec.a is create-only: cannot change 1 to 2 (reverted).
    watched: spec.b is create-only: cannot change 1 to 2 (admitted).

- name: a reverted reference is not said to be missing
  rule:
    createOnly: spec.s
    action: revert
    references: [{path: spec.s, targets: [{apiVersion: v1, kind: Secret}]}]
  old: {spec: {s: a}}
  new: {spec: {s: gone}}
  expect: revert
  hides: [not found]

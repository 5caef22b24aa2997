# The condition `changed`.

- name: another value is a change
  rule: {when: [{path: spec.a, changed: true}], createOnly: spec.x}
  old: {spec: {a: 1, x: 1}}
  new: {spec: {a: 2, x: 2}}
  expect: deny
  names: [spec.x]

- name: the same value is none
  rule: {when: [{path: spec.a, changed: true}], createOnly: spec.x}
  old: {spec: {a: 1, x: 1}}
  new: {spec: {a: 1.0, x: 2}}
  expect: allow

- name: setting is a change
  rule: {when: [{path: spec.a, changed: true}], createOnly: spec.x}
  old: {spec: {x: 1}}
  new: {spec: {a: 1, x: 2}}
  expect: deny
  names: [spec.x]

- name: unsetting is a change
  rule: {when: [{path: spec.a, changed: true}], createOnly: spec.x}
  old: {spec: {a: 1, x: 1}}
  new: {spec: {x: 2}}
  expect: deny
  names: [spec.x]

- name: another spelling of unset is none
  rule: {when: [{path: spec.a, changed: true}], createOnly: spec.x}
  old: {spec: {a: [], x: 1}}
  new: {spec: {a: null, x: 2}}
  expect: allow

- name: an empty map is a value
  rule: {when: [{path: spec.a, changed: true}], createOnly: spec.x}
  old: {spec: {x: 1}}
  new: {spec: {a: {}, x: 2}}
  expect: deny
  names: [spec.x]

- name: a change deep under the path counts
  rule: {when: [{path: spec.a, changed: true}], createOnly: spec.x}
  old: {spec: {a: {b: [{c: 1}]}, x: 1}}
  new: {spec: {a: {b: [{c: 2}]}, x: 2}}
  expect: deny
  names: [spec.x]

- name: a list in another order has changed
  rule: {when: [{path: spec.a, changed: true}], createOnly: spec.x}
  old: {spec: {a: [1, 2], x: 1}}
  new: {spec: {a: [2, 1], x: 2}}
  expect: deny
  names: [spec.x]

- name: the condition alone is no violation
  rule: {when: [{path: spec.a, changed: true}], createOnly: spec.x}
  old: {spec: {a: 1, x: 1}}
  new: {spec: {a: 2, x: 1}}
  expect: allow

- name: on a status request, spec has not changed
  rule: {when: [{path: spec.a, changed: true}], createOnly: status.x}
  request: {subResource: status}
  old: {spec: {a: 1}, status: {x: 1}}
  new: {spec: {a: 2}, status: {x: 2}}
  expect: allow

- name: on a status request, changed false holds for spec
  rule: {when: [{path: spec.a, changed: false}], createOnly: status.x}
  request: {subResource: status}
  old: {spec: {a: 1}, status: {x: 1}}
  new: {spec: {a: 2}, status: {x: 2}}
  expect: deny
  names: [status.x]

- name: on a status request, status can change
  rule: {when: [{path: status.a, changed: true}], createOnly: status.x}
  request: {subResource: status}
  old: {status: {a: 1, x: 1}}
  new: {status: {a: 2, x: 2}}
  expect: deny
  names: [status.x]

- name: on a status request, metadata can change
  rule: {when: [{path: metadata.labels, changed: true}], createOnly: status.x}
  request: {subResource: status}
  old: {status: {x: 1}}
  new: {metadata: {labels: {a: b}}, status: {x: 2}}
  expect: deny
  names: [status.x]

- name: changed false holds for the same value
  rule: {when: [{path: spec.a, changed: false}], createOnly: spec.x}
  old: {spec: {a: 1, x: 1}}
  new: {spec: {a: 1, x: 2}}
  expect: deny
  names: [spec.x]

- name: changed false holds for two unset values
  rule: {when: [{path: spec.a, changed: false}], createOnly: spec.x}
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: deny
  names: [spec.x]

- name: changed false does not hold for another value
  rule: {when: [{path: spec.a, changed: false}], createOnly: spec.x}
  old: {spec: {a: 1, x: 1}}
  new: {spec: {a: 2, x: 2}}
  expect: allow

- name: a creation changes nothing
  rule: &r
    when: [{path: spec.x, changed: true}]
    forbidden: spec.x
    denyDelete: true
  new: {spec: {x: 1}}
  expect: allow

- name: a deletion changes nothing
  rule: *r
  old: {spec: {x: 1}}
  expect: allow

- name: changed false holds on creation
  rule: &never
    when: [{path: spec.x, changed: false}]
    forbidden: spec.x
    denyDelete: true
  new: {spec: {x: 1}}
  expect: deny
  names: [spec.x]

- name: changed false holds on deletion
  rule: *never
  old: {spec: {x: 1}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: keyed items may move
  rule: &keyed
    when: [{path: "spec.c[name=*].v", changed: true}]
    createOnly: spec.x
  old: {spec: {c: [{name: a, v: 1}, {name: b, v: 2}], x: 1}}
  new: {spec: {c: [{name: b, v: 2}, {name: a, v: 1}], x: 2}}
  expect: allow

- name: keyed items that swap their values have changed
  rule: *keyed
  old: {spec: {c: [{name: a, v: 1}, {name: b, v: 2}], x: 1}}
  new: {spec: {c: [{name: a, v: 2}, {name: b, v: 1}], x: 2}}
  expect: deny
  names: [spec.x]

- name: a new item with a value is a change
  rule: *keyed
  old: {spec: {x: 1}}
  new: {spec: {c: [{name: a, v: 1}], x: 2}}
  expect: deny
  names: [spec.x]

- name: a new item with nothing at the path is none
  rule: *keyed
  old: {spec: {x: 1}}
  new: {spec: {c: [{name: a}], x: 2}}
  expect: allow

- name: a set may be shuffled
  rule: {when: [{path: "spec.z[=*]", changed: true}], createOnly: spec.x}
  old: {spec: {z: [a, b], x: 1}}
  new: {spec: {z: [b, a], x: 2}}
  expect: allow

- name: the rule's key does not pair the condition's list
  rule: {when: [{path: spec.c, changed: true}], createOnly: [spec.x, "spec.c[name=*].v"]}
  old: {spec: {c: [{name: a}, {name: b}], x: 1}}
  new: {spec: {c: [{name: b}, {name: a}], x: 2}}
  expect: deny
  names: [spec.x]

- name: the rule's mutable does not hide a change
  rule: {when: [{path: spec.a, changed: true}], createOnly: spec, mutable: spec.a}
  old: {spec: {a: 1, x: 1}}
  new: {spec: {a: 2, x: 2}}
  expect: deny
  names: [spec.x]

- name: compare says what is the same
  rule: &quantity
    when: [{path: spec.a, compare: quantity, changed: true}]
    createOnly: spec.x
  old: {spec: {a: 1Gi, x: 1}}
  new: {spec: {a: 1024Mi, x: 2}}
  expect: allow

- name: values with no order have changed all the same
  rule: *quantity
  old: {spec: {a: 1Gi, x: 1}}
  new: {spec: {a: lots, x: 2}}
  expect: deny
  names: [spec.x]
  hides: ["could not be decided"]

- name: changed sees what the server writes
  rule: {when: [{path: metadata.generation, changed: true}], createOnly: spec.x}
  old: {metadata: {generation: 1}, spec: {x: 1}}
  new: {metadata: {generation: 2}, spec: {x: 2}}
  expect: deny
  names: [spec.x]

- name: so does a path above it
  rule: {when: [{path: metadata, changed: true}], createOnly: spec.x}
  old: {metadata: {generation: 1}, spec: {x: 1}}
  new: {metadata: {generation: 2}, spec: {x: 2}}
  expect: deny
  names: [spec.x]

- name: changed sees managedFields
  rule: &owners
    when: [{path: metadata.managedFields, changed: true}]
    createOnly: spec.x
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  oldOwners: {helm: {"f:spec": {}}}
  newOwners: {tool: {"f:spec": {}}}
  expect: deny
  names: [spec.x]

- name: and sees that they stay
  rule: *owners
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  oldOwners: {helm: {"f:spec": {}}}
  newOwners: {helm: {"f:spec": {}}}
  expect: allow

- name: an item's own change counts
  rule: &item
    createOnly: [{path: "spec.c[name=*].size", when: [{item: class, changed: true}]}]
  old: {spec: {c: [{name: a, class: p, size: 1}]}}
  new: {spec: {c: [{name: a, class: q, size: 2}]}}
  expect: deny
  names: ["spec.c[name=a].size"]

- name: another item's change does not
  rule: *item
  old: {spec: {c: [{name: a, class: p, size: 1}, {name: b, class: p}]}}
  new: {spec: {c: [{name: b, class: q}, {name: a, class: p, size: 2}]}}
  expect: allow

# A `when` on an entry of the checks other than createOnly.

- name: forbidden judges the items that satisfy the condition
  rule: &forbidden
    forbidden: [{path: "spec.c[name=*].root", when: [{item: trusted, notIn: [true]}]}]
  new: {spec: {c: [{name: a, trusted: true, root: 1}, {name: b, root: 1}]}}
  expect: deny
  names: ["spec.c[name=b].root"]
  hides: ["name=a"]

- name: forbidden reads the stored item of an update
  rule: *forbidden
  old: {spec: {c: [{name: a}]}}
  new: {spec: {c: [{name: a, trusted: true, root: 1}]}}
  expect: deny
  names: ["spec.c[name=a].root"]

- name: and admits what the stored item permits
  rule: *forbidden
  old: {spec: {c: [{name: a, trusted: true}]}}
  new: {spec: {c: [{name: a, root: 1}]}}
  expect: allow

- name: a deeper forbidden entry that is false frees nothing
  rule: &together
    forbidden:
      - {path: spec.m.a, when: [{path: spec.p, exists: true}]}
      - {path: spec.m, when: [{path: spec.q, exists: true}]}
  new: {spec: {q: 1, m: {a: 1}}}
  expect: deny
  names: [spec.m]

- name: a wider one that is false frees nothing either
  rule: *together
  new: {spec: {p: 1, m: {a: 1}}}
  expect: deny
  names: [spec.m.a]

- name: where both are false, nothing is forbidden
  rule: *together
  new: {spec: {m: {a: 1}}}
  expect: allow

- name: only the references that satisfy the condition are looked up
  rule: &optional
    references:
      - path: "spec.c[*].ref"
        targets: [{apiVersion: v1, kind: Secret}]
        required: true
        when: [{item: optional, notIn: [true]}]
  new: {spec: {c: [{ref: a, optional: true}, {ref: b}]}}
  expect: deny
  names: ["spec.c[1].ref"]
  lookups: 1

- name: a reference's item is the incoming one
  rule: *optional
  old: {spec: {c: [{ref: a, optional: true}]}}
  new: {spec: {c: [{ref: b}]}}
  expect: deny
  names: ["spec.c[0].ref"]

- name: so a new reference may be made optional at once
  rule: *optional
  old: {spec: {c: [{ref: a}]}}
  new: {spec: {c: [{ref: b, optional: true}]}}
  expect: allow
  lookups: 0

- name: a stored reference that was optional is not already held
  rule: *optional
  old: {spec: {c: [{ref: a, optional: true}]}}
  new: {spec: {c: [{ref: a}]}}
  expect: deny
  names: ["spec.c[0].ref"]

- name: one that was required is, wherever it moves
  rule: *optional
  old: {spec: {c: [{ref: a}]}}
  new: {spec: {c: [{ref: b, optional: true}, {ref: a}]}}
  expect: allow
  lookups: 0

- name: a reference whose when is false is not looked up
  rule: &mode
    references:
      - path: spec.ref
        targets: [{apiVersion: v1, kind: Secret}]
        required: true
        when: [{path: spec.tls, from: incoming, in: [true]}]
  new: {spec: {ref: a}}
  expect: allow
  lookups: 0

- name: one whose when holds is
  rule: *mode
  new: {spec: {ref: a, tls: true}}
  expect: deny
  names: [spec.ref]

- name: only item conditions decide what is already held
  rule: *mode
  old: {spec: {ref: a}}
  new: {spec: {ref: a, tls: true}}
  expect: allow

- name: a hatch is judged in the items that satisfy the condition
  rule: &hatch
    escapeHatches:
      - {path: "spec.c[name=*].args", reserved: "--x", when: [{item: managed, in: [true]}]}
  new: {spec: {c: [{name: a, args: ["--x"]}, {name: b, managed: true, args: ["--x"]}]}}
  expect: deny
  names: ["spec.c[name=b].args"]
  hides: ["name=a"]

- name: a hatch's item is the incoming one
  rule: *hatch
  old: {spec: {c: [{name: a, managed: true}]}}
  new: {spec: {c: [{name: a, args: ["--x"]}]}}
  expect: allow

- name: a stored clash where the condition was false is not held
  rule: *hatch
  old: {spec: {c: [{name: a, args: ["--x"]}]}}
  new: {spec: {c: [{name: a, managed: true, args: ["--x"]}]}}
  expect: deny
  names: ["spec.c[name=a].args"]

- name: one where it held may stay
  rule: *hatch
  old: {spec: {c: [{name: a, managed: true, args: ["--x"]}]}}
  new: {spec: {c: [{name: a, managed: true, args: ["--x", "--z"]}]}}
  expect: allow

- name: an undecided stored reference does not lock its object
  rule: &unordered
    references:
      - path: "spec.c[*].ref"
        targets: [{apiVersion: v1, kind: Secret}]
        required: true
        when: [{item: v, above: 1}]
  old: {spec: {c: [{ref: a, v: q}], z: 1}}
  new: {spec: {c: [{ref: a, v: q}], z: 2}}
  expect: allow

- name: nor does it count as held for an item that needs it
  rule: *unordered
  old: {spec: {c: [{ref: a, v: q}]}}
  new: {spec: {c: [{ref: a, v: 2}]}}
  expect: deny
  names: ["spec.c[0].ref"]

- name: hatches apply together
  rule: &hatches
    escapeHatches:
      - {path: spec.args, reserved: a, when: [{path: spec.strict, in: [true]}]}
      - {path: spec.args, reserved: b}
  new: {spec: {strict: true, args: {a: 1, b: 1}}}
  expect: deny
  names: [spec.args.a, spec.args.b]

- name: a hatch that is false leaves the other
  rule: *hatches
  new: {spec: {args: {a: 1, b: 1}}}
  expect: deny
  names: [spec.args.b]
  hides: [spec.args.a]

- name: ownership is judged where its when holds
  rule: &owned
    ownership: [{path: spec.x, when: [{path: spec.managed, in: [true]}]}]
  old: {spec: {managed: true, x: 1}}
  new: {spec: {x: 2}}
  oldOwners: {helm: {"f:spec": {"f:x": {}}}}
  newOwners: {tool: {"f:spec": {"f:x": {}}}}
  expect: deny
  names: [spec.x]

- name: and not where it is false
  rule: *owned
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  oldOwners: {helm: {"f:spec": {"f:x": {}}}}
  newOwners: {tool: {"f:spec": {"f:x": {}}}}
  expect: allow

- name: a mutable whose when holds beats ownership that has none
  rule: &ownedFree
    ownership: spec.x
    mutable: [{path: spec.x, when: [{path: spec.free, in: [true]}]}]
  old: {spec: {free: true, x: 1}}
  new: {spec: {x: 2}}
  oldOwners: {helm: {"f:spec": {"f:x": {}}}}
  newOwners: {tool: {"f:spec": {"f:x": {}}}}
  expect: allow

- name: a mutable whose when is false does not
  rule: *ownedFree
  old: {spec: {x: 1}}
  new: {spec: {free: true, x: 2}}
  oldOwners: {helm: {"f:spec": {"f:x": {}}}}
  newOwners: {tool: {"f:spec": {"f:x": {}}}}
  expect: deny
  names: [spec.x]

- name: ownership with a when of its own wins the tie
  rule:
    ownership: [{path: spec.x, when: [{path: spec.free, exists: true}]}]
    mutable: [{path: spec.x, when: [{path: spec.free, in: [true]}]}]
  old: {spec: {free: true, x: 1}}
  new: {spec: {x: 2}}
  oldOwners: {helm: {"f:spec": {"f:x": {}}}}
  newOwners: {tool: {"f:spec": {"f:x": {}}}}
  expect: deny
  names: [spec.x]

- name: a deeper ownership entry that is false leaves the wider one
  rule: {ownership: [spec, {path: spec.x, ownedBy: nobody, when: [{path: spec.p, exists: true}]}]}
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  oldOwners: {helm: {"f:spec": {"f:x": {}}}}
  newOwners: {tool: {"f:spec": {"f:x": {}}}}
  expect: deny
  names: [spec.x]

- name: ownership entries that tie apply together
  rule: {ownership: [{path: spec.x, ownedBy: nobody, when: [{path: spec.x, exists: true}]}, spec.x]}
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  oldOwners: {helm: {"f:spec": {"f:x": {}}}}
  newOwners: {tool: {"f:spec": {"f:x": {}}}}
  expect: deny
  names: [spec.x]

- name: ownership reads each item
  rule: {ownership: [{path: "spec.c[name=*].v", when: [{item: keep, in: [true]}]}]}
  old: {spec: {c: [{name: a, keep: true, v: 1}, {name: b, v: 1}]}}
  new: {spec: {c: [{name: a, v: 2}, {name: b, v: 2}]}}
  oldOwners:
    helm: {"f:spec": {"f:c": {'k:{"name":"a"}': {"f:v": {}}, 'k:{"name":"b"}': {"f:v": {}}}}}
  newOwners:
    tool: {"f:spec": {"f:c": {'k:{"name":"a"}': {"f:v": {}}, 'k:{"name":"b"}': {"f:v": {}}}}}
  expect: deny
  names: ["spec.c[name=a].v"]
  hides: ["name=b"]

- name: a takeover under a when is reverted
  rule: {ownership: [{path: spec.x, when: [{path: spec.x, exists: true}]}], action: revert}
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  oldOwners: {helm: {"f:spec": {"f:x": {}}}}
  newOwners: {tool: {"f:spec": {"f:x": {}}}}
  expect: revert
  result: {spec: {x: 1}}
  resultOwners: {helm: {"f:spec": {"f:x": {}}}}

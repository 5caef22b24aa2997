# Conditions that ask for the order of values that have none.

- name: a string has no order against a version
  rule: {when: [{path: spec.v, compare: version, below: "1.2"}], forbidden: spec.x}
  new: {spec: {v: latest, x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided", "the condition on spec.v could not be decided", order]

- name: the opposite question is undecided too
  rule: {when: [{path: spec.v, compare: version, atLeast: "1.2"}], forbidden: spec.x}
  new: {spec: {v: latest, x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: a string has no order against a number
  rule: {when: [{path: spec.v, above: 5}], forbidden: spec.x}
  new: {spec: {v: "3", x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: a map has no order
  rule: {when: [{path: spec.v, above: 5}], forbidden: spec.x}
  new: {spec: {v: {a: 1}, x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: a list has no order
  rule: {when: [{path: spec.v, above: 5}], forbidden: spec.x}
  new: {spec: {v: [1], x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: a boolean has no order
  rule: {when: [{path: spec.v, above: 5}], forbidden: spec.x}
  new: {spec: {v: false, x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: an operand may be what has no order
  rule: {when: [{path: spec.v, compare: quantity, above: {path: spec.w}}], forbidden: spec.x}
  new: {spec: {v: 1Gi, w: lots, x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: an image with no version has no order
  rule: {when: [{path: spec.v, compare: imageVersion, above: {path: spec.w}}], forbidden: spec.x}
  new: {spec: {v: "db:latest", w: "db:16", x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: another value that is in order settles it
  rule: {when: [{path: "spec.v[*]", compare: version, below: "1.2"}], denyDelete: true}
  old: {spec: {v: [latest, "1.1"]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: another value that is not in order does not
  rule: {when: [{path: "spec.v[*]", compare: version, below: "1.2"}], forbidden: spec.x}
  new: {spec: {v: ["1.3", latest], x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: another value of the operand settles it
  rule: {when: [{path: spec.v, above: {path: "spec.w[*]"}}], denyDelete: true}
  old: {spec: {v: 2, w: [x, 1]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: another value of the operand leaves it open
  rule: {when: [{path: spec.v, above: {path: "spec.w[*]"}}], forbidden: spec.x}
  new: {spec: {v: 2, w: [3, x], x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: a false condition after it makes the when false
  rule: {when: [{path: spec.v, above: 5}, {path: spec.w, exists: true}], denyDelete: true}
  old: {spec: {v: x}}
  expect: allow

- name: a false condition before it does too
  rule: {when: [{path: spec.w, exists: true}, {path: spec.v, above: 5}], denyDelete: true}
  old: {spec: {v: x}}
  expect: allow

- name: the message names the one that is undecided
  rule: {when: [{path: spec.w, exists: true}, {path: spec.v, above: 5}], forbidden: spec.x}
  new: {spec: {v: x, w: 1, x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided", "the condition on spec.v"]
  hides: [spec.w]

- name: a rule that runs undecided may find nothing
  rule: {when: [{path: spec.v, above: 5}], createOnly: spec.x}
  old: {spec: {v: q, x: 1}}
  new: {spec: {v: q, x: 1, z: 1}}
  expect: allow

- name: an undecided mutable entry does not apply
  rule: &mutable
    createOnly: spec
    mutable: [{path: spec.x, when: [{path: spec.v, above: 5}]}]
  old: {spec: {v: q, x: 1}}
  new: {spec: {v: q, x: 2}}
  expect: deny
  names: [spec.x]
  says: ["the condition on spec.v could not be decided"]

- name: it is not mentioned where it would not have helped
  rule: *mutable
  old: {spec: {v: q, z: 1}}
  new: {spec: {v: q, z: 2}}
  expect: deny
  names: [spec.z]
  hides: ["could not be decided"]

- name: where an entry takes its part, what is left may be unset
  rule: &part
    createOnly: [{path: spec.m, allow: [change]}]
    mutable: [{path: spec.m.a, when: [{path: spec.v, above: 5}]}]
  old: {spec: {v: 6, m: {a: 1}}}
  new: {spec: {v: 6, m: {a: 1, b: 1}}}
  expect: deny
  names: [spec.m]

- name: where it is not there, the map only changes
  rule: *part
  old: {spec: {v: 5, m: {a: 1}}}
  new: {spec: {v: 5, m: {a: 1, b: 1}}}
  expect: allow

- name: undecided, the wider entry must permit both readings
  rule: *part
  old: {spec: {v: q, m: {a: 1}}}
  new: {spec: {v: q, m: {a: 1, b: 1}}}
  expect: deny
  names: [spec.m]

- name: an undecided entry judges as written
  rule: &line
    createOnly:
      - {path: spec.x, allow: [increase], when: [{path: spec.v, above: 5}]}
      - {path: spec.x, allow: [decrease, unset]}
  old: {spec: {v: q, x: 2}}
  new: {spec: {v: q, x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: and so does the next in line
  rule: *line
  old: {spec: {v: q, x: 1}}
  new: {spec: {v: q, x: 2}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: decided for it, the entry judges alone
  rule: *line
  old: {spec: {v: 6, x: 1}}
  new: {spec: {v: 6, x: 2}}
  expect: allow

- name: decided against it, the next judges alone
  rule: *line
  old: {spec: {v: 5, x: 2}}
  new: {spec: {v: 5, x: 1}}
  expect: allow

- name: the next in line may be a wider entry
  rule: {createOnly: [spec, {path: spec.x, allow: [change], when: [{path: spec.v, above: 5}]}]}
  old: {spec: {v: q, x: 1}}
  new: {spec: {v: q, x: 2}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: what both entries permit is admitted
  rule:
    createOnly:
      - {path: spec.x, allow: [increase], when: [{path: spec.v, above: 5}]}
      - {path: spec.x, allow: [change]}
  old: {spec: {v: q, x: 1}}
  new: {spec: {v: q, x: 2}}
  expect: allow

- name: a mutable entry next in line does not outvote it
  rule: {createOnly: [spec, {path: spec.x, when: [{path: spec.v, above: 5}]}], mutable: spec.x}
  old: {spec: {v: q, x: 1}}
  new: {spec: {v: q, x: 2}}
  expect: deny
  names: [spec.x]

- name: the line goes on past two undecided entries
  rule:
    createOnly:
      - {path: spec.x, allow: [change], when: [{path: spec.v, above: 5}]}
      - {path: spec.x, allow: [change], when: [{path: spec.v, below: 5}]}
      - spec.x
  old: {spec: {v: q, x: 1}}
  new: {spec: {v: q, x: 2}}
  expect: deny
  names: [spec.x]

- name: an undecided forbidden entry judges
  rule: {forbidden: [{path: spec.x, when: [{path: spec.v, above: 5}]}]}
  new: {spec: {v: q, x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: an undecided escape hatch judges
  rule: {escapeHatches: [{path: spec.x, reserved: k, when: [{path: spec.v, above: 5}]}]}
  new: {spec: {v: q, x: {k: 1}}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: an undecided reference is looked up
  rule:
    references:
      - path: spec.x
        targets: [{apiVersion: v1, kind: Secret}]
        required: true
        when: [{path: spec.v, above: 5}]
  new: {spec: {v: q, x: gone}}
  expect: deny
  names: [spec.x]
  says: ["not found", "could not be decided"]
  lookups: 1

- name: an undecided ownership entry judges
  rule: {ownership: [{path: spec.x, when: [{path: spec.v, above: 5}]}]}
  old: {spec: {v: q, x: 1}}
  new: {spec: {v: q, x: 2}}
  oldOwners: {helm: {"f:spec": {"f:x": {}}}}
  newOwners: {tool: {"f:spec": {"f:x": {}}}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: an undecided mutable entry frees nothing from ownership
  rule: {ownership: spec, mutable: [{path: spec.x, when: [{path: spec.v, above: 5}]}]}
  old: {spec: {v: q, x: 1}}
  new: {spec: {v: q, x: 2}}
  oldOwners: {helm: {"f:spec": {"f:x": {}}}}
  newOwners: {tool: {"f:spec": {"f:x": {}}}}
  expect: deny
  names: [spec.x]

- name: one item is undecided, and another is not
  rule: {createOnly: [{path: "spec.c[name=*].x", when: [{item: v, above: 5}]}]}
  old: {spec: {c: [{name: a, v: q, x: 1}, {name: b, v: 1, x: 1}]}}
  new: {spec: {c: [{name: a, v: q, x: 2}, {name: b, v: 1, x: 2}]}}
  expect: deny
  names: ["spec.c[name=a].x"]
  says: ["could not be decided"]
  hides: ["name=b"]

- name: what has no order does not stop a revert
  rule: {when: [{path: spec.v, above: 5}], createOnly: spec.x, action: revert}
  old: {spec: {v: q, x: 1}}
  new: {spec: {v: q, x: 2}}
  expect: revert
  says: ["could not be decided"]
  result: {spec: {v: q, x: 1}}

- name: a warning says what is undecided
  rule: {when: [{path: spec.v, above: 5}], createOnly: spec.x, action: warn}
  old: {spec: {v: q, x: 1}}
  new: {spec: {v: q, x: 2}}
  expect: warn
  names: [spec.x]
  says: ["could not be decided"]

- name: redact covers the subject and the operand
  rule: {when: [{path: spec.v, above: {path: spec.w}}], createOnly: spec.x, redact: true}
  old: {spec: {v: hunter2, w: swordfish, x: 1}}
  new: {spec: {v: hunter2, w: swordfish, x: 2}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]
  hides: [hunter2, swordfish]

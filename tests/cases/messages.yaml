- name: the reference's example
  example: vsphere-machines
  file: vm-user-changes-class.json
  expect: deny
  text: >-
    vm-identity: spec.className is create-only: cannot change "best-effort-small" to
    "guaranteed-large"; spec.storageClass is create-only: cannot change "gold" to "silver". Create a
    new VirtualMachine instead.

- name: a sentence per rule
  rules: [{name: b, createOnly: spec.b, message: "Two\nlines.\n"}, {name: a, createOnly: spec.a}]
  old: {}
  new: {spec: {a: 1, b: 2}}
  expect: deny
  text: >-
    b: spec.b is create-only: cannot set it to 2. Two lines. a: spec.a is create-only: cannot set it
    to 1.

- name: ten violations and a count
  rule: {createOnly: spec}
  old: {}
  new: {spec: {l: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}}
  expect: deny
  names: ["spec.l[0]", "spec.l[1]", "spec.l[2]"]
  says: ["spec.l[9]", and 2 more violations]
  hides: ["spec.l[10]"]

- name: ten warnings and a count
  rule: {createOnly: spec, action: warn}
  old: {}
  new: {spec: {l: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}}
  expect: warn
  says: ["spec.l[9]", "\n… and 2 more violations."]
  hides: ["spec.l[10]"]

- name: all are reverted and not only those shown
  rule: {createOnly: "spec.l[=*]", action: revert}
  old: {spec: {l: [a]}}
  new: {spec: {l: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}}
  expect: revert
  result: {spec: {l: [a]}}

- name: text is quoted and escaped
  rule: {createOnly: spec}
  old: {}
  new: {spec: {"a\n*": "\"\\\u001b[31m\u202e"}}
  expect: deny
  text: 'r: spec["a\n\*"] is create-only: cannot set it to "\"\\\u001b[31m\u202e".'

- name: Flux is never told to recreate
  rule: {createOnly: spec}
  old: {spec: {a: it is immutable field}}
  new: {spec: {a: [an immutable field], is immutable: 1}}
  expect: deny
  names: [spec.a, 'spec["is\u0020immutable"]']
  says: ['"it is\u0020immutable\u0020field"', 'spec["is\u0020immutable"]']
  hides: [is immutable, immutable field]

- name: unless the rule's message says so
  rule: {createOnly: spec, message: This field is immutable.}
  old: {}
  new: {spec: {a: 1}}
  expect: deny
  names: [spec.a]
  says: [This field is immutable.]

- name: redact hides values
  rule: {createOnly: spec, redact: true}
  old: {spec: {a: 1234}}
  new: {spec: {a: [hunter2]}}
  expect: deny
  text: "r: spec.a is create-only: cannot change <redacted> to <redacted>."

- name: in warnings and sets too
  rule: {createOnly: "spec.a[=*]", redact: true, action: revert}
  old: {}
  new: {spec: {a: [hunter2]}}
  expect: revert
  hides: [hunter2]

- name: and the names of references
  rule: {redact: true, references: [{path: spec.s, targets: [{apiVersion: v1, kind: Secret}]}]}
  new: {spec: {s: [hunter2, hunter/2]}}
  expect: warn
  says: [not found, not checked]
  hides: [hunter]

- name: a Secret cannot opt out
  rule: {apiGroups: "", kinds: "*", forbidden: data, redact: false}
  new: {apiVersion: v1, kind: Secret, data: {a: hunter2}}
  expect: deny
  names: [data]
  hides: [hunter2]

- name: another group's Secret is not core
  rule: {kinds: Secret, forbidden: data}
  new: {kind: Secret, data: {a: visible}}
  expect: deny
  names: [data]
  says: [visible]

- name: a redacted hatch shows keys but no whole item
  rule: {redact: true, escapeHatches: [{path: spec.l, reserved: "--token*", keyField: k}]}
  new: {spec: {l: ["--token hunter2", "--token-file=hunter2", hunter2, hunter2]}}
  expect: deny
  names: ["spec.l[0]", "spec.l[1]", "spec.l[2]"]
  says: ['"--token*" is reserved', --token-file, is repeated]
  hides: [hunter2]

- name: values with no order say so
  rule: {createOnly: [{path: spec.v, compare: version, allow: increase}]}
  old: {spec: {v: jammy}}
  new: {spec: {v: noble}}
  expect: deny
  names: [spec.v]
  says: ["(it may only increase, and these have no order)"]

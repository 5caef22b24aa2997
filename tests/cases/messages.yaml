# The wording of denials and warnings.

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

- name: a string is quoted and escaped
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
  says: ["(it may only increase, and these values cannot be ordered)"]

- name: a denial says what the rule allows instead
  rule: {createOnly: [{path: "spec.disks[name=*].size", allow: [set, increase]}]}
  old: {spec: {disks: [{name: a, size: 1}]}}
  new: {spec: {disks: [{name: a, size: 1}, {name: b, size: 1}]}}
  expect: deny
  names: ["spec.disks[name=b].size"]
  says: [may only increase or be set once]
  hides: [in allow]

- name: a value in a new item
  rule: {createOnly: [{path: "spec.l[name=*].v", allow: [set, increase]}]}
  old: {spec: {l: []}}
  new: {spec: {l: [{name: b, v: 1}]}}
  expect: deny
  text: >-
    r: spec.l[name=b].v is restricted: cannot set it to 1 in a new item (it may only increase or be
    set once).

- name: a value that is removed with its item
  rule: {createOnly: [{path: "spec.l[name=*].v", allow: unset}]}
  old: {spec: {l: [{name: b, v: 1}]}}
  new: {spec: {l: []}}
  expect: deny
  text: >-
    r: spec.l[name=b].v is restricted: cannot remove 1 by removing its item (it may only be unset).

- name: a new map key
  rule: {createOnly: [{path: spec.m.*, allow: [change, remove]}]}
  old: {spec: {}}
  new: {spec: {m: {a: 1}}}
  expect: deny
  text: >-
    r: spec.m.a is restricted: cannot set it to 1 (it may only change its value or be removed).

- name: a new key in a set-once map is a change of the map
  rule: {createOnly: [{path: spec.m, allow: set}]}
  old: {spec: {m: {a: 1}}}
  new: {spec: {m: {a: 1, b: 2}}}
  expect: deny
  text: >-
    r: spec.m.b is restricted: cannot set it to 2 (spec.m may only be set once).

- name: a repeated list key
  rule: {createOnly: [{path: "spec.l[name=*]", allow: add}]}
  old: {spec: {l: [{name: a}]}}
  new: {spec: {l: [{name: a}, {name: a}]}}
  expect: deny
  text: >-
    r: spec.l[name=a] is restricted: cannot add {"name":"a"} while another item has the same key (it
    may only be added).

- name: a string under increase cannot be ordered
  rule: {createOnly: [{path: spec.a, default: 1, allow: increase}]}
  old: {spec: {a: ""}}
  new: {spec: {a: b}}
  expect: deny
  text: >-
    r: spec.a is restricted: cannot change "" to "b" (it may only increase, and these values cannot
    be ordered).

- name: a warning under an exception names it
  rule: {denyDelete: true, exceptions: [{name: break-glass, users: "*", action: warn}]}
  old: {}
  expect: warn
  text: >-
    r: this object is protected: this request deletes it (admitted). The exception "break-glass"
    applies.

- name: and says what the request does
  rule:
    createOnly: spec
    forbidden: spec.b
    message: Mind that.
    exceptions: [{name: break-glass, users: "*", action: warn}]
  old: {spec: {a: 1}}
  new: {spec: {b: 2}}
  expect: warn
  says:
    - >-
      spec.a is create-only: this request removes 1 (admitted). The exception "break-glass" applies.
      Mind that.
    - "spec.b is forbidden: this request sets it to 2"
  hides: [cannot]

- name: also of a takeover
  rule: {ownership: spec, exceptions: [{name: break-glass, users: "*", action: warn}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: warn
  says: ['spec.a is owned by "helm": "tool" takes it over and changes 1 to 2 (admitted).']

- name: and of emptied managedFields
  rule: {ownership: spec, exceptions: [{name: break-glass, users: "*", action: warn}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  expect: warn
  says: [this request drops its owner and changes 1 to 2, managedFields is emptied]
  hides: [cannot]

- name: a revert under an exception names it
  rule: {createOnly: spec, exceptions: [{name: capv, users: "*", action: revert}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: revert
  text: 'r: spec.a is create-only: cannot change 1 to 2 (reverted). The exception "capv" applies.'

- name: an exception that did not cause the warning is not named
  rule:
    createOnly: spec.a
    forbidden: spec.b
    action: warn
    exceptions: [{name: capv, users: "*", action: revert}]
  new: {spec: {b: 1}}
  expect: warn
  text: "r: spec.b is forbidden: this request sets it to 1 (admitted)."

- name: a deletion that only warns is not said to be impossible
  rule: {denyDelete: true, action: warn}
  old: {}
  expect: warn
  text: "r: this object is protected: this request deletes it (admitted)."

- name: invisible characters are escaped
  rule: {name: "r\u061c", createOnly: spec, message: "a\u202eb"}
  old: {}
  new: {spec: {"k\u2060": "\u00ad\U000e0041\ufe0f"}}
  expect: deny
  text: >-
    r\u061c: spec["k\u2060"] is create-only: cannot set it to "\u00ad\udb40\udc41\ufe0f". a\u202eb

- name: a warning says what the request does
  rule: {createOnly: [{path: spec.a, allow: increase}], action: warn}
  old: {spec: {a: 2}}
  new: {spec: {a: 1}}
  expect: warn
  text: "r: spec.a is restricted: this request changes 2 to 1 (it may only increase) (admitted)."

- name: a glob is not passed off as the redacted key
  rule: {redact: true, escapeHatches: [{path: spec.l, reserved: "-p*"}]}
  new: {spec: {l: ["-phunter2"]}}
  expect: deny
  text: 'r: spec.l[0]: the key that matches "-p*" is reserved.'

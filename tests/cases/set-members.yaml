# Steps of the form [=text].

- name: a matching item cannot go
  rule: {createOnly: "spec.z[=a/*]"}
  old: {spec: {z: [b, a/1]}}
  new: {spec: {z: [b]}}
  expect: deny
  names: [spec.z]

- name: a matching item cannot come
  rule: {createOnly: "spec.z[=a/*]"}
  old: {spec: {z: [b]}}
  new: {spec: {z: [b, a/1]}}
  expect: deny
  names: [spec.z]

- name: a matching item cannot become another
  rule: {createOnly: "spec.z[=a/*]"}
  old: {spec: {z: [a/1]}}
  new: {spec: {z: [a/2]}}
  expect: deny
  names: [spec.z]

- name: a matching item cannot go with its list
  rule: {createOnly: "spec.z[=a/*]"}
  old: {spec: {z: [a/1]}}
  new: {spec: {}}
  expect: deny
  names: [spec.z]

- name: matching items may move
  rule: {createOnly: "spec.z[=a/*]"}
  old: {spec: {z: [a/1, b, a/2]}}
  new: {spec: {z: [a/2, a/1]}}
  expect: allow

- name: other items are free
  rule: {createOnly: "spec.z[=a/*]"}
  old: {spec: {z: [a/1, b]}}
  new: {spec: {z: [c, a/1, xa/1]}}
  expect: allow

- name: letter case counts
  rule: {createOnly: "spec.z[=a/*]"}
  old: {spec: {z: [A/1]}}
  new: {spec: {z: []}}
  expect: allow

- name: a step finds nothing in a scalar
  rule: {createOnly: "spec.z[=a/*]"}
  old: {spec: {z: a/1}}
  new: {spec: {z: a/2}}
  expect: allow

- name: a star is a glob even in quotes
  rule: {createOnly: 'spec.z[="*a*"]'}
  old: {spec: {z: [bab]}}
  new: {spec: {z: []}}
  expect: deny
  names: [spec.z]

- name: only scalars are selected
  rule: {createOnly: 'spec.z[="*a*"]'}
  old: {spec: {z: [{a: a}, [a]]}}
  new: {spec: {z: []}}
  expect: allow

- name: an escaped star is a star
  rule: {createOnly: 'spec.z[="a\*"]'}
  old: {spec: {z: ["a*"]}}
  new: {spec: {z: []}}
  expect: deny
  names: [spec.z]

- name: and matches nothing else
  rule: {createOnly: 'spec.z[="a\*"]'}
  old: {spec: {z: [ab]}}
  new: {spec: {z: []}}
  expect: allow

- name: a number has a string form
  rule: {createOnly: "spec.z[=80]"}
  old: {spec: {z: [80, 443]}}
  new: {spec: {z: [443]}}
  expect: deny
  names: [spec.z]

- name: a boolean has a string form
  rule: {createOnly: "spec.z[=true]"}
  old: {spec: {z: [true]}}
  new: {spec: {z: [false]}}
  expect: deny
  names: [spec.z]

- name: quotes hold any string
  rule: {createOnly: 'spec.z[="a b,c]"]'}
  old: {spec: {z: ["a b,c]"]}}
  new: {spec: {z: []}}
  expect: deny
  names: [spec.z]

- name: add applies to a string with no star
  rule: {createOnly: [{path: "spec.z[=keep]", allow: [add]}]}
  old: {spec: {z: []}}
  new: {spec: {z: [keep]}}
  expect: allow

- name: and does not permit removing it
  rule: {createOnly: [{path: "spec.z[=keep]", allow: [add]}]}
  old: {spec: {z: [keep]}}
  new: {spec: {z: [keeper]}}
  expect: deny
  names: [spec.z]

- name: remove applies too
  rule: {createOnly: [{path: "spec.z[=keep]", allow: [remove]}]}
  old: {spec: {z: [keep]}}
  new: {spec: {z: []}}
  expect: allow

- name: letter case counts even under ignoreCase
  rule: {createOnly: [{path: "spec.z[=keep]", compare: ignoreCase}]}
  old: {spec: {z: [KEEP]}}
  new: {spec: {z: []}}
  expect: allow

- name: so another spelling does not keep a guarded item
  rule: {createOnly: [{path: "spec.z[=keep]", compare: ignoreCase}]}
  old: {spec: {z: [keep]}}
  new: {spec: {z: [KEEP]}}
  expect: deny
  names: [spec.z]

- name: a glob is more specific than every item
  rule: &layers
    createOnly: ["spec.z[=*]", "spec.z[=a/keep]"]
    mutable: "spec.z[=a/*]"
  old: {spec: {z: [a/1, b]}}
  new: {spec: {z: [b]}}
  expect: allow

- name: a literal is more specific than a glob
  rule: *layers
  old: {spec: {z: [a/keep, b]}}
  new: {spec: {z: [b]}}
  expect: deny
  names: [spec.z]

- name: the other items stay with the widest path
  rule: *layers
  old: {spec: {z: [a/1, b]}}
  new: {spec: {z: [a/1]}}
  expect: deny
  names: [spec.z]

- name: it takes its items out of a wider entry
  rule: {createOnly: spec, mutable: "spec.z[=tmp-*]"}
  old: {spec: {z: [a, tmp-1, b]}}
  new: {spec: {z: [tmp-2, b, a]}}
  expect: allow

- name: a list that holds only such items is unset
  rule: {createOnly: spec, mutable: "spec.z[=tmp-*]"}
  old: {spec: {}}
  new: {spec: {z: [tmp-1]}}
  expect: allow

- name: the wider entry keeps the rest
  rule: {createOnly: spec, mutable: "spec.z[=tmp-*]"}
  old: {spec: {z: [a, tmp-1]}}
  new: {spec: {z: [tmp-1]}}
  expect: deny
  names: [spec.z]

- name: it spells finalizers out
  rule: {createOnly: "metadata.finalizers[=example.com/keep]"}
  old: {metadata: {finalizers: [example.com/keep]}}
  new: {}
  expect: deny
  names: [metadata.finalizers]

- name: a finalizer's controller may remove it
  rule:
    createOnly: "metadata.finalizers[=example.com/keep]"
    exceptions: [{name: controller, users: dev-user, action: allow}]
  old: {metadata: {finalizers: [example.com/keep]}}
  new: {}
  expect: allow

- name: a revert restores matching items, and leaves the others
  rule: {createOnly: "spec.z[=a/*]", action: revert}
  old: {spec: {z: [a/1, b]}}
  new: {spec: {z: [c, a/2]}}
  expect: revert
  result: {spec: {z: [a/1, c]}}

- name: redact hides the item
  rule: {createOnly: "spec.z[=hunt*]", redact: true}
  old: {spec: {z: [hunter2]}}
  new: {spec: {z: []}}
  expect: deny
  names: [spec.z]
  hides: [hunter2]

- name: forbidden refuses a matching item
  rule: {forbidden: "spec.z[=SYS_*]"}
  new: {spec: {z: [NET, SYS_ADMIN]}}
  expect: deny
  names: ["spec.z[1]"]

- name: forbidden lets a stored one move
  rule: {forbidden: "spec.z[=SYS_*]"}
  old: {spec: {z: [SYS_ADMIN]}}
  new: {spec: {z: [NET, SYS_ADMIN]}}
  expect: allow

- name: only matching references are looked up
  rule:
    references:
      - {path: "spec.z[=tls-*]", targets: [{apiVersion: v1, kind: Secret}], required: true}
  new: {spec: {z: [a, tls-a]}}
  expect: deny
  names: ["spec.z[1]"]
  lookups: 1

- name: a matching item cannot be taken over
  rule: {ownership: "spec.z[=a*]"}
  old: {spec: {z: [ab]}}
  new: {spec: {z: [ab]}}
  oldOwners: {helm: {"f:spec": {"f:z": {'v:"ab"': {}}}}}
  newOwners: {helm: {"f:spec": {"f:z": {'v:"ab"': {}}}}, tool: {"f:spec": {"f:z": {'v:"ab"': {}}}}}
  expect: deny
  names: [spec.z]

- name: another item can
  rule: {ownership: "spec.z[=a*]"}
  old: {spec: {z: [b]}}
  new: {spec: {z: [b]}}
  oldOwners: {helm: {"f:spec": {"f:z": {'v:"b"': {}}}}}
  newOwners: {helm: {"f:spec": {"f:z": {'v:"b"': {}}}}, tool: {"f:spec": {"f:z": {'v:"b"': {}}}}}
  expect: allow

- name: a condition finds a matching item
  rule: {when: [{path: "metadata.finalizers[=a/*]", exists: true}], denyDelete: true}
  old: {metadata: {finalizers: [b, a/1]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a condition finds no other
  rule: {when: [{path: "metadata.finalizers[=a/*]", exists: true}], denyDelete: true}
  old: {metadata: {finalizers: [b]}}
  expect: allow

- name: globs are not compared as whole sets
  rule: {when: [{path: "spec.a[=x*]", sameAs: {path: "spec.b[=x*]"}}], denyDelete: true}
  old: {spec: {a: [x1, x2], b: [x2]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

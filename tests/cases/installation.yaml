# The top-level settings that `manifest` adds when it generates policies.

- name: a trial warns of what would be denied
  settings:
    trial: true
    rules: &frozen
      - {name: r, apiGroups: example.com, kinds: Widget, createOnly: spec.a}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: warn
  text: >-
    r: spec.a is create-only: cannot change 1 to 2 (admitted). Outside the trial, this is denied.

- name: a trial warns of what would be reverted, and leaves it
  settings:
    trial: true
    rules: &reverted
      - {name: r, apiGroups: example.com, kinds: Widget, createOnly: spec.a, action: revert}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: warn
  says: ["(admitted). Outside the trial, this is reverted."]

- name: a trial says nothing more of what is only ever a warning
  settings:
    trial: true
    rules: [{name: r, apiGroups: example.com, kinds: Widget, createOnly: spec.a, action: warn}]
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: warn
  hides: [trial]

- name: a trial admits a missing reference
  settings:
    trial: true
    rules:
      - name: r
        apiGroups: example.com
        kinds: Widget
        references: [{path: spec.s, required: true, targets: [{apiVersion: v1, kind: Secret}]}]
  new: {spec: {s: gone}}
  expect: warn
  says: [not found, "Outside the trial, this is denied."]

- name: in a trial the mutating policy does nothing
  settings: {trial: true, role: revert, rules: *reverted}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: the mutating policy reverts
  settings: {role: revert, rules: *reverted}
  old: {spec: {a: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: revert
  result: {spec: {a: 1, b: 2}}

- name: the mutating policy denies nothing
  settings: {role: revert, rules: *frozen}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: the mutating policy reverts beside what looks like a denial, and tells only of the revert
  settings:
    role: revert
    rules:
      - {name: r, apiGroups: example.com, kinds: Widget, createOnly: spec.a, action: revert}
      - {name: denies, apiGroups: example.com, kinds: Widget, createOnly: spec.b}
      - {name: warns, apiGroups: example.com, kinds: Widget, createOnly: spec.c, action: warn}
  old: {spec: {a: 1, b: 1, c: 1}}
  new: {spec: {a: 2, c: 2}}
  expect: revert
  text: "r: spec.a is create-only: cannot change 1 to 2 (reverted)."
  result: {spec: {a: 1, c: 2}}

- name: the mutating policy hides no denial by a revert
  settings:
    role: revert
    rules:
      - {name: r, apiGroups: example.com, kinds: Widget, createOnly: spec.a, action: revert}
      - {name: denies, apiGroups: example.com, kinds: Widget, createOnly: spec}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: the mutating policy looks nothing up
  settings:
    role: revert
    rules:
      - name: r
        apiGroups: example.com
        kinds: Widget
        createOnly: spec.a
        references: [{path: spec.s, required: true, targets: [{apiVersion: v1, kind: Secret}]}]
        action: revert
  old: {spec: {a: 1}}
  new: {spec: {a: 2, s: gone}}
  expect: revert
  lookups: 0

- name: the validating policy denies what was not put back
  settings: {role: validate, rules: *reverted}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  text: "r: spec.a is create-only: cannot change 1 to 2."

- name: a bypassed user is not judged
  settings: {bypass: {users: dev-user}, rules: *frozen}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: a bypassed group wins over a rule's own exception
  settings:
    bypass: {groups: [sre, "system:authenticated"]}
    rules:
      - name: r
        apiGroups: example.com
        kinds: Widget
        createOnly: spec.a
        exceptions: [{name: x, users: "*", action: revert}]
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: a bypass has no globs, and a user is no group
  settings: {bypass: {users: ["dev-*", "system:authenticated"], groups: dev-user}, rules: *frozen}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: a bypass for the empty name
  settings: {bypass: {users: [a, ""]}, rules: *frozen}
  expect: invalid
  says: ["bypass.users[1]"]

- name: a misspelt role
  settings: {role: validat, rules: *frozen}
  expect: invalid
  says: ['did you mean "validate"?']

- name: a creation through the status subresource is judged whole
  rule: {forbidden: spec.a}
  new: {spec: {a: 1}}
  request: {subResource: status}
  expect: deny
  names: [spec.a]

- name: a trial admits a request that it cannot read
  settings:
    trial: true
    rules: [{name: r, apiGroups: example.com, kinds: Widget, createOnly: spec.a}]
  request: {dryRun: maybe}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: warn
  says: [request.dryRun is not true or false (admitted)]

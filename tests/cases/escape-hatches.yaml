# The check escapeHatches.

- name: a map's keys count
  rule: {escapeHatches: [{path: spec.m, reserved: a*}]}
  new: {spec: {m: {ab: 1, b: 1, ac: []}}}
  expect: deny
  text: 'r: spec.m.ab: the key "ab" is reserved; spec.m.ac: the key "ac" is reserved.'

- name: case matters by default
  rule: {escapeHatches: [{path: spec.m, reserved: a}]}
  new: {spec: {m: {A: 1}}}
  expect: allow

- name: a flag's value is never shown
  rule: {escapeHatches: [{path: spec.l, reserved: --token}]}
  new: {spec: {l: ["--token=a=hunter2"]}}
  expect: deny
  names: ["spec.l[0]"]
  hides: [hunter2]

- name: a flag may repeat
  rule: {escapeHatches: [{path: spec.l, reserved: --token}]}
  new: {spec: {l: [--v, --v]}}
  expect: allow

- name: an old clash may not change its value
  rule: {escapeHatches: [{path: spec.l, reserved: --token}]}
  old: {spec: {l: [--token=a]}}
  new: {spec: {l: [--token=b]}}
  expect: deny
  names: ["spec.l[0]"]

- name: a list of maps without keyField cannot be judged
  rule: {escapeHatches: [{path: spec.l, reserved: --token}]}
  new: {spec: {l: [{key: a}]}}
  expect: deny
  names: ["spec.l[0]"]
  says: [keyField]

- name: a repeated key
  rule: &keyed
    escapeHatches: [{path: "spec.p[*].l", keyField: k, shadows: {up: state.up}, ignoreCase: true}]
  new: {spec: {p: [{l: [{k: a, v: 1}, {k: A, v: 2}]}]}}
  expect: deny
  text: 'r: spec.p[0].l[0]: the key "a" is repeated; spec.p[0].l[1]: the key "A" is repeated.'

- name: an old repeat may be reordered
  rule: *keyed
  old: {spec: {p: [{l: [{k: a, v: 1}, {k: A, v: 2}]}]}}
  new: {spec: {p: [{l: [{k: A, v: 2}, {k: a, v: 1}]}]}}
  expect: allow

- name: but neither of its values changed
  rule: *keyed
  old: {spec: {p: [{l: [{k: a, v: 1}, {k: A, v: 2}]}]}}
  new: {spec: {p: [{l: [{k: a, v: 9}, {k: A, v: 2}]}]}}
  expect: deny
  names: ["spec.p[0].l[0]"]

- name: a path into the items finds repeats of a nested key
  rule: {escapeHatches: [{path: "spec.l[*]", keyField: id.k}]}
  new: {spec: {l: [{id: {k: a}}, {id: {k: b}}, {id: {k: a}}]}}
  expect: deny
  names: ["spec.l[2]"]
  hides: ["spec.l[1]"]

- name: an old repeat may stay
  rule: *keyed
  old: {spec: {p: [{l: [{k: a, v: 1}, {k: A, v: 2}]}]}}
  new: {spec: {p: [{l: [{k: a, v: 1}, {k: A, v: 2}]}]}}
  expect: allow

- name: two hatches may use one key
  rule: *keyed
  new: {spec: {p: [{l: [{k: a}]}, {l: [{k: a}, {v: keyless}]}]}}
  expect: allow

- name: a shadow is relative to the hatch's parent
  rule: *keyed
  new: {spec: {p: [{l: [{k: UP}]}, {state: {up: ""}, l: [{k: UP}]}]}}
  expect: deny
  text: 'r: spec.p[1].l[0]: the key "UP" clashes with the field state.up, which is set.'

- name: an unset field is not shadowed
  rule: *keyed
  new: {spec: {p: [{state: {up: []}, l: [{k: up}]}]}}
  expect: allow

- name: an old clash may move with its list
  rule: *keyed
  old: {spec: {p: [{}, {state: {up: ""}, l: [{k: UP}]}]}}
  new: {spec: {p: [{state: {up: ""}, l: [{k: UP}]}]}}
  expect: allow

- name: but a copy of it is new
  rule: *keyed
  old: {spec: {p: [{state: {up: ""}, l: [{k: UP}]}]}}
  new: {spec: {p: [{state: {up: ""}, l: [{k: UP}]}, {state: {up: ""}, l: [{k: UP}]}]}}
  expect: deny
  names: ["spec.p[1]"]
  hides: ["spec.p[0]"]

- name: deleting checks no hatch
  rule: {escapeHatches: [{path: spec.l, reserved: --token}]}
  old: {spec: {l: [--token]}}
  expect: allow

- name: forbidden on create
  rule: {forbidden: spec.a}
  new: {spec: {a: false}}
  expect: deny
  text: "r: spec.a is forbidden: cannot set it to false."

- name: an unset value is not set
  rule: {forbidden: spec.a}
  new: {spec: {a: []}}
  expect: allow

- name: forbidden to change
  rule: {forbidden: spec.a}
  old: {spec: {a: {b: 1}}}
  new: {spec: {a: {b: 2}}}
  expect: deny
  names: [spec.a]

- name: free to remove
  rule: {forbidden: spec.a}
  old: {spec: {a: 1}}
  new: {}
  expect: allow

- name: keyed items may move with a forbidden field
  rule: {forbidden: [{path: ["spec.c[name=*].x"]}]}
  old: {spec: {c: [{name: a}, {name: b, x: 1}]}}
  new: {spec: {c: [{name: b, x: 1.0}]}}
  expect: allow

- name: a field kept for one controller
  rule: {forbidden: spec.a, exceptions: [{name: x, users: dev-user, action: allow}]}
  new: {spec: {a: 1}}
  expect: allow

- name: a hatch on a Secret's value does not print it as a key
  rule: {apiGroups: "", kinds: Secret, escapeHatches: [{path: data.pw, reserved: "*"}]}
  request: {kind: {group: "", version: v1, kind: Secret}}
  new: {data: {pw: aHVudGVyMg==}}
  expect: deny
  names: [data.pw]
  hides: [aHVudGVyMg]

- name: nor a redacted value that has no equals sign
  rule: {redact: true, escapeHatches: [{path: spec.a, reserved: "*"}]}
  new: {spec: {a: hunter2}}
  expect: deny
  names: [spec.a]
  hides: [hunter2]

- name: nor what only looks like a flag
  rule: {redact: true, escapeHatches: [{path: spec.l, reserved: "*"}]}
  new: {spec: {l: [hunter2=a, "-hunter2=="]}}
  expect: deny
  names: ["spec.l[0]", "spec.l[1]"]
  hides: [hunter2]

- name: what the server writes is no key of a hatch
  rule: {escapeHatches: [{path: metadata, reserved: "*Version"}]}
  old: {metadata: {resourceVersion: "1"}}
  new: {metadata: {resourceVersion: "2"}}
  expect: allow

- name: an old clash with one entry excuses none with another
  rule: {escapeHatches: [{path: spec.l, reserved: --a}, {path: spec.l, shadows: {--a: a}}]}
  old: {spec: {l: [--a]}}
  new: {spec: {l: [--a], a: 1}}
  expect: deny
  names: ["spec.l[0]"]
  says: [clashes with the field a]
  hides: [reserved]

- name: among many globs the right one is found
  rule: {escapeHatches: [{path: spec.m, reserved: [a, b*, "*c", "*d*", e*e, f, g, h, i, j]}]}
  new: {spec: {m: {a: 1, ax: 1, bx: 1, xc: 1, xdx: 1, exe: 1, ex: 1}}}
  expect: deny
  names: [spec.m.a, spec.m.bx, spec.m.xc, spec.m.xdx, spec.m.exe]
  hides: [ax, '"ex"']

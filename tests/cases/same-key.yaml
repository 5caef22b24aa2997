# `sameKey`.

- name: a disk with data stays
  rule:
    createOnly:
      - path: spec.disks[name=*]
        allow: [add, change]
        when: [{path: status.disks.*.usedBytes, sameKey: true, above: 0}]
  old:
    spec: {disks: [{name: a}, {name: b}]}
    status: {disks: {a: {usedBytes: 5}, b: {usedBytes: 0}}}
  new: {spec: {disks: [{name: b}]}, status: {disks: {a: {usedBytes: 5}, b: {usedBytes: 0}}}}
  expect: deny
  names: [spec.disks]

- name: an empty disk may go
  rule:
    createOnly:
      - path: spec.disks[name=*]
        allow: [add, change]
        when: [{path: status.disks.*.usedBytes, sameKey: true, above: 0}]
  old:
    spec: {disks: [{name: a}, {name: b}]}
    status: {disks: {a: {usedBytes: 5}, b: {usedBytes: 0}}}
  new: {spec: {disks: [{name: a}]}, status: {disks: {a: {usedBytes: 5}, b: {usedBytes: 0}}}}
  expect: allow

- name: a map key finds a keyed item
  rule:
    createOnly: [{path: spec.m.*, when: [{path: 'status.l[id=*].busy', sameKey: true, in: [true]}]}]
  old: {spec: {m: {a: 1, b: 1}}, status: {l: [{id: a, busy: true}, {id: b}], s: [a]}}
  new: {spec: {m: {a: 2, b: 2}}}
  expect: deny
  names: [spec.m.a]
  hides: [spec.m.b]

- name: a map key finds a set's member
  rule:
    createOnly: [{path: spec.m.*, when: [{path: 'status.s[=*]', sameKey: true, exists: false}]}]
  old: {spec: {m: {a: 1, b: 1}}, status: {l: [{id: a, busy: true}, {id: b}], s: [a]}}
  new: {spec: {m: {a: 2, b: 2}}}
  expect: deny
  names: [spec.m.b]
  hides: [spec.m.a]

- name: a set's member finds a map key
  rule:
    createOnly: [{path: 'spec.ports[=*]', when: [{path: status.open.*, sameKey: true, in: [true]}]}]
  old: {spec: {ports: [80, 81]}, status: {open: {'80': true}}}
  new: {spec: {ports: []}}
  expect: deny
  hides: ['81']
  text: >-
    r: spec.ports[0] is create-only: cannot remove 80.

- name: a map in a set is its own key
  rule:
    createOnly:
      - {path: 'spec.rules[=*]', when: [{path: 'status.rules[=*]', sameKey: true, exists: true}]}
  old: {spec: {rules: [{a: 1, b: 2}, {a: 3}]}, status: {rules: [{b: 2, a: 1}]}}
  new: {spec: {rules: []}}
  expect: deny
  hides: ['"a":3']
  text: >-
    r: spec.rules[0] is create-only: cannot remove {"a":1,"b":2}.

- name: a key is no glob
  rule: {createOnly: [{path: spec.m.*, when: [{path: status.m.*, sameKey: true, exists: true}]}]}
  old: {spec: {m: {'*': 1}}, status: {m: {a: 1}}}
  new: {spec: {m: {'*': 2}}}
  expect: allow

- name: only the last wildcard is narrowed
  rule: {createOnly: [{path: spec.m.*, when: [{path: status.*.m.*, sameKey: true, exists: true}]}]}
  old: {spec: {m: {a: 1, b: 1}}, status: {x: {m: {c: 1}}, y: {m: {a: 1}}}}
  new: {spec: {m: {a: 2, b: 2}}}
  expect: deny
  names: [spec.m.a]
  hides: [spec.m.b]

- name: in an operand
  rule:
    createOnly:
      - path: spec.disks[name=*].size
        when: [{item: size, from: incoming, below: {path: status.disks.*.used, sameKey: true}}]
  old:
    spec: {disks: [{name: a, size: 9}, {name: b, size: 9}]}
    status: {disks: {a: {used: 8}, b: {used: 1}}}
  new: {spec: {disks: [{name: a, size: 5}, {name: b, size: 5}]}}
  expect: deny
  names: ['spec.disks[name=a].size']
  hides: [name=b]

- name: in the incoming object
  rule:
    createOnly:
      - {path: spec.m.*, when: [{path: spec.locks.*, sameKey: true, from: incoming, in: [true]}]}
  old: {spec: {m: {a: 1, b: 1}, locks: {b: true}}}
  new: {spec: {m: {a: 2, b: 2}, locks: {a: true}}}
  expect: deny
  names: [spec.m.a]
  hides: [spec.m.b]

- name: with changed
  rule:
    createOnly: [{path: spec.m.*, when: [{path: 'spec.l[id=*].v', sameKey: true, changed: true}]}]
  old: {spec: {m: {a: 1, b: 1}, l: [{id: a, v: 1}, {id: b, v: 1}]}}
  new: {spec: {m: {a: 2, b: 2}, l: [{id: b, v: 1}, {id: a, v: 2}]}}
  expect: deny
  names: [spec.m.a]
  hides: [spec.m.b]

- name: a member that is added has changed
  rule: {createOnly: [{path: spec.m.*, when: [{path: spec.n.*, sameKey: true, changed: true}]}]}
  old: {spec: {m: {a: 1, b: 1}, n: {b: 1}}}
  new: {spec: {m: {a: 2, b: 2}, n: {a: 1, b: 1}}}
  expect: deny
  names: [spec.m.a]
  hides: [spec.m.b]

- name: in another object
  rule:
    createOnly:
      - path: spec.m.*
        when:
          - object: {apiVersion: example.com/v1, kind: Class, name: c}
            path: spec.locks.*
            sameKey: true
            in: [true]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Class
        metadata: {name: c, namespace: dev}
        spec: {locks: {a: true, b: false}}
  old: {spec: {m: {a: 1, b: 1}}, status: {l: [{id: a, busy: true}, {id: b}], s: [a]}}
  new: {spec: {m: {a: 2, b: 2}}}
  expect: deny
  names: [spec.m.a]
  hides: [spec.m.b]
  lookups: 1

- name: in a listed object
  rule:
    createOnly:
      - path: spec.m.*
        when:
          - anyObject:
              apiVersion: example.com/v1
              kind: Machine
              where: [{path: 'spec.uses[=*]', sameKey: true, exists: true}]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {uses: [b]}
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: n, namespace: dev}
        spec: {uses: [c]}
  old: {spec: {m: {a: 1, b: 1}}, status: {l: [{id: a, busy: true}, {id: b}], s: [a]}}
  new: {spec: {m: {a: 2, b: 2}}}
  expect: deny
  text: 'r: spec.m.b is create-only: cannot change 1 to 2 (because of Machine "m").'

- name: in a mutable entry
  rule:
    createOnly: [spec]
    mutable: [{path: spec.m.*, when: [{path: 'status.s[=*]', sameKey: true, exists: true}]}]
  old: {spec: {m: {a: 1, b: 1}}, status: {l: [{id: a, busy: true}, {id: b}], s: [a]}}
  new: {spec: {m: {a: 2, b: 2}}}
  expect: deny
  names: [spec.m.b]
  hides: [spec.m.a]

- name: in a default
  rule:
    createOnly: [{path: 'spec.l[id=*].size', defaultFrom: {path: spec.sizes.*, sameKey: true}}]
  old: {spec: {l: [{id: b}], sizes: {a: 1, b: 2}}}
  new: {spec: {l: [{id: b, size: 2}], sizes: {a: 1, b: 2}}}
  expect: allow

- name: another member's default does not count
  rule:
    createOnly: [{path: 'spec.l[id=*].size', defaultFrom: {path: spec.sizes.*, sameKey: true}}]
  old: {spec: {l: [{id: b}], sizes: {a: 1, b: 2}}}
  new: {spec: {l: [{id: b, size: 1}], sizes: {a: 1, b: 2}}}
  expect: deny
  names: ['spec.l[id=b].size']

- name: a star that meets a list in the entry's path is undecided
  rule: {createOnly: [{path: spec.m.*, when: [{path: status.m.*, sameKey: true, exists: true}]}]}
  old: {spec: {m: [1]}}
  new: {spec: {m: [2]}}
  expect: deny
  text: >-
    r: spec.m[0] is create-only: cannot change 1 to 2 (the condition on status.m[*] could not be
    decided: it has sameKey, and a list's items have no key).

- name: so is one in the condition's path
  rule: {createOnly: [{path: spec.m.*, when: [{path: status.l.*.busy, sameKey: true, in: [true]}]}]}
  old: {spec: {m: {a: 1, b: 1}}, status: {l: [{id: a, busy: true}, {id: b}], s: [a]}}
  new: {spec: {m: {a: 2, b: 2}}}
  expect: deny
  text: >-
    r: spec.m.a is create-only: cannot change 1 to 2 (the condition on status.l[*].busy could not
    be decided: it has sameKey, and a list's items have no key); spec.m.b is create-only: cannot
    change 1 to 2 (the condition on status.l[*].busy could not be decided: it has sameKey, and a
    list's items have no key).

- name: in a rule's when
  rule: {when: [{path: status.*, sameKey: true, exists: true}], createOnly: [spec.a]}
  expect: invalid
  says: ['when[0].sameKey: sameKey is only for an entry''s when']

- name: an entry with no wildcard
  rule: {createOnly: [{path: spec.a, when: [{path: status.*, sameKey: true, exists: true}]}]}
  expect: invalid
  says: ['when[0].sameKey: sameKey needs the last wildcard step of the entry''s path']

- name: an entry that pairs by position
  rule: {createOnly: [{path: 'spec.a[*]', when: [{path: status.*, sameKey: true, exists: true}]}]}
  expect: invalid
  says: [of the entry's path]

- name: an entry with two key fields
  rule:
    createOnly: [{path: 'spec.a[x=*,y=*]', when: [{path: status.*, sameKey: true, exists: true}]}]
  expect: invalid
  says: [of the entry's path]

- name: a path with no wildcard
  rule: {createOnly: [{path: spec.*, when: [{path: status.a, sameKey: true, exists: true}]}]}
  expect: invalid
  says: ['when[0]: sameKey needs the last wildcard step of the path']

- name: a path that ends in a glob
  rule: {createOnly: [{path: spec.*, when: [{path: status.*.a*, sameKey: true, exists: true}]}]}
  expect: invalid
  says: [write .* for a map]

- name: an operand that selects by position
  rule:
    createOnly: [{path: spec.*, when: [{path: a, sameAs: {path: 'status.l[*]', sameKey: true}}]}]
  expect: invalid
  says: ['when[0].sameAs: sameKey needs']

- name: with item
  rule: {createOnly: [{path: spec.*, when: [{item: a.*, sameKey: true, exists: true}]}]}
  expect: invalid
  says: ['sameKey is only for path, and not for item']

- name: with request
  rule:
    createOnly: [{path: spec.*, when: [{request: userInfo.extra.*, sameKey: true, exists: true}]}]
  expect: invalid
  says: ['sameKey is only for path, and not for request']

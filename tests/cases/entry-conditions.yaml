# A `when` on an entry of createOnly or mutable.

- name: an entry judges where its when holds
  rule: &path
    createOnly: [spec.a, {path: spec.b, when: [{path: spec.locked, in: [true]}]}]
  old: {spec: {locked: true, b: 1}}
  new: {spec: {locked: true, b: 2}}
  expect: deny
  names: [spec.b]

- name: it is not there where its when is false
  rule: *path
  old: {spec: {locked: false, b: 1}}
  new: {spec: {locked: false, b: 2}}
  expect: allow

- name: the other entries stay
  rule: *path
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: deny
  names: [spec.a]
  hides: [spec.b]

- name: one request cannot turn the condition off and make the change
  rule: *path
  old: {spec: {locked: true, b: 1}}
  new: {spec: {locked: false, b: 2}}
  expect: deny
  names: [spec.b]

- name: the rule's when and the entry's both hold
  rule: &both
    when: [{path: spec.p, exists: true}]
    createOnly: [{path: spec.x, when: [{path: spec.q, exists: true}]}]
  old: {spec: {p: 1, q: 1, x: 1}}
  new: {spec: {x: 2}}
  expect: deny
  names: [spec.x]

- name: the entry's alone is not enough
  rule: *both
  old: {spec: {q: 1, x: 1}}
  new: {spec: {x: 2}}
  expect: allow

- name: the rule's alone is not enough
  rule: *both
  old: {spec: {p: 1, x: 1}}
  new: {spec: {x: 2}}
  expect: allow

- name: a when is for each path of its entry
  rule: {createOnly: [{path: [spec.a, spec.b], when: [{path: spec.locked, in: [true]}]}]}
  old: {spec: {locked: true, a: 1, b: 1}}
  new: {spec: {locked: true}}
  expect: deny
  names: [spec.a, spec.b]

- name: a deeper entry that holds takes its part
  rule: &wider
    createOnly: [spec, {path: spec.x, allow: [increase], when: [{path: spec.open, in: [true]}]}]
  old: {spec: {open: true, x: 1}}
  new: {spec: {open: true, x: 2}}
  expect: allow

- name: one that is false leaves it to the wider entry
  rule: *wider
  old: {spec: {open: false, x: 1}}
  new: {spec: {open: false, x: 2}}
  expect: deny
  names: [spec.x]
  says: ["is create-only"]

- name: a new map that holds only what is freed is unset
  rule: &deepMap
    createOnly: [spec]
    mutable: [{path: spec.net.ip, when: [{path: spec.open, in: [true]}]}]
  old: {spec: {open: true}}
  new: {spec: {open: true, net: {ip: a}}}
  expect: allow

- name: where nothing is freed, the new map is a change
  rule: *deepMap
  old: {spec: {open: false}}
  new: {spec: {open: false, net: {ip: a}}}
  expect: deny
  names: [spec.net]

- name: where nothing is freed, even an empty map is a value
  rule: *deepMap
  old: {spec: {open: false}}
  new: {spec: {open: false, net: {}}}
  expect: deny
  names: [spec.net]

- name: a new map that holds more is a change
  rule: *deepMap
  old: {spec: {open: true}}
  new: {spec: {open: true, net: {ip: a, mtu: 1}}}
  expect: deny
  names: [spec.net]

- name: an entry that is false still pairs its list
  rule:
    createOnly: [spec]
    mutable: [{path: "spec.c[name=*].v", when: [{path: spec.open, in: [true]}]}]
  old: {spec: {c: [{name: a}, {name: b}]}}
  new: {spec: {c: [{name: b}, {name: a}]}}
  expect: allow

- name: a removed item is read in the stored object
  rule: &volumes
    createOnly: [{path: "spec.c[name=*]", allow: [add, change], when: [{item: keep, in: [true]}]}]
  old: {spec: {c: [{name: a, keep: true}, {name: b}]}}
  new: {spec: {c: [{name: b}]}}
  expect: deny
  names: ["spec.c[name=a]"]

- name: each item has its own answer
  rule: *volumes
  old: {spec: {c: [{name: a, keep: true}, {name: b}]}}
  new: {spec: {c: [{name: a, keep: true}]}}
  expect: allow

- name: items that go with their list have their own answers
  rule: *volumes
  old: {spec: {c: [{name: a, keep: true}, {name: b}]}}
  new: {}
  expect: deny
  names: ["spec.c[name=a]"]
  hides: ["name=b"]

- name: item reads the stored member
  rule: &stored
    createOnly: [{path: "spec.c[name=*].v", when: [{item: keep, in: [true]}]}]
  old: {spec: {c: [{name: a, keep: true, v: 1}]}}
  new: {spec: {c: [{name: a, keep: false, v: 2}]}}
  expect: deny
  names: ["spec.c[name=a].v"]

- name: and not the incoming one
  rule: *stored
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, keep: true, v: 2}]}}
  expect: allow

- name: a new member is read in the incoming object
  rule: *stored
  old: {spec: {c: []}}
  new: {spec: {c: [{name: a, keep: true, v: 1}]}}
  expect: deny
  names: ["spec.c[name=a].v"]

- name: a new member may fail the condition
  rule: *stored
  old: {spec: {c: []}}
  new: {spec: {c: [{name: a, v: 1}]}}
  expect: allow

- name: item follows its member when the list is shuffled
  rule: *stored
  old: {spec: {c: [{name: a, keep: true, v: 1}, {name: b, v: 1}]}}
  new: {spec: {c: [{name: b, v: 2}, {name: a, keep: true, v: 1}]}}
  expect: allow

- name: of a repeated key, the first item may satisfy the condition
  rule: *stored
  old: {spec: {c: [{name: a, keep: true, v: 1}]}}
  new: {spec: {c: [{name: a, keep: true, v: 1}, {name: a, v: 2}]}}
  expect: deny
  names: [spec.c]

- name: or the second may
  rule: *stored
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}, {name: a, keep: true, v: 2}]}}
  expect: deny
  names: [spec.c]

- name: or neither
  rule: *stored
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}, {name: a, v: 2}]}}
  expect: allow

- name: from incoming reads the incoming member
  rule: &incoming
    createOnly: [{path: "spec.c[name=*].v", when: [{item: keep, from: incoming, in: [true]}]}]
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, keep: true, v: 2}]}}
  expect: deny
  names: ["spec.c[name=a].v"]

- name: and not the stored one
  rule: *incoming
  old: {spec: {c: [{name: a, keep: true, v: 1}]}}
  new: {spec: {c: [{name: a, v: 2}]}}
  expect: allow

- name: a removed member is read where it is, whatever from says
  rule: *incoming
  old: {spec: {c: [{name: a, keep: true, v: 1}]}}
  new: {spec: {c: []}}
  expect: deny
  names: ["spec.c[name=a].v"]

- name: a mutable item may change
  rule: &freed
    createOnly: [spec]
    mutable: [{path: "spec.c[name=*]", when: [{item: free, in: [true]}]}]
  old: {spec: {c: [{name: a, free: true, v: 1}]}}
  new: {spec: {c: [{name: a, free: true, v: 2}]}}
  expect: allow

- name: its neighbour may not
  rule: *freed
  old: {spec: {c: [{name: a, free: true}, {name: b, v: 1}]}}
  new: {spec: {c: [{name: a, free: true}, {name: b, v: 2}]}}
  expect: deny
  names: ["spec.c[name=b].v"]

- name: an item cannot free itself
  rule: *freed
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, free: true, v: 2}]}}
  expect: deny
  names: ["spec.c[name=a]"]

- name: a mutable item may come
  rule: *freed
  old: {spec: {c: [{name: a}]}}
  new: {spec: {c: [{name: a}, {name: b, free: true}]}}
  expect: allow

- name: a mutable item may go
  rule: *freed
  old: {spec: {c: [{name: a}, {name: b, free: true}]}}
  new: {spec: {c: [{name: a}]}}
  expect: allow

- name: a repeat cannot free the key of a frozen item
  rule: *freed
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}, {name: a, free: true, v: 2}]}}
  expect: deny
  names: [spec.c]

- name: a free item does not free a repeat that is not
  rule: *freed
  old: {spec: {c: [{name: a, free: true}]}}
  new: {spec: {c: [{name: a, free: true}, {name: a, v: 2}]}}
  expect: deny
  names: [spec.c]

- name: a repeat is free if both items are
  rule: *freed
  old: {spec: {c: [{name: a, free: true}]}}
  new: {spec: {c: [{name: a, free: true}, {name: a, free: true, v: 2}]}}
  expect: allow

- name: item starts at the last wildcard step
  rule: &last
    createOnly: [{path: "spec.c[name=*].env[name=*].v", when: [{item: keep, in: [true]}]}]
  old: {spec: {c: [{name: a, env: [{name: e, keep: true, v: 1}]}]}}
  new: {spec: {c: [{name: a, env: [{name: e, keep: true, v: 2}]}]}}
  expect: deny
  names: ["spec.c[name=a].env[name=e].v"]

- name: and not at an earlier one
  rule: *last
  old: {spec: {c: [{name: a, keep: true, env: [{name: e, v: 1}]}]}}
  new: {spec: {c: [{name: a, keep: true, env: [{name: e, v: 2}]}]}}
  expect: allow

- name: a key with a string is no wildcard step
  rule: &literal
    createOnly: [{path: "spec.c[name=*].env[name=e].v", when: [{item: keep, in: [true]}]}]
  old: {spec: {c: [{name: a, keep: true, env: [{name: e, v: 1}]}]}}
  new: {spec: {c: [{name: a, keep: true, env: [{name: e, v: 2}]}]}}
  expect: deny
  names: ["spec.c[name=a].env[name=e].v"]

- name: so item does not start there
  rule: *literal
  old: {spec: {c: [{name: a, env: [{name: e, keep: true, v: 1}]}]}}
  new: {spec: {c: [{name: a, env: [{name: e, keep: true, v: 2}]}]}}
  expect: allow

- name: item may start at a key that a glob matches
  rule: {createOnly: [{path: 'spec.m["a*"].v', when: [{item: keep, in: [true]}]}]}
  old: {spec: {m: {ab: {keep: true, v: 1}, ac: {v: 1}}}}
  new: {spec: {m: {ab: {keep: true, v: 2}, ac: {v: 2}}}}
  expect: deny
  names: [spec.m.ab.v]
  hides: [spec.m.ac]

- name: item may start at a position
  rule: {createOnly: [{path: "spec.c[*].v", when: [{item: keep, in: [true]}]}]}
  old: {spec: {c: [{v: 1}, {keep: true, v: 1}]}}
  new: {spec: {c: [{v: 2}, {keep: true, v: 2}]}}
  expect: deny
  names: ["spec.c[1].v"]
  hides: ["spec.c[0]"]

- name: an item's path may have wildcards
  rule: {createOnly: [{path: "spec.c[name=*].v", when: [{item: "tags[*]", matches: ["prod*"]}]}]}
  old: {spec: {c: [{name: a, tags: [t, prod-1], v: 1}]}}
  new: {spec: {c: [{name: a, v: 2}]}}
  expect: deny
  names: ["spec.c[name=a].v"]

- name: item can say that some item is not listed
  rule: {createOnly: [{path: "spec.c[name=*].v", when: [{item: class, notIn: [fast]}]}]}
  old: {spec: {c: [{name: a, class: fast, v: 1}, {name: b, v: 1}]}}
  new: {spec: {c: [{name: a, class: fast, v: 2}, {name: b, v: 2}]}}
  expect: deny
  names: ["spec.c[name=b].v"]
  hides: ["name=a"]

- name: an operand may be in the item
  rule: &operand
    createOnly:
      - {path: "spec.c[name=*].v", when: [{item: v, from: incoming, above: {item: limit}}]}
  old: {spec: {c: [{name: a, v: 1, limit: 5}]}}
  new: {spec: {c: [{name: a, v: 5, limit: 5}]}}
  expect: allow

- name: that operand is stored too
  rule: *operand
  old: {spec: {c: [{name: a, v: 1, limit: 5}]}}
  new: {spec: {c: [{name: a, v: 6, limit: 9}]}}
  expect: deny
  names: ["spec.c[name=a].v"]

- name: in a new member it is read there
  rule: *operand
  old: {spec: {c: []}}
  new: {spec: {c: [{name: a, v: 6, limit: 5}]}}
  expect: deny
  names: ["spec.c[name=a].v"]

- name: an item may be compared with the object
  rule:
    createOnly:
      - path: "spec.c[name=*]"
        allow: [add]
        when: [{item: name, sameAs: {path: "status.used[*]"}}]
  old: {spec: {c: [{name: a}, {name: b}]}, status: {used: [b]}}
  new: {spec: {}}
  expect: deny
  names: ["spec.c[name=b]"]
  hides: ["name=a"]

- name: the object may be compared with an item
  rule: {createOnly: [{path: "spec.c[name=*]", when: [{path: spec.primary, sameAs: {item: name}}]}]}
  old: {spec: {primary: b, c: [{name: a}, {name: b}]}}
  new: {spec: {primary: a}}
  expect: deny
  names: ["spec.c[name=b]"]
  hides: ["name=a"]

- name: of equal paths, one with a when goes first
  rule: &first
    createOnly: [spec.x, {path: spec.x, allow: [increase], when: [{path: spec.open, in: [true]}]}]
  old: {spec: {open: true, x: 1}}
  new: {spec: {open: true, x: 2}}
  expect: allow

- name: where it is false, the one with none decides
  rule: *first
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: deny
  names: [spec.x]

- name: a mutable with a when goes before a createOnly with none
  rule: &mutableFirst
    createOnly: [spec.x]
    mutable: [{path: spec.x, when: [{path: spec.open, in: [true]}]}]
  old: {spec: {open: true, x: 1}}
  new: {spec: {x: 2}}
  expect: allow

- name: where that is false, the createOnly decides
  rule: *mutableFirst
  old: {spec: {x: 1}}
  new: {spec: {open: true, x: 2}}
  expect: deny
  names: [spec.x]

- name: if both have a when, createOnly goes before mutable
  rule:
    createOnly: [{path: spec.x, when: [{path: spec.p, exists: true}]}]
    mutable: [{path: spec.x, when: [{path: spec.q, exists: true}]}]
  old: {spec: {p: 1, q: 1, x: 1}}
  new: {spec: {x: 2}}
  expect: deny
  names: [spec.x]

- name: then the one written first decides
  rule: &written
    createOnly:
      - {path: spec.x, allow: [increase], when: [{path: spec.p, exists: true}]}
      - {path: spec.x, allow: [decrease], when: [{path: spec.q, exists: true}]}
  old: {spec: {p: 1, q: 1, x: 1}}
  new: {spec: {x: 2}}
  expect: allow

- name: and the second has no say
  rule: *written
  old: {spec: {p: 1, q: 1, x: 2}}
  new: {spec: {x: 1}}
  expect: deny
  names: [spec.x]

- name: unless the first is false
  rule: *written
  old: {spec: {q: 1, x: 2}}
  new: {spec: {x: 1}}
  expect: allow

- name: where all are false, nothing guards the path
  rule: *written
  old: {spec: {x: 2}}
  new: {spec: {}}
  expect: allow

- name: a when does not beat a more specific path
  rule:
    createOnly: [spec.m.a]
    mutable: [{path: "spec.m.*", when: [{path: spec.open, in: [true]}]}]
  old: {spec: {open: true, m: {a: 1}}}
  new: {spec: {open: true, m: {a: 2}}}
  expect: deny
  names: [spec.m.a]

- name: a deeper entry stays where the wider one is false
  rule: {createOnly: [{path: spec.m, when: [{path: spec.locked, in: [true]}]}, spec.m.a]}
  old: {spec: {m: {a: 1, b: 1}}}
  new: {spec: {m: {a: 2, b: 2}}}
  expect: deny
  names: [spec.m.a]
  hides: [spec.m.b]

- name: an item that no entry above judges is judged by those below
  rule:
    createOnly: [{path: "spec.c[name=*]", when: [{item: keep, in: [true]}]}, "spec.c[name=*].v"]
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: []}}
  expect: deny
  names: ["spec.c[name=a].v"]

- name: a revert that makes a condition hold is judged anew
  rule:
    createOnly: [{path: spec.a, when: [{path: spec.b, from: incoming, in: [1]}]}, spec.b]
    action: revert
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: deny
  names: [spec.a]

- name: so is one that turns another rule on
  rules:
    - {name: back, createOnly: spec.b, action: revert}
    - {name: then, when: [{path: spec.b, from: incoming, in: [1]}], createOnly: spec.a}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: deny
  names: [spec.a]

- name: a revert puts back only the items that satisfy the condition
  rule: {createOnly: [{path: "spec.c[name=*].v", when: [{item: keep, in: [true]}]}], action: revert}
  old: {spec: {c: [{name: a, keep: true, v: 1}, {name: b, v: 1}]}}
  new: {spec: {c: [{name: a, keep: true, v: 2}, {name: b, v: 2}]}}
  expect: revert
  result: {spec: {c: [{name: a, keep: true, v: 1}, {name: b, v: 2}]}}

- name: a revert keeps what a condition frees
  rule:
    createOnly: spec
    mutable: [{path: spec.a, when: [{path: spec.a, from: incoming, below: 5}]}]
    action: revert
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: revert
  result: {spec: {a: 2, b: 1}}

# The options defaultFrom and emptyIsValue.

- name: spelling the fallback out is no change
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}}]}
  old: {spec: {b: 1}}
  new: {spec: {a: 1, b: 1}}
  expect: allow

- name: nor is leaving it to the fallback
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}}]}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {b: 1}}
  expect: allow

- name: nor is moving the value
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}}]}
  old: {spec: {a: 1}}
  new: {spec: {b: 1}}
  expect: allow

- name: another value than the fallback is one
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}}]}
  old: {spec: {b: 1}}
  new: {spec: {a: 2, b: 1}}
  expect: deny
  names: [spec.a]

- name: a change of the fallback alone is one
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}}]}
  old: {spec: {b: 1}}
  new: {spec: {b: 2}}
  expect: deny
  names: [spec.a]

- name: each object has its own fallback
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}}]}
  old: {spec: {b: 1}}
  new: {spec: {a: 2, b: 2}}
  expect: deny
  names: [spec.a]

- name: a fallback that is not used is free
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}}]}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 1, b: 2}}
  expect: allow

- name: a first fallback sets the value
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}}]}
  old: {spec: {}}
  new: {spec: {b: 1}}
  expect: deny
  names: [spec.a]

- name: losing the fallback unsets it
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}}]}
  old: {spec: {b: 1}}
  new: {spec: {}}
  expect: deny
  names: [spec.a]

- name: neither object has either
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}}]}
  old: {spec: {z: 1}}
  new: {spec: {z: 2}}
  expect: allow

- name: a fallback counts although spec is spelt alike
  rule: &far
    createOnly: [{path: spec.net.zone, defaultFrom: {path: metadata.labels.zone}}]
  old: {metadata: {labels: {zone: a}}, spec: {net: {}}}
  new: {metadata: {labels: {zone: b}}, spec: {net: {}}}
  expect: deny
  names: [spec.net.zone]

- name: and although neither object has the path's parents
  rule: *far
  old: {metadata: {labels: {zone: a}}}
  new: {metadata: {labels: {zone: b}}}
  expect: deny
  names: [spec.net.zone]

- name: set permits a first value
  rule: &once
    createOnly: [{path: spec.a, defaultFrom: {path: spec.b}, allow: [set]}]
  old: {spec: {}}
  new: {spec: {a: 1}}
  expect: allow

- name: set permits a first fallback
  rule: *once
  old: {spec: {}}
  new: {spec: {b: 1}}
  expect: allow

- name: a value over a fallback is not a first one
  rule: *once
  old: {spec: {b: 1}}
  new: {spec: {a: 2, b: 1}}
  expect: deny
  names: [spec.a]

- name: unset permits having neither
  rule: &unset
    createOnly: [{path: spec.a, defaultFrom: {path: spec.b}, allow: [unset]}]
  old: {spec: {a: 1, b: 2}}
  new: {spec: {}}
  expect: allow

- name: falling back to another value is not unsetting
  rule: *unset
  old: {spec: {a: 1, b: 2}}
  new: {spec: {b: 2}}
  expect: deny
  names: [spec.a]

- name: a fallback may rise
  rule: &rising
    createOnly:
      - path: spec.a
        defaultFrom: {path: spec.b}
        compare: quantity
        allow: [increase]
        maxStep: 2Gi
  old: {spec: {b: 1Gi}}
  new: {spec: {b: 2Gi}}
  expect: allow

- name: a fallback cannot fall
  rule: *rising
  old: {spec: {b: 2Gi}}
  new: {spec: {b: 1Gi}}
  expect: deny
  names: [spec.a]

- name: a fallback keeps to the step
  rule: *rising
  old: {spec: {b: 1Gi}}
  new: {spec: {b: 4Gi}}
  expect: deny
  names: [spec.a]

- name: fallbacks do not chain
  rule:
    createOnly:
      - {path: spec.a, defaultFrom: {path: spec.b}}
      - {path: spec.b, defaultFrom: {path: spec.c}, allow: [change]}
  old: {spec: {c: 1}}
  new: {spec: {c: 2}}
  expect: allow

- name: a mutable fallback still counts
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}}], mutable: spec}
  old: {spec: {b: 1}}
  new: {spec: {b: 2}}
  expect: deny
  names: [spec.a]

- name: a fallback may be in the item
  rule: &item
    createOnly: [{path: "spec.c[name=*].a", defaultFrom: {item: b}}]
  old: {spec: {c: [{name: i, b: 1}]}}
  new: {spec: {c: [{name: i, a: 1}]}}
  expect: allow

- name: each item has its own
  rule: *item
  old: {spec: {c: [{name: i, b: 1}, {name: j, b: 2}]}}
  new: {spec: {c: [{name: j, b: 2}, {name: i, b: 2}]}}
  expect: deny
  names: ["spec.c[name=i].a"]
  hides: ["name=j"]

- name: it does not work in a new member
  rule: *item
  old: {spec: {c: []}}
  new: {spec: {c: [{name: i, b: 1}]}}
  expect: allow

- name: nor in one that goes
  rule: *item
  old: {spec: {c: [{name: i, b: 1}]}}
  new: {spec: {c: []}}
  expect: allow

- name: items that are spelt alike follow the object's fallback
  rule: &pools
    createOnly: [{path: "spec.c[name=*].a", defaultFrom: {path: spec.a}}]
  old: {spec: {a: 1, c: [{name: i}, {name: j, a: 1}]}}
  new: {spec: {a: 2, c: [{name: i}, {name: j, a: 1}]}}
  expect: deny
  names: ["spec.c[name=i].a"]
  hides: ["name=j"]

- name: with no items, the fallback is free
  rule: *pools
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: a fallback may go through a key with a string
  rule: {createOnly: [{path: "spec.c[name=*].a", defaultFrom: {item: "env[name=e].v"}}]}
  old: {spec: {c: [{name: i, env: [{name: e, v: 1}]}]}}
  new: {spec: {c: [{name: i, env: [{name: f}, {name: e, v: 2}]}]}}
  expect: deny
  names: ["spec.c[name=i].a"]

- name: a fallback outside the wider entry still counts
  rule: {createOnly: [spec, {path: spec.a, defaultFrom: {path: status.a}}]}
  old: {spec: {}, status: {a: 1}}
  new: {spec: {}, status: {a: 2}}
  expect: deny
  names: [spec.a]

- name: a fallback counts only where the entry is there
  rule:
    createOnly:
      - {path: spec.a, defaultFrom: {path: spec.b}, when: [{path: spec.locked, exists: true}]}
  old: {spec: {b: 1}}
  new: {spec: {b: 2}}
  expect: allow

- name: a status request does not judge the fallback of spec
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}}]}
  request: {subResource: status}
  old: {spec: {b: 1}}
  new: {spec: {b: 2}}
  expect: allow

- name: a zero that is unset falls back
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}, zeroIsUnset: true}]}
  old: {spec: {a: 0, b: 1}}
  new: {spec: {a: 1, b: 1}}
  expect: allow

- name: a revert removes a value that hid the fallback
  rule: &reverting
    createOnly: [{path: spec.a, defaultFrom: {path: spec.b}}]
    action: revert
  old: {spec: {b: 1}}
  new: {spec: {a: 2, b: 1}}
  expect: revert
  result: {spec: {b: 1}}

- name: a revert restores only the entry's path
  rule: *reverting
  old: {spec: {a: 1, b: 1}}
  new: {spec: {b: 2}}
  expect: revert
  result: {spec: {a: 1, b: 2}}

- name: and denies if that is not enough
  rule: *reverting
  old: {spec: {b: 1}}
  new: {spec: {b: 2}}
  expect: deny
  names: [spec.a]

- name: or if the fallback changed under a new value
  rule: *reverting
  old: {spec: {b: 1}}
  new: {spec: {a: 3, b: 2}}
  expect: deny
  names: [spec.a]

- name: another entry may revert the fallback
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}}, spec.b], action: revert}
  old: {spec: {b: 1}}
  new: {spec: {b: 2}}
  expect: revert
  result: {spec: {b: 1}}

- name: redact hides fallbacks
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}}], redact: true}
  old: {spec: {b: hunter2}}
  new: {spec: {b: swordfish}}
  expect: deny
  names: [spec.a]
  hides: [hunter2, swordfish]

- name: set does not permit leaving an empty string
  rule: &setOnce
    createOnly: [{path: spec.a, allow: [set], emptyIsValue: true}]
  old: {spec: {a: ""}}
  new: {spec: {a: x}}
  expect: deny
  names: [spec.a]

- name: set does not permit leaving an empty list
  rule: *setOnce
  old: {spec: {a: []}}
  new: {spec: {a: [x]}}
  expect: deny
  names: [spec.a]

- name: set still permits leaving an absent value
  rule: *setOnce
  old: {spec: {}}
  new: {spec: {a: x}}
  expect: allow

- name: and a null
  rule: *setOnce
  old: {spec: {a: null}}
  new: {spec: {a: [x]}}
  expect: allow

- name: an empty list may be the first value
  rule: *setOnce
  old: {spec: {}}
  new: {spec: {a: []}}
  expect: allow

- name: an empty list cannot appear
  rule: {createOnly: [{path: spec.a, emptyIsValue: true}]}
  old: {spec: {}}
  new: {spec: {a: []}}
  expect: deny
  names: [spec.a]

- name: an empty list cannot go
  rule: {createOnly: [{path: spec.a, emptyIsValue: true}]}
  old: {spec: {a: []}}
  new: {spec: {a: null}}
  expect: deny
  names: [spec.a]

- name: an empty list may stay
  rule: {createOnly: [{path: spec.a, emptyIsValue: true}]}
  old: {spec: {a: [], z: 1}}
  new: {spec: {a: [], z: 2}}
  expect: allow

- name: an empty list is not an empty string
  rule: {createOnly: [{path: spec.a, emptyIsValue: true}]}
  old: {spec: {a: []}}
  new: {spec: {a: ""}}
  expect: deny
  names: [spec.a]

- name: under the path, an empty list is still unset
  rule: {createOnly: [{path: spec.a, emptyIsValue: true}]}
  old: {spec: {a: {b: 1}}}
  new: {spec: {a: {b: 1, c: []}}}
  expect: allow

- name: an empty list cannot come with its parent
  rule: {createOnly: [{path: spec.a, emptyIsValue: true}]}
  old: {}
  new: {spec: {a: []}}
  expect: deny
  names: [spec.a]

- name: emptying a list is not unsetting it
  rule: {createOnly: [{path: spec.a, allow: [unset], emptyIsValue: true}]}
  old: {spec: {a: [x]}}
  new: {spec: {a: []}}
  expect: deny
  names: [spec.a]

- name: filling an empty list is a change
  rule: {createOnly: [{path: spec.a, allow: [change], emptyIsValue: true}]}
  old: {spec: {a: []}}
  new: {spec: {a: [x]}}
  expect: allow

- name: an empty list does not get the default
  rule: {createOnly: [{path: spec.a, default: [x], emptyIsValue: true}]}
  old: {spec: {a: [x]}}
  new: {spec: {a: []}}
  expect: deny
  names: [spec.a]

- name: nor the fallback
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b}, emptyIsValue: true}]}
  old: {spec: {b: [x]}}
  new: {spec: {a: [], b: [x]}}
  expect: deny
  names: [spec.a]

- name: an empty list is a member
  rule: {createOnly: [{path: "spec.m.*", emptyIsValue: true}]}
  old: {spec: {m: {a: 1}}}
  new: {spec: {m: {a: 1, b: []}}}
  expect: deny
  names: [spec.m.b]

- name: emptyIsValue false changes nothing
  rule: {createOnly: [{path: spec.a, allow: [set], emptyIsValue: false}]}
  old: {spec: {a: ""}}
  new: {spec: {a: x}}
  expect: allow

- name: a revert puts an empty list back
  rule: &emptyBack
    createOnly: [{path: spec.a, emptyIsValue: true}]
    action: revert
  old: {spec: {a: []}}
  new: {spec: {z: 1}}
  expect: revert
  result: {spec: {a: [], z: 1}}

- name: a revert takes an empty list away
  rule: *emptyBack
  old: {spec: {z: 1}}
  new: {spec: {a: [], z: 1}}
  expect: revert
  result: {spec: {z: 1}}

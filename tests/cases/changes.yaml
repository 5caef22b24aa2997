# Which changes createOnly finds, and what each word of allow permits.

- name: empty labels are unset at any depth
  rule: {createOnly: spec}
  old: {spec: {t: {metadata: {name: a}}}}
  new: {spec: {t: {metadata: {name: a, labels: {}, annotations: {}}}}}
  expect: allow

- name: labels elsewhere are a value
  rule: {createOnly: spec}
  old: {spec: {a: 1}}
  new: {spec: {a: 1, labels: {}}}
  expect: deny
  names: [spec.labels]

- name: a map of unset values is an empty map
  rule: {createOnly: spec}
  old: {spec: {a: {}}}
  new: {spec: {a: {b: null, c: []}}}
  expect: allow

- name: and so a value
  rule: {createOnly: spec}
  old: {spec: {}}
  new: {spec: {a: {b: null}}}
  expect: deny
  names: [spec.a]

- name: unsigned 64-bit integers are exact
  rule: {createOnly: spec}
  old: {spec: {a: 18446744073709551615}}
  new: {spec: {a: 18446744073709551614}}
  expect: deny
  names: [spec.a]

- name: an integer is not its nearest float
  rule: {createOnly: spec}
  old: {spec: {a: 9007199254740993}}
  new: {spec: {a: 9007199254740992.0}}
  expect: deny
  names: [spec.a]

- name: a number is not its string form
  rule: {createOnly: spec}
  old: {spec: {a: 1}}
  new: {spec: {a: "1"}}
  expect: deny
  names: [spec.a]

- name: zero is a value by default
  rule: {createOnly: spec}
  old: {spec: {a: false}}
  new: {spec: {}}
  expect: deny
  names: [spec.a]

- name: a change of shape
  rule: {createOnly: spec}
  old: {spec: {a: {b: 1}}}
  new: {spec: {a: [1]}}
  expect: deny
  text: 'r: spec.a is create-only: cannot change {"b":1} to [1].'

- name: a wildcard never reaches what the server writes
  rule: {createOnly: metadata.*}
  old: {metadata: {uid: a, resourceVersion: "1", finalizers: [x], managedFields: []}}
  new:
    metadata: {uid: b, creationTimestamp: t, deletionTimestamp: t, deletionGracePeriodSeconds: 1}
  expect: allow

- name: nor does a path that names it
  rule: {createOnly: metadata.generation}
  old: {metadata: {generation: 1}}
  new: {metadata: {generation: 2}}
  expect: allow

- name: named finalizers are judged
  rule: {createOnly: metadata.finalizers}
  old: {metadata: {finalizers: [x]}}
  new: {}
  expect: deny
  names: ["metadata.finalizers[0]"]

- name: only the named finalizer is judged
  rule: {createOnly: [metadata, "metadata.finalizers[0]"]}
  old: {metadata: {finalizers: [x, z]}}
  new: {metadata: {finalizers: [x]}}
  expect: allow

- name: a template's metadata is the user's
  rule: {createOnly: spec}
  old: {spec: {metadata: {uid: a}}}
  new: {spec: {metadata: {uid: b}}}
  expect: deny
  names: [spec.metadata.uid]

- name: unset allows clearing
  rule: {createOnly: [{path: spec.a, allow: unset}]}
  old: {spec: {a: 1}}
  new: {}
  expect: allow

- name: but not setting
  rule: {createOnly: [{path: spec.a, allow: unset}]}
  old: {}
  new: {spec: {a: 1}}
  expect: deny
  text: >-
    r: spec.a is restricted: cannot set it to 1 (it may only be unset).

- name: change allows another value
  rule: {createOnly: [{path: spec.a, allow: change}]}
  old: {spec: {a: {b: 1}}}
  new: {spec: {a: {c: 2}}}
  expect: allow

- name: but not none
  rule: {createOnly: [{path: spec.a, allow: change}]}
  old: {spec: {a: 1}}
  new: {spec: {a: null}}
  expect: deny
  text: >-
    r: spec.a is restricted: cannot remove 1 (it may only change its value).

- name: set speaks of the whole value
  rule: {createOnly: [{path: spec.net, allow: set}]}
  old: {spec: {net: {a: 1}}}
  new: {spec: {net: {a: 1, b: {c: 2}}}}
  expect: deny
  names: [spec.net.b.c]

- name: a whole map may be set
  rule: {createOnly: [{path: spec.net, allow: set}]}
  old: {}
  new: {spec: {net: {a: [1], b: 2}}}
  expect: allow

- name: set once cannot go back to an empty string
  rule: {createOnly: [{path: spec.net, allow: set}]}
  old: {spec: {net: a}}
  new: {spec: {net: ""}}
  expect: deny
  names: [spec.net]

- name: each scalar may increase
  rule: {createOnly: [{path: spec, allow: increase}]}
  old: {spec: {a: 1, l: [1.5]}}
  new: {spec: {a: 2, l: [2]}}
  expect: allow

- name: one of them decreases
  rule: {createOnly: [{path: spec, allow: increase}]}
  old: {spec: {a: 1, b: 2}}
  new: {spec: {a: 2, b: 1}}
  expect: deny
  text: >-
    r: spec.b is restricted: cannot change 2 to 1 (spec may only increase).

- name: a new key is no increase
  rule: {createOnly: [{path: spec, allow: increase}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 1, b: 1}}
  expect: deny
  names: [spec.b]

- name: strings have no order without compare
  rule: {createOnly: [{path: spec, allow: increase}]}
  old: {spec: {a: "1"}}
  new: {spec: {a: "2"}}
  expect: deny
  names: [spec.a]

- name: decrease
  rule: {createOnly: [{path: spec.a, allow: decrease, compare: duration}]}
  old: {spec: {a: 1h}}
  new: {spec: {a: 59m}}
  expect: allow

- name: compare reaches every scalar
  rule: {createOnly: [{path: spec, compare: quantity}]}
  old: {spec: {r: {cpu: 2, note: x}}}
  new: {spec: {r: {cpu: 2000m, note: x}}}
  expect: allow

- name: ignoreCase leaves keys alone
  rule: {createOnly: [{path: spec, compare: ignoreCase}]}
  old: {spec: {a: x}}
  new: {spec: {A: x}}
  expect: deny
  names: [spec.A, spec.a]

- name: zeroIsUnset at the path
  rule: {createOnly: [{path: spec.a, zeroIsUnset: true}]}
  old: {spec: {a: 0}}
  new: {spec: {a: {b: {c: false}}}}
  expect: allow

- name: zeroIsUnset in a list's maps
  rule: {createOnly: [{path: spec.a, zeroIsUnset: true}]}
  old: {spec: {a: [{b: ""}]}}
  new: {spec: {a: [{}]}}
  expect: allow

- name: a list's zeros stay
  rule: {createOnly: [{path: spec.a, zeroIsUnset: true}]}
  old: {spec: {a: [0]}}
  new: {}
  expect: deny
  names: ["spec.a[0]"]

- name: a zero may be set once
  rule: {createOnly: [{path: spec.a, zeroIsUnset: true, allow: set}]}
  old: {spec: {a: 0}}
  new: {spec: {a: 3}}
  expect: allow

- name: a default may be dropped
  rule: {createOnly: [{path: spec.a, default: 1Gi, compare: quantity, allow: increase}]}
  old: {spec: {a: 1024Mi}}
  new: {}
  expect: allow

- name: a default has an order
  rule: {createOnly: [{path: spec.a, default: 1Gi, compare: quantity, allow: increase}]}
  old: {}
  new: {spec: {a: 2Gi}}
  expect: allow

- name: falling back to a smaller default
  rule: {createOnly: [{path: spec.a, default: 1Gi, compare: quantity, allow: increase}]}
  old: {spec: {a: 2Gi}}
  new: {}
  expect: deny
  names: [spec.a]
  says: ['"2Gi" to "1Gi"']

- name: a map as default
  rule: {createOnly: [{path: spec.a, default: {b: [1], c: 2}}]}
  old: {}
  new: {spec: {a: {b: [1], c: 3}}}
  expect: deny
  text: "r: spec.a.c is create-only: cannot change 2 to 3."

- name: remove allows a member to go
  rule: {createOnly: [{path: "spec.c[name=*]", allow: remove}]}
  old: {spec: {c: [{name: a, v: 1}, {name: b, v: 2}]}}
  new: {spec: {c: [{name: b, v: 2}]}}
  expect: allow

- name: with its parent too
  rule: {createOnly: [{path: "spec.c[name=*]", allow: remove}]}
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {}
  expect: allow

- name: but not to come
  rule: {createOnly: [{path: "spec.c[name=*]", allow: remove}]}
  old: {}
  new: {spec: {c: [{name: a, v: 1}]}}
  expect: deny
  names: ["spec.c[name=a]"]

- name: a member with nothing at the path is free
  rule: {createOnly: "spec.c[name=*].v"}
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}, {name: b}]}}
  expect: allow

- name: set is not add for a list
  rule: {createOnly: [{path: "spec.c[name=*].v", allow: set}]}
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}, {name: b, v: 2}]}}
  expect: deny
  names: ["spec.c[name=b].v"]

- name: set applies inside a member
  rule: {createOnly: [{path: "spec.c[name=*].v", allow: set}]}
  old: {spec: {c: [{name: a}]}}
  new: {spec: {c: [{name: a, v: 1}]}}
  expect: allow

- name: add does not apply inside a member
  rule: {createOnly: [{path: "spec.c[name=*].v", allow: add}]}
  old: {spec: {c: [{name: a}]}}
  new: {spec: {c: [{name: a, v: 1}]}}
  expect: deny
  names: ["spec.c[name=a].v"]

- name: a default does not excuse a new member
  rule: {createOnly: [{path: "spec.c[name=*].v", default: 2}]}
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}, {name: b, v: 2}]}}
  expect: deny
  names: ["spec.c[name=b].v"]

- name: nor does it fill one
  rule: {createOnly: [{path: "spec.c[name=*].v", default: 2}]}
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}, {name: b}]}}
  expect: allow

- name: set means add over map keys
  rule: {createOnly: [{path: spec.m.*, allow: set}]}
  old: {spec: {m: {a: 1}}}
  new: {spec: {m: {a: 1, b: 2}}}
  expect: allow

- name: unset means remove over map keys
  rule: {createOnly: [{path: 'spec.m["a*"]', allow: unset}]}
  old: {spec: {m: {a: 1}}}
  new: {}
  expect: allow

- name: but only as the last step
  rule: {createOnly: [{path: spec.m.*.v, allow: set}]}
  old: {}
  new: {spec: {m: {a: {v: 1}}}}
  expect: deny
  names: [spec.m.a.v]

- name: and not over a list
  rule: {createOnly: [{path: spec.m.*, allow: set}]}
  old: {}
  new: {spec: {m: [1]}}
  expect: deny
  names: ["spec.m[0]"]

- name: a named item is set and not added
  rule: {createOnly: [{path: "spec.c[name=a].v", allow: set}]}
  old: {}
  new: {spec: {c: [{name: a, v: 1}]}}
  expect: allow

- name: losing a repeated key is no removal
  rule: {createOnly: [{path: "spec.c[name=*]", allow: remove}]}
  old: {spec: {c: [{name: a, v: 1}, {name: a, v: 2}]}}
  new: {spec: {c: [{name: a, v: 1}]}}
  expect: deny
  names: ["spec.c[name=a]"]
  says: [same key]

- name: it is a change
  rule: {createOnly: [{path: "spec.c[name=*]", allow: change}]}
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}, {name: a, v: 2}]}}
  expect: allow

- name: a repeat with no value overrides one
  rule: {createOnly: "spec.c[name=*].v"}
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}, {name: a, from: x}]}}
  expect: deny
  names: ["spec.c[name=a]"]

- name: a repeat where nothing is guarded
  rule: {createOnly: "spec.c[name=*].other"}
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}, {name: a, v: 1}]}}
  expect: allow

- name: two new items may share a key
  rule: {createOnly: [{path: "spec.c[name=*]", allow: add}]}
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}, {name: b, v: 2}, {name: b, v: 2}]}}
  expect: allow

- name: a deeper entry freezes inside a mutable one
  rule: {createOnly: [spec, spec.a.b], mutable: spec.a}
  old: {spec: {a: {b: 1, c: 1}}}
  new: {spec: {a: {b: 2, c: 2}}}
  expect: deny
  names: [spec.a.b]
  hides: [spec.a.c]

- name: depth beats a literal
  rule: {createOnly: spec.a, mutable: spec.*.b}
  old: {spec: {a: {b: 1}}}
  new: {spec: {a: {b: 2}}}
  expect: allow

- name: the first differing step decides
  rule: {createOnly: spec.*.b, mutable: spec.a.*}
  old: {spec: {a: {b: 1}}}
  new: {spec: {a: {b: 2}}}
  expect: allow

- name: a literal beats a glob
  rule: {createOnly: 'spec["a*"]', mutable: spec.a}
  old: {spec: {a: {b: 1}}}
  new: {spec: {a: {b: 2}}}
  expect: allow

- name: a glob beats a wildcard
  rule: {createOnly: spec.*, mutable: 'spec["a*"]'}
  old: {spec: {a: {b: 1}}}
  new: {spec: {a: {b: 2}}}
  expect: allow

- name: then createOnly beats mutable
  rule: {createOnly: 'spec["*a"]', mutable: 'spec["a*"]'}
  old: {spec: {a: {b: 1}}}
  new: {spec: {a: {b: 2}}}
  expect: deny
  names: [spec.a.b]

- name: then written order
  rule: {createOnly: [{path: 'spec["*a"]', allow: change}, 'spec["a*"]']}
  old: {spec: {a: {b: 1}}}
  new: {spec: {a: {b: 2}}}
  expect: allow

- name: a named item beats every item
  rule: {createOnly: spec.c.v, mutable: "spec.c[name=a].v"}
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 5}]}}
  expect: allow

- name: a carve-out inherits nothing
  rule: {createOnly: [{path: spec, allow: increase}, spec.a.b]}
  old: {spec: {a: {b: 1}}}
  new: {spec: {a: {b: 2}}}
  expect: deny
  names: [spec.a.b]

- name: a carve-out is not the wider value
  rule: {createOnly: [{path: spec.a, allow: set}], mutable: spec.a.b}
  old: {spec: {a: {b: 1}}}
  new: {spec: {a: {b: 1, c: 1}}}
  expect: allow

- name: an empty map on the way to a carve-out is unset
  rule: {createOnly: spec, mutable: spec.a.b}
  old: {}
  new: {spec: {a: {}}}
  expect: allow

- name: a new item is judged once
  rule: {createOnly: [{path: "spec.c[name=*]", allow: add}, "spec.c[name=*].v"]}
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}, {name: b, v: 2}]}}
  expect: allow

- name: and denied once
  rule: {createOnly: [spec, "spec.c[name=*].v"]}
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}, {name: b, v: 2}]}}
  expect: deny
  text: 'r: spec.c[name=b] is create-only: cannot add {"name":"b","v":2}.'

- name: a mutable list frees its other items
  rule: {createOnly: [spec, "spec.c[name=a].v"], mutable: spec.c}
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}, {name: b, v: 2}]}}
  expect: allow

- name: but a deeper entry still keeps its own
  rule: {createOnly: [spec, "spec.c[name=a].v"], mutable: spec.c}
  old: {spec: {c: [{name: a, v: 1}, {name: b, v: 2}]}}
  new: {spec: {c: [{name: b, v: 2}]}}
  expect: deny
  names: ["spec.c[name=a].v"]

- name: and lets nothing override it
  rule: {createOnly: [spec, "spec.c[name=a].v"], mutable: spec.c}
  old: {spec: {c: [{name: a, v: 1}]}}
  new: {spec: {c: [{name: a, v: 1}, {name: a, v: 2}]}}
  expect: deny
  names: ["spec.c[name=a]"]

- name: an item that is all carve-out is still an item
  rule: {createOnly: spec, mutable: "spec.c[*].v"}
  old: {spec: {c: [{v: 1}]}}
  new: {spec: {c: [{v: 1}, {v: 2}]}}
  expect: deny
  names: ["spec.c[1]"]

- name: digits in a build tag compare as numbers
  rule: {createOnly: [{path: spec.v, compare: version, allow: [increase]}]}
  old: {spec: {v: v1.30.2+rke2r10}}
  new: {spec: {v: v1.30.2+rke2r9}}
  expect: deny
  names: [spec.v]

- name: a version may have leading zeros
  rule: {createOnly: [{path: spec.v, compare: version, allow: [increase]}]}
  old: {spec: {v: "22.04"}}
  new: {spec: {v: "24.04"}}
  expect: allow

- name: a duration's fraction rounds as in Go
  rule: {createOnly: [{path: spec.d, compare: duration}]}
  old: {spec: {d: "0.3333333333333333333h"}}
  new: {spec: {d: 20m}}
  expect: allow

- name: a build tag's number may rise past nine
  rule: {createOnly: [{path: spec.v, compare: version, allow: increase}]}
  old: {spec: {v: v1.30.2+k3s9}}
  new: {spec: {v: v1.30.2+k3s10}}
  expect: allow

- name: a version with leading zeros cannot fall
  rule: {createOnly: [{path: spec.v, compare: version, allow: increase}]}
  old: {spec: {v: "22.10"}}
  new: {spec: {v: "22.04"}}
  expect: deny
  names: [spec.v]
  hides: [no order]

- name: a set pairs versions however they are padded
  rule: {createOnly: [{path: "spec.v[=*]", compare: version}]}
  old: {spec: {v: ["22.04", "1.0+r01"]}}
  new: {spec: {v: ["1+r1", v22.4]}}
  expect: allow

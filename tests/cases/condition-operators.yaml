# Each operator, on the one object of a deletion. A denial means that the condition holds.

- name: in holds for one listed value among several
  rule: {when: [{path: "spec.z[*]", in: [b, q]}], denyDelete: true}
  old: {spec: {z: [a, b]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: in does not hold if no value is listed
  rule: {when: [{path: "spec.z[*]", in: [q]}], denyDelete: true}
  old: {spec: {z: [a, b]}}
  expect: allow

- name: a list is one value
  rule: {when: [{path: spec.modes, in: [ReadWriteMany]}], denyDelete: true}
  old: {spec: {modes: [ReadWriteMany]}}
  expect: allow

- name: so a list is not in a list of its items
  rule: {when: [{path: spec.modes, notIn: [ReadWriteMany]}], denyDelete: true}
  old: {spec: {modes: [ReadWriteMany]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: notIn does not hold if one value is listed
  rule: {when: [{path: "spec.z[*]", notIn: [b]}], denyDelete: true}
  old: {spec: {z: [a, b]}}
  expect: allow

- name: notIn holds if nothing is selected
  rule: {when: [{path: "spec.z[*]", notIn: [b]}], denyDelete: true}
  old: {spec: {z: []}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: in has no globs
  rule: {when: [{path: spec.a, in: ["x*"]}], denyDelete: true}
  old: {spec: {a: xy}}
  expect: allow

- name: a wildcard goes over the members of a map
  rule: {when: [{path: "spec.m.*", in: [2]}], denyDelete: true}
  old: {spec: {m: {a: 1, b: 2}}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a glob goes over the keys that it matches
  rule: {when: [{path: 'spec.m["a*"]', in: [2]}], denyDelete: true}
  old: {spec: {m: {ab: 2, b: 1}}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a glob passes over other keys
  rule: {when: [{path: 'spec.m["a*"]', in: [2]}], denyDelete: true}
  old: {spec: {m: {ab: 1, b: 2}}}
  expect: allow

- name: a keyed wildcard goes over every item
  rule: {when: [{path: "spec.c[name=*].v", in: [2]}], denyDelete: true}
  old: {spec: {c: [{name: a, v: 1}, {name: b, v: 2}]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a set's wildcard goes over every item
  rule: {when: [{path: "spec.z[=*]", in: [b]}], denyDelete: true}
  old: {spec: {z: [a, b]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: two conditions may be met by two items
  rule:
    when: [{path: "spec.c[*].type", in: [Ready]}, {path: "spec.c[*].ok", in: [true]}]
    denyDelete: true
  old: {spec: {c: [{type: Ready, ok: false}, {type: Old, ok: true}]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a key ties a condition to one item
  rule: {when: [{path: "spec.c[type=Ready].ok", in: [true]}], denyDelete: true}
  old: {spec: {c: [{type: Ready, ok: false}, {type: Old, ok: true}]}}
  expect: allow

- name: all conditions must hold
  rule: {when: [{path: spec.a, above: 0}, {path: spec.a, below: 1}], denyDelete: true}
  old: {spec: {a: 1}}
  expect: allow

- name: matches holds if one glob matches
  rule: {when: [{path: spec.a, matches: ["q*", "*-prod"]}], denyDelete: true}
  old: {spec: {a: eu-prod}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: matches takes one glob for a list
  rule: {when: [{path: spec.a, matches: "eu-*"}], denyDelete: true}
  old: {spec: {a: eu-prod}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a glob must match the whole string
  rule: {when: [{path: spec.a, matches: [prod]}], denyDelete: true}
  old: {spec: {a: eu-prod}}
  expect: allow

- name: a glob is case-sensitive
  rule: {when: [{path: spec.a, matches: ["eu-*"]}], denyDelete: true}
  old: {spec: {a: EU-prod}}
  expect: allow

- name: a star matches an empty string
  rule: {when: [{path: spec.a, matches: ["*"]}], denyDelete: true}
  old: {spec: {a: ""}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a number is not a string to match
  rule: {when: [{path: spec.a, matches: ["1*"]}], denyDelete: true}
  old: {spec: {a: 10}}
  expect: allow

- name: a boolean is not a string to match
  rule: {when: [{path: spec.a, matches: ["*"]}], denyDelete: true}
  old: {spec: {a: true}}
  expect: allow

- name: a list is not a string to match
  rule: {when: [{path: spec.a, matches: ["*"]}], denyDelete: true}
  old: {spec: {a: [x]}}
  expect: allow

- name: an unset value matches no glob
  rule: {when: [{path: spec.a, matches: ["*"]}], denyDelete: true}
  old: {spec: {}}
  expect: allow

- name: notMatches holds if no value matches
  rule: {when: [{path: "spec.z[*]", notMatches: ["q*"]}], denyDelete: true}
  old: {spec: {z: [a, b]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: notMatches does not hold if one value matches
  rule: {when: [{path: "spec.z[*]", notMatches: ["b*"]}], denyDelete: true}
  old: {spec: {z: [a, b]}}
  expect: allow

- name: notMatches holds if nothing is selected
  rule: {when: [{path: spec.a, notMatches: ["*"]}], denyDelete: true}
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: notMatches holds for what is not a string
  rule: {when: [{path: spec.a, notMatches: ["*"]}], denyDelete: true}
  old: {spec: {a: 1}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: exists holds for one member
  rule: {when: [{path: 'spec.m["a*"]', exists: true}], denyDelete: true}
  old: {spec: {m: {ab: false}}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a null member does not exist
  rule: {when: [{path: "spec.m.*", exists: true}], denyDelete: true}
  old: {spec: {m: {a: null, b: []}}}
  expect: allow

- name: exists false holds for an empty map's members
  rule: {when: [{path: "spec.m.*", exists: false}], denyDelete: true}
  old: {spec: {m: {}}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: exists false does not hold if one item has the field
  rule: {when: [{path: "spec.c[*].v", exists: false}], denyDelete: true}
  old: {spec: {c: [{}, {v: 0}]}}
  expect: allow

- name: sameAs holds for equal values
  rule: {when: [{path: spec.a, sameAs: {path: spec.b}}], denyDelete: true}
  old: {spec: {a: 1, b: 1.0}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: sameAs tells a number from its string form
  rule: {when: [{path: spec.a, sameAs: {path: spec.b}}], denyDelete: true}
  old: {spec: {a: 1, b: "1"}}
  expect: allow

- name: sameAs compares maps whole
  rule: {when: [{path: spec.a, sameAs: {path: spec.b}}], denyDelete: true}
  old: {spec: {a: {p: 1, q: 2}, b: {q: 2, p: 1, r: null}}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: maps that differ in a key are not the same
  rule: {when: [{path: spec.a, sameAs: {path: spec.b}}], denyDelete: true}
  old: {spec: {a: {p: 1}, b: {p: 1, q: 2}}}
  expect: allow

- name: whole lists in another order are not the same
  rule: {when: [{path: spec.a, sameAs: {path: spec.b}}], denyDelete: true}
  old: {spec: {a: [1, 2], b: [2, 1]}}
  expect: allow

- name: two unset values are not the same
  rule: {when: [{path: spec.a, sameAs: {path: spec.b}}], denyDelete: true}
  old: {spec: {}}
  expect: allow

- name: notSameAs holds for two unset values
  rule: {when: [{path: spec.a, notSameAs: {path: spec.b}}], denyDelete: true}
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: notSameAs holds for an unset operand
  rule: {when: [{path: spec.a, notSameAs: {path: spec.b}}], denyDelete: true}
  old: {spec: {a: 1}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: sameAs needs one value in common
  rule: {when: [{path: "spec.a[*]", sameAs: {path: "spec.b[*]"}}], denyDelete: true}
  old: {spec: {a: [1, 2], b: [3, 2]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: notSameAs needs none in common
  rule: {when: [{path: "spec.a[*]", notSameAs: {path: "spec.b[*]"}}], denyDelete: true}
  old: {spec: {a: [1, 2], b: [3, 2]}}
  expect: allow

- name: two sets are the same in any order
  rule: {when: [{path: "spec.a[=*]", sameAs: {path: "spec.b[=*]"}}], denyDelete: true}
  old: {spec: {a: [1, 2], b: [2, 1]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a repeat does not make another set
  rule: {when: [{path: "spec.a[=*]", sameAs: {path: "spec.b[=*]"}}], denyDelete: true}
  old: {spec: {a: [1, 2, 1], b: [2, 1]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a subset is not the same set
  rule: {when: [{path: "spec.a[=*]", sameAs: {path: "spec.b[=*]"}}], denyDelete: true}
  old: {spec: {a: [1], b: [2, 1]}}
  expect: allow

- name: a superset is not the same set
  rule: {when: [{path: "spec.a[=*]", sameAs: {path: "spec.b[=*]"}}], denyDelete: true}
  old: {spec: {a: [1, 2], b: [1]}}
  expect: allow

- name: two empty sets are the same
  rule: {when: [{path: "spec.a[=*]", sameAs: {path: "spec.b[=*]"}}], denyDelete: true}
  old: {spec: {a: []}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: an empty set is not a filled one
  rule: {when: [{path: "spec.a[=*]", sameAs: {path: "spec.b[=*]"}}], denyDelete: true}
  old: {spec: {b: [1]}}
  expect: allow

- name: sets that overlap are not the same
  rule: {when: [{path: "spec.a[=*]", notSameAs: {path: "spec.b[=*]"}}], denyDelete: true}
  old: {spec: {a: [1, 2], b: [2, 3]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: notSameAs does not hold for two empty sets
  rule: {when: [{path: "spec.a[=*]", notSameAs: {path: "spec.b[=*]"}}], denyDelete: true}
  old: {spec: {}}
  expect: allow

- name: with one set only, one value in common is enough
  rule: {when: [{path: "spec.a[=*]", sameAs: {path: "spec.b[*]"}}], denyDelete: true}
  old: {spec: {a: [1, 2], b: [2, 3]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: sets are compared as compare says
  rule:
    when: [{path: "spec.a[=*]", compare: ignoreCase, sameAs: {path: "spec.b[=*]"}}]
    denyDelete: true
  old: {spec: {a: [p, Q], b: [q, P]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: below holds under the bound
  rule: {when: [{path: spec.a, below: 5}], denyDelete: true}
  old: {spec: {a: 4.5}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: below does not hold at the bound
  rule: {when: [{path: spec.a, below: 5}], denyDelete: true}
  old: {spec: {a: 5}}
  expect: allow

- name: atMost holds at the bound
  rule: {when: [{path: spec.a, atMost: 5}], denyDelete: true}
  old: {spec: {a: 5.0}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: atMost does not hold over the bound
  rule: {when: [{path: spec.a, atMost: 5}], denyDelete: true}
  old: {spec: {a: 6}}
  expect: allow

- name: atLeast holds at the bound
  rule: {when: [{path: spec.a, atLeast: 5}], denyDelete: true}
  old: {spec: {a: 5}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: atLeast does not hold under the bound
  rule: {when: [{path: spec.a, atLeast: 5}], denyDelete: true}
  old: {spec: {a: -6}}
  expect: allow

- name: above holds over the bound
  rule: {when: [{path: spec.a, above: 5}], denyDelete: true}
  old: {spec: {a: 10}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: above does not hold at the bound
  rule: {when: [{path: spec.a, above: 5}], denyDelete: true}
  old: {spec: {a: 5}}
  expect: allow

- name: large integers are ordered exactly
  rule: {when: [{path: spec.a, above: 9007199254740992}], denyDelete: true}
  old: {spec: {a: 9007199254740993}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: an unset subject is in no order
  rule: {when: [{path: spec.a, below: 5}], denyDelete: true}
  old: {spec: {}}
  expect: allow

- name: an unset operand is in no order
  rule: {when: [{path: spec.a, atLeast: {path: spec.b}}], denyDelete: true}
  old: {spec: {a: 1}}
  expect: allow

- name: an unset operand makes even unordered strings false
  rule: {when: [{path: spec.a, atLeast: {path: spec.b}}], denyDelete: true}
  old: {spec: {a: latest}}
  expect: allow

- name: one value in order is enough
  rule: {when: [{path: "spec.a[*]", above: 5}], denyDelete: true}
  old: {spec: {a: [1, 6, 2]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: one value of the operand is enough to be above
  rule: {when: [{path: spec.a, above: {path: "spec.b[*]"}}], denyDelete: true}
  old: {spec: {a: 2, b: [9, 1, 5]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: one value of the operand is enough to be below
  rule: {when: [{path: spec.a, below: {path: "spec.b[*]"}}], denyDelete: true}
  old: {spec: {a: 8, b: [1, 9, 5]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: no pair of many is in order
  rule: {when: [{path: "spec.a[*]", above: {path: "spec.b[*]"}}], denyDelete: true}
  old: {spec: {a: [1, 3], b: [3, 4]}}
  expect: allow

- name: in compares quantities
  rule: {when: [{path: spec.a, compare: quantity, in: [1Gi]}], denyDelete: true}
  old: {spec: {a: 1024Mi}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: without compare, a quantity is a string
  rule: {when: [{path: spec.a, in: [1Gi]}], denyDelete: true}
  old: {spec: {a: 1024Mi}}
  expect: allow

- name: notIn compares in any letter case
  rule: {when: [{path: spec.a, compare: ignoreCase, notIn: [prod]}], denyDelete: true}
  old: {spec: {a: PROD}}
  expect: allow

- name: in compares versions
  rule: {when: [{path: spec.a, compare: version, in: ["1.30.0"]}], denyDelete: true}
  old: {spec: {a: v1.30}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a string that does not parse is in a list that has it
  rule: {when: [{path: spec.a, compare: version, in: [latest]}], denyDelete: true}
  old: {spec: {a: latest}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a string that does not parse leaves in decided
  rule: {when: [{path: spec.a, compare: version, in: ["1.2"]}], denyDelete: true}
  old: {spec: {a: latest}}
  expect: allow

- name: sameAs compares durations
  rule: {when: [{path: spec.a, compare: duration, sameAs: {path: spec.b}}], denyDelete: true}
  old: {spec: {a: 1h, b: 60m}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: sameAs compares each scalar under the path
  rule: {when: [{path: spec.a, compare: quantity, sameAs: {path: spec.b}}], denyDelete: true}
  old: {spec: {a: {m: 1Gi}, b: {m: 1024Mi}}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: quantities are ordered
  rule: {when: [{path: spec.a, compare: quantity, above: 900Mi}], denyDelete: true}
  old: {spec: {a: 1Gi}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a number is a quantity
  rule: {when: [{path: spec.a, compare: quantity, below: 1}], denyDelete: true}
  old: {spec: {a: 500m}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: durations are ordered
  rule: {when: [{path: spec.a, compare: duration, below: 1h}], denyDelete: true}
  old: {spec: {a: 90m}}
  expect: allow

- name: versions are ordered by their numbers
  rule: {when: [{path: spec.a, compare: version, above: "1.9"}], denyDelete: true}
  old: {spec: {a: v1.30.1}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a pre-release is below its release
  rule: {when: [{path: spec.a, compare: version, atLeast: "1.30"}], denyDelete: true}
  old: {spec: {a: "1.30.0-rc.1"}}
  expect: allow

- name: images are ordered by their tags
  rule: {when: [{path: spec.a, compare: imageVersion, below: {path: spec.b}}], denyDelete: true}
  old: {spec: {a: "z:9.6", b: "a:16-alpine"}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a condition sees what the server writes
  rule: {when: [{path: metadata.generation, above: 1}], denyDelete: true}
  old: {metadata: {generation: 2}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: an operand sees what the server writes
  rule: {when: [{path: status.seen, sameAs: {path: metadata.generation}}], denyDelete: true}
  old: {metadata: {generation: 2}, status: {seen: 2}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a wildcard sees what the server writes
  rule: {when: [{path: "metadata.*", in: [u-1]}], denyDelete: true}
  old: {metadata: {uid: u-1}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a condition sees managedFields
  rule: {when: [{path: "metadata.managedFields[*].manager", in: [helm]}], denyDelete: true}
  old: {metadata: {managedFields: [{manager: helm}]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a wildcard sees into managedFields
  rule: {when: [{path: "metadata.*[*].manager", in: [helm]}], denyDelete: true}
  old: {metadata: {managedFields: [{manager: helm}]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: empty managedFields are unset
  rule: {when: [{path: metadata.managedFields, exists: false}], denyDelete: true}
  old: {metadata: {managedFields: []}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: empty labels are unset
  rule: {when: [{path: metadata.labels, exists: false}], denyDelete: true}
  old: {metadata: {labels: {}}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a wildcard sees the annotation of kubectl
  rule: {when: [{path: "metadata.annotations.*", exists: true}], denyDelete: true}
  old: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: a}}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a deletion has one object, whatever from says
  rule:
    when: [{path: spec.a, from: incoming, sameAs: {path: spec.b, from: incoming}}]
    denyDelete: true
  old: {spec: {a: 1, b: 1}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: an operand is stored although its subject is incoming
  rule: &incoming
    when: [{path: spec.a, from: incoming, notSameAs: {path: spec.b}}]
    createOnly: spec.a
  old: {spec: {a: 1, b: 2}}
  new: {spec: {a: 2, b: 3}}
  expect: allow

- name: so an operand cannot be forged
  rule: *incoming
  old: {spec: {a: 1, b: 2}}
  new: {spec: {a: 3, b: 3}}
  expect: deny
  names: [spec.a]

- name: an operand has its own from
  rule: &operand
    when: [{path: spec.a, sameAs: {path: spec.b, from: incoming}}]
    createOnly: spec.x
  old: {spec: {a: 1, b: 2, x: 1}}
  new: {spec: {a: 3, b: 1, x: 2}}
  expect: deny
  names: [spec.x]

- name: and the subject stays stored
  rule: *operand
  old: {spec: {a: 1, b: 1, x: 1}}
  new: {spec: {a: 2, b: 2, x: 2}}
  expect: allow

- name: a creation has one object for both sides
  rule: {when: [{path: spec.a, above: {path: spec.b}}], forbidden: spec.a}
  new: {spec: {a: 2, b: 1}}
  expect: deny
  names: [spec.a]

- name: a condition's key does not pair the rule's list
  rule: {when: [{path: "spec.c[name=*].v", exists: true}], createOnly: spec.c}
  old: {spec: {c: [{name: a, v: 1}, {name: b}]}}
  new: {spec: {c: [{name: b}, {name: a, v: 1}]}}
  expect: deny
  names: [spec.c]

- name: a condition may pair a list in another way than the rule
  rule: {when: [{path: "spec.c[*].v", exists: true}], createOnly: "spec.c[name=*]"}
  old: {spec: {c: [{name: a, v: 1}, {name: b}]}}
  new: {spec: {c: [{name: b}, {name: a, v: 1}]}}
  expect: allow

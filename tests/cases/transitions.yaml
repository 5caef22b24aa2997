# The option transitions.

- name: any from may go to any to of its pair
  rule: &phases
    createOnly:
      - path: spec.p
        transitions: [{from: [Draft, Held], to: [Review, Dropped]}, {from: Review, to: Live}]
  old: {spec: {p: Held}}
  new: {spec: {p: Dropped}}
  expect: allow

- name: a refusal says what is open
  rule: *phases
  old: {spec: {p: Draft}}
  new: {spec: {p: Live}}
  expect: deny
  names: [spec.p]
  says: ['spec.p cannot go from "Draft" to "Live"; it may go to "Review" or "Dropped"']

- name: a transition has one direction
  rule: *phases
  old: {spec: {p: Review}}
  new: {spec: {p: Draft}}
  expect: deny
  names: [spec.p]
  says: ['it may go to "Live"']

- name: a last state has no way out
  rule: *phases
  old: {spec: {p: Live}}
  new: {spec: {p: Review}}
  expect: deny
  names: [spec.p]
  hides: ["it may go to"]

- name: letter case counts
  rule: *phases
  old: {spec: {p: Draft}}
  new: {spec: {p: review}}
  expect: deny
  names: [spec.p]

- name: a value that no pair knows may stay
  rule: *phases
  old: {spec: {p: Odd, a: 1}}
  new: {spec: {p: Odd, a: 2}}
  expect: allow

- name: a creation may start at any value
  rule: *phases
  new: {spec: {p: Odd}}
  expect: allow

- name: unset is no from
  rule: *phases
  old: {spec: {}}
  new: {spec: {p: Review}}
  expect: deny
  names: [spec.p]

- name: unset is no to
  rule: *phases
  old: {spec: {p: Draft}}
  new: {spec: {}}
  expect: deny
  names: [spec.p]

- name: a list that holds a to is none
  rule: *phases
  old: {spec: {p: Draft}}
  new: {spec: {p: [Review]}}
  expect: deny
  names: [spec.p]

- name: several pairs may start at one value
  rule: &merged
    createOnly: [{path: spec.p, transitions: [{from: a, to: b}, {from: "*", to: c}]}]
  old: {spec: {p: a}}
  new: {spec: {p: c}}
  expect: allow

- name: a refusal names the ends of all of them
  rule: *merged
  old: {spec: {p: a}}
  new: {spec: {p: d}}
  expect: deny
  names: [spec.p]
  says: ['"b" or "c"']

- name: a lone star matches a number
  rule: *merged
  old: {spec: {p: 1}}
  new: {spec: {p: c}}
  expect: allow

- name: a lone star matches a boolean
  rule: *merged
  old: {spec: {p: false}}
  new: {spec: {p: c}}
  expect: allow

- name: a lone star matches an empty string
  rule: *merged
  old: {spec: {p: ""}}
  new: {spec: {p: c}}
  expect: allow

- name: a lone star does not match unset
  rule: *merged
  old: {spec: {}}
  new: {spec: {p: c}}
  expect: deny
  names: [spec.p]

- name: a lone star does not match a map
  rule: *merged
  old: {spec: {p: {a: 1}}}
  new: {spec: {p: c}}
  expect: deny
  names: [spec.p]

- name: a lone star does not match a list
  rule: *merged
  old: {spec: {p: [a]}}
  new: {spec: {p: c}}
  expect: deny
  names: [spec.p]

- name: a string with a star is a glob
  rule: &globs
    createOnly: [{path: spec.p, transitions: [{from: "gp2-*", to: ["gp3-*", "1*"]}]}]
  old: {spec: {p: gp2-a}}
  new: {spec: {p: gp3-b}}
  expect: allow

- name: a glob must match the whole value
  rule: *globs
  old: {spec: {p: gp2-a}}
  new: {spec: {p: x-gp3-b}}
  expect: deny
  names: [spec.p]

- name: a glob does not match a number
  rule: *globs
  old: {spec: {p: gp2-a}}
  new: {spec: {p: 10}}
  expect: deny
  names: [spec.p]

- name: a switch may go on
  rule: &scalars
    createOnly: [{path: spec.p, transitions: [{from: false, to: true}, {from: 1, to: [3, 5]}]}]
  old: {spec: {p: false}}
  new: {spec: {p: true}}
  expect: allow

- name: and never off
  rule: *scalars
  old: {spec: {p: true}}
  new: {spec: {p: false}}
  expect: deny
  names: [spec.p]

- name: numbers are compared by value
  rule: *scalars
  old: {spec: {p: 1.0}}
  new: {spec: {p: 3}}
  expect: allow

- name: a number is not its string form
  rule: *scalars
  old: {spec: {p: 1}}
  new: {spec: {p: "3"}}
  expect: deny
  names: [spec.p]

- name: set may start at any value
  rule: &set
    createOnly: [{path: spec.p, allow: [set, unset], transitions: [{from: a, to: b}]}]
  old: {spec: {}}
  new: {spec: {p: z}}
  expect: allow

- name: unset is permitted beside the pairs
  rule: *set
  old: {spec: {p: z}}
  new: {spec: {}}
  expect: allow

- name: the pairs are permitted beside allow
  rule: *set
  old: {spec: {p: a}}
  new: {spec: {p: b}}
  expect: allow

- name: what neither permits is refused
  rule: *set
  old: {spec: {p: b}}
  new: {spec: {p: a}}
  expect: deny
  names: [spec.p]

- name: a transition may go against increase
  rule: &rising
    createOnly:
      - path: spec.p
        allow: [increase]
        maxStep: 1
        transitions: [{from: 9, to: 0}, {from: 1, to: 5}]
  old: {spec: {p: 9}}
  new: {spec: {p: 0}}
  expect: allow

- name: a transition may go beyond maxStep
  rule: *rising
  old: {spec: {p: 1}}
  new: {spec: {p: 5}}
  expect: allow

- name: increase stays beside the pairs
  rule: *rising
  old: {spec: {p: 2}}
  new: {spec: {p: 3}}
  expect: allow

- name: a default is a from
  rule: &default
    createOnly: [{path: spec.p, default: a, transitions: [{from: a, to: b}, {from: c, to: a}]}]
  old: {spec: {}}
  new: {spec: {p: b}}
  expect: allow

- name: a default is a to
  rule: *default
  old: {spec: {p: c}}
  new: {spec: {}}
  expect: allow

- name: a default opens nothing else
  rule: *default
  old: {spec: {}}
  new: {spec: {p: c}}
  expect: deny
  names: [spec.p]

- name: a fallback is a from
  rule: {createOnly: [{path: spec.p, defaultFrom: {path: spec.q}, transitions: [{from: a, to: b}]}]}
  old: {spec: {q: a}}
  new: {spec: {q: a, p: b}}
  expect: allow

- name: under zeroIsUnset, a star does not match a zero
  rule: {createOnly: [{path: spec.p, zeroIsUnset: true, transitions: [{from: "*", to: "*"}]}]}
  old: {spec: {p: a}}
  new: {spec: {p: ""}}
  expect: deny
  names: [spec.p]

- name: the ends are compared as compare says
  rule: {createOnly: [{path: spec.p, compare: quantity, transitions: [{from: 1Gi, to: 2Gi}]}]}
  old: {spec: {p: 1024Mi}}
  new: {spec: {p: 2048Mi}}
  expect: allow

- name: ignoreCase applies to plain strings
  rule: &anyCase
    createOnly: [{path: spec.p, compare: ignoreCase, transitions: [{from: a, to: [b, "c*"]}]}]
  old: {spec: {p: A}}
  new: {spec: {p: B}}
  expect: allow

- name: a glob is still case-sensitive
  rule: *anyCase
  old: {spec: {p: A}}
  new: {spec: {p: Cx}}
  expect: deny
  names: [spec.p]

- name: precision applies to the ends
  rule:
    createOnly:
      - {path: spec.p, compare: version, precision: minor, transitions: [{from: "1.2", to: "1.4"}]}
  old: {spec: {p: "1.2.7"}}
  new: {spec: {p: "1.4.1"}}
  expect: allow

- name: they are compared with the whole value, not what is under it
  rule: {createOnly: [{path: spec.m, transitions: [{from: a, to: b}]}]}
  old: {spec: {m: {p: a}}}
  new: {spec: {m: {p: b}}}
  expect: deny
  names: [spec.m]

- name: each item has its own state
  rule: &items
    createOnly: [{path: "spec.c[name=*].p", transitions: [{from: a, to: b}]}]
  old: {spec: {c: [{name: i, p: a}, {name: j, p: b}]}}
  new: {spec: {c: [{name: j, p: a}, {name: i, p: b}]}}
  expect: deny
  names: ["spec.c[name=j].p"]
  hides: ["name=i"]

- name: a new item needs add
  rule: *items
  old: {spec: {c: []}}
  new: {spec: {c: [{name: i, p: b}]}}
  expect: deny
  names: ["spec.c[name=i].p"]

- name: a refused transition is reverted
  rule: {createOnly: [{path: spec.p, transitions: [{from: a, to: b}]}], action: revert}
  old: {spec: {p: a}}
  new: {spec: {p: c, z: 1}}
  expect: revert
  result: {spec: {p: a, z: 1}}

- name: redact hides both ends
  rule: {createOnly: [{path: spec.p, transitions: [{from: "hunter*", to: b}]}], redact: true}
  old: {spec: {p: hunter2}}
  new: {spec: {p: swordfish}}
  expect: deny
  names: [spec.p]
  hides: [hunter2, swordfish]

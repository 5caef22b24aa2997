# Options of an entry that are invalid settings.

- name: transitions with change
  rule: {createOnly: [{path: spec.a, allow: [change], transitions: [{from: a, to: b}]}]}
  expect: invalid
  text: >-
    rules[0].createOnly[0].allow[0]: change permits any new value, so transitions would do nothing;
    remove change

- name: no transitions
  rule: {createOnly: [{path: spec.a, transitions: []}]}
  expect: invalid
  text: "rules[0].createOnly[0].transitions: must not be empty"

- name: a transition with no to
  rule: {createOnly: [{path: spec.a, transitions: [{from: a}]}]}
  expect: invalid
  text: "rules[0].createOnly[0].transitions[0]: to is required"

- name: a transition from nothing
  rule: {createOnly: [{path: spec.a, transitions: [{from: [], to: b}]}]}
  expect: invalid
  text: "rules[0].createOnly[0].transitions[0].from: must not be empty"

- name: a transition to a map
  rule: {createOnly: [{path: spec.a, transitions: [{from: a, to: {b: 1}}]}]}
  expect: invalid
  text: "rules[0].createOnly[0].transitions[0].to: expected a list, found a map"

- name: a transition from null
  rule: {createOnly: [{path: spec.a, transitions: [{from: [a, null], to: b}]}]}
  expect: invalid
  text: >-
    rules[0].createOnly[0].transitions[0].from: a transition is between scalars; for an unset value,
    use allow or default

- name: a transition from false under zeroIsUnset
  rule: {createOnly: [{path: spec.a, zeroIsUnset: true, transitions: [{from: false, to: true}]}]}
  expect: invalid
  text: >-
    rules[0].createOnly[0].transitions[0].from: under zeroIsUnset this value is unset, which no
    transition matches; use set or unset in allow

- name: a transition to 0 under zeroIsUnset
  rule: {createOnly: [{path: spec.a, zeroIsUnset: true, transitions: [{from: 1, to: [2, 0]}]}]}
  expect: invalid
  says: ["rules[0].createOnly[0]", zeroIsUnset]

- name: a transition from an empty string under zeroIsUnset
  rule: {createOnly: [{path: spec.a, zeroIsUnset: true, transitions: [{from: "", to: a}]}]}
  expect: invalid
  says: ["rules[0].createOnly[0]", zeroIsUnset]

- name: maxStep with no increase
  rule: {createOnly: [{path: spec.a, allow: [decrease], maxStep: 1}]}
  expect: invalid
  text: "rules[0].createOnly[0].maxStep: maxStep limits increase; add increase to allow"

- name: maxStep with change
  rule: {createOnly: [{path: spec.a, allow: [increase, change], maxStep: 1}]}
  expect: invalid
  says: ["rules[0].createOnly[0]", maxStep, change]

- name: a step of zero
  rule: {createOnly: [{path: spec.a, allow: [increase], maxStep: 0}]}
  expect: invalid
  says: ["rules[0].createOnly[0].maxStep", positive]

- name: a negative step
  rule: {createOnly: [{path: spec.a, compare: quantity, allow: [increase], maxStep: "-1Gi"}]}
  expect: invalid
  text: >-
    rules[0].createOnly[0].maxStep: not a valid step for this compare; write a positive quantity
    such as 10Gi

- name: a step of no time
  rule: {createOnly: [{path: spec.a, compare: duration, allow: [increase], maxStep: 0s}]}
  expect: invalid
  text: >-
    rules[0].createOnly[0].maxStep: not a valid step for this compare; write a positive duration
    such as 1h

- name: a quantity as the step of a number
  rule: {createOnly: [{path: spec.a, allow: [increase], maxStep: 1Gi}]}
  expect: invalid
  says: ["rules[0].createOnly[0].maxStep"]

- name: minor as the step of a number
  rule: {createOnly: [{path: spec.a, allow: [increase], maxStep: minor}]}
  expect: invalid
  says: ["rules[0].createOnly[0].maxStep"]

- name: a number as the step of a version
  rule: {createOnly: [{path: spec.a, compare: version, allow: [increase], maxStep: 1}]}
  expect: invalid
  text: "rules[0].createOnly[0].maxStep: not a valid step for this compare; write minor or major"

- name: patch as a step
  rule: {createOnly: [{path: spec.a, compare: imageVersion, allow: [increase], maxStep: patch}]}
  expect: invalid
  says: ["rules[0].createOnly[0].maxStep", minor, major]

- name: a step finer than the precision
  rule:
    createOnly:
      - {path: spec.a, compare: version, precision: major, allow: [increase], maxStep: minor}
  expect: invalid
  text: >-
    rules[0].createOnly[0].maxStep: maxStep: minor is finer than precision: major; write maxStep:
    major, or precision: minor

- name: precision with no version
  rule: {createOnly: [{path: spec.a, compare: quantity, precision: minor}]}
  expect: invalid
  text: >-
    rules[0].createOnly[0].precision: precision is for versions; add compare: version or
    imageVersion

- name: a misspelt precision
  rule: {createOnly: [{path: spec.a, compare: version, precision: Minor}]}
  expect: invalid
  text: 'rules[0].createOnly[0].precision: unknown value "Minor"; did you mean "minor"?'

- name: a misspelt imageVersion
  rule: {createOnly: [{path: spec.a, compare: imageversion}]}
  expect: invalid
  text: 'rules[0].createOnly[0].compare: unknown value "imageversion"; did you mean "imageVersion"?'

- name: defaultFrom with default
  rule: {createOnly: [{path: spec.a, default: 1, defaultFrom: {path: spec.b}}]}
  expect: invalid
  text: >-
    rules[0].createOnly[0].defaultFrom: default cannot be combined with defaultFrom, since with a
    default no value is unset; keep one

- name: defaultFrom with a wildcard
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: "spec.b[*]"}}]}
  expect: invalid
  says: ["rules[0].createOnly[0].defaultFrom", wildcard]

- name: defaultFrom with a set's string
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: "spec.b[=a]"}}]}
  expect: invalid
  says: ["rules[0].createOnly[0].defaultFrom", wildcard]

- name: defaultFrom with from
  rule: {createOnly: [{path: spec.a, defaultFrom: {path: spec.b, from: stored}}]}
  expect: invalid
  text: >-
    rules[0].createOnly[0].defaultFrom.from: defaultFrom is read in both the stored and the incoming
    object; remove from

- name: defaultFrom as a bare path
  rule: {createOnly: [{path: spec.a, defaultFrom: spec.b}]}
  expect: invalid
  says: ["rules[0].createOnly[0].defaultFrom"]

- name: defaultFrom in an item that is not there
  rule: {createOnly: [{path: spec.a, defaultFrom: {item: b}}]}
  expect: invalid
  says: ["rules[0].createOnly[0]", wildcard]

- name: emptyIsValue with zeroIsUnset
  rule: {createOnly: [{path: spec.a, emptyIsValue: true, zeroIsUnset: true}]}
  expect: invalid
  text: >-
    rules[0].createOnly[0].emptyIsValue: emptyIsValue and zeroIsUnset contradict each other; keep
    one

- name: a set's string pairs its list by value
  rule: {createOnly: ["spec.z[=a]", "spec.z[name=*].v"]}
  expect: invalid
  says: ["rules[0].createOnly", paired]

- name: a mutable string that no guarded string overlaps
  rule: {createOnly: "spec.z[=a/*]", mutable: "spec.z[=b/*]"}
  expect: invalid
  says: ["rules[0].mutable[0]", "overlaps no"]

- name: one string twice
  rule: {createOnly: ["spec.z[=a]", 'spec.z[="a"]']}
  expect: invalid
  says: ["rules[0].createOnly[1]", "already in"]

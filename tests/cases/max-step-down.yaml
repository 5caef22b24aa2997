# `maxStepDown`.

- name: one step down
  rule: {createOnly: [{path: spec.a, allow: [increase, decrease], maxStepDown: 1}]}
  old: {spec: {a: 5}}
  new: {spec: {a: 4}}
  expect: allow

- name: two steps down
  rule: {createOnly: [{path: spec.a, allow: [increase, decrease], maxStepDown: 1}]}
  old: {spec: {a: 5}}
  new: {spec: {a: 3}}
  expect: deny
  names: [spec.a]

- name: it does not limit an increase
  rule: {createOnly: [{path: spec.a, allow: [increase, decrease], maxStepDown: 1}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 100}}
  expect: allow

- name: maxStep does not limit a decrease
  rule: {createOnly: [{path: spec.a, allow: [increase, decrease], maxStep: 1}]}
  old: {spec: {a: 100}}
  new: {spec: {a: 1}}
  expect: allow

- name: the message has both steps
  rule: {createOnly: [{path: spec.a, allow: [increase, decrease], maxStep: 3, maxStepDown: 1}]}
  old: {spec: {a: 5}}
  new: {spec: {a: 3}}
  expect: deny
  text: >-
    r: spec.a is restricted: cannot change 5 to 3 (it may only increase by at most 3 at a time or
    decrease by at most 1 at a time).

- name: fractions are exact
  rule: {createOnly: [{path: spec.a, allow: [decrease], maxStepDown: 0.1}]}
  old: {spec: {a: 0.3}}
  new: {spec: {a: 0.2}}
  expect: allow

- name: through zero
  rule: {createOnly: [{path: spec.a, allow: [decrease], maxStepDown: 2}]}
  old: {spec: {a: 1}}
  new: {spec: {a: -2}}
  expect: deny
  names: [spec.a]

- name: a quantity
  rule: {createOnly: [{path: spec.a, allow: [decrease], maxStepDown: 1Gi, compare: quantity}]}
  old: {spec: {a: 2Gi}}
  new: {spec: {a: 1024Mi}}
  expect: allow

- name: a quantity too far
  rule: {createOnly: [{path: spec.a, allow: [decrease], maxStepDown: 1Gi, compare: quantity}]}
  old: {spec: {a: 2Gi}}
  new: {spec: {a: 1023Mi}}
  expect: deny
  names: [spec.a]

- name: a duration
  rule: {createOnly: [{path: spec.a, allow: [decrease], maxStepDown: 30m, compare: duration}]}
  old: {spec: {a: 1h}}
  new: {spec: {a: 30m}}
  expect: allow

- name: a duration too far
  rule: {createOnly: [{path: spec.a, allow: [decrease], maxStepDown: 30m, compare: duration}]}
  old: {spec: {a: 1h}}
  new: {spec: {a: 29m59s}}
  expect: deny
  names: [spec.a]

- name: it applies to each scalar under the path
  rule: {createOnly: [{path: spec.a, allow: [decrease], maxStepDown: 1}]}
  old: {spec: {a: {x: 5, y: 5}}}
  new: {spec: {a: {x: 4, y: 3}}}
  expect: deny
  names: [spec.a]
  hides: [spec.a.x]

- name: a transition can go further
  rule:
    createOnly:
      - {path: spec.a, allow: [decrease], maxStepDown: 1, transitions: [{from: '*', to: 0}]}
  old: {spec: {a: 5}}
  new: {spec: {a: 0}}
  expect: allow

- name: a scale request
  rule:
    createOnly: [{path: spec.replicas, allow: [decrease], maxStepDown: 1}]
    scale: {resources: widgets}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 2}}
  new: {spec: {}}
  expect: deny
  names: [spec.replicas]

- name: without decrease
  rule: {createOnly: [{path: spec.a, allow: [increase], maxStepDown: 1}]}
  expect: invalid
  says: ['maxStepDown: maxStepDown limits decrease; add decrease to allow']

- name: with change
  rule: {createOnly: [{path: spec.a, allow: [decrease, change], maxStepDown: 1}]}
  expect: invalid
  says: [so maxStepDown would do nothing]

- name: a negative step
  rule: {createOnly: [{path: spec.a, allow: [decrease], maxStepDown: -1}]}
  expect: invalid
  says: ['maxStepDown: not a valid step']

- name: for versions
  rule: {createOnly: [{path: spec.a, allow: [decrease], maxStepDown: minor, compare: version}]}
  expect: invalid
  says: [maxStepDown is not for versions]

- name: for address ranges
  rule: {createOnly: [{path: spec.a, allow: [decrease], maxStepDown: 1, compare: cidr}]}
  expect: invalid
  says: [maxStepDown is not for address ranges]

- name: the message does not limit an increase that is free
  rule: {createOnly: [{path: spec.a, allow: [increase, decrease], maxStepDown: 1}]}
  old: {spec: {a: 5}}
  new: {spec: {a: 3}}
  expect: deny
  names: [spec.a]
  says: [it may only increase by any amount or decrease by at most 1 at a time]

# kubectl's last-applied-configuration annotation.

- name: kubectl's own record is not a frozen annotation
  rule: {createOnly: metadata.annotations}
  old: {metadata: {annotations: {a: b, kubectl.kubernetes.io/last-applied-configuration: "1"}}}
  new: {metadata: {annotations: {a: b, kubectl.kubernetes.io/last-applied-configuration: "2"}}}
  expect: allow

- name: the other annotations stay frozen
  rule: {createOnly: metadata.annotations}
  old: {metadata: {annotations: {a: b, kubectl.kubernetes.io/last-applied-configuration: "1"}}}
  new: {metadata: {annotations: {a: c, kubectl.kubernetes.io/last-applied-configuration: "2"}}}
  expect: deny
  names: [metadata.annotations.a]
  hides: [last-applied]

- name: the first apply may bring the map with it
  rule: {createOnly: metadata.annotations}
  old: {}
  new: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "1"}}}
  expect: allow

- name: and a replace may take it away
  rule: {createOnly: metadata}
  old: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "1"}}}
  new: {}
  expect: allow

- name: it does not use up a set-once map
  rule: {createOnly: [{path: metadata.annotations, allow: set}]}
  old: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "1"}}}
  new: {metadata: {annotations: {a: b, kubectl.kubernetes.io/last-applied-configuration: "2"}}}
  expect: allow

- name: no wildcard or glob matches it
  rule: {createOnly: [metadata.annotations.*, 'metadata.annotations["kubectl.*"]']}
  old: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "1"}}}
  new: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "2"}}}
  expect: allow

- name: a path that spells it out judges it
  rule: {createOnly: metadata.annotations.kubectl.kubernetes.io/last-applied-configuration}
  old: {}
  new: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "2"}}}
  expect: deny
  names: ['metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]']

- name: a revert leaves it so that pruning goes on
  rule: {createOnly: metadata.annotations, action: revert}
  old: {metadata: {annotations: {a: b, kubectl.kubernetes.io/last-applied-configuration: "1"}}}
  new: {metadata: {annotations: {a: c, kubectl.kubernetes.io/last-applied-configuration: "2"}}}
  expect: revert
  result:
    metadata:
      name: w
      namespace: dev
      annotations: {a: b, kubectl.kubernetes.io/last-applied-configuration: "2"}

- name: it is not forbidden with the annotations
  rule: {forbidden: metadata.annotations}
  new: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "1"}}}
  expect: allow

- name: it cannot be taken over with them
  rule: {ownership: metadata.annotations}
  old: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "1"}}}
  new: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "2"}}}
  oldOwners:
    argo:
      "f:metadata": {"f:annotations": {"f:kubectl.kubernetes.io/last-applied-configuration": {}}}
  newOwners:
    kubectl:
      "f:metadata": {"f:annotations": {"f:kubectl.kubernetes.io/last-applied-configuration": {}}}
  expect: allow

- name: a hatch's glob does not reserve it
  rule: {escapeHatches: [{path: metadata.annotations, reserved: "*kubernetes.io/*"}]}
  new:
    metadata:
      annotations: {kubectl.kubernetes.io/last-applied-configuration: "1", kubernetes.io/a: b}
  expect: deny
  names: ['metadata.annotations["kubernetes.io/a"]']
  hides: [last-applied]

- name: a hatch that spells it out does
  rule:
    escapeHatches:
      - {path: metadata.annotations, reserved: kubectl.kubernetes.io/last-applied-configuration}
  new: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "1"}}}
  expect: deny
  names: ['metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]']

- name: a condition can read it
  rule:
    denyDelete: true
    when:
      - {path: metadata.annotations.kubectl.kubernetes.io/last-applied-configuration, exists: false}
  old: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "1"}}}
  expect: allow

- name: in a template it is an annotation like any other
  rule: {createOnly: spec}
  old: {}
  new: {spec: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "1"}}}}
  expect: deny
  names: [spec.metadata.annotations]

- name: a forbidden annotation is named and not hidden behind it
  rule: {forbidden: metadata.annotations}
  new: {metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "1", x: a}}}
  expect: deny
  text: 'r: metadata.annotations.x is forbidden: cannot set it to "a".'

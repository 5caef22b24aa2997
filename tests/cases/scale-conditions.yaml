# Conditions on requests to the scale subresource.

- name: a scale up to a bound
  rule: &bound
    when: [{path: spec.replicas, from: incoming, above: 5}]
    createOnly: spec.replicas
    scale: {resources: widgets}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 5}}
  expect: allow

- name: a scale beyond it
  rule: *bound
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 6}}
  expect: deny
  names: [spec.replicas]

- name: the same rule judges the object itself
  rule: *bound
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 6}}
  expect: deny
  names: [spec.replicas]

- name: a condition and its operand read the count at replicasPath
  rule: &path
    createOnly:
      - path: spec.pool.size
        when: [{path: spec.pool.size, from: incoming, below: {path: spec.pool.size}}]
    scale: {resources: widgets, replicasPath: spec.pool.size}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 2}}
  expect: deny
  names: [spec.pool.size]

- name: and are false for a rise
  rule: *path
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 4}}
  expect: allow

- name: to a condition, a Scale with no count has 0
  rule:
    when: [{path: spec.replicas, from: incoming, in: [0]}]
    createOnly: spec.replicas
    scale: {resources: widgets}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {}}
  expect: deny
  names: [spec.replicas]

- name: the count has changed
  rule:
    when: [{path: spec.replicas, changed: true}]
    createOnly: spec.replicas
    scale: {resources: widgets}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 4}}
  expect: deny
  names: [spec.replicas]

- name: a scale request has a name and a namespace
  rule: &named
    when: [{path: metadata.name, matches: ["db-*"]}, {path: metadata.namespace, in: [dev]}]
    createOnly: spec.replicas
    scale: {resources: widgets}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {metadata: {name: db-1}, spec: {replicas: 3}}
  new: {metadata: {name: db-1}, spec: {replicas: 4}}
  expect: deny
  names: [spec.replicas]

- name: another name is free
  rule: *named
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 4}}
  expect: allow

- name: a mutable entry frees a scale
  rule: &freed
    createOnly: spec.replicas
    mutable: [{path: spec.replicas, when: [{path: spec.replicas, from: incoming, atLeast: 2}]}]
    scale: {resources: widgets}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 2}}
  expect: allow

- name: only where its when holds
  rule: *freed
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 1}}
  expect: deny
  names: [spec.replicas]

- name: a scale keeps to maxStep
  rule: &step
    createOnly:
      - {path: spec.replicas, allow: [increase], maxStep: 2, transitions: [{from: 3, to: 1}]}
    scale: {resources: widgets}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 6}}
  expect: deny
  names: [spec.replicas]

- name: a scale may take a transition
  rule: *step
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 1}}
  expect: allow

- name: a scale under a condition is reverted
  rule:
    when: [{path: spec.replicas, from: incoming, above: 5}]
    createOnly: spec.replicas
    scale: {resources: widgets}
    action: revert
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 6}}
  expect: revert
  result: {spec: {replicas: 3}}

- name: a scale request reads its parent's labels
  rule: &parent
    when:
      - object: {apiVersion: example.com/v1, kind: Widget, name: {path: metadata.name}}
        path: metadata.labels.size
        in: [fixed]
    createOnly: spec.replicas
    scale: {resources: widgets}
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Widget
        metadata: {name: w, namespace: dev, labels: {size: fixed}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 4}}
  expect: deny
  names: [spec.replicas]
  lookups: 1

- name: a parent without the label is free
  rule: *parent
  cluster: {has: ["example.com/v1/Widget dev/w"]}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 4}}
  expect: allow

- name: a scale to the same count looks nothing up
  rule: *parent
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 3}}
  expect: allow
  lookups: 0

- name: a parent that cannot be read keeps its count
  rule: *parent
  cluster: {fails: {example.com/v1/Widget: "ServiceError: client error (Connect)"}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 4}}
  expect: deny
  code: 500
  names: [spec.replicas]

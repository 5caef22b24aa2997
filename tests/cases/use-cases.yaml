# One case or two for each thing that conditions and the options of createOnly are for.

- name: a listed transition
  rule: &phases
    createOnly:
      - path: spec.phase
        transitions: [{from: Draft, to: [Review, Dropped]}, {from: Review, to: "*"}]
  old: {spec: {phase: Draft}}
  new: {spec: {phase: Review}}
  expect: allow

- name: another transition is refused with the ones that are open
  rule: *phases
  old: {spec: {phase: Draft}}
  new: {spec: {phase: Live}}
  expect: deny
  names: [spec.phase]
  says: [spec.phase, Review, Dropped]

- name: a star is no transition to unset
  rule: *phases
  old: {spec: {phase: Review}}
  new: {spec: {}}
  expect: deny
  names: [spec.phase]

- name: an image's version rises, from another registry
  rule: &image
    createOnly: [{path: spec.image, compare: imageVersion, allow: [increase], maxStep: major}]
  old: {spec: {image: "db:16.4"}}
  new: {spec: {image: "mirror.example.com:5000/db:17.0-alpine"}}
  expect: allow

- name: an image skips a major version
  rule: *image
  old: {spec: {image: "db:16.4"}}
  new: {spec: {image: "db:18.0"}}
  expect: deny
  names: [spec.image]

- name: a number rises by more than its step
  rule: {createOnly: [{path: spec.major, allow: [increase], maxStep: 1}]}
  old: {spec: {major: 14}}
  new: {spec: {major: 16}}
  expect: deny
  names: [spec.major]

- name: a vendor's finalizer stays
  rule: &finalizers
    createOnly: [{path: "metadata.finalizers[=example.com/*]", allow: [add]}]
  old: {metadata: {finalizers: [other.org/b, example.com/a]}}
  new: {metadata: {finalizers: [other.org/b]}}
  expect: deny
  names: [metadata.finalizers]

- name: other finalizers may go
  rule: *finalizers
  old: {metadata: {finalizers: [other.org/b, example.com/a]}}
  new: {metadata: {finalizers: [example.com/a]}}
  expect: allow

- name: an empty label can be set-once too
  rule: {createOnly: [{path: metadata.labels.run, allow: [set], emptyIsValue: true}]}
  old: {metadata: {labels: {run: ""}}}
  new: {metadata: {labels: {run: b}}}
  expect: deny
  names: [metadata.labels.run]

- name: a failed resize may go back to the real size
  rule: &resize
    createOnly: [{path: spec.size, compare: quantity, allow: [increase]}]
    mutable:
      - path: spec.size
        when: [{path: spec.size, from: incoming, compare: quantity, atLeast: {path: status.size}}]
  old: {spec: {size: 20Gi}, status: {size: 10Gi}}
  new: {spec: {size: 10Gi}, status: {size: 10Gi}}
  expect: allow

- name: a forged status gains nothing
  rule: *resize
  old: {spec: {size: 20Gi}, status: {size: 10Gi}}
  new: {spec: {size: 5Gi}, status: {size: 5Gi}}
  expect: deny
  names: [spec.size]

- name: an undecided condition frees nothing
  rule: *resize
  old: {spec: {size: 20Gi}, status: {size: unknown}}
  new: {spec: {size: 10Gi}}
  expect: deny
  names: [spec.size]

- name: a scale above a bound
  rule:
    when: [{path: spec.replicas, from: incoming, above: 5}]
    createOnly: [{path: spec.replicas, allow: [decrease]}]
    scale: {resources: widgets}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 500}}
  expect: deny
  names: [spec.replicas]

- name: a namespace's label turns a rule on
  rule: &production
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
    createOnly: spec.disk
  cluster: &cluster
    objects: [{apiVersion: v1, kind: Namespace, metadata: {name: dev, labels: {env: prod}}}]
  old: {spec: {disk: a}}
  new: {spec: {disk: b}}
  expect: deny
  code: 403
  names: [spec.disk]
  lookups: 1

- name: an update that changes nothing guarded looks nothing up
  rule: *production
  cluster: *cluster
  old: {spec: {disk: a, note: a}}
  new: {spec: {disk: a, note: b}}
  expect: allow
  lookups: 0

- name: a failed lookup keeps the rule on
  rule: *production
  cluster: {fails: {v1/Namespace: "ServiceError: client error (Connect)"}}
  old: {spec: {disk: a}}
  new: {spec: {disk: b}}
  expect: deny
  code: 500
  names: [spec.disk]

- name: an optional reference need not exist
  rule:
    references:
      - path: "spec.envFrom[*].secretRef"
        targets: [{apiVersion: v1, kind: Secret}]
        required: true
        when: [{item: secretRef.optional, notIn: [true]}]
  new: {spec: {envFrom: [{secretRef: {name: gone, optional: true}}]}}
  expect: allow
  lookups: 0

- name: a Secret's data cannot be read
  rule:
    when:
      - {object: {apiVersion: v1, kind: Secret, name: s}, path: data.pw, sameAs: {path: spec.guess}}
    denyDelete: true
  expect: invalid
  says: [Secret]

- name: item needs a wildcard step
  rule: {createOnly: [{path: spec.disk, when: [{item: kind, in: [ssd]}]}]}
  expect: invalid
  says: [wildcard]

# `anyObject` and `noObject`.

- name: in use
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: 'spec.widgets[*]', sameAs: {path: metadata.name}}]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: web-1, namespace: dev}
        spec: {widgets: [w], token: hidden-value}
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: other-1, namespace: dev}
        spec: {widgets: [x], token: hidden-value}
  old: {spec: {}}
  expect: deny
  hides: [other-1, hidden-value]
  lookups: 1
  text: >-
    r: this object is protected: cannot delete it (because of Machine "web-1").

- name: not in use
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: 'spec.widgets[*]', sameAs: {path: metadata.name}}]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: other-1, namespace: dev}
        spec: {widgets: [x], token: hidden-value}
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: far, namespace: prod}
        spec: {widgets: [w], token: hidden-value}
  old: {spec: {}}
  expect: allow

- name: in use in another namespace
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: 'spec.widgets[*]', sameAs: {path: metadata.name}}]
          namespace: '*'
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: far-1, namespace: prod}
        spec: {widgets: [w], token: hidden-value}
  old: {spec: {}}
  expect: deny
  hides: [far-1]
  text: >-
    r: this object is protected: cannot delete it (because of 1 Machine).

- name: the list fails
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: 'spec.widgets[*]', sameAs: {path: metadata.name}}]
  cluster: {fails: {example.com/v1/Machine: 'ServiceError: client error (Connect)'}}
  old: {spec: {}}
  expect: deny
  code: 500
  text: >-
    r: this object is protected: cannot delete it (the condition on Machine objects could not be
    decided: lookup failed: policy-server has no connection to the API server; try again).

- name: an update makes no list
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: 'spec.widgets[*]', sameAs: {path: metadata.name}}]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: web-1, namespace: dev}
        spec: {widgets: [w], token: hidden-value}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow
  lookups: 0

- name: the last one cannot go
  rule: {denyDelete: true, when: [{noObject: {apiVersion: example.com/v1, kind: Widget}}]}
  cluster:
    objects: [{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: dev}}]
  old: {spec: {}}
  expect: deny
  text: >-
    r: this object is protected: cannot delete it (because there is no matching Widget).

- name: Secrets cannot be listed
  rule: {denyDelete: true, when: [{anyObject: {apiVersion: v1, kind: Secret}}]}
  expect: invalid
  says: [Secret]

- name: one object must meet every condition
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.a, in: [1]}, {path: spec.b, in: [1]}]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {a: 1, b: 2}
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: n, namespace: dev}
        spec: {a: 2, b: 1}
  old: {spec: {}}
  expect: allow

- name: with no where any object counts
  rule: {denyDelete: true, when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}]}
  cluster:
    objects: [{apiVersion: example.com/v1, kind: Machine, metadata: {name: m, namespace: dev}}]
  old: {spec: {}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because of Machine "m").'
  listed: [dev]
  masks: []

- name: noObject fails once one matches
  rule:
    denyDelete: true
    when:
      - noObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.uses, sameAs: {path: metadata.name}}]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {uses: w}
  old: {spec: {}}
  expect: allow

- name: noObject says what is missing
  rule:
    denyDelete: true
    when:
      - noObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.uses, sameAs: {path: metadata.name}}]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {uses: x}
  old: {spec: {}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because there is no matching Machine).'

- name: a negated condition holds in an object without the field
  rule:
    denyDelete: true
    when:
      - anyObject: {apiVersion: example.com/v1, kind: Machine, where: [{path: spec.a, notIn: [1]}]}
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {a: 1}
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: n, namespace: dev}}
  old: {spec: {}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because of Machine "n").'

- name: an operand reads the stored object by default
  rule:
    createOnly: [spec.a]
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.a, sameAs: {path: spec.a}}]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {a: 2}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: an operand can read the incoming object
  rule:
    createOnly: [spec.a]
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.a, sameAs: {path: spec.a, from: incoming}}]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {a: 2}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: an operand can read the request
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.user, sameAs: {request: userInfo.username}}]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {user: dev-user}
  old: {spec: {}}
  expect: deny
  text: >-
    r: this object is protected: cannot delete it (because of Machine "m").

- name: an operand can read another object
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where:
            - path: spec.a
              above: {object: {apiVersion: example.com/v1, kind: Class, name: c}, path: spec.a}
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {a: 7777}
      - apiVersion: example.com/v1
        kind: Class
        metadata: {name: c, namespace: dev}
        spec: {a: 5555}
  old: {spec: {}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because of Machine "m").'
  lookups: 2

- name: a where can test labels
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: metadata.labels.owner, sameAs: {path: metadata.name}}]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev, labels: {owner: w}}
  old: {spec: {}}
  expect: deny
  text: >-
    r: this object is protected: cannot delete it (because of Machine "m").

- name: values without an order are undecided
  rule:
    denyDelete: true
    when:
      - {anyObject: {apiVersion: example.com/v1, kind: Machine, where: [{path: spec.a, above: 1}]}}
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {a: many}
  old: {spec: {}}
  expect: deny
  text: >-
    r: this object is protected: cannot delete it (the condition on Machine objects could not be
    decided: its values cannot be ordered).

- name: one certain match decides it
  rule:
    denyDelete: true
    when:
      - {noObject: {apiVersion: example.com/v1, kind: Machine, where: [{path: spec.a, above: 1}]}}
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {a: many}
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: n, namespace: dev}
        spec: {a: 2}
  old: {spec: {}}
  expect: allow

- name: a fixed namespace
  rule:
    denyDelete: true
    when: [{anyObject: {apiVersion: example.com/v1, kind: Machine, namespace: prod}}]
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: m, namespace: dev}}
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: far, namespace: prod}}
  old: {spec: {}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because of 1 Machine).'
  listed: [prod]

- name: a namespace from a field opens no watch of its own
  rule:
    denyDelete: true
    when: [{anyObject: {apiVersion: example.com/v1, kind: Machine, namespace: {path: spec.in}}}]
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: m, namespace: dev}}
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: far, namespace: prod}}
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: farther, namespace: test}}
  old: {spec: {in: prod}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because of 1 Machine).'
  listed: ['*']

- name: an unset field means the request's namespace
  rule:
    denyDelete: true
    when: [{anyObject: {apiVersion: example.com/v1, kind: Machine, namespace: {path: spec.in}}}]
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: m, namespace: dev}}
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: far, namespace: prod}}
  old: {spec: {}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because of Machine "m").'
  listed: [dev]

- name: a field cannot ask for all namespaces
  rule:
    denyDelete: true
    when: [{anyObject: {apiVersion: example.com/v1, kind: Machine, namespace: {path: spec.in}}}]
  old: {spec: {in: '*'}}
  expect: deny
  lookups: 0
  text: >-
    r: this object is protected: cannot delete it (the condition on Machine objects could not be
    decided: the object to look up has an invalid namespace).

- name: a Namespace lists the namespace that it is
  rule:
    denyDelete: true
    when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}]
    apiGroups: ''
    kinds: Namespace
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: m, namespace: dev}}
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: far, namespace: prod}}
  old: {apiVersion: v1, kind: Namespace, metadata: {name: dev, namespace: null}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because of Machine "m").'
  listed: [dev]

- name: any other cluster-scoped object lists all namespaces
  rule: {denyDelete: true, when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}]}
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: m, namespace: dev}}
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: far, namespace: prod}}
  old: {metadata: {namespace: null}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because of 2 objects of the kind Machine).'
  listed: ['*']

- name: a cluster-scoped kind has no namespace to list
  rule: {denyDelete: true, when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}]}
  cluster: {objects: [{apiVersion: example.com/v1, kind: Machine, metadata: {name: m}}]}
  old: {spec: {}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because of 1 Machine).'
  listed: [dev, '*']

- name: a namesake in another namespace is not the own object
  rule:
    denyDelete: true
    when: [{anyObject: {apiVersion: example.com/v1, kind: Widget, namespace: '*'}}]
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: dev}}
      - {apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: prod}}
  old: {spec: {}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because of 1 Widget).'

- name: a namesake of another kind is not the own object
  rule: {denyDelete: true, when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}]}
  cluster:
    objects: [{apiVersion: example.com/v1, kind: Machine, metadata: {name: w, namespace: dev}}]
  old: {spec: {}}
  expect: deny
  text: >-
    r: this object is protected: cannot delete it (because of Machine "w").

- name: a cluster-scoped object does not count itself
  rule: {denyDelete: true, when: [{anyObject: {apiVersion: example.com/v1, kind: Widget}}]}
  cluster: {objects: [{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}]}
  old: {metadata: {namespace: null}}
  expect: allow

- name: a scale request does not count its parent
  rule:
    createOnly: [spec.replicas]
    scale: {resources: widgets}
    when: [{anyObject: {apiVersion: example.com/v1, kind: Widget}}]
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: dev, uid: '1'}}
  old: {metadata: {uid: '1'}, spec: {replicas: 1}}
  new: {metadata: {uid: '1'}, spec: {replicas: 2}}
  expect: allow

- name: but it counts its parent's namesake of another kind
  rule:
    createOnly: [spec.replicas]
    scale: {resources: widgets}
    when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}]
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: w, namespace: dev, uid: '2'}}
  old: {metadata: {uid: '1'}, spec: {replicas: 1}}
  new: {metadata: {uid: '1'}, spec: {replicas: 2}}
  expect: deny
  text: >-
    r: spec.replicas is create-only: cannot change 1 to 2 (because of Machine "w").

- name: a terminating object counts
  rule: {denyDelete: true, when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}]}
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev, deletionTimestamp: '2030-01-01T00:00:00Z'}
  old: {spec: {}}
  expect: deny
  text: >-
    r: this object is protected: cannot delete it (because of Machine "m").

- name: three are named in order and the rest counted
  rule:
    denyDelete: true
    when: [{anyObject: {apiVersion: example.com/v1, kind: Machine, namespace: '*'}}]
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: e, namespace: dev}}
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: c, namespace: dev}}
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: a, namespace: prod}}
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: d, namespace: dev}}
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: b, namespace: dev}}
  old: {spec: {}}
  expect: deny
  text: >-
    r: this object is protected: cannot delete it (because of Machine "b", "c", "d" and 2 more).

- name: two are named
  rule: {denyDelete: true, when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}]}
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: b, namespace: dev}}
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: a, namespace: dev}}
  old: {spec: {}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because of Machine "a" and "b").'

- name: redact only counts
  rule:
    denyDelete: true
    when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}]
    redact: true
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: b, namespace: dev}}
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: a, namespace: dev}}
  old: {spec: {}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because of 2 objects of the kind Machine).'

- name: a name that equals a redacted value is only counted
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: metadata.name, sameAs: {path: spec.key}}]
    redactPaths: [spec.key]
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: hunter2, namespace: dev}}
  old: {spec: {key: hunter2}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because of 1 Machine).'

- name: a match with a Secret's data is only counted
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: metadata.name, sameAs: {path: data.key}}]
    apiGroups: ''
    kinds: Secret
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: hunter2, namespace: dev}}
  old: {apiVersion: v1, kind: Secret, data: {key: hunter2}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because of 1 Machine).'

- name: a name stays text
  rule: {denyDelete: true, when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}]}
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: "a\"\nb", namespace: dev}}
  old: {spec: {}}
  expect: deny
  text: 'r: this object is protected: cannot delete it (because of Machine "a\"\nb").'

- name: an entry names what uses each item
  rule:
    createOnly:
      - path: spec.pools[name=*]
        allow: [add]
        when:
          - anyObject:
              apiVersion: example.com/v1
              kind: Machine
              where: [{path: spec.pool, sameAs: {item: name}}]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {pool: a}
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: n, namespace: dev}
        spec: {pool: c}
  old: {spec: {pools: [{name: a}, {name: b}, {name: c}]}}
  new: {spec: {pools: []}}
  expect: deny
  hides: [name=b]
  lookups: 1
  text: >-
    r: spec.pools[name=a] is restricted: cannot remove {"name":"a"} (it may only be added) (because
    of Machine "m"); spec.pools[name=c] is restricted: cannot remove {"name":"c"} (it may only be
    added) (because of Machine "n").

- name: a field under an entry names it too
  rule:
    createOnly:
      - path: spec
        when:
          - anyObject:
              apiVersion: example.com/v1
              kind: Machine
              where: [{path: spec.uses, sameAs: {path: metadata.name}}]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {uses: w}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  text: 'r: spec.a is create-only: cannot change 1 to 2 (because of Machine "m").'

- name: forbidden names it
  rule:
    forbidden:
      - path: spec.a
        when:
          - anyObject:
              apiVersion: example.com/v1
              kind: Machine
              where: [{path: spec.a, sameAs: {path: spec.a, from: incoming}}]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {a: 1}
  new: {spec: {a: 1}}
  expect: deny
  text: >-
    r: spec.a is forbidden: cannot set it to 1 (because of Machine "m").

- name: a reference names it
  rule:
    references:
      - path: spec.s
        targets: [{apiVersion: v1, kind: Secret}]
        required: true
        when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}]
  cluster:
    objects: [{apiVersion: example.com/v1, kind: Machine, metadata: {name: m, namespace: dev}}]
  new: {spec: {s: x}}
  expect: deny
  text: >-
    r: spec.s: Secret "x" not found in namespace "dev" (because of Machine "m").

- name: an escape hatch names it
  rule:
    escapeHatches:
      - path: spec
        reserved: [a]
        when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}]
  cluster:
    objects: [{apiVersion: example.com/v1, kind: Machine, metadata: {name: m, namespace: dev}}]
  new: {spec: {a: 1}}
  expect: deny
  text: >-
    r: spec.a: the key "a" is reserved (because of Machine "m").

- name: a takeover names it
  rule:
    ownership: [{path: spec, when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}]}]
  cluster:
    objects: [{apiVersion: example.com/v1, kind: Machine, metadata: {name: m, namespace: dev}}]
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {a: {'f:spec': {'f:a': {}}}}
  newOwners: {b: {'f:spec': {'f:a': {}}}}
  expect: deny
  text: >-
    r: spec.a is owned by "a": "b" cannot take it over and change 1 to 2 (because of Machine "m").

- name: a warning names it
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.uses, sameAs: {path: metadata.name}}]
    action: warn
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {uses: w}
  old: {spec: {}}
  expect: warn
  text: 'r: this object is protected: this request deletes it (because of Machine "m") (admitted).'

- name: a kind that is not installed is undecided
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.uses, sameAs: {path: metadata.name}}]
  cluster: {fails: {example.com/v1/Machine: Cannot find resource example.com/v1/Machine}}
  old: {spec: {}}
  expect: deny
  text: >-
    r: this object is protected: cannot delete it (the condition on Machine objects could not be
    decided: the kind is not installed at example.com/v1).

- name: a failed list leaves noObject undecided too
  rule: {denyDelete: true, when: [{noObject: {apiVersion: example.com/v1, kind: Machine}}]}
  cluster: {fails: {example.com/v1/Machine: 'ServiceError: client error (Connect)'}}
  old: {spec: {}}
  expect: deny
  code: 500
  text: >-
    r: this object is protected: cannot delete it (the condition on Machine objects could not be
    decided: lookup failed: policy-server has no connection to the API server; try again).

- name: a failed list frees no mutable path
  rule:
    createOnly: [spec]
    mutable: [{path: spec.a, when: [{noObject: {apiVersion: example.com/v1, kind: Machine}}]}]
  cluster: {fails: {example.com/v1/Machine: 'ServiceError: client error (Connect)'}}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  code: 500
  names: [spec.a]

- name: a failed list denies instead of reverting
  rule:
    createOnly: [spec]
    action: revert
    when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}]
  cluster: {fails: {example.com/v1/Machine: 'ServiceError: client error (Connect)'}}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  code: 500
  names: [spec.a]

- name: a kind that is not granted
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.uses, sameAs: {path: metadata.name}}]
  cluster:
    fails:
      example.com/v1/Machine: >-
        Policy has not been granted access to Kubernetes example.com/v1/Machine resources.
  old: {spec: {}}
  expect: deny
  code: 500
  text: >-
    r: this object is protected: cannot delete it (the condition on Machine objects could not be
    decided: lookup failed: add {apiVersion: example.com/v1, kind: Machine} to the policy's
    contextAwareResources).

- name: a capability that is not granted
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.uses, sameAs: {path: metadata.name}}]
  cluster:
    fails:
      example.com/v1/Machine: >-
        Policy has not been granted access to the 'kubernetes/list_resources_by_namespace' host
        capability.
  old: {spec: {}}
  expect: deny
  code: 500
  text: >-
    r: this object is protected: cannot delete it (the condition on Machine objects could not be
    decided: lookup failed: grant the policy the host capabilities
    kubernetes/list_resources_by_namespace and kubernetes/list_resources_all).

- name: RBAC that forbids it
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.uses, sameAs: {path: metadata.name}}]
  cluster: {fails: {example.com/v1/Machine: 'ApiError: machines.example.com is forbidden: no'}}
  old: {spec: {}}
  expect: deny
  code: 500
  text: >-
    r: this object is protected: cannot delete it (the condition on Machine objects could not be
    decided: lookup failed: policy-server's account needs the RBAC verbs "list" and "watch" on
    example.com/v1 Machine).

- name: a false condition saves the list
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.uses, sameAs: {path: metadata.name}}]
      - {path: spec.a, exists: true}
  cluster: {fails: {example.com/v1/Machine: 'ServiceError: client error (Connect)'}}
  old: {spec: {}}
  expect: allow
  lookups: 0

- name: a false lookup saves it too
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.uses, sameAs: {path: metadata.name}}]
      - {object: {apiVersion: example.com/v1, kind: Class, name: c}, path: spec, exists: true}
  cluster: {fails: {example.com/v1/Machine: 'ServiceError: client error (Connect)'}}
  old: {spec: {}}
  expect: allow
  listed: []

- name: an unset operand saves it
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.a, sameAs: {path: spec.a}}]
  cluster: {fails: {example.com/v1/Machine: 'ServiceError: client error (Connect)'}}
  old: {spec: {}}
  expect: allow
  lookups: 0

- name: an update that violates nothing saves it
  rule:
    createOnly: [spec.b]
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.uses, sameAs: {path: metadata.name}}]
  cluster: {fails: {example.com/v1/Machine: 'ServiceError: client error (Connect)'}}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow
  lookups: 0

- name: rules share one list and its masks
  rules:
    - denyDelete: true
      when:
        - anyObject:
            apiVersion: example.com/v1
            kind: Machine
            where: [{path: spec.uses, sameAs: {path: metadata.name}}]
    - denyDelete: true
      when:
        - anyObject:
            apiVersion: example.com/v1
            kind: Machine
            where: [{path: 'spec.disks[*].name', in: [x]}]
      name: s
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {uses: x}
  old: {spec: {}}
  expect: allow
  listed: [dev]
  masks: [spec.disks, spec.uses]

- name: a list of all namespaces serves one namespace too
  rules:
    - denyDelete: true
      when:
        - anyObject:
            apiVersion: example.com/v1
            kind: Machine
            namespace: '*'
            where: [{path: spec.uses, sameAs: {path: metadata.name}}]
    - {denyDelete: true, when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}], name: s}
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: m, namespace: dev}}
      - {apiVersion: example.com/v1, kind: Machine, metadata: {name: far, namespace: prod}}
  old: {spec: {}}
  expect: deny
  listed: ['*']
  text: 's: this object is protected: cannot delete it (because of Machine "m").'

- name: a deletion without its object is undecided
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: spec.uses, sameAs: {path: metadata.name}}]
  request: {oldObject: null}
  old: {spec: {}}
  expect: deny
  text: >-
    r: this object is protected: cannot delete it (the condition on Machine objects could not be
    decided: the request has no oldObject).

- name: a list needs its kind
  rule: {denyDelete: true, when: [{anyObject: {apiVersion: v1}}]}
  expect: invalid
  says: ['rules[0].when[0].anyObject: kind is required']

- name: noObject cannot list Secrets
  rule: {denyDelete: true, when: [{noObject: {apiVersion: v1, kind: Secret}}]}
  expect: invalid
  says: ['rules[0].when[0].noObject.kind: a Secret cannot be listed']

- name: a list takes no operator
  rule:
    denyDelete: true
    when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}, exists: true}]
  expect: invalid
  says: ['rules[0].when[0]: anyObject is a whole condition']

- name: a list takes no path
  rule: {denyDelete: true, when: [{noObject: {apiVersion: example.com/v1, kind: Machine}, path: a}]}
  expect: invalid
  says: ['rules[0].when[0]: noObject is a whole condition']

- name: two lists in one condition
  rule:
    denyDelete: true
    when:
      - anyObject: {apiVersion: example.com/v1, kind: Machine}
        noObject: {apiVersion: example.com/v1, kind: Machine}
  expect: invalid
  says: [anyObject is a whole condition]

- name: a glob for the namespace
  rule:
    denyDelete: true
    when: [{anyObject: {apiVersion: example.com/v1, kind: Machine, namespace: prod-*}}]
  expect: invalid
  says: ['anyObject.namespace: "prod-*" is not a namespace''s name']

- name: a wildcard in the namespace operand
  rule:
    denyDelete: true
    when: [{anyObject: {apiVersion: example.com/v1, kind: Machine, namespace: {path: spec.*}}}]
  expect: invalid
  says: ['anyObject.namespace.path: spec[*] must select one value']

- name: from in where
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: a, from: incoming, exists: true}]
  expect: invalid
  says: ['anyObject.where[0].from: a condition in where tests']

- name: changed in where
  rule:
    denyDelete: true
    when:
      - {anyObject: {apiVersion: example.com/v1, kind: Machine, where: [{path: a, changed: true}]}}
  expect: invalid
  says: ['anyObject.where[0].changed: a condition in where tests']

- name: object in where
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: a, exists: true, object: {apiVersion: v1, kind: Pod, name: p}}]
  expect: invalid
  says: ['anyObject.where[0].object: a condition in where tests']

- name: request in where
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{request: operation, exists: true}]
  expect: invalid
  says: ['anyObject.where[0].request: a condition in where tests']

- name: a list in where
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{noObject: {apiVersion: example.com/v1, kind: Machine}}]
  expect: invalid
  says: ['anyObject.where[0].noObject: a list cannot be inside where']

- name: item in a rule's where
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: a, sameAs: {item: a}}]
  expect: invalid
  says: ['anyObject.where[0].sameAs.item: item is only for an entry''s when']

- name: an empty in inside where
  rule:
    denyDelete: true
    when: [{anyObject: {apiVersion: example.com/v1, kind: Machine, where: [{path: a, in: []}]}}]
  expect: invalid
  says: ['anyObject.where[0].in: must not be empty']

- name: managedFields are not listed
  rule:
    denyDelete: true
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: 'metadata.managedFields[*].manager', in: [a]}]
  expect: invalid
  says: ['where[0].path: policy-server removes metadata.managedFields']

- name: an operand that a scale request lacks
  rule:
    createOnly: [spec.replicas]
    scale: {resources: widgets}
    when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Machine
          where: [{path: a, sameAs: {path: spec.a}}]
  expect: invalid
  says: ['where[0].sameAs.path: a scale request does not carry spec.a']

- name: a where that is not indented
  rule: {denyDelete: true, when: [{anyObject: {apiVersion: v1, kind: Pod}, where: []}]}
  expect: invalid
  says: [it belongs inside anyObject or noObject]

# A namespace from a field, operands that read another object, and `request`.

- name: a namespace from a field
  rule:
    when:
      - object:
          apiVersion: example.com/v1
          kind: Class
          name: {path: spec.class}
          namespace: {path: spec.classNamespace}
        path: spec.locked
        in: [true]
    createOnly: [spec.a]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Class
        metadata: {name: c, namespace: shared}
        spec: {locked: true}
  old: {spec: {class: c, classNamespace: shared, a: 1}}
  new: {spec: {class: c, classNamespace: shared, a: 2}}
  expect: deny
  names: [spec.a]

- name: two other objects are compared
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Class, name: {path: spec.class, from: incoming}}
        path: spec.version
        compare: version
        below:
          object: {apiVersion: example.com/v1, kind: Class, name: {path: spec.class}}
          path: spec.version
    createOnly: [spec.class]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Class
        metadata: {name: a, namespace: dev}
        spec: {version: 1.4.0}
      - apiVersion: example.com/v1
        kind: Class
        metadata: {name: b, namespace: dev}
        spec: {version: 1.3.7}
      - apiVersion: example.com/v1
        kind: Class
        metadata: {name: c, namespace: dev}
        spec: {version: 1.5.0}
  old: {spec: {class: a}}
  new: {spec: {class: b}}
  expect: deny
  names: [spec.class]
  hides: [1.4.0, 1.3.7]

- name: its creator may change it
  rule:
    when: [{path: metadata.annotations.creator, notSameAs: {request: userInfo.username}}]
    createOnly: [spec]
  request: {userInfo: {username: ann, groups: [sre]}}
  old: {metadata: {annotations: {creator: ann}}, spec: {a: 1}}
  new: {metadata: {annotations: {creator: ann}}, spec: {a: 2}}
  expect: allow

- name: nobody else may
  rule:
    when: [{path: metadata.annotations.creator, notSameAs: {request: userInfo.username}}]
    createOnly: [spec]
  request: {userInfo: {username: ann, groups: [sre]}}
  old: {metadata: {annotations: {creator: bob}}, spec: {a: 1}}
  new: {metadata: {annotations: {creator: ann}}, spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: no forced deletion
  rule: {denyDelete: true, when: [{request: options.gracePeriodSeconds, in: [0]}]}
  request: {options: {gracePeriodSeconds: 0}}
  old: {spec: {}}
  expect: deny
  text: >-
    r: this object is protected: cannot delete it.

- name: an unset namespace is the request's
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Class, name: c, namespace: {path: spec.in}}
        path: spec.locked
        in: [true]
    createOnly: [spec.a]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Class
        metadata: {name: c, namespace: dev}
        spec: {locked: true}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: so is an empty one
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Class, name: c, namespace: {path: spec.in}}
        path: spec.locked
        in: [true]
    createOnly: [spec.a]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Class
        metadata: {name: c, namespace: dev}
        spec: {locked: true}
  old: {spec: {a: 1, in: ''}}
  new: {spec: {a: 2, in: ''}}
  expect: deny
  names: [spec.a]

- name: another namespace is read instead
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Class, name: c, namespace: {path: spec.in}}
        path: spec.locked
        in: [true]
    createOnly: [spec.a]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Class
        metadata: {name: c, namespace: dev}
        spec: {locked: true}
  old: {spec: {a: 1, in: prod}}
  new: {spec: {a: 2, in: prod}}
  expect: allow
  lookups: 1

- name: an invalid namespace is never sent
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Class, name: c, namespace: {path: spec.in}}
        path: spec.locked
        in: [true]
    createOnly: [spec.a]
  old: {spec: {a: 1, in: ../x}}
  new: {spec: {a: 2, in: ../x}}
  expect: deny
  lookups: 0
  text: >-
    r: spec.a is create-only: cannot change 1 to 2 (the condition on spec.locked could not be
    decided: the object to look up has an invalid namespace).

- name: a field is compared with another object
  rule:
    when:
      - path: spec.b
        sameAs: {object: {apiVersion: example.com/v1, kind: Class, name: c}, path: spec.b}
    createOnly: [spec.a]
  cluster:
    objects:
      - {apiVersion: example.com/v1, kind: Class, metadata: {name: c, namespace: dev}, spec: {b: x}}
  old: {spec: {a: 1, b: x}}
  new: {spec: {a: 2, b: x}}
  expect: deny
  names: [spec.a]
  masks: [spec.b]

- name: a missing object has no value to compare
  rule:
    when:
      - path: spec.b
        sameAs: {object: {apiVersion: example.com/v1, kind: Class, name: c}, path: spec.b}
    createOnly: [spec.a]
  old: {spec: {a: 1, b: x}}
  new: {spec: {a: 2, b: x}}
  expect: allow

- name: an operand's failed lookup is undecided
  rule:
    when:
      - path: spec.b
        sameAs: {object: {apiVersion: example.com/v1, kind: Class, name: c}, path: spec.b}
    createOnly: [spec.a]
  cluster: {fails: {example.com/v1/Class: 'ServiceError: client error (Connect)'}}
  old: {spec: {a: 1, b: x}}
  new: {spec: {a: 2, b: x}}
  expect: deny
  code: 500
  text: >-
    r: spec.a is create-only: cannot change 1 to 2 (the condition on spec.b could not be decided:
    lookup failed: policy-server has no connection to the API server; try again (for Class "c")).

- name: an unset subject needs no operand
  rule:
    when:
      - path: spec.b
        sameAs: {object: {apiVersion: example.com/v1, kind: Class, name: c}, path: spec.b}
    createOnly: [spec.a]
  cluster: {fails: {example.com/v1/Class: 'ServiceError: client error (Connect)'}}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow
  lookups: 0

- name: an operand is not read without a violation
  rule:
    when:
      - path: spec.b
        sameAs: {object: {apiVersion: example.com/v1, kind: Class, name: c}, path: spec.b}
    createOnly: [spec.a]
  cluster: {fails: {example.com/v1/Class: 'ServiceError: client error (Connect)'}}
  old: {spec: {b: x}}
  new: {spec: {b: y}}
  expect: allow
  lookups: 0

- name: a name can come from another object
  rule:
    when:
      - object:
          apiVersion: example.com/v1
          kind: Class
          name: {object: {apiVersion: example.com/v1, kind: Machine, name: m}, path: spec.class}
        path: spec.locked
        in: [true]
    createOnly: [spec.a]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {class: gold}
      - apiVersion: example.com/v1
        kind: Class
        metadata: {name: gold, namespace: dev}
        spec: {locked: true}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]
  hides: [gold]
  lookups: 2

- name: such a name is not shown when its lookup fails
  rule:
    when:
      - object:
          apiVersion: example.com/v1
          kind: Class
          name: {object: {apiVersion: example.com/v1, kind: Machine, name: m}, path: spec.class}
        path: spec.locked
        in: [true]
    createOnly: [spec.a]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Machine
        metadata: {name: m, namespace: dev}
        spec: {class: gold}
    fails: {example.com/v1/Class: 'ServiceError: client error (Connect)'}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  code: 500
  hides: [gold]
  text: >-
    r: spec.a is create-only: cannot change 1 to 2 (the condition on spec.locked could not be
    decided: lookup failed: policy-server has no connection to the API server; try again (for Class
    <redacted>)).

- name: a name can come from the request
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Class, name: {request: userInfo.username}}
        path: spec
        exists: true
    createOnly: [spec.a]
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Class
        metadata: {name: dev-user, namespace: dev}
        spec: {a: 1}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: the user's groups
  rule: {when: [{request: 'userInfo.groups[*]', in: [dev]}], createOnly: [spec.a]}
  request: {userInfo: {username: ann, groups: [sre, dev], extra: {example.com/node: [n1]}}}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: the user's extra
  rule:
    when: [{path: spec.node, notSameAs: {request: 'userInfo.extra["example.com/node"][*]'}}]
    createOnly: [spec.a]
  request: {userInfo: {username: ann, groups: [sre, dev], extra: {example.com/node: [n1]}}}
  old: {spec: {a: 1, node: n1}}
  new: {spec: {a: 2, node: n1}}
  expect: allow

- name: the operation on an update
  rule: {when: [{request: operation, in: [CREATE]}], forbidden: [spec.a]}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: the operation on a creation
  rule: {when: [{request: operation, in: [CREATE]}], forbidden: [spec.a]}
  new: {spec: {a: 1}}
  expect: deny
  names: [spec.a]

- name: the subresource
  rule: {when: [{request: subResource, in: [status]}], createOnly: [status]}
  request: {subResource: status}
  old: {status: {a: 1}}
  new: {status: {a: 2}}
  expect: deny
  names: [status.a]

- name: an empty subresource is unset
  rule: {when: [{request: subResource, exists: false}], createOnly: [spec.a]}
  request: {subResource: ''}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: a dry-run
  rule: {when: [{request: dryRun, in: [false]}], createOnly: [spec.a]}
  request: {dryRun: true}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: an absent dryRun is false
  rule: {when: [{request: dryRun, in: [false]}], createOnly: [spec.a]}
  request: {dryRun: null}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: an ordinary deletion has no grace period
  rule: {denyDelete: true, when: [{request: options.gracePeriodSeconds, in: [0]}]}
  old: {spec: {}}
  expect: allow

- name: a deletion without its object still has a request
  rule: {denyDelete: true, when: [{request: userInfo.username, in: [ann]}]}
  request: {oldObject: null}
  old: {spec: {}}
  expect: allow

- name: a scale request has a user
  rule:
    createOnly: [spec.replicas]
    scale: {resources: widgets}
    when: [{request: userInfo.username, notIn: [dev-user]}]
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {metadata: {uid: '1'}, spec: {replicas: 1}}
  new: {metadata: {uid: '1'}, spec: {replicas: 2}}
  expect: allow

- name: a default from the request
  rule: {createOnly: [{path: spec.owner, defaultFrom: {request: userInfo.username}}]}
  old: {spec: {}}
  new: {spec: {owner: dev-user}}
  expect: allow

- name: it permits no other value
  rule: {createOnly: [{path: spec.owner, defaultFrom: {request: userInfo.username}}]}
  old: {spec: {}}
  new: {spec: {owner: bob}}
  expect: deny
  names: [spec.owner]

- name: request cannot read the object
  rule: {when: [{request: object.spec, exists: true}], createOnly: [spec.a]}
  expect: invalid
  says: ['rules[0].when[0].request: object.spec is not a readable part of the request']

- name: request cannot start with a wildcard
  rule: {when: [{path: a, sameAs: {request: '*.data'}}], createOnly: [spec.a]}
  expect: invalid
  says: ['rules[0].when[0].sameAs.request:']

- name: request with from
  rule: {when: [{request: operation, from: stored, exists: true}], createOnly: [spec.a]}
  expect: invalid
  says: ['when[0].from: request cannot be combined with from']

- name: request with changed
  rule: {when: [{request: operation, changed: true}], createOnly: [spec.a]}
  expect: invalid
  says: ['when[0].changed: request cannot be combined with changed']

- name: request with object
  rule:
    when:
      - request: operation
        object: {apiVersion: example.com/v1, kind: Class, name: c}
        exists: true
    createOnly: [spec.a]
  expect: invalid
  says: ['when[0].object: request cannot be combined with object']

- name: request with path
  rule: {when: [{request: operation, path: a, exists: true}], createOnly: [spec.a]}
  expect: invalid
  says: ['exactly one of path, item and request']

- name: an operand's object with from
  rule:
    when:
      - path: a
        sameAs:
          object: {apiVersion: example.com/v1, kind: Class, name: c}
          path: a
          from: incoming
    createOnly: [spec.a]
  expect: invalid
  says: ['sameAs.from: object cannot be combined with from']

- name: an operand cannot reach a Secret's data
  rule:
    when: [{path: a, sameAs: {object: {apiVersion: v1, kind: Secret, name: s}, path: data.a}}]
    createOnly: [spec.a]
  expect: invalid
  says: ['sameAs.path: data.a could reach a Secret''s data']

- name: nor can a name
  rule:
    when:
      - object:
          apiVersion: example.com/v1
          kind: Class
          name: {object: {apiVersion: v1, kind: Secret, name: s}, path: data.a}
        path: a
        exists: true
    createOnly: [spec.a]
  expect: invalid
  says: ['object.name.path: data.a could reach a Secret''s data']

- name: a wildcard in the namespace
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Class, name: c, namespace: {path: spec.*}}
        path: a
        exists: true
    createOnly: [spec.a]
  expect: invalid
  says: ['object.namespace.path: spec[*] must select one value']

- name: a default from another object
  rule:
    createOnly:
      - path: spec.a
        defaultFrom: {object: {apiVersion: example.com/v1, kind: Class, name: c}, path: a}
  expect: invalid
  says: ['defaultFrom.object: defaultFrom cannot read another object']

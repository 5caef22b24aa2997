# Conditions that read another object.

- name: a label of the namespace
  rule:
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
    denyDelete: true
  cluster: &cluster
    objects:
      - apiVersion: v1
        kind: Namespace
        metadata: {name: dev, labels: {env: prod, example.com/tier: gold}}
      - apiVersion: v1
        kind: ConfigMap
        metadata: {name: c, namespace: dev}
        data: {mode: strict, a.b: dotted, size: 10Gi, word: hunter2}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: ops}, data: {mode: loose}}
      - apiVersion: v1
        kind: Secret
        metadata: {name: s, namespace: dev, labels: {keep: a}}
        type: Opaque
        immutable: true
        data: {pw: aHVudGVyMg}
      - apiVersion: example.com/v1
        kind: Pool
        metadata: {name: p, namespace: dev}
        spec: {zones: [a, b], limit: 5}
        status: {conditions: [{type: Old, ok: true}, {type: Ready, ok: false}]}
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."
  lookups: 1
  masks: []

- name: a label with another value
  rule:
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [test]
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: allow

- name: a label whose key has dots
  rule:
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: 'metadata.labels["example.com/tier"]'
        in: [gold]
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a name as a string, in the request's namespace
  rule:
    when: [{object: {apiVersion: v1, kind: ConfigMap, name: c}, path: data.mode, in: [strict]}]
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."
  masks: [data.mode]

- name: another namespace
  rule:
    when:
      - object: {apiVersion: v1, kind: ConfigMap, name: c, namespace: ops}
        path: data.mode
        in: [loose]
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: one name in two namespaces is two objects
  rule:
    when:
      - {object: {apiVersion: v1, kind: ConfigMap, name: c}, path: data.mode, in: [strict]}
      - object: {apiVersion: v1, kind: ConfigMap, name: c, namespace: ops}
        path: data.mode
        in: [loose]
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."
  lookups: 2

- name: a mask stops before a key with a dot
  rule:
    when: [{object: {apiVersion: v1, kind: ConfigMap, name: c}, path: 'data["a.b"]', in: [dotted]}]
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."
  masks: [data]

- name: a mask stops before a glob
  rule:
    when: [{object: {apiVersion: v1, kind: ConfigMap, name: c}, path: 'data["mo*"]', in: [strict]}]
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."
  masks: [data]

- name: a mask stops before a wildcard over a map
  rule:
    when: [{object: {apiVersion: v1, kind: ConfigMap, name: c}, path: "data.*", in: [strict]}]
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."
  masks: [data]

- name: a wildcard at the top reads every field
  rule:
    when: [{object: {apiVersion: v1, kind: ConfigMap, name: c}, path: "*.mode", in: [strict]}]
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: two conditions share a lookup
  rule:
    when:
      - {object: {apiVersion: v1, kind: ConfigMap, name: c}, path: data.mode, in: [strict]}
      - {object: {apiVersion: v1, kind: ConfigMap, name: c}, path: data.size, exists: true}
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."
  lookups: 1
  masks: [data.mode, data.size]

- name: a longer mask does not narrow a shorter one
  rule:
    when:
      - {object: {apiVersion: v1, kind: ConfigMap, name: c}, path: data.mode, in: [strict]}
      - {object: {apiVersion: v1, kind: ConfigMap, name: c}, path: 'data["a.b"]', exists: true}
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."
  lookups: 1
  masks: [data]

- name: two ways to name one object share a lookup
  rule:
    when:
      - {object: {apiVersion: v1, kind: ConfigMap, name: c}, path: data.mode, in: [strict]}
      - object: {apiVersion: v1, kind: ConfigMap, name: {path: spec.ref}}
        path: data.size
        exists: true
    denyDelete: true
  cluster: *cluster
  old: {spec: {ref: c}}
  expect: deny
  text: "r: this object is protected: cannot delete it."
  lookups: 1

- name: the key of an item is asked for too
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: p}
        path: "status.conditions[type=Ready].ok"
        in: [false]
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a key ties the condition to one item
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: p}
        path: "status.conditions[type=Ready].ok"
        in: [true]
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: allow

- name: a position is read
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: p}
        path: "status.conditions[1].type"
        in: [Ready]
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: the operand is in the request's own object
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: p}
        path: spec.limit
        below: {path: spec.limit}
    denyDelete: true
  cluster: *cluster
  old: {spec: {limit: 6}}
  expect: deny
  text: "r: this object is protected: cannot delete it."
  masks: [spec.limit]

- name: sets are compared across objects
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: p}
        path: "spec.zones[=*]"
        sameAs: {path: "spec.z[=*]"}
    denyDelete: true
  cluster: *cluster
  old: {spec: {z: [b, a]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: compare applies to another object
  rule:
    when:
      - object: {apiVersion: v1, kind: ConfigMap, name: c}
        path: data.size
        compare: quantity
        atLeast: 10240Mi
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: globs apply to another object
  rule:
    when: [{object: {apiVersion: v1, kind: ConfigMap, name: c}, path: data.mode, matches: ["str*"]}]
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a Secret's type, immutable and labels can be read
  rule:
    when:
      - {object: {apiVersion: v1, kind: Secret, name: s}, path: type, in: [Opaque]}
      - {object: {apiVersion: v1, kind: Secret, name: s}, path: immutable, in: [true]}
      - {object: {apiVersion: v1, kind: Secret, name: s}, path: "metadata.labels.*", exists: true}
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."
  masks: [immutable, type]

- name: so can its other annotations
  rule:
    when:
      - object: {apiVersion: v1, kind: Secret, name: s}
        path: 'metadata.annotations["example.com/*"]'
        exists: false
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a Secret of another group is an ordinary kind
  rule:
    when:
      - {object: {apiVersion: example.com/v1, kind: Secret, name: s}, path: data.pw, exists: true}
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: allow

- name: in a missing object, nothing exists
  rule:
    when:
      - object: {apiVersion: v1, kind: ConfigMap, name: {path: spec.ref}}
        path: metadata.name
        exists: true
    denyDelete: true
  cluster: *cluster
  old: {spec: {ref: gone}}
  expect: allow
  lookups: 1

- name: in a missing object, no value is listed
  rule:
    when:
      - object: {apiVersion: v1, kind: ConfigMap, name: {path: spec.ref}}
        path: data.mode
        notIn: [strict]
    denyDelete: true
  cluster: *cluster
  old: {spec: {ref: gone}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: in a missing object, nothing is in order
  rule:
    when:
      - object: {apiVersion: v1, kind: ConfigMap, name: {path: spec.ref}}
        path: data.size
        below: 1
    denyDelete: true
  cluster: *cluster
  old: {spec: {ref: gone}}
  expect: allow

- name: with an unset name, every path is unset
  rule:
    when:
      - object: {apiVersion: v1, kind: ConfigMap, name: {path: spec.ref}}
        path: metadata.name
        exists: false
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."
  lookups: 0

- name: an invalid name is undecided
  rule:
    when:
      - object: {apiVersion: v1, kind: ConfigMap, name: {path: spec.ref}}
        path: data.mode
        in: [loose]
    forbidden: spec.x
  cluster: *cluster
  new: {spec: {ref: "../c", x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]
  lookups: 0

- name: a name that is not a string is undecided
  rule:
    when:
      - object: {apiVersion: v1, kind: ConfigMap, name: {path: spec.ref}}
        path: data.mode
        in: [loose]
    forbidden: spec.x
  cluster: *cluster
  new: {spec: {ref: [c], x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]
  lookups: 0

- name: a name that selects several values is undecided
  rule:
    when:
      - object: {apiVersion: v1, kind: ConfigMap, name: {path: spec.c.ref}}
        path: data.mode
        in: [loose]
    forbidden: spec.x
  cluster: *cluster
  new: {spec: {c: [{ref: c}, {ref: d}], x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]
  lookups: 0

- name: a name through a list of one is a name
  rule:
    when:
      - object: {apiVersion: v1, kind: ConfigMap, name: {path: spec.c.ref}}
        path: data.mode
        in: [strict]
    denyDelete: true
  cluster: *cluster
  old: {spec: {c: [{ref: c}]}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a looked-up value with no order is not shown
  rule:
    when: [{object: {apiVersion: v1, kind: ConfigMap, name: c}, path: data.word, above: 1}]
    forbidden: spec.x
  cluster: *cluster
  new: {spec: {x: 1}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]
  hides: [hunter2]

- name: a false condition after it saves the lookup
  rule:
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
      - {path: spec.a, exists: true}
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: allow
  lookups: 0

- name: a false condition before it does too
  rule:
    when:
      - {path: spec.a, exists: true}
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: allow
  lookups: 0

- name: a false lookup saves the next
  rule:
    when:
      - {object: {apiVersion: v1, kind: ConfigMap, name: c}, path: data.mode, in: [loose]}
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
    denyDelete: true
  cluster: *cluster
  old: {spec: {}}
  expect: allow
  lookups: 1

- name: another object's managedFields can be read
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: p}
        path: "metadata.managedFields[*].manager"
        in: [helm]
    denyDelete: true
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Pool
        metadata: {name: p, managedFields: [{manager: helm}]}
  old: {spec: {}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a mask does not empty a map that is read whole
  rule:
    when:
      - {object: {apiVersion: example.com/v1, kind: Pool, name: p}, path: spec.limit, exists: true}
      - object: {apiVersion: example.com/v1, kind: Pool, name: p}
        path: spec
        sameAs: {path: spec}
    denyDelete: true
  cluster: *cluster
  old: {spec: {zones: [a, b], limit: 5}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a cluster-scoped request reads a cluster-scoped object
  rule:
    when:
      - object: {apiVersion: v1, kind: Namespace, name: dev}
        path: metadata.labels.env
        in: [prod]
    denyDelete: true
  cluster: *cluster
  old: {metadata: {namespace: ""}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a cluster-scoped object has no namespace to look up
  rule:
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
    denyDelete: true
  cluster: *cluster
  old: {metadata: {namespace: null}}
  expect: allow
  lookups: 0

- name: the name is the stored one
  rule:
    when:
      - object: {apiVersion: v1, kind: ConfigMap, name: {path: spec.ref}}
        path: data.mode
        in: [strict]
    createOnly: spec.x
  cluster: *cluster
  old: {spec: {ref: c, x: 1}}
  new: {spec: {ref: gone, x: 2}}
  expect: deny
  names: [spec.x]
  hides: [strict]

- name: or the incoming one, if it says so
  rule:
    when:
      - object: {apiVersion: v1, kind: ConfigMap, name: {path: spec.ref, from: incoming}}
        path: data.mode
        in: [strict]
    createOnly: spec.x
  cluster: *cluster
  old: {spec: {ref: c, x: 1}}
  new: {spec: {ref: gone, x: 2}}
  expect: allow
  lookups: 1

- name: each item may name its own object
  rule: &item
    createOnly:
      - path: "spec.c[name=*].v"
        when:
          - object: {apiVersion: v1, kind: ConfigMap, name: {item: ref}}
            path: data.mode
            in: [strict]
  cluster: *cluster
  old: {spec: {c: [{name: a, ref: c, v: 1}, {name: b, ref: gone, v: 1}]}}
  new: {spec: {c: [{name: a, ref: c, v: 2}, {name: b, ref: gone, v: 2}]}}
  expect: deny
  names: ["spec.c[name=a].v"]
  hides: ["name=b"]
  lookups: 2

- name: an item with no violation looks nothing up
  rule: *item
  cluster: *cluster
  old: {spec: {c: [{name: a, ref: c, v: 1}, {name: b, ref: gone, v: 1}]}}
  new: {spec: {c: [{name: a, ref: c, v: 1, w: 1}, {name: b, ref: gone, v: 2}]}}
  expect: allow
  lookups: 1

- name: items that name one object share a lookup
  rule: *item
  cluster: *cluster
  old: {spec: {c: [{name: a, ref: c, v: 1}, {name: b, ref: c, v: 1}]}}
  new: {spec: {}}
  expect: deny
  names: ["spec.c[name=a].v", "spec.c[name=b].v"]
  lookups: 1

- name: a change that the rule permits looks nothing up
  rule: &rising
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
    createOnly: [{path: spec.x, allow: [increase]}]
  cluster: *cluster
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: allow
  lookups: 0

- name: a creation that no check judges looks nothing up
  rule: *rising
  cluster: *cluster
  new: {spec: {x: 1}}
  expect: allow
  lookups: 0

- name: a deletion that no check judges looks nothing up
  rule: *rising
  cluster: *cluster
  old: {spec: {x: 1}}
  expect: allow
  lookups: 0

- name: a change that the entry permits looks nothing up
  rule: &entry
    createOnly:
      - path: spec.x
        allow: [increase]
        when:
          - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
            path: metadata.labels.env
            in: [prod]
  cluster: *cluster
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: allow
  lookups: 0

- name: one that it refuses does
  rule: *entry
  cluster: *cluster
  old: {spec: {x: 2}}
  new: {spec: {x: 1}}
  expect: deny
  names: [spec.x]
  lookups: 1

- name: another object may free a path
  rule: &freed
    createOnly: [{path: spec, allow: [increase]}]
    mutable:
      - path: spec.x
        when:
          - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
            path: metadata.labels.env
            in: [prod]
  cluster: *cluster
  old: {spec: {x: 2}}
  new: {spec: {x: 1}}
  expect: allow
  lookups: 1

- name: or not
  rule: *freed
  cluster:
    objects: [{apiVersion: v1, kind: Namespace, metadata: {name: dev, labels: {env: test}}}]
  old: {spec: {x: 2}}
  new: {spec: {x: 1}}
  expect: deny
  names: [spec.x]

- name: what needs no freeing looks nothing up
  rule: *freed
  cluster: *cluster
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: allow
  lookups: 0

- name: a failed lookup frees nothing
  rule: *freed
  cluster: {fails: {v1/Namespace: "ServiceError: client error (Connect)"}}
  old: {spec: {x: 2}}
  new: {spec: {x: 1}}
  expect: deny
  code: 500
  names: [spec.x]
  says: ["could not be decided"]

- name: a violation that it could not have freed is an ordinary one
  rule: *freed
  cluster: {fails: {v1/Namespace: "ServiceError: client error (Connect)"}}
  old: {spec: {x: 2, z: 2}}
  new: {spec: {x: 1, z: 1}}
  expect: deny
  names: [spec.z]

- name: an answer that turns a change into a first value is asked for
  rule:
    createOnly: [{path: spec.m, allow: [change]}]
    mutable:
      - path: spec.m.a
        when:
          - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
            path: metadata.labels.env
            in: [prod]
  cluster: *cluster
  old: {spec: {m: {a: 1}}}
  new: {spec: {m: {a: 1, b: 1}}}
  expect: deny
  names: [spec.m]
  lookups: 1

- name: other checks look nothing up without a violation
  rule:
    forbidden:
      - path: spec.x
        when:
          - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
            path: metadata.labels.env
            in: [prod]
    escapeHatches:
      - path: spec.args
        reserved: k
        when:
          - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
            path: metadata.labels.env
            in: [prod]
    ownership:
      - path: spec
        when:
          - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
            path: metadata.labels.env
            in: [prod]
  cluster: *cluster
  old: {spec: {x: 1, args: {a: 1}}}
  new: {spec: {x: 1, args: {a: 2}}}
  expect: allow
  lookups: 0

- name: an exception that allows looks nothing up
  rule:
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
    denyDelete: true
    exceptions: [{name: e, users: dev-user, action: allow}]
  cluster: *cluster
  old: {spec: {}}
  expect: allow
  lookups: 0

- name: an object that is already terminating looks nothing up
  rule: &r
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
    denyDelete: true
  cluster: *cluster
  old: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}
  expect: allow
  lookups: 0

- name: two rules share a lookup, and each gets its fields
  rules:
    - name: a
      when: [{object: {apiVersion: v1, kind: ConfigMap, name: c}, path: data.mode, in: [strict]}]
      createOnly: spec.x
    - name: b
      createOnly:
        - path: spec.z
          when:
            - {object: {apiVersion: v1, kind: ConfigMap, name: c}, path: data.size, exists: true}
  cluster: *cluster
  old: {spec: {x: 1, z: 1}}
  new: {spec: {x: 2, z: 2}}
  expect: deny
  names: [spec.x, spec.z]
  lookups: 1

- name: a reference and a condition share a lookup
  rules:
    - name: a
      references: [{path: spec.ref, targets: [{apiVersion: v1, kind: ConfigMap}], required: true}]
    - name: b
      when: [{object: {apiVersion: v1, kind: ConfigMap, name: c}, path: data.mode, in: [strict]}]
      forbidden: spec.x
  cluster: *cluster
  new: {spec: {ref: c, x: 1}}
  expect: deny
  names: [spec.x]
  lookups: 1

- name: a missing reference is no violation where the rule is off
  rule:
    when: [{object: {apiVersion: v1, kind: ConfigMap, name: c}, path: data.mode, in: [loose]}]
    references: [{path: spec.ref, targets: [{apiVersion: v1, kind: Secret}], required: true}]
  cluster: *cluster
  new: {spec: {ref: gone}}
  expect: allow

- name: a revert and its second judging share a lookup
  rule: &reverting
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
    createOnly: spec.x
    action: revert
  cluster: *cluster
  old: {spec: {x: 1}}
  new: {spec: {x: 2, z: 1}}
  expect: revert
  lookups: 1
  result: {spec: {x: 1, z: 1}}

- name: nothing is reverted where the condition is false
  rule: *reverting
  cluster:
    objects: [{apiVersion: v1, kind: Namespace, metadata: {name: dev, labels: {env: test}}}]
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: allow

# Conditions whose object cannot be read.

- name: what rests on a failed lookup is denied, not reverted
  rule: &reverting
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
    createOnly: spec.x
    action: revert
  cluster: {fails: {v1/Namespace: "ServiceError: client error (Connect)"}}
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: deny
  code: 500
  names: [spec.x]

- name: a kind that is not served does not stop a revert
  rule: *reverting
  cluster: {fails: {v1/Namespace: "Cannot find resource v1/Namespace"}}
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: revert
  says: ["could not be decided"]
  result: {spec: {x: 1}}

- name: no connection is undecided
  rule: &production
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
    createOnly: spec.x
  cluster: {fails: {v1/Namespace: "ServiceError: client error (Connect)"}}
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: deny
  code: 500
  names: [spec.x]
  says: ["the condition on metadata.labels.env could not be decided", "no connection"]
  lookups: 1

- name: RBAC that forbids the read is undecided
  rule: *production
  cluster:
    fails: {v1/Namespace: 'ApiError: namespaces "dev" is forbidden: (Status { code: 403 })'}
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: deny
  code: 500
  names: [spec.x]
  says: ["could not be decided", 'needs the RBAC verb "get"']

- name: a kind that is not granted is undecided
  rule: *production
  cluster:
    fails:
      v1/Namespace: Policy has not been granted access to Kubernetes v1/Namespace resources.
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: deny
  code: 500
  names: [spec.x]
  says: ["could not be decided", contextAwareResources]

- name: an unknown error is undecided, and is not quoted
  rule: *production
  cluster: {fails: {v1/Namespace: hunter2}}
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: deny
  code: 500
  names: [spec.x]
  says: ["could not be decided"]
  hides: [hunter2]

- name: a kind that is not served is undecided
  rule: *production
  cluster: {fails: {v1/Namespace: "Cannot find resource v1/Namespace"}}
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: a group that is not served is undecided
  rule: *production
  cluster:
    fails: {v1/Namespace: "error finding resource v1 / Namespace: ApiError: 404 page not found"}
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: a missing namespace is undecided
  rule: *production
  cluster:
    fails: {v1/Namespace: "Resource v1/Namespace is namespaced, but no namespace was provided"}
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: deny
  names: [spec.x]
  says: ["could not be decided"]

- name: a stale write is told to try again
  rule: *production
  cluster:
    objects: [{apiVersion: v1, kind: Namespace, metadata: {name: dev, labels: {env: prod}}}]
  old: {metadata: {resourceVersion: "2"}, spec: {x: 1}}
  new: {metadata: {resourceVersion: "1"}, spec: {x: 2}}
  expect: deny
  code: 409
  names: [spec.x]

- name: an outage does not touch an update with no violation
  rule: *production
  cluster: &down
    fails: {v1/Namespace: "ServiceError: client error (Connect)"}
  old: {spec: {x: 1}}
  new: {spec: {x: 1, z: 1}}
  expect: allow
  lookups: 0

- name: a false lookup outweighs one that failed
  rule:
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
      - {object: {apiVersion: v1, kind: ConfigMap, name: c}, path: data.mode, exists: true}
    denyDelete: true
  cluster: *down
  old: {spec: {}}
  expect: allow

- name: a denial that has another ground too has code 403
  rules:
    - name: a
      when:
        - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
          path: metadata.labels.env
          in: [prod]
      createOnly: spec.x
    - {name: b, createOnly: spec.z}
  cluster: *down
  old: {spec: {x: 1, z: 1}}
  new: {spec: {x: 2, z: 2}}
  expect: deny
  names: [spec.z]

- name: a failed lookup beside a missing order still stops a revert
  rule:
    when:
      - {path: spec.v, above: 1}
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
    createOnly: spec.x
    action: revert
  cluster: *down
  old: {spec: {v: q, x: 1}}
  new: {spec: {v: q, x: 2}}
  expect: deny
  code: 500
  names: [spec.x]

- name: one violation that rests on it stops the whole revert
  rule:
    createOnly:
      - spec.z
      - path: spec.x
        when:
          - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
            path: metadata.labels.env
            in: [prod]
    action: revert
  cluster: *down
  old: {spec: {x: 1, z: 1}}
  new: {spec: {x: 2, z: 2}}
  expect: deny
  code: 500
  names: [spec.x]

- name: under warn, a failed lookup is a warning
  rule:
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
    createOnly: spec.x
    action: warn
  cluster: *down
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: warn
  names: [spec.x]
  says: ["could not be decided"]

- name: an exception's revert is stopped too
  rule:
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [prod]
    createOnly: spec.x
    exceptions: [{name: e, users: dev-user, action: revert}]
  cluster: *down
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: deny
  code: 500
  names: [spec.x]

- name: a trial says that it would be denied
  settings:
    trial: true
    rules:
      - name: r
        apiGroups: example.com
        kinds: Widget
        when:
          - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
            path: metadata.labels.env
            in: [prod]
        createOnly: spec.x
        action: revert
  cluster: *down
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: warn
  names: [spec.x]
  says: ["Outside the trial, this is denied."]

- name: the mutating policy leaves it to the validating one
  settings:
    role: revert
    rules:
      - name: r
        apiGroups: example.com
        kinds: Widget
        when:
          - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
            path: metadata.labels.env
            in: [prod]
        createOnly: spec.x
        action: revert
  cluster: *down
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: allow

- name: the validating policy denies it
  settings:
    role: validate
    rules:
      - name: r
        apiGroups: example.com
        kinds: Widget
        when:
          - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
            path: metadata.labels.env
            in: [prod]
        createOnly: spec.x
        action: revert
  cluster: *down
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  expect: deny
  code: 500
  names: [spec.x]

- name: redact covers a looked-up name
  rule: &r
    when:
      - object: {apiVersion: v1, kind: Namespace, name: {path: spec.ref}}
        path: metadata.name
        exists: true
    forbidden: spec.x
    redact: true
  cluster: *down
  new: {spec: {ref: hunter2, x: 1}}
  expect: deny
  code: 500
  names: [spec.x]
  hides: [hunter2]

- name: redact covers an invalid name
  rule: *r
  cluster: *down
  new: {spec: {ref: hunter2/.., x: 1}}
  expect: deny
  names: [spec.x]
  hides: [hunter2]

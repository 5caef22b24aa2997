# The check references.

- name: a bare name
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  new: {spec: {r: db}}
  expect: deny
  code: 403
  text: 'r: spec.r: Secret "db" not found in namespace "dev".'

- name: a list of both forms
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  cluster: {has: [v1/Secret dev/db]}
  new: {spec: {r: [db, {name: db}, {name: gone}]}}
  expect: deny
  names: ["spec.r[2]"]
  hides: ["spec.r[0]", "spec.r[1]"]
  lookups: 2

- name: an empty name is no reference
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  new: {spec: {r: ["", {}, {name: "", kind: Other}, null]}}
  expect: allow
  lookups: 0

- name: what is no reference is not checked
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  new: {spec: {r: [5, {name: [a]}]}}
  expect: deny
  names: ["spec.r[0]: reference not checked", "spec.r[1]"]
  lookups: 0

- name: deleting looks nothing up
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  old: {spec: {r: db}}
  expect: allow
  lookups: 0

- name: a held reference may move
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  cluster: {has: [v1/Secret dev/db]}
  old: {spec: {r: [a, b]}}
  new: {spec: {r: [{name: b, namespace: dev}, db, a]}}
  expect: allow
  lookups: 1

- name: between an entry's paths too
  rule:
    references:
      - {path: [spec.r, spec.q], required: true, targets: [{apiVersion: v1, kind: Secret}]}
  old: {spec: {q: db}}
  new: {spec: {r: db}}
  expect: allow
  lookups: 0

- name: but not between entries
  rule:
    references:
      - {path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}
      - {path: spec.q, required: true, targets: [{apiVersion: v1, kind: Secret}]}
  old: {spec: {q: db}}
  new: {spec: {r: db}}
  expect: deny
  names: [spec.r]
  lookups: 1

- name: a held reference that cannot be checked locks nothing
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  old: {spec: {r: {name: a, kind: Other}}}
  new: {spec: {r: {name: a, kind: Other}, b: 1}}
  expect: allow

- name: a changed reference is looked up
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  old: {spec: {r: a}}
  new: {spec: {r: db}}
  expect: deny
  names: [spec.r]
  lookups: 1

- name: two rules share a lookup
  rules:
    - references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]
      name: a
    - references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]
      name: b
  new: {spec: {r: db}}
  expect: deny
  names: [spec.r]
  lookups: 1

- name: required under warn
  rule:
    references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]
    action: warn
  new: {spec: {r: db}}
  expect: warn

- name: a reference picks its target by kind and group
  rule: &many
    references:
      - path: spec.r
        required: true
        targets:
          - {apiVersion: v1, kind: Secret}
          - {apiVersion: a.io/v1, kind: Config}
          - {apiVersion: b.io/v2, kind: Config}
  cluster: {has: [v1/Secret dev/db, a.io/v1/Config dev/x, b.io/v2/Config dev/z]}
  new:
    spec:
      r:
        - {name: db, kind: Secret, apiGroup: ""}
        - {name: x, kind: Config, apiGroup: a.io}
        - {name: z, kind: Config, apiVersion: b.io/v1}
  expect: allow
  lookups: 3

- name: no kind needs exactly one target
  rule: *many
  new: {spec: {r: db}}
  expect: deny
  names: [spec.r]
  says: [not checked]
  lookups: 0

- name: a kind in two groups needs a group
  rule: *many
  new: {spec: {r: {name: x, kind: Config}}}
  expect: deny
  names: [spec.r]
  says: [not checked]
  lookups: 0

- name: another group is not a target
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  cluster: {has: [v1/Secret dev/db]}
  new: {spec: {r: {name: db, kind: Secret, apiGroup: a.io}}}
  expect: deny
  names: [spec.r]
  says: ['"db" not checked: its kind "Secret" in the group "a.io" is not a target of the rule']
  lookups: 0

- name: a kind that is not a target is named, as a string
  rule: {references: [{path: spec.r, targets: [{apiVersion: v1, kind: Secret}]}]}
  new: {spec: {r: {name: db, kind: "Vault\nKey"}}}
  expect: warn
  says: ['"db" not checked: its kind "Vault\nKey" is not a target of the rule']

- name: a kind that is not a target is redacted like the name
  rule: {redact: true, references: [{path: spec.r, targets: [{apiVersion: v1, kind: Secret}]}]}
  new: {spec: {r: {name: hunter1, kind: hunter2, apiGroup: hunter3}}}
  expect: warn
  says: [not a target]
  hides: [hunter]

- name: a fixed namespace
  rule:
    references:
      - {path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}], namespace: prod}
  cluster: {has: [v1/Secret prod/db]}
  new: {spec: {r: db}}
  expect: allow

- name: crossNamespace
  rule: &cross
    references:
      - path: spec.r
        required: true
        targets: [{apiVersion: v1, kind: Secret}]
        crossNamespace: true
  cluster: {has: [v1/Secret prod/db]}
  new: {spec: {r: {name: db, namespace: prod}}}
  expect: allow

- name: a cluster-scoped object's references are followed
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  request: {namespace: null}
  cluster: {has: [v1/Secret prod/db]}
  new: {spec: {r: {name: db, namespace: prod}}}
  expect: allow

- name: a namespace never becomes a URL
  rule: *cross
  new: {spec: {r: {name: db, namespace: "prod/secrets/x?"}}}
  expect: deny
  names: [spec.r]
  says: [not checked]
  lookups: 0

- name: nor does any odd name
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  new: {spec: {r: [".", "..", a/b, "a%2f", "a?watch=1", "a#", a b, "a\n", "é", "a\\b"]}}
  expect: deny
  names: ["spec.r[0]", "spec.r[1]", "spec.r[2]"]
  hides: [not found]
  lookups: 0

- name: RBAC and package names are valid
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  cluster: {has: ["v1/Secret system:reader", v1/Secret dev/a.1.2+vmware.1]}
  new: {spec: {r: ["system:reader", a.1.2+vmware.1]}}
  expect: allow
  lookups: 2

- name: optional references cannot use it up
  rule:
    references:
      - {path: spec.a, targets: [{apiVersion: v1, kind: Secret}]}
      - {path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}
  cluster: {has: [v1/Secret dev/db]}
  new:
    spec:
      a:
        - a0
        - a1
        - a2
        - a3
        - a4
        - a5
        - a6
        - a7
        - a8
        - a9
        - b0
        - b1
        - b2
        - b3
        - b4
        - b5
        - b6
        - b7
        - b8
        - b9
        - c0
        - c1
        - c2
        - c3
        - c4
        - c5
        - c6
        - c7
        - c8
        - c9
        - d0
        - d1
      r: db
  expect: warn
  lookups: 32

- name: one over the limit is not checked
  rule:
    references:
      - {path: [spec.a, spec.r], required: true, targets: [{apiVersion: v1, kind: Secret}]}
  cluster:
    has:
      - v1/Secret a0
      - v1/Secret a1
      - v1/Secret a2
      - v1/Secret a3
      - v1/Secret a4
      - v1/Secret a5
      - v1/Secret a6
      - v1/Secret a7
      - v1/Secret a8
      - v1/Secret a9
      - v1/Secret b0
      - v1/Secret b1
      - v1/Secret b2
      - v1/Secret b3
      - v1/Secret b4
      - v1/Secret b5
      - v1/Secret b6
      - v1/Secret b7
      - v1/Secret b8
      - v1/Secret b9
      - v1/Secret c0
      - v1/Secret c1
      - v1/Secret c2
      - v1/Secret db
  new:
    spec:
      a:
        - a0
        - a1
        - a2
        - a3
        - a4
        - a5
        - a6
        - a7
        - a8
        - a9
        - b0
        - b1
        - b2
        - b3
        - b4
        - b5
        - b6
        - b7
        - b8
        - b9
        - c0
        - c1
        - c2
        - c3
        - c4
        - c5
        - c6
        - c7
        - c8
        - c9
        - d0
        - d1
      r: db
  expect: deny
  names: ["spec.a[23]", "spec.a[24]", "spec.a[25]"]
  says: ['spec.r: Secret "db" not checked: over the limit of 32']
  lookups: 32

- name: a kind that its group lacks
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  cluster: {fails: {v1/Secret: Cannot find resource example.com/v1/Widget}}
  new: {spec: {r: db}}
  expect: deny
  code: 403
  names: [spec.r]
  says: [not found, not installed]

- name: a group that is not served
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  cluster:
    fails:
      v1/Secret: |-
        error finding resource example.com/v1 / Widget: ApiError: 404 page not found
        : Failed to parse error data (Status { code: 404 })
  new: {spec: {r: db}}
  expect: deny
  code: 403
  names: [spec.r]
  says: [not found, not installed]

- name: no connection
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  cluster: &down
    fails:
      v1/Secret: "ServiceError: client error (Connect)\n\nStack backtrace:\n   0: anyhow::error"
  new: {spec: {r: db}}
  expect: deny
  code: 500
  names: [spec.r]
  says: [lookup failed, no connection]
  hides: [not found, backtrace, anyhow]

- name: no connection during discovery
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  cluster:
    fails:
      v1/Secret: >-
        error finding resource example.com/v1 / Widget: ServiceError: client error (Connect)
  new: {spec: {r: db}}
  expect: deny
  code: 500
  names: [spec.r]
  hides: [not found]

- name: RBAC
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  cluster:
    fails:
      v1/Secret: >-
        ApiError: secrets "x" is forbidden: User "u" cannot get resource "secrets": Forbidden
        (Status { code: 403 })
  new: {spec: {r: db}}
  expect: deny
  code: 500
  names: [spec.r]
  says: [lookup failed, RBAC, '"get"']

- name: no host capability
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  cluster:
    fails:
      v1/Secret: >-
        Policy has not been granted access to the 'kubernetes/get_resource' host capability.
  new: {spec: {r: db}}
  expect: deny
  code: 500
  names: [spec.r]
  says: [kubernetes/get_resource]

- name: no namespace to look in
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  request: {namespace: null}
  cluster: {fails: {v1/Secret: "Resource v1/Secret is namespaced, but no namespace was provided"}}
  new: {spec: {r: db}}
  expect: deny
  code: 403
  names: [spec.r]
  says: [not checked]

- name: an unknown host error is a failure
  rule: {references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]}
  cluster:
    fails:
      v1/Secret: "Cannot find the kubeconfig: file not found\nCannot find v1/Secret named 'db'"
  new: {spec: {r: db}}
  expect: deny
  code: 500
  names: [spec.r]
  says: [lookup failed]
  hides: [not found]

- name: a failure is a warning unless required
  rule: {references: [{path: spec.r, targets: [{apiVersion: v1, kind: Secret}]}]}
  cluster: *down
  new: {spec: {r: db}}
  expect: warn
  says: [lookup failed]

- name: a failure beside a real violation is 403
  rule:
    references: [{path: spec.r, required: true, targets: [{apiVersion: v1, kind: Secret}]}]
    forbidden: spec.r
  cluster: *down
  new: {spec: {r: db}}
  expect: deny
  code: 403
  names: [spec.r]

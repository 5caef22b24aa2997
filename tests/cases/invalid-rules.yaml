# Invalid rules, each with its message.

- name: settings that are no map
  settings: []
  expect: invalid
  text: "settings: expected a map, found a list"

- name: an empty list of rules
  settings: {rules: []}
  expect: invalid
  text: "rules: must not be empty"

- name: a misspelt top-level key
  settings: {rule: []}
  expect: invalid
  text: 'rule: unknown key "rule"; did you mean "rules"?'

- name: a key that is near nothing
  rule: {createOnly: [{path: spec, frozen: true}]}
  expect: invalid
  text: >-
    rules[0].createOnly[0].frozen: unknown key "frozen"; expected one of path, allow, compare,
    default, zeroIsUnset, emptyIsValue, defaultFrom, transitions, maxStep, maxStepDown,
    precision, when

- name: an unknown key with no value
  rule: {createOnly: spec, mutabel: null}
  expect: invalid
  says: ['did you mean "mutable"']

- name: a known key with no value is absent
  rule: {createOnly: spec, mutable: null, exceptions: null, action: null}
  new: {}
  expect: allow

- name: a missing name
  settings: {rules: [{apiGroups: "", kinds: Pod, denyDelete: true}]}
  expect: invalid
  text: "rules[0]: name is required"

- name: a misspelt action
  rule: {createOnly: spec, action: Deny}
  expect: invalid
  text: 'rules[0].action: unknown value "Deny"; did you mean "deny"?'

- name: a string for a boolean
  rule: {denyDelete: "true"}
  expect: invalid
  text: "rules[0].denyDelete: expected true or false, found a string"

- name: an unquoted label value
  rule: {denyDelete: true, exceptions: [{name: x, action: allow, users: a, labels: {a.b/c: true}}]}
  expect: invalid
  text: >-
    rules[0].exceptions[0].labels["a.b/c"]: expected a string, found a boolean; put it in quotes

- name: a map for a list
  rule: {createOnly: {path: spec}}
  expect: invalid
  text: "rules[0].createOnly: expected a list, found a map"

- name: a bad path among several
  rule: {createOnly: [{path: [spec.a, spec..b]}]}
  expect: invalid
  says: ["rules[0].createOnly[0].path[1]: ", '".."']

- name: a JSONPath filter
  rule: {createOnly: 'spec.c[?(@.name=="app")].image'}
  expect: invalid
  says: ["rules[0].createOnly: ", "write spec.c[name=app].image"]

- name: duplicate rule names
  rules: [{denyDelete: true}, {denyDelete: true}]
  expect: invalid
  text: 'rules[1].name: duplicate rule name "r", already used by rules[0]'

- name: mutable is no check
  rule: {mutable: spec, denyDelete: false}
  expect: invalid
  says: [no check]

- name: one path twice
  rule: {createOnly: [spec.a, "$.spec['a']"]}
  expect: invalid
  text: >-
    rules[0].createOnly[1]: the path spec.a is already in createOnly[0]; list it once, or add a when
    to one of the two

- name: one path frozen and mutable
  rule: {createOnly: spec.a.*, mutable: "spec.a[*]"}
  expect: invalid
  says: ["rules[0].mutable[0]"]

- name: two keys for a list
  rule: {createOnly: "spec.c[name=*]", forbidden: "spec.c[id=a]"}
  expect: invalid
  says: [the list spec.c, "forbidden[0]"]

- name: a set and a position
  rule: {createOnly: ["spec.c[=*]", "spec.c[0]"]}
  expect: invalid

- name: two pairings behind an implicit list step
  rule: {createOnly: ["spec.c.env[*]", "spec.c[name=*].env[name=*]"]}
  expect: invalid
  says: ["spec.c[name=*].env"]

- name: two items' lists may pair differently
  rule: {createOnly: ["spec.c[name=a].l[*]", "spec.c[name=b].l[=*]"]}
  new: {}
  expect: allow

- name: mutable may overlap behind an implicit list step
  rule: {ownership: spec.c.resources, mutable: "spec.c[*].resources.limits"}
  new: {}
  expect: allow

- name: mutable does not cut into forbidden
  rule: {forbidden: spec, mutable: spec.a}
  expect: invalid
  says: [overlaps no]

- name: remove with one named item
  rule: {createOnly: [{path: "spec.c[name=a]", allow: remove}]}
  expect: invalid
  says: [wildcard]

- name: increase under ignoreCase
  rule: {createOnly: [{path: spec, compare: ignoreCase, allow: [decrease]}]}
  expect: invalid
  says: ["createOnly[0].allow[0]", ignoreCase]

- name: default with set
  rule: {createOnly: [{path: spec, default: 1, allow: [set]}]}
  expect: invalid
  says: [default, set]

- name: default with unset
  rule: {createOnly: [{path: spec, default: 1, allow: [unset]}]}
  expect: invalid
  says: [unset]

- name: default with zeroIsUnset
  rule: {createOnly: [{path: spec, default: false, zeroIsUnset: true}]}
  expect: invalid
  says: [zeroIsUnset]

- name: allow with no stricter exception
  rule: {createOnly: spec, action: allow, exceptions: [{name: x, users: a, action: allow}]}
  expect: invalid
  says: ["rules[0].action"]

- name: a stricter top-level exception will do
  settings:
    rules: [{name: r, apiGroups: "", kinds: Pod, denyDelete: true, action: allow}]
    exceptions: [{name: x, users: a, action: revert}]
  new: {}
  expect: allow

- name: nothing to revert
  rule: {forbidden: spec, action: revert}
  expect: invalid
  says: [nothing to revert]

- name: nothing to revert for an exception
  rule: {forbidden: spec, exceptions: [{name: x, users: a, action: revert}]}
  expect: invalid
  says: ["rules[0].exceptions[0].action"]

- name: dryRun false is open to anyone
  settings:
    rules: [{name: r, apiGroups: "", kinds: Pod, denyDelete: true}]
    exceptions: [{name: x, dryRun: false, terminating: false, action: allow}]
  expect: invalid
  says: ["exceptions[0]: any client"]

- name: an empty list of users
  rule: {createOnly: spec, exceptions: [{name: x, users: [], action: allow}]}
  expect: invalid
  says: ["users: must not be empty"]

- name: an empty list of namespaces
  rule: {createOnly: spec, namespaces: []}
  expect: invalid
  says: [namespaces]

- name: a resource for a kind
  rule: {kinds: [Pod, ingresses], denyDelete: true}
  expect: invalid
  says: ["kinds[1]", '"Ingress"']

- name: a version for the core group
  rule: {apiGroups: v1, denyDelete: true}
  expect: invalid
  says: ['the group alone, ""']

- name: core for the core group
  rule: {apiGroups: core, denyDelete: true}
  expect: invalid
  says: ['""']

- name: a group in the version
  rule: {apiVersions: apps/v1, denyDelete: true}
  expect: invalid
  says: [apiVersions]

- name: a condition with no test
  rule: {denyDelete: true, when: [{path: spec.a}]}
  expect: invalid
  says: ["when[0]"]

- name: a condition with two tests
  rule: {denyDelete: true, when: [{path: spec.a, in: [a], exists: true}]}
  expect: invalid

- name: a kind for a scale resource
  rule: {createOnly: spec, scale: {resources: Deployment}}
  expect: invalid
  says: ["scale.resources[0]"]

- name: a wildcard in replicasPath
  rule: {createOnly: spec, scale: {resources: a, replicasPath: spec.*}}
  expect: invalid
  says: [replicasPath]

- name: a reference with no targets
  rule: {references: spec.a}
  expect: invalid
  says: [targets is required]

- name: a target with no version
  rule: {references: [{path: spec.a, targets: [{apiVersion: apps, kind: Deployment}]}]}
  expect: invalid
  says: ["targets[0].apiVersion"]

- name: a glob for a target
  rule: {references: [{path: spec.a, targets: [{apiVersion: v1, kind: "*"}]}]}
  expect: invalid
  says: ["targets[0].kind"]

- name: a bad namespace to look in
  rule: {references: [{path: spec.a, namespace: a/b, targets: [{apiVersion: v1, kind: Secret}]}]}
  expect: invalid
  says: ["references[0].namespace"]

- name: a hatch that checks nothing
  rule: {escapeHatches: spec.a}
  expect: invalid
  says: [checks nothing]

- name: a position in ownership
  rule: {ownership: "spec.c[0]"}
  expect: invalid
  says: [positions]

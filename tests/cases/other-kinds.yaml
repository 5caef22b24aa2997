# `otherKinds` on a reference.

- name: a reference of another kind warns
  rule:
    references:
      - path: spec.ref
        targets: [{apiVersion: v1, kind: Secret}]
        required: true
        otherKinds: warn
  new: {spec: {ref: {kind: Vault, apiGroup: example.com, name: v}}}
  expect: warn
  says: [Vault]

- name: a known kind is still required
  rule:
    references:
      - path: spec.refs
        targets: [{apiVersion: v1, kind: Secret}, {apiVersion: v1, kind: ConfigMap}]
        required: true
        otherKinds: warn
  new: {spec: {refs: [{kind: Vault, name: v}, {kind: Secret, name: s}]}}
  expect: deny
  names: ['spec.refs[1]']
  hides: [Vault]
  lookups: 1

- name: only the other kind is warned of
  rule:
    references:
      - path: spec.refs
        targets: [{apiVersion: v1, kind: Secret}, {apiVersion: v1, kind: ConfigMap}]
        required: true
        otherKinds: warn
  cluster: {has: [v1/Secret dev/s]}
  new: {spec: {refs: [{kind: Vault, name: v}, {kind: Secret, name: s}]}}
  expect: warn
  text: 'r: spec.refs[0]: "v" not checked: its kind "Vault" is not a target of the rule (admitted).'

- name: a known name in another group is another kind
  rule:
    references:
      - path: spec.refs
        targets: [{apiVersion: v1, kind: Secret}, {apiVersion: v1, kind: ConfigMap}]
        required: true
        otherKinds: warn
  new: {spec: {refs: [{kind: Secret, name: s, apiGroup: example.com}]}}
  expect: warn
  lookups: 0

- name: a reference without a kind is not
  rule:
    references:
      - path: spec.refs
        targets: [{apiVersion: v1, kind: Secret}, {apiVersion: v1, kind: ConfigMap}]
        required: true
        otherKinds: warn
  new: {spec: {refs: [s]}}
  expect: deny
  names: ['spec.refs[0]']

- name: a stored one is not warned of again
  rule:
    references:
      - path: spec.refs
        targets: [{apiVersion: v1, kind: Secret}, {apiVersion: v1, kind: ConfigMap}]
        required: true
        otherKinds: warn
  old: {spec: {refs: [{kind: Vault, name: v}]}}
  new: {spec: {refs: [{kind: Vault, name: v}], a: 1}}
  expect: allow

- name: an exception that allows silences it
  rule:
    references:
      - path: spec.refs
        targets: [{apiVersion: v1, kind: Secret}, {apiVersion: v1, kind: ConfigMap}]
        required: true
        otherKinds: warn
    exceptions: [{name: e, users: '*', action: allow}]
  new: {spec: {refs: [{kind: Vault, name: v}]}}
  expect: allow

- name: redact hides it
  rule:
    references:
      - path: spec.refs
        targets: [{apiVersion: v1, kind: Secret}, {apiVersion: v1, kind: ConfigMap}]
        required: true
        otherKinds: warn
    redact: true
  new: {spec: {refs: [{kind: Vault, name: v}]}}
  expect: warn
  hides: [Vault]

- name: an unknown value
  rule: {references: [{path: a, targets: [{apiVersion: v1, kind: Secret}], otherKinds: allow}]}
  expect: invalid
  says: ['otherKinds: unknown value "allow"']

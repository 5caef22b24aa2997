# Kubewarden Artifacthub Package config
#
# Use this config to submit the policy to https://artifacthub.io.
#
# This config can be saved to its default location with:
#   kwctl scaffold artifacthub > artifacthub-pkg.yml 
version: 0.1.0
name: field-guard
displayName: Field Guard
createdAt: 2026-12-31T17:34:30.308199389Z
description: Controls how the fields of any Kubernetes object may change, without breaking dry-runs, restores or controllers.
license: Apache-2.0
homeURL: https://example.com/field-guard
containersImages:
- name: policy
  image: registry.example.com/field-guard:v0.1.0
keywords:
- immutable
- create-only
- references
- ownership
- dry-run
- restore
links:
- name: source
  url: https://example.com/field-guard
install: |
  The policy can be obtained using [kwctl](https://docs.kubewarden.io/howtos/install-kwctl):
  ```console
  kwctl pull registry.example.com/field-guard:v0.1.0
  ```
  Then write your rules in `settings.yaml`, and let the `field-guard` command from the same release print the policies:
  ```console
  field-guard manifest settings.yaml --module registry://registry.example.com/field-guard:v0.1.0 > policy.yaml
  ```
maintainers:
- name: field-guard maintainers
  email: maintainers@example.com
provider:
  name: kubewarden
recommendations:
- url: https://artifacthub.io/packages/helm/kubewarden/kubewarden-controller
annotations:
  kubewarden/mutation: 'true'
  kubewarden/questions-ui: |
    # This form covers simple rules. Other checks, entry options, conditions and exceptions are edited as YAML.
    questions:
      - variable: rules
        label: Rules
        description: Each rule selects kinds and says which of their fields to guard. Edit as YAML for set-once and grow-only fields, transitions, version steps, defaults, conditions, references, escape hatches and exceptions. docs/how-to.md in the policy's repository has an example of each.
        group: Settings
        type: sequence[
        required: true
        default: []
        hide_input: true
        sequence_questions:
          - variable: name
            label: Name
            tooltip: A unique name, which every message from the rule starts with.
            group: Settings
            type: string
            required: true
            default: ""
          - variable: apiGroups
            label: API groups
            tooltip: API groups or globs, such as apps. Use an empty string for the core group.
            group: Settings
            type: array[
            required: true
            default: []
          - variable: kinds
            label: Kinds
            tooltip: Kinds or globs, such as Deployment.
            group: Settings
            type: array[
            required: true
            default: []
          - variable: createOnly
            label: Create-only fields
            tooltip: Paths that an update may not change, such as spec.containers[name=*].image, or spec.zones[=eu-*] for some items of a set. To allow some changes (allow, transitions, maxStep), edit as YAML.
            group: Settings
            type: array[
            default: []
          - variable: ownership
            label: Owned fields
            tooltip: Paths that one field manager may not take over from another.
            group: Settings
            type: array[
            default: []
          - variable: mutable
            label: Mutable fields
            tooltip: Paths to exclude from the create-only and owned fields, such as spec.features[=beta-*]. To exclude one only under a condition (when), edit as YAML.
            group: Settings
            type: array[
            default: []
          - variable: forbidden
            label: Forbidden fields
            tooltip: Paths that may not be set or changed.
            group: Settings
            type: array[
            default: []
          - variable: denyDelete
            label: Deny deletion
            tooltip: This also applies to controllers. To protect only some objects, such as those in labelled namespaces, add a condition (when) as YAML.
            group: Settings
            type: boolean
            default: false
          - variable: action
            label: Action
            tooltip: What happens when a request violates the rule. Revert needs a mutating policy.
            group: Settings
            type: enum
            options: [deny, warn, revert]
            default: deny
          - variable: message
            label: Message
            tooltip: Your advice to the user, shown after the description of the violation.
            group: Settings
            type: string
            default: ""
  kubewarden/resources: '*'
  kubewarden/rules: |
    - apiGroups:
      - '*'
      apiVersions:
      - '*'
      resources:
      - '*'
      operations:
      - CREATE
      - UPDATE
      - DELETE


# kwctl scaffolds a policy from these rules. `field-guard manifest` generates narrower ones.
rules:
  - apiGroups: ["*"]
    apiVersions: ["*"]
    resources: ["*"]
    operations: [CREATE, UPDATE, DELETE]
mutating: true
# The kinds to look up or list come from the settings, so each installed policy lists its own.
contextAwareResources: []
hostCapabilities:
  - kubernetes/get_resource
  - kubernetes/list_resources_all
  - kubernetes/list_resources_by_namespace
executionMode: kubewarden-wapc
policyType: kubernetes
backgroundAudit: true
annotations:
  io.artifacthub.displayName: Field Guard
  io.artifacthub.resources: "*"
  io.artifacthub.keywords: immutable, create-only, references, ownership, dry-run, restore
  io.kubewarden.policy.title: field-guard
  io.kubewarden.policy.version: 0.1.0
  io.kubewarden.policy.description: Controls how the fields of any Kubernetes object may change, without breaking dry-runs, restores or controllers.
  io.kubewarden.policy.author: field-guard maintainers <maintainers@example.com>
  # Placeholders, which the release workflow replaces with the repository's own addresses.
  io.kubewarden.policy.ociUrl: registry.example.com/field-guard
  io.kubewarden.policy.url: https://example.com/field-guard
  io.kubewarden.policy.source: https://example.com/field-guard
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.category: Resource validation
  io.kubewarden.policy.severity: medium

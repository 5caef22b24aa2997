# A Namespace's owner and cost-centre labels can be set once, and then cannot change. Members of the
# group sre can override that for four hours, by breaking the glass, which the audit log records:
#   kubectl annotate --overwrite namespace NAME example.com/break-glass=REASON \
#     example.com/break-glass-opened=$(date -u +%FT%TZ)
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/frozen-labels.yaml \
#     --name frozen-labels --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: frozen-labels-validate-any-namespaces
  labels:
    field-guard/installation: frozen-labels
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - "*"
    resources:
    - namespaces
    - namespaces/finalize
    - namespaces/status
    operations:
    - UPDATE
  settings:
    rules:
    - name: frozen-labels
      apiGroups:
      - ""
      kinds:
      - Namespace
      createOnly:
      - path:
        - metadata.labels["example.com/owner"]
        - metadata.labels["example.com/cost-centre"]
        allow:
        - set
      message: Ask the platform team to move the namespace.
      exceptions:
      - name: break-glass
        groups:
        - sre
        annotations:
          example.com/break-glass: "*"
        during:
        - fromAnnotation: example.com/break-glass-opened
          for: 4h
        action: warn
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "Namespace"
      && request.kind.group == ""
      && request.operation == "UPDATE"
      && (
        (
          [oldObject.?metadata.?labels[?"example.com/owner"]] != [object.?metadata.?labels[?"example.com/owner"]]
          && ![dyn(oldObject.?metadata.?labels[?"example.com/owner"].orValue(null))].exists(old,
          [dyn(object.?metadata.?labels[?"example.com/owner"].orValue(null))].exists(new,
            old == null || ("" == old && new != null)
          ))
        )
        || (
          [oldObject.?metadata.?labels[?"example.com/cost-centre"]] != [object.?metadata.?labels[?"example.com/cost-centre"]]
          && ![dyn(oldObject.?metadata.?labels[?"example.com/cost-centre"].orValue(null))].exists(old,
          [dyn(object.?metadata.?labels[?"example.com/cost-centre"].orValue(null))].exists(new,
            old == null || ("" == old && new != null)
          ))
        )
      )

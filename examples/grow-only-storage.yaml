# A claim's storage request can only grow. This also blocks rolling back to a manifest with a
# smaller request, and retrying a failed expansion at a smaller size.
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/grow-only-storage.yaml \
#     --name grow-only-storage --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: grow-only-storage-validate-any
  labels:
    field-guard/installation: grow-only-storage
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
    - persistentvolumeclaims
    operations:
    - UPDATE
  settings:
    rules:
    - name: grow-only-storage
      apiGroups:
      - ""
      kinds:
      - PersistentVolumeClaim
      createOnly:
      - path: spec.resources.requests.storage
        compare: quantity
        allow:
        - increase
      message: Copy the data to a smaller claim instead.
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "PersistentVolumeClaim"
      && request.kind.group == ""
      && request.operation == "UPDATE"
      && [oldObject.?spec.?resources.?requests.?storage] != [object.?spec.?resources.?requests.?storage]
      && ![oldObject.?spec.?resources.?requests.?storage.orValue(null)].exists(old,
      [object.?spec.?resources.?requests.?storage.orValue(null)].exists(new,
        [old, new].all(side,
          side != null
          && size(side) <= 18
          && side.matches("^([0-9]{1,18}|[0-9]{1,6}([.][0-9]{1,6})?([mkMGTP]|[KMGT]i)?)$")
        )
        && quantity(new).compareTo(quantity(old)) >= 0
      ))

# Only the creator of a Notebook can change its spec. The creator puts their own user name in the
# annotation example.com/creator. A Notebook without that annotation is open to everyone.
#
# Notebook is a placeholder. Use your own group and kind.
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/creator-only.yaml \
#     --name creator-only --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: creator-only-validate-any
  labels:
    field-guard/installation: creator-only
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - example.com
    apiVersions:
    - "*"
    resources:
    - notebooks
    operations:
    - CREATE
    - UPDATE
  settings:
    rules:
    - name: creator-only
      apiGroups:
      - example.com
      kinds:
      - Notebook
      when:
      - path: metadata.annotations["example.com/creator"]
        exists: true
      - path: metadata.annotations["example.com/creator"]
        notSameAs:
          request: userInfo.username
      createOnly:
      - spec
      message: Only its creator can change it.
    - name: creator-stays
      apiGroups:
      - example.com
      kinds:
      - Notebook
      createOnly:
      - metadata.annotations["example.com/creator"]
    - name: create-as-yourself
      apiGroups:
      - example.com
      kinds:
      - Notebook
      when:
      - path: metadata.annotations["example.com/creator"]
        from: incoming
        notSameAs:
          request: userInfo.username
      forbidden:
      - metadata.annotations["example.com/creator"]
      message: You can write only your own user name there.
      exceptions:
      - name: restore
        users:
        - system:serviceaccount:velero:velero
        - system:serviceaccount:velero:velero-server
        action: allow
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "Notebook"
      && request.kind.group == "example.com"
      && (
        (
          [oldObject == null ? object : oldObject].exists(it,
            it == null || dyn(it.?metadata.?annotations[?"example.com/creator"].orValue(null)) != null
          )
          && request.operation == "UPDATE"
          && [[oldObject, object].map(it, [it.?spec.orValue(null)])].exists(both,
            both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
          )
        )
        || (
          request.operation == "UPDATE"
          && [oldObject.?metadata.?annotations[?"example.com/creator"]] != [object.?metadata.?annotations[?"example.com/creator"]]
        )
        || (
          request.operation == "CREATE"
          && dyn(object.?metadata.?annotations[?"example.com/creator"].orValue(null)) != null
        )
        || (
          request.operation == "UPDATE"
          && [oldObject.?metadata.?annotations[?"example.com/creator"]] != [object.?metadata.?annotations[?"example.com/creator"]]
        )
      )

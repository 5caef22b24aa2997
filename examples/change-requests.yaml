# A small state machine. A ChangeRequest starts as a Draft, and goes through Review and Approved to
# Done. Only a draft can be edited, and only members of the group approvers can approve.
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/change-requests.yaml \
#     --name change-requests --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: change-requests-validate-any
  labels:
    field-guard/installation: change-requests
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
    - changerequests
    operations:
    - CREATE
    - UPDATE
  settings:
    rules:
    - name: phases
      apiGroups:
      - example.com
      kinds:
      - ChangeRequest
      createOnly:
      - path: spec.phase
        default: Draft
        transitions:
        - from: Draft
          to:
          - Review
          - Dropped
        - from: Review
          to:
          - Draft
          - Approved
          - Dropped
        - from: Approved
          to: Done
      - path: spec
        when:
        - path: spec.phase
          in:
          - Review
          - Approved
          - Done
          - Dropped
    - name: first-phase
      apiGroups:
      - example.com
      kinds:
      - ChangeRequest
      when:
      - path: spec.phase
        changed: false
      - path: spec.phase
        notIn:
        - Draft
      forbidden:
      - spec.phase
      message: Create it as a Draft.
      exceptions:
      - name: restore
        users:
        - system:serviceaccount:velero:velero
        - system:serviceaccount:velero:velero-server
        labels:
          velero.io/restore-name: "*"
        action: allow
    - name: approval
      apiGroups:
      - example.com
      kinds:
      - ChangeRequest
      when:
      - path: spec.phase
        from: incoming
        in:
        - Approved
      createOnly:
      - spec.phase
      message: Only approvers can approve.
      exceptions:
      - name: approvers
        groups:
        - approvers
        action: allow
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "ChangeRequest"
      && request.kind.group == "example.com"
      && (
        (
          request.operation == "UPDATE"
          && [[oldObject, object].map(it, [it.?spec.orValue(null)])].exists(both,
            both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
          )
        )
        || (
          [oldObject == null ? object : oldObject].exists(it,
            it == null
            || type(it.?spec.orValue(null)) == list
            || !(it.?spec.?phase.orValue(null) in ["Draft"])
          )
          && (
            (
              request.operation == "CREATE"
              && (type(object.?spec.orValue(null)) == list || object.?spec.?phase.orValue(null) != null)
            )
            || (
              request.operation == "UPDATE"
              && [[oldObject, object].map(it,
                type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
                : [it.?spec.?phase.orValue(null)]
              )].exists(both,
                both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
            )
          )
        )
        || (
          [object == null ? oldObject : object].exists(it,
            it == null
            || type(it.?spec.orValue(null)) == list
            || it.?spec.?phase.orValue(null) in ["Approved"]
          )
          && request.operation == "UPDATE"
          && [[oldObject, object].map(it,
            type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
            : [it.?spec.?phase.orValue(null)]
          )].exists(both,
            both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
          )
        )
      )

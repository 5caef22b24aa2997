# In the namespaces prod-*, it takes two people to delete a claim or the Namespace. A member of the
# group approvers puts their own user name in an annotation, and then somebody else deletes the object:
#   kubectl annotate pvc data example.com/deletion-approved-by=$(
#     kubectl auth whoami -o jsonpath='{.status.userInfo.username}')
#
# Anyone who may update the object can withdraw the approval, by removing the annotation. That
# the annotation can be edited is the point here, so lint's liftable-condition does not apply.
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/second-approver.yaml \
#     --name second-approver --ignore liftable-condition --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: second-approver-validate-any-namespaces
  labels:
    field-guard/installation: second-approver
  annotations:
    field-guard/ignore: liftable-condition
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: true
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - "*"
    resources:
    - namespaces
    operations:
    - CREATE
    - UPDATE
    - DELETE
  - apiGroups:
    - ""
    apiVersions:
    - "*"
    resources:
    - namespaces/finalize
    - namespaces/status
    operations:
    - UPDATE
  - apiGroups:
    - ""
    apiVersions:
    - v1
    resources:
    - namespaces
    operations:
    - CREATE
  settings:
    rules:
    - name: needs-approval
      apiGroups:
      - ""
      kinds:
      - PersistentVolumeClaim
      - Namespace
      namespaces:
      - prod-*
      when:
      - path: metadata.annotations["example.com/deletion-approved-by"]
        exists: false
      denyDelete: true
      message: Ask an approver to put their user name in the annotation example.com/deletion-approved-by.
    - name: second-person
      apiGroups:
      - ""
      kinds:
      - PersistentVolumeClaim
      - Namespace
      namespaces:
      - prod-*
      when:
      - path: metadata.annotations["example.com/deletion-approved-by"]
        sameAs:
          request: userInfo.username
      denyDelete: true
      message: You have approved this deletion, so somebody else has to make it.
    - name: not-a-controller
      apiGroups:
      - ""
      kinds:
      - PersistentVolumeClaim
      - Namespace
      namespaces:
      - prod-*
      when:
      - request: userInfo.username
        matches:
        - system:*
      denyDelete: true
      message: Only a person can delete it.
    - name: approve-as-yourself
      apiGroups:
      - ""
      kinds:
      - PersistentVolumeClaim
      - Namespace
      namespaces:
      - prod-*
      when:
      - path: metadata.annotations["example.com/deletion-approved-by"]
        from: incoming
        notSameAs:
          request: userInfo.username
      forbidden:
      - metadata.annotations["example.com/deletion-approved-by"]
      message: You can write only your own user name there.
    - name: only-approvers
      apiGroups:
      - ""
      kinds:
      - PersistentVolumeClaim
      - Namespace
      namespaces:
      - prod-*
      when:
      - request: userInfo.groups[*]
        notIn:
        - approvers
      forbidden:
      - metadata.annotations["example.com/deletion-approved-by"]
      message: Only members of the group approvers can approve a deletion.
  matchConditions:
  - name: field-guard/filter
    expression: |-
      [(object == null ? oldObject : object).?metadata.?name.orValue("")].exists(name,
        name == null
        || (
          request.kind.kind in ["PersistentVolumeClaim", "Namespace"]
          && request.kind.group == ""
          && (
            (
              (
                (request.kind.kind == "Namespace" && request.kind.group == "")
                ? (size(name) > 320 || name == "" || name.startsWith("prod-"))
                : request.?namespace.orValue("").startsWith("prod-")
              )
              && [oldObject == null ? object : oldObject].exists(it,
                it == null
                || dyn(it.?metadata.?annotations[?"example.com/deletion-approved-by"].orValue(null)) == null
              )
              && request.operation == "DELETE"
              && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
            )
            || (
              (
                (request.kind.kind == "Namespace" && request.kind.group == "")
                ? (size(name) > 320 || name == "" || name.startsWith("prod-"))
                : request.?namespace.orValue("").startsWith("prod-")
              )
              && [oldObject == null ? object : oldObject].exists(it,
                it == null
                || dyn(it.?metadata.?annotations[?"example.com/deletion-approved-by"].orValue(null)) != null
              )
              && request.operation == "DELETE"
              && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
            )
            || (
              (
                (request.kind.kind == "Namespace" && request.kind.group == "")
                ? (size(name) > 320 || name == "" || name.startsWith("prod-"))
                : request.?namespace.orValue("").startsWith("prod-")
              )
              && request.operation == "DELETE"
              && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
            )
            || (
              (
                (request.kind.kind == "Namespace" && request.kind.group == "")
                ? (size(name) > 320 || name == "" || name.startsWith("prod-"))
                : request.?namespace.orValue("").startsWith("prod-")
              )
              && (
                (
                  request.operation == "CREATE"
                  && dyn(object.?metadata.?annotations[?"example.com/deletion-approved-by"].orValue(null)) != null
                )
                || (
                  request.operation == "UPDATE"
                  && [oldObject.?metadata.?annotations[?"example.com/deletion-approved-by"]] != [object.?metadata.?annotations[?"example.com/deletion-approved-by"]]
                )
              )
            )
          )
        )
      )
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: second-approver-validate-any
  labels:
    field-guard/installation: second-approver
  annotations:
    field-guard/ignore: liftable-condition
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: true
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - "*"
    resources:
    - persistentvolumeclaims
    operations:
    - CREATE
    - UPDATE
    - DELETE
  - apiGroups:
    - ""
    apiVersions:
    - "*"
    resources:
    - persistentvolumeclaims/status
    operations:
    - UPDATE
  - apiGroups:
    - ""
    apiVersions:
    - v1
    resources:
    - persistentvolumeclaims
    operations:
    - CREATE
  settings:
    rules:
    - name: needs-approval
      apiGroups:
      - ""
      kinds:
      - PersistentVolumeClaim
      - Namespace
      namespaces:
      - prod-*
      when:
      - path: metadata.annotations["example.com/deletion-approved-by"]
        exists: false
      denyDelete: true
      message: Ask an approver to put their user name in the annotation example.com/deletion-approved-by.
    - name: second-person
      apiGroups:
      - ""
      kinds:
      - PersistentVolumeClaim
      - Namespace
      namespaces:
      - prod-*
      when:
      - path: metadata.annotations["example.com/deletion-approved-by"]
        sameAs:
          request: userInfo.username
      denyDelete: true
      message: You have approved this deletion, so somebody else has to make it.
    - name: not-a-controller
      apiGroups:
      - ""
      kinds:
      - PersistentVolumeClaim
      - Namespace
      namespaces:
      - prod-*
      when:
      - request: userInfo.username
        matches:
        - system:*
      denyDelete: true
      message: Only a person can delete it.
    - name: approve-as-yourself
      apiGroups:
      - ""
      kinds:
      - PersistentVolumeClaim
      - Namespace
      namespaces:
      - prod-*
      when:
      - path: metadata.annotations["example.com/deletion-approved-by"]
        from: incoming
        notSameAs:
          request: userInfo.username
      forbidden:
      - metadata.annotations["example.com/deletion-approved-by"]
      message: You can write only your own user name there.
    - name: only-approvers
      apiGroups:
      - ""
      kinds:
      - PersistentVolumeClaim
      - Namespace
      namespaces:
      - prod-*
      when:
      - request: userInfo.groups[*]
        notIn:
        - approvers
      forbidden:
      - metadata.annotations["example.com/deletion-approved-by"]
      message: Only members of the group approvers can approve a deletion.
  matchConditions:
  - name: field-guard/filter
    expression: |-
      [(object == null ? oldObject : object).?metadata.?name.orValue("")].exists(name,
        name == null
        || (
          request.kind.kind in ["PersistentVolumeClaim", "Namespace"]
          && request.kind.group == ""
          && (
            (
              (
                (request.kind.kind == "Namespace" && request.kind.group == "")
                ? (size(name) > 320 || name == "" || name.startsWith("prod-"))
                : request.?namespace.orValue("").startsWith("prod-")
              )
              && [oldObject == null ? object : oldObject].exists(it,
                it == null
                || dyn(it.?metadata.?annotations[?"example.com/deletion-approved-by"].orValue(null)) == null
              )
              && request.operation == "DELETE"
              && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
            )
            || (
              (
                (request.kind.kind == "Namespace" && request.kind.group == "")
                ? (size(name) > 320 || name == "" || name.startsWith("prod-"))
                : request.?namespace.orValue("").startsWith("prod-")
              )
              && [oldObject == null ? object : oldObject].exists(it,
                it == null
                || dyn(it.?metadata.?annotations[?"example.com/deletion-approved-by"].orValue(null)) != null
              )
              && request.operation == "DELETE"
              && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
            )
            || (
              (
                (request.kind.kind == "Namespace" && request.kind.group == "")
                ? (size(name) > 320 || name == "" || name.startsWith("prod-"))
                : request.?namespace.orValue("").startsWith("prod-")
              )
              && request.operation == "DELETE"
              && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
            )
            || (
              (
                (request.kind.kind == "Namespace" && request.kind.group == "")
                ? (size(name) > 320 || name == "" || name.startsWith("prod-"))
                : request.?namespace.orValue("").startsWith("prod-")
              )
              && (
                (
                  request.operation == "CREATE"
                  && dyn(object.?metadata.?annotations[?"example.com/deletion-approved-by"].orValue(null)) != null
                )
                || (
                  request.operation == "UPDATE"
                  && [oldObject.?metadata.?annotations[?"example.com/deletion-approved-by"]] != [object.?metadata.?annotations[?"example.com/deletion-approved-by"]]
                )
              )
            )
          )
        )
      )

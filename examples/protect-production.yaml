# In a namespace with the label env=production, databases and claims cannot be deleted, and their
# storage can only grow. A database's version can only increase, by at most one major version. Only
# their controllers can remove their finalizers. The claims' PersistentVolumes, the namespace, its
# label and the databases' CRD are protected too. Other namespaces are not affected.
#
# In a Helm chart, give databases and claims the annotation helm.sh/resource-policy: keep. Without
# it, helm uninstall is denied halfway, and leaves the release in the state "uninstalling".
#
# Members of the group sre can override these rules for four hours, by breaking the glass:
#   kubectl annotate --overwrite KIND NAME example.com/break-glass=REASON \
#     example.com/break-glass-opened=$(date -u +%FT%TZ)
# To retire a namespace, break the glass on it, remove its label, and then delete it.
#
# Database is a placeholder. Use your operator's group, kind, fields, finalizers, account and CRD.
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/protect-production.yaml \
#     --name protect-production --ignore open-lookup --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: protect-production-validate-any-namespaces
  labels:
    field-guard/installation: protect-production
  annotations:
    field-guard/ignore: open-lookup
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
    - namespaces/finalize
    - namespaces/status
    operations:
    - UPDATE
  - apiGroups:
    - ""
    apiVersions:
    - "*"
    resources:
    - namespaces
    operations:
    - UPDATE
    - DELETE
  settings:
    rules:
    - name: production-namespaces
      apiGroups:
      - ""
      kinds:
      - Namespace
      when:
      - path: metadata.labels.env
        in:
        - production
      denyDelete: true
      createOnly:
      - metadata.labels.env
      message: In production, only sre may do this, by breaking the glass.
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
      && [oldObject == null ? object : oldObject].exists(it,
        it == null || it.?metadata.?labels.?env.orValue(null) in ["production"]
      )
      && (
        (
          request.operation == "UPDATE"
          && [oldObject.?metadata.?labels.?env] != [object.?metadata.?labels.?env]
        )
        || (request.operation == "DELETE" && oldObject.?metadata.?deletionTimestamp.orValue(null) == null)
      )
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: protect-production-validate-any
  labels:
    field-guard/installation: protect-production
  annotations:
    field-guard/ignore: open-lookup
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
    - persistentvolumes
    operations:
    - UPDATE
    - DELETE
  - apiGroups:
    - apiextensions.k8s.io
    apiVersions:
    - "*"
    resources:
    - customresourcedefinitions
    operations:
    - DELETE
  contextAwareResources:
  - apiVersion: v1
    kind: Namespace
  settings:
    rules:
    - name: production-volumes
      apiGroups:
      - ""
      kinds:
      - PersistentVolume
      when:
      - object:
          apiVersion: v1
          kind: Namespace
          name:
            path: spec.claimRef.namespace
            from: stored
        path: metadata.labels.env
        in:
        - production
      - path: status.phase
        notIn:
        - Released
        - Failed
      denyDelete: true
      createOnly:
      - spec.claimRef.namespace
      - spec.claimRef.name
      - path: spec.claimRef.uid
        allow:
        - set
      message: In production, only sre may do this, by breaking the glass.
      exceptions:
      - name: binder
        users:
        - system:serviceaccount:kube-system:persistent-volume-binder
        - system:kube-controller-manager
        action: allow
      - name: velero
        users:
        - system:serviceaccount:velero:velero
        - system:serviceaccount:velero:velero-server
        action: warn
    - name: retained-volumes
      apiGroups:
      - ""
      kinds:
      - PersistentVolume
      when:
      - object:
          apiVersion: v1
          kind: Namespace
          name:
            path: spec.claimRef.namespace
            from: stored
        path: metadata.labels.env
        in:
        - production
      - path: spec.persistentVolumeReclaimPolicy
        in:
        - Retain
      denyDelete: true
      createOnly:
      - spec.persistentVolumeReclaimPolicy
      - spec.claimRef.namespace
      message: In production, only sre may do this, by breaking the glass.
      exceptions:
      - name: binder
        users:
        - system:serviceaccount:kube-system:persistent-volume-binder
        - system:kube-controller-manager
        action: allow
      - name: velero
        users:
        - system:serviceaccount:velero:velero
        - system:serviceaccount:velero:velero-server
        action: warn
    - name: database-crd
      apiGroups:
      - apiextensions.k8s.io
      kinds:
      - CustomResourceDefinition
      names:
      - databases.example.com
      denyDelete: true
      message: Every database would go with it, also those in production.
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
      [(object == null ? oldObject : object).?metadata.?name.orValue("")].exists(name,
        name == null
        || (
          request.kind.kind == "PersistentVolume"
          && request.kind.group == ""
          && (
            (
              [oldObject == null ? object : oldObject].exists(it,
                it == null || !(it.?status.?phase.orValue(null) in ["Released", "Failed"])
              )
              && (
                (
                  request.operation == "UPDATE"
                  && (
                    [oldObject.?spec.?claimRef.?name] != [object.?spec.?claimRef.?name]
                    || [oldObject.?spec.?claimRef[?"namespace"]] != [object.?spec.?claimRef[?"namespace"]]
                    || (
                      [oldObject.?spec.?claimRef.?uid] != [object.?spec.?claimRef.?uid]
                      && ![oldObject.?spec.?claimRef.?uid.orValue(null)].exists(old,
                      [object.?spec.?claimRef.?uid.orValue(null)].exists(new,
                        old == null || ("" == old && new != null)
                      ))
                    )
                  )
                )
                || (
                  request.operation == "DELETE"
                  && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
                )
              )
            )
            || (
              [oldObject == null ? object : oldObject].exists(it,
                it == null || it.?spec.?persistentVolumeReclaimPolicy.orValue(null) in ["Retain"]
              )
              && (
                (
                  request.operation == "UPDATE"
                  && (
                    [oldObject.?spec.?claimRef[?"namespace"]] != [object.?spec.?claimRef[?"namespace"]]
                    || [oldObject.?spec.?persistentVolumeReclaimPolicy] != [object.?spec.?persistentVolumeReclaimPolicy]
                  )
                )
                || (
                  request.operation == "DELETE"
                  && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
                )
              )
            )
          )
        )
        || (
          request.kind.kind == "CustomResourceDefinition"
          && request.kind.group == "apiextensions.k8s.io"
          && name in ["", "databases.example.com"]
          && request.operation == "DELETE"
          && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
        )
      )
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: protect-production-validate-any-ns-a12644f5
  labels:
    field-guard/installation: protect-production
  annotations:
    field-guard/ignore: open-lookup
    field-guard/selector-from-rules: "[{\"key\":\"env\",\"operator\":\"In\",\"values\":[\"production\"]}]"
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  namespaceSelector:
    matchExpressions:
    - key: env
      operator: In
      values:
      - production
  rules:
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
    - "*"
    resources:
    - persistentvolumeclaims
    operations:
    - UPDATE
    - DELETE
  - apiGroups:
    - example.com
    apiVersions:
    - "*"
    resources:
    - databases
    operations:
    - UPDATE
    - DELETE
  contextAwareResources:
  - apiVersion: v1
    kind: Namespace
  settings:
    rules:
    - name: production-databases
      apiGroups:
      - example.com
      kinds:
      - Database
      when:
      - object:
          apiVersion: v1
          kind: Namespace
          name:
            path: metadata.namespace
        path: metadata.labels.env
        in:
        - production
      denyDelete: true
      createOnly:
      - path: spec.storage
        compare: quantity
        allow:
        - increase
      - path: spec.image
        compare: imageVersion
        allow:
        - increase
        maxStep: major
      message: In production, only sre may do this, by breaking the glass.
    - name: production-claims
      apiGroups:
      - ""
      kinds:
      - PersistentVolumeClaim
      when:
      - object:
          apiVersion: v1
          kind: Namespace
          name:
            path: metadata.namespace
        path: metadata.labels.env
        in:
        - production
      denyDelete: true
      createOnly:
      - path: spec.resources.requests.storage
        compare: quantity
        allow:
        - increase
      message: In production, only sre may do this, by breaking the glass.
    - name: database-finalizers
      apiGroups:
      - example.com
      kinds:
      - Database
      when:
      - object:
          apiVersion: v1
          kind: Namespace
          name:
            path: metadata.namespace
        path: metadata.labels.env
        in:
        - production
      createOnly:
      - path: metadata.finalizers[=example.com/*]
        allow:
        - add
      message: The operator removes it when it has cleaned up.
      exceptions:
      - name: operator
        users:
        - system:serviceaccount:database-system:operator
        action: allow
    - name: claim-finalizers
      apiGroups:
      - ""
      kinds:
      - PersistentVolumeClaim
      when:
      - object:
          apiVersion: v1
          kind: Namespace
          name:
            path: metadata.namespace
        path: metadata.labels.env
        in:
        - production
      createOnly:
      - path: metadata.finalizers[=kubernetes.io/pvc-protection]
        allow:
        - add
      message: Kubernetes removes it when no Pod uses the claim.
      exceptions:
      - name: controller
        users:
        - system:serviceaccount:kube-system:pvc-protection-controller
        - system:kube-controller-manager
        action: allow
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
      (
        request.kind.kind == "Database"
        && request.kind.group == "example.com"
        && (
          (
            request.operation == "UPDATE"
            && (
              [[oldObject, object].map(it,
                type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
                : [it.?spec.?image.orValue(null)]
              )].exists(both,
                both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
              || (
                [[oldObject, object].map(it,
                  type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
                  : [it.?spec.?storage.orValue(null)]
                )].exists(both,
                  both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                )
                && !(
                  ![oldObject, object].exists(it, type(it.?spec.orValue(null)) == list)
                  && [oldObject.?spec.?storage.orValue(null)].exists(old,
                  [object.?spec.?storage.orValue(null)].exists(new,
                    (
                      (
                        type(old) == map
                        && type(new) == map
                        && size(old) == size(new)
                        && size(old) <= 16
                      )
                      ? old.map(key, [old[key], dyn(new[?key].orValue(null))])
                      : [[old, new]]
                    ).all(both,
                      both.all(side,
                        (type(side) == string || type(side) == int)
                        && size(string(side)) <= 18
                        && string(side).matches("^([0-9]{1,18}|[0-9]{1,6}([.][0-9]{1,6})?([mkMGTP]|[KMGT]i)?)$")
                      )
                      && quantity(string(both[1])).compareTo(quantity(string(both[0]))) >= 0
                    )
                  ))
                )
              )
            )
          )
          || (
            request.operation == "DELETE"
            && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
          )
          || (
            request.operation == "UPDATE"
            && [oldObject.?metadata.?finalizers.orValue(null)] != [object.?metadata.?finalizers.orValue(null)]
            && ![oldObject.?metadata.?finalizers.orValue([])].exists(old,
            [object.?metadata.?finalizers.orValue([])].exists(new,
              [old, new].all(side, side != null && size(side) <= 128)
              && [old.filter(item, size(item) > 320 || item.startsWith("example.com/"))].exists(old,
              [new.filter(item, size(item) > 320 || item.startsWith("example.com/"))].exists(new,
              [new.filter(item, item in old)].exists(new,
                [old] == [new]
              )))
            ))
          )
        )
      )
      || (
        request.kind.kind == "PersistentVolumeClaim"
        && request.kind.group == ""
        && (
          (
            request.operation == "UPDATE"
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
          )
          || (
            request.operation == "DELETE"
            && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
          )
          || (
            request.operation == "UPDATE"
            && [oldObject.?metadata.?finalizers.orValue(null)] != [object.?metadata.?finalizers.orValue(null)]
            && ![oldObject.?metadata.?finalizers.orValue([])].exists(old,
            [object.?metadata.?finalizers.orValue([])].exists(new,
              [old, new].all(side, side != null && size(side) <= 128)
              && [old.filter(item, item == "kubernetes.io/pvc-protection")].exists(old,
              [new.filter(item, item == "kubernetes.io/pvc-protection")].exists(new,
              [new.filter(item, item in old)].exists(new,
                [old] == [new]
              )))
            ))
          )
        )
      )
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    field-guard/installation: protect-production
  name: protect-production-lookups
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    field-guard/installation: protect-production
  name: protect-production-lookups
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: protect-production-lookups
subjects:
- kind: ServiceAccount
  name: policy-server
  namespace: kubewarden

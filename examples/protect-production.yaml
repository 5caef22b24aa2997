# In a namespace with the label env=production, databases and claims cannot be deleted, and their
# storage can only grow. A database's version can only increase, by at most one major version. Only
# their controllers can remove their finalizers. The claims' PersistentVolumes, the namespace, its
# label and the databases' CRD are protected too. Other namespaces are not affected.
#
# In a Helm chart, give databases and claims the annotation helm.sh/resource-policy: keep. Without
# it, helm uninstall is denied halfway, and leaves the release in the state "uninstalling".
#
# Members of the group sre can override these rules with a break-glass annotation. To retire a
# namespace, use that annotation to remove its label, and then delete it.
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
      action: warn
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "Namespace"
      && request.kind.group == ""
      && [oldObject == null ? object : oldObject].exists(it,
        it == null
        || type(it.?metadata.orValue(null)) == list
        || type(it.?metadata.?labels.orValue(null)) == list
        || it.?metadata.?labels.?env.orValue(null) in ["production"]
      )
      && (
        (
          request.operation == "UPDATE"
          && (
            (
              type(oldObject.?metadata.orValue(null)) == list
              || type(object.?metadata.orValue(null)) == list
            )
            ? [[oldObject.?metadata.orValue(null), object.?metadata.orValue(null)]].exists(both,
              [both[0]] != [both[1]] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
            : (
              (
                type(oldObject.?metadata.?labels.orValue(null)) == list
                || type(object.?metadata.?labels.orValue(null)) == list
              )
              ? [[oldObject.?metadata.?labels.orValue(null), object.?metadata.?labels.orValue(null)]].exists(both,
                [both[0]] != [both[1]]
                || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
              : [[oldObject.?metadata.?labels.?env.orValue(null), object.?metadata.?labels.?env.orValue(null)]].exists(both,
                [both[0]] != [both[1]]
                || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
            )
          )
        )
        || (
          request.operation == "DELETE"
          && (
            type(oldObject.?metadata.orValue(null)) == list
            || type(oldObject.?metadata.?deletionTimestamp.orValue(null)) != string
          )
        )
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
    - persistentvolumeclaims/status
    operations:
    - UPDATE
  - apiGroups:
    - ""
    apiVersions:
    - "*"
    resources:
    - persistentvolumeclaims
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
              (
                type(oldObject.?spec.orValue(null)) == list
                || type(object.?spec.orValue(null)) == list
              )
              ? [[oldObject.?spec.orValue(null), object.?spec.orValue(null)]].exists(both,
                [both[0]] != [both[1]]
                || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
              : ["image", "storage"].exists(key1,
                [[dyn(oldObject.?spec[?key1].orValue(null)), dyn(object.?spec[?key1].orValue(null))]].exists(both,
                  [both[0]] != [both[1]]
                  || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                )
              )
            )
          )
          || (
            request.operation == "DELETE"
            && (
              type(oldObject.?metadata.orValue(null)) == list
              || type(oldObject.?metadata.?deletionTimestamp.orValue(null)) != string
            )
          )
        )
      )
      || (
        request.kind.kind == "PersistentVolumeClaim"
        && request.kind.group == ""
        && (
          (
            request.operation == "UPDATE"
            && (
              (
                type(oldObject.?spec.orValue(null)) == list
                || type(object.?spec.orValue(null)) == list
              )
              ? [[oldObject.?spec.orValue(null), object.?spec.orValue(null)]].exists(both,
                [both[0]] != [both[1]]
                || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
              : (
                (
                  type(oldObject.?spec.?resources.orValue(null)) == list
                  || type(object.?spec.?resources.orValue(null)) == list
                )
                ? [[oldObject.?spec.?resources.orValue(null), object.?spec.?resources.orValue(null)]].exists(both,
                  [both[0]] != [both[1]]
                  || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                )
                : (
                  (
                    type(oldObject.?spec.?resources.?requests.orValue(null)) == list
                    || type(object.?spec.?resources.?requests.orValue(null)) == list
                  )
                  ? [[oldObject.?spec.?resources.?requests.orValue(null), object.?spec.?resources.?requests.orValue(null)]].exists(both,
                    [both[0]] != [both[1]]
                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                  )
                  : [[oldObject.?spec.?resources.?requests.?storage.orValue(null), object.?spec.?resources.?requests.?storage.orValue(null)]].exists(both,
                    [both[0]] != [both[1]]
                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                  )
                )
              )
            )
          )
          || (
            request.operation == "DELETE"
            && (
              type(oldObject.?metadata.orValue(null)) == list
              || type(oldObject.?metadata.?deletionTimestamp.orValue(null)) != string
            )
          )
        )
      )
      || (
        request.kind.kind == "PersistentVolume"
        && request.kind.group == ""
        && [oldObject == null ? object : oldObject].exists(it,
          it == null
          || type(it.?status.orValue(null)) == list
          || !(it.?status.?phase.orValue(null) in ["Released", "Failed"])
        )
        && (
          (
            request.operation == "UPDATE"
            && (
              (
                type(oldObject.?spec.orValue(null)) == list
                || type(object.?spec.orValue(null)) == list
              )
              ? [[oldObject.?spec.orValue(null), object.?spec.orValue(null)]].exists(both,
                [both[0]] != [both[1]]
                || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
              : (
                (
                  type(oldObject.?spec.?claimRef.orValue(null)) == list
                  || type(object.?spec.?claimRef.orValue(null)) == list
                )
                ? [[oldObject.?spec.?claimRef.orValue(null), object.?spec.?claimRef.orValue(null)]].exists(both,
                  [both[0]] != [both[1]]
                  || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                )
                : ["name", "namespace", "uid"].exists(key2,
                  [[dyn(oldObject.?spec.?claimRef[?key2].orValue(null)), dyn(object.?spec.?claimRef[?key2].orValue(null))]].exists(both,
                    [both[0]] != [both[1]]
                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                  )
                )
              )
            )
          )
          || (
            request.operation == "DELETE"
            && (
              type(oldObject.?metadata.orValue(null)) == list
              || type(oldObject.?metadata.?deletionTimestamp.orValue(null)) != string
            )
          )
        )
      )
      || (
        request.kind.kind == "PersistentVolume"
        && request.kind.group == ""
        && [oldObject == null ? object : oldObject].exists(it,
          it == null
          || type(it.?spec.orValue(null)) == list
          || it.?spec.?persistentVolumeReclaimPolicy.orValue(null) in ["Retain"]
        )
        && (
          (
            request.operation == "UPDATE"
            && (
              (
                type(oldObject.?spec.orValue(null)) == list
                || type(object.?spec.orValue(null)) == list
              )
              ? [[oldObject.?spec.orValue(null), object.?spec.orValue(null)]].exists(both,
                [both[0]] != [both[1]]
                || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
              : (
                [[oldObject.?spec.?persistentVolumeReclaimPolicy.orValue(null), object.?spec.?persistentVolumeReclaimPolicy.orValue(null)]].exists(both,
                  [both[0]] != [both[1]]
                  || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                )
                || (
                  (
                    type(oldObject.?spec.?claimRef.orValue(null)) == list
                    || type(object.?spec.?claimRef.orValue(null)) == list
                  )
                  ? [[oldObject.?spec.?claimRef.orValue(null), object.?spec.?claimRef.orValue(null)]].exists(both,
                    [both[0]] != [both[1]]
                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                  )
                  : [[dyn(oldObject.?spec.?claimRef[?"namespace"].orValue(null)), dyn(object.?spec.?claimRef[?"namespace"].orValue(null))]].exists(both,
                    [both[0]] != [both[1]]
                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                  )
                )
              )
            )
          )
          || (
            request.operation == "DELETE"
            && (
              type(oldObject.?metadata.orValue(null)) == list
              || type(oldObject.?metadata.?deletionTimestamp.orValue(null)) != string
            )
          )
        )
      )
      || (
        request.kind.kind == "Database"
        && request.kind.group == "example.com"
        && request.operation == "UPDATE"
        && (
          (
            type(oldObject.?metadata.orValue(null)) == list
            || type(object.?metadata.orValue(null)) == list
          )
          ? [[oldObject.?metadata.orValue(null), object.?metadata.orValue(null)]].exists(both,
            [both[0]] != [both[1]] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
          )
          : (
            (
              type(oldObject.?metadata.?finalizers.orValue(null)) == list
              || type(object.?metadata.?finalizers.orValue(null)) == list
            )
            && [[oldObject.?metadata.?finalizers.orValue(null), object.?metadata.?finalizers.orValue(null)]].exists(both,
              [both[0]] != [both[1]] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
          )
        )
      )
      || (
        request.kind.kind == "PersistentVolumeClaim"
        && request.kind.group == ""
        && request.operation == "UPDATE"
        && (
          (
            type(oldObject.?metadata.orValue(null)) == list
            || type(object.?metadata.orValue(null)) == list
          )
          ? [[oldObject.?metadata.orValue(null), object.?metadata.orValue(null)]].exists(both,
            [both[0]] != [both[1]] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
          )
          : (
            (
              type(oldObject.?metadata.?finalizers.orValue(null)) == list
              || type(object.?metadata.?finalizers.orValue(null)) == list
            )
            && [[oldObject.?metadata.?finalizers.orValue(null), object.?metadata.?finalizers.orValue(null)]].exists(both,
              [both[0]] != [both[1]] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
          )
        )
      )
      || (
        request.kind.kind == "CustomResourceDefinition"
        && request.kind.group == "apiextensions.k8s.io"
        && [object == null ? oldObject : object].exists(it,
          it == null
          || type(it.?metadata.orValue(null)) == list
          || [it.?metadata.?name.orValue(null)].exists(name,
            type(name) != string || name == "" || name == "databases.example.com"
          )
        )
        && request.operation == "DELETE"
        && (
          type(oldObject.?metadata.orValue(null)) == list
          || type(oldObject.?metadata.?deletionTimestamp.orValue(null)) != string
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

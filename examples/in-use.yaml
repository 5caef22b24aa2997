# Nothing can be deleted while something else needs it: a Secret or ConfigMap that a Deployment,
# StatefulSet, DaemonSet or CronJob uses, a Namespace that holds claims, or a CRD that has objects.
# Deleting a Namespace that has no claims still deletes everything in it.
#
# A when has no "or", so there is a rule for each kind of workload and each way of using the object.
# Delete those that you do not need. The paths enter lists without [*], which lets policy-server keep
# and send only the named fields.
#
# Database is a placeholder. Use your operator's kind and CRD.
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/in-use.yaml \
#     --name in-use --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: in-use-validate-any-namespaces
  labels:
    field-guard/installation: in-use
  annotations:
    field-guard/evaluates-until-timeout: "true"
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: false
  timeoutEvalSeconds: 10
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - "*"
    resources:
    - namespaces
    operations:
    - DELETE
  contextAwareResources:
  - apiVersion: v1
    kind: PersistentVolumeClaim
  settings:
    rules:
    - name: namespace-with-claims
      apiGroups:
      - ""
      kinds:
      - Namespace
      denyDelete: true
      when:
      - anyObject:
          apiVersion: v1
          kind: PersistentVolumeClaim
      message: Delete its claims first, if their data may go.
    exceptions:
    - name: namespace-controller
      users:
      - system:serviceaccount:kube-system:namespace-controller
      action: allow
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "Namespace"
      && request.kind.group == ""
      && request.operation == "DELETE"
      && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: in-use-validate-any
  labels:
    field-guard/installation: in-use
  annotations:
    field-guard/evaluates-until-timeout: "true"
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: false
  timeoutEvalSeconds: 10
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - "*"
    resources:
    - configmaps
    - secrets
    operations:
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
  - apiVersion: apps/v1
    kind: DaemonSet
  - apiVersion: apps/v1
    kind: Deployment
  - apiVersion: apps/v1
    kind: StatefulSet
  - apiVersion: batch/v1
    kind: CronJob
  - apiVersion: example.com/v1
    kind: Database
  settings:
    rules:
    - name: crd-with-objects
      apiGroups:
      - apiextensions.k8s.io
      kinds:
      - CustomResourceDefinition
      names:
      - databases.example.com
      denyDelete: true
      when:
      - anyObject:
          apiVersion: example.com/v1
          kind: Database
      message: Every database would go with it. Delete those first.
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-deployment-volume
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: Deployment
          where:
          - path: spec.template.spec.volumes.secret.secretName
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-deployment-projected
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: Deployment
          where:
          - path: spec.template.spec.volumes.projected.sources.secret.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-deployment-env
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: Deployment
          where:
          - path: spec.template.spec.containers.env.valueFrom.secretKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-deployment-env-from
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: Deployment
          where:
          - path: spec.template.spec.containers.envFrom.secretRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-deployment-init-env
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: Deployment
          where:
          - path: spec.template.spec.initContainers.env.valueFrom.secretKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-deployment-init-env-from
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: Deployment
          where:
          - path: spec.template.spec.initContainers.envFrom.secretRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-deployment-image-pull
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: Deployment
          where:
          - path: spec.template.spec.imagePullSecrets.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-statefulset-volume
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: StatefulSet
          where:
          - path: spec.template.spec.volumes.secret.secretName
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-statefulset-projected
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: StatefulSet
          where:
          - path: spec.template.spec.volumes.projected.sources.secret.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-statefulset-env
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: StatefulSet
          where:
          - path: spec.template.spec.containers.env.valueFrom.secretKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-statefulset-env-from
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: StatefulSet
          where:
          - path: spec.template.spec.containers.envFrom.secretRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-statefulset-init-env
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: StatefulSet
          where:
          - path: spec.template.spec.initContainers.env.valueFrom.secretKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-statefulset-init-env-from
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: StatefulSet
          where:
          - path: spec.template.spec.initContainers.envFrom.secretRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-statefulset-image-pull
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: StatefulSet
          where:
          - path: spec.template.spec.imagePullSecrets.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-daemonset-volume
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: DaemonSet
          where:
          - path: spec.template.spec.volumes.secret.secretName
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-daemonset-projected
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: DaemonSet
          where:
          - path: spec.template.spec.volumes.projected.sources.secret.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-daemonset-env
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: DaemonSet
          where:
          - path: spec.template.spec.containers.env.valueFrom.secretKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-daemonset-env-from
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: DaemonSet
          where:
          - path: spec.template.spec.containers.envFrom.secretRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-daemonset-init-env
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: DaemonSet
          where:
          - path: spec.template.spec.initContainers.env.valueFrom.secretKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-daemonset-init-env-from
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: DaemonSet
          where:
          - path: spec.template.spec.initContainers.envFrom.secretRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-daemonset-image-pull
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: DaemonSet
          where:
          - path: spec.template.spec.imagePullSecrets.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-cronjob-volume
      when:
      - anyObject:
          apiVersion: batch/v1
          kind: CronJob
          where:
          - path: spec.jobTemplate.spec.template.spec.volumes.secret.secretName
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-cronjob-projected
      when:
      - anyObject:
          apiVersion: batch/v1
          kind: CronJob
          where:
          - path: spec.jobTemplate.spec.template.spec.volumes.projected.sources.secret.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-cronjob-env
      when:
      - anyObject:
          apiVersion: batch/v1
          kind: CronJob
          where:
          - path: spec.jobTemplate.spec.template.spec.containers.env.valueFrom.secretKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-cronjob-env-from
      when:
      - anyObject:
          apiVersion: batch/v1
          kind: CronJob
          where:
          - path: spec.jobTemplate.spec.template.spec.containers.envFrom.secretRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-cronjob-init-env
      when:
      - anyObject:
          apiVersion: batch/v1
          kind: CronJob
          where:
          - path: spec.jobTemplate.spec.template.spec.initContainers.env.valueFrom.secretKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-cronjob-init-env-from
      when:
      - anyObject:
          apiVersion: batch/v1
          kind: CronJob
          where:
          - path: spec.jobTemplate.spec.template.spec.initContainers.envFrom.secretRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - Secret
      denyDelete: true
      message: Stop using it first.
      name: secret-in-cronjob-image-pull
      when:
      - anyObject:
          apiVersion: batch/v1
          kind: CronJob
          where:
          - path: spec.jobTemplate.spec.template.spec.imagePullSecrets.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-deployment-volume
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: Deployment
          where:
          - path: spec.template.spec.volumes.configMap.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-deployment-projected
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: Deployment
          where:
          - path: spec.template.spec.volumes.projected.sources.configMap.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-deployment-env
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: Deployment
          where:
          - path: spec.template.spec.containers.env.valueFrom.configMapKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-deployment-env-from
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: Deployment
          where:
          - path: spec.template.spec.containers.envFrom.configMapRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-deployment-init-env
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: Deployment
          where:
          - path: spec.template.spec.initContainers.env.valueFrom.configMapKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-deployment-init-env-from
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: Deployment
          where:
          - path: spec.template.spec.initContainers.envFrom.configMapRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-statefulset-volume
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: StatefulSet
          where:
          - path: spec.template.spec.volumes.configMap.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-statefulset-projected
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: StatefulSet
          where:
          - path: spec.template.spec.volumes.projected.sources.configMap.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-statefulset-env
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: StatefulSet
          where:
          - path: spec.template.spec.containers.env.valueFrom.configMapKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-statefulset-env-from
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: StatefulSet
          where:
          - path: spec.template.spec.containers.envFrom.configMapRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-statefulset-init-env
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: StatefulSet
          where:
          - path: spec.template.spec.initContainers.env.valueFrom.configMapKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-statefulset-init-env-from
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: StatefulSet
          where:
          - path: spec.template.spec.initContainers.envFrom.configMapRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-daemonset-volume
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: DaemonSet
          where:
          - path: spec.template.spec.volumes.configMap.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-daemonset-projected
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: DaemonSet
          where:
          - path: spec.template.spec.volumes.projected.sources.configMap.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-daemonset-env
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: DaemonSet
          where:
          - path: spec.template.spec.containers.env.valueFrom.configMapKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-daemonset-env-from
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: DaemonSet
          where:
          - path: spec.template.spec.containers.envFrom.configMapRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-daemonset-init-env
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: DaemonSet
          where:
          - path: spec.template.spec.initContainers.env.valueFrom.configMapKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-daemonset-init-env-from
      when:
      - anyObject:
          apiVersion: apps/v1
          kind: DaemonSet
          where:
          - path: spec.template.spec.initContainers.envFrom.configMapRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-cronjob-volume
      when:
      - anyObject:
          apiVersion: batch/v1
          kind: CronJob
          where:
          - path: spec.jobTemplate.spec.template.spec.volumes.configMap.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-cronjob-projected
      when:
      - anyObject:
          apiVersion: batch/v1
          kind: CronJob
          where:
          - path: spec.jobTemplate.spec.template.spec.volumes.projected.sources.configMap.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-cronjob-env
      when:
      - anyObject:
          apiVersion: batch/v1
          kind: CronJob
          where:
          - path: spec.jobTemplate.spec.template.spec.containers.env.valueFrom.configMapKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-cronjob-env-from
      when:
      - anyObject:
          apiVersion: batch/v1
          kind: CronJob
          where:
          - path: spec.jobTemplate.spec.template.spec.containers.envFrom.configMapRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-cronjob-init-env
      when:
      - anyObject:
          apiVersion: batch/v1
          kind: CronJob
          where:
          - path: spec.jobTemplate.spec.template.spec.initContainers.env.valueFrom.configMapKeyRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    - apiGroups:
      - ""
      kinds:
      - ConfigMap
      denyDelete: true
      message: Stop using it first.
      name: config-in-cronjob-init-env-from
      when:
      - anyObject:
          apiVersion: batch/v1
          kind: CronJob
          where:
          - path: spec.jobTemplate.spec.template.spec.initContainers.envFrom.configMapRef.name
            sameAs:
              path: metadata.name
          - path: metadata.deletionTimestamp
            exists: false
    exceptions:
    - name: namespace-controller
      users:
      - system:serviceaccount:kube-system:namespace-controller
      action: allow
  matchConditions:
  - name: field-guard/filter
    expression: |-
      [(object == null ? oldObject : object).?metadata.?name.orValue("")].exists(name,
        name == null
        || (
          request.kind.kind == "CustomResourceDefinition"
          && request.kind.group == "apiextensions.k8s.io"
          && name in ["", "databases.example.com"]
          && request.operation == "DELETE"
          && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
        )
        || (
          request.kind.kind == "Secret"
          && request.kind.group == ""
          && request.operation == "DELETE"
          && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
        )
        || (
          request.kind.kind == "ConfigMap"
          && request.kind.group == ""
          && request.operation == "DELETE"
          && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
        )
      )
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    field-guard/installation: in-use
  name: in-use-lookups
rules:
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - daemonsets
  - deployments
  - statefulsets
  verbs:
  - list
  - watch
- apiGroups:
  - batch
  resources:
  - cronjobs
  verbs:
  - list
  - watch
- apiGroups:
  - example.com
  resources:
  - databases
  verbs:
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    field-guard/installation: in-use
  name: in-use-lookups
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: in-use-lookups
subjects:
- kind: ServiceAccount
  name: policy-server
  namespace: kubewarden

# Nothing can be deleted while something else needs it: a Secret or ConfigMap that a Deployment,
# StatefulSet, DaemonSet or CronJob uses, a Namespace that holds claims, or a CRD that has objects.
# Deleting a Namespace that has no claims still deletes everything in it.
#
# A when has no "or", so there is a rule for each kind of workload and each way of using the object.
# Delete those that you do not need. The paths enter lists without [*], which lets policy-server keep
# and send only the named fields.
#
# Database is a placeholder. Use your operator's kind and CRD.
rules:
  - name: namespace-with-claims
    apiGroups: [""]
    kinds: [Namespace]
    denyDelete: true
    when: [{anyObject: {apiVersion: v1, kind: PersistentVolumeClaim}}]
    message: Delete its claims first, if their data may go.
  - name: crd-with-objects
    apiGroups: [apiextensions.k8s.io]
    kinds: [CustomResourceDefinition]
    names: [databases.example.com]
    denyDelete: true
    when: [{anyObject: {apiVersion: example.com/v1, kind: Database}}]
    message: Every database would go with it. Delete those first.

  # Secrets that Deployments use.
  - <<: &secret {apiGroups: [""], kinds: [Secret], denyDelete: true, message: Stop using it first.}
    name: secret-in-deployment-volume
    when:
      - anyObject:
          <<: &deployment {apiVersion: apps/v1, kind: Deployment}
          where: &secret-volume
            - {path: spec.template.spec.volumes.secret.secretName, sameAs: &own-name {path: metadata.name}}
            # With a foreground deletion, the workload stays until its Pods are gone.
            - &not-terminating {path: metadata.deletionTimestamp, exists: false}
  - <<: *secret
    name: secret-in-deployment-projected
    when:
      - anyObject:
          <<: *deployment
          where: &secret-projected
            - {path: spec.template.spec.volumes.projected.sources.secret.name, sameAs: *own-name}
            - *not-terminating
  - <<: *secret
    name: secret-in-deployment-env
    when:
      - anyObject:
          <<: *deployment
          where: &secret-env
            - {path: spec.template.spec.containers.env.valueFrom.secretKeyRef.name, sameAs: *own-name}
            - *not-terminating
  - <<: *secret
    name: secret-in-deployment-env-from
    when:
      - anyObject:
          <<: *deployment
          where: &secret-env-from
            - {path: spec.template.spec.containers.envFrom.secretRef.name, sameAs: *own-name}
            - *not-terminating
  - <<: *secret
    name: secret-in-deployment-init-env
    when:
      - anyObject:
          <<: *deployment
          where: &secret-init-env
            - {path: spec.template.spec.initContainers.env.valueFrom.secretKeyRef.name, sameAs: *own-name}
            - *not-terminating
  - <<: *secret
    name: secret-in-deployment-init-env-from
    when:
      - anyObject:
          <<: *deployment
          where: &secret-init-env-from
            - {path: spec.template.spec.initContainers.envFrom.secretRef.name, sameAs: *own-name}
            - *not-terminating
  - <<: *secret
    name: secret-in-deployment-image-pull
    when:
      - anyObject:
          <<: *deployment
          where: &secret-image-pull
            - {path: spec.template.spec.imagePullSecrets.name, sameAs: *own-name}
            - *not-terminating

  # Secrets that StatefulSets use.
  - <<: *secret
    name: secret-in-statefulset-volume
    when:
      - anyObject:
          <<: &statefulset {apiVersion: apps/v1, kind: StatefulSet}
          where: *secret-volume
  - {<<: *secret, name: secret-in-statefulset-projected, when: [{anyObject: {<<: *statefulset, where: *secret-projected}}]}
  - {<<: *secret, name: secret-in-statefulset-env, when: [{anyObject: {<<: *statefulset, where: *secret-env}}]}
  - {<<: *secret, name: secret-in-statefulset-env-from, when: [{anyObject: {<<: *statefulset, where: *secret-env-from}}]}
  - {<<: *secret, name: secret-in-statefulset-init-env, when: [{anyObject: {<<: *statefulset, where: *secret-init-env}}]}
  - {<<: *secret, name: secret-in-statefulset-init-env-from, when: [{anyObject: {<<: *statefulset, where: *secret-init-env-from}}]}
  - {<<: *secret, name: secret-in-statefulset-image-pull, when: [{anyObject: {<<: *statefulset, where: *secret-image-pull}}]}

  # Secrets that DaemonSets use.
  - <<: *secret
    name: secret-in-daemonset-volume
    when:
      - anyObject:
          <<: &daemonset {apiVersion: apps/v1, kind: DaemonSet}
          where: *secret-volume
  - {<<: *secret, name: secret-in-daemonset-projected, when: [{anyObject: {<<: *daemonset, where: *secret-projected}}]}
  - {<<: *secret, name: secret-in-daemonset-env, when: [{anyObject: {<<: *daemonset, where: *secret-env}}]}
  - {<<: *secret, name: secret-in-daemonset-env-from, when: [{anyObject: {<<: *daemonset, where: *secret-env-from}}]}
  - {<<: *secret, name: secret-in-daemonset-init-env, when: [{anyObject: {<<: *daemonset, where: *secret-init-env}}]}
  - {<<: *secret, name: secret-in-daemonset-init-env-from, when: [{anyObject: {<<: *daemonset, where: *secret-init-env-from}}]}
  - {<<: *secret, name: secret-in-daemonset-image-pull, when: [{anyObject: {<<: *daemonset, where: *secret-image-pull}}]}

  # Secrets that CronJobs use.
  - <<: *secret
    name: secret-in-cronjob-volume
    when:
      - anyObject:
          <<: &cronjob {apiVersion: batch/v1, kind: CronJob}
          where:
            - {path: spec.jobTemplate.spec.template.spec.volumes.secret.secretName, sameAs: *own-name}
            - *not-terminating
  - <<: *secret
    name: secret-in-cronjob-projected
    when:
      - anyObject:
          <<: *cronjob
          where:
            - {path: spec.jobTemplate.spec.template.spec.volumes.projected.sources.secret.name, sameAs: *own-name}
            - *not-terminating
  - <<: *secret
    name: secret-in-cronjob-env
    when:
      - anyObject:
          <<: *cronjob
          where:
            - {path: spec.jobTemplate.spec.template.spec.containers.env.valueFrom.secretKeyRef.name, sameAs: *own-name}
            - *not-terminating
  - <<: *secret
    name: secret-in-cronjob-env-from
    when:
      - anyObject:
          <<: *cronjob
          where:
            - {path: spec.jobTemplate.spec.template.spec.containers.envFrom.secretRef.name, sameAs: *own-name}
            - *not-terminating
  - <<: *secret
    name: secret-in-cronjob-init-env
    when:
      - anyObject:
          <<: *cronjob
          where:
            - {path: spec.jobTemplate.spec.template.spec.initContainers.env.valueFrom.secretKeyRef.name, sameAs: *own-name}
            - *not-terminating
  - <<: *secret
    name: secret-in-cronjob-init-env-from
    when:
      - anyObject:
          <<: *cronjob
          where:
            - {path: spec.jobTemplate.spec.template.spec.initContainers.envFrom.secretRef.name, sameAs: *own-name}
            - *not-terminating
  - <<: *secret
    name: secret-in-cronjob-image-pull
    when:
      - anyObject:
          <<: *cronjob
          where:
            - {path: spec.jobTemplate.spec.template.spec.imagePullSecrets.name, sameAs: *own-name}
            - *not-terminating

  # ConfigMaps that Deployments use.
  - <<: &config {apiGroups: [""], kinds: [ConfigMap], denyDelete: true, message: Stop using it first.}
    name: config-in-deployment-volume
    when:
      - anyObject:
          <<: *deployment
          where: &config-volume
            - {path: spec.template.spec.volumes.configMap.name, sameAs: *own-name}
            - *not-terminating
  - <<: *config
    name: config-in-deployment-projected
    when:
      - anyObject:
          <<: *deployment
          where: &config-projected
            - {path: spec.template.spec.volumes.projected.sources.configMap.name, sameAs: *own-name}
            - *not-terminating
  - <<: *config
    name: config-in-deployment-env
    when:
      - anyObject:
          <<: *deployment
          where: &config-env
            - {path: spec.template.spec.containers.env.valueFrom.configMapKeyRef.name, sameAs: *own-name}
            - *not-terminating
  - <<: *config
    name: config-in-deployment-env-from
    when:
      - anyObject:
          <<: *deployment
          where: &config-env-from
            - {path: spec.template.spec.containers.envFrom.configMapRef.name, sameAs: *own-name}
            - *not-terminating
  - <<: *config
    name: config-in-deployment-init-env
    when:
      - anyObject:
          <<: *deployment
          where: &config-init-env
            - {path: spec.template.spec.initContainers.env.valueFrom.configMapKeyRef.name, sameAs: *own-name}
            - *not-terminating
  - <<: *config
    name: config-in-deployment-init-env-from
    when:
      - anyObject:
          <<: *deployment
          where: &config-init-env-from
            - {path: spec.template.spec.initContainers.envFrom.configMapRef.name, sameAs: *own-name}
            - *not-terminating

  # ConfigMaps that StatefulSets use.
  - {<<: *config, name: config-in-statefulset-volume, when: [{anyObject: {<<: *statefulset, where: *config-volume}}]}
  - {<<: *config, name: config-in-statefulset-projected, when: [{anyObject: {<<: *statefulset, where: *config-projected}}]}
  - {<<: *config, name: config-in-statefulset-env, when: [{anyObject: {<<: *statefulset, where: *config-env}}]}
  - {<<: *config, name: config-in-statefulset-env-from, when: [{anyObject: {<<: *statefulset, where: *config-env-from}}]}
  - {<<: *config, name: config-in-statefulset-init-env, when: [{anyObject: {<<: *statefulset, where: *config-init-env}}]}
  - {<<: *config, name: config-in-statefulset-init-env-from, when: [{anyObject: {<<: *statefulset, where: *config-init-env-from}}]}

  # ConfigMaps that DaemonSets use.
  - {<<: *config, name: config-in-daemonset-volume, when: [{anyObject: {<<: *daemonset, where: *config-volume}}]}
  - {<<: *config, name: config-in-daemonset-projected, when: [{anyObject: {<<: *daemonset, where: *config-projected}}]}
  - {<<: *config, name: config-in-daemonset-env, when: [{anyObject: {<<: *daemonset, where: *config-env}}]}
  - {<<: *config, name: config-in-daemonset-env-from, when: [{anyObject: {<<: *daemonset, where: *config-env-from}}]}
  - {<<: *config, name: config-in-daemonset-init-env, when: [{anyObject: {<<: *daemonset, where: *config-init-env}}]}
  - {<<: *config, name: config-in-daemonset-init-env-from, when: [{anyObject: {<<: *daemonset, where: *config-init-env-from}}]}

  # ConfigMaps that CronJobs use.
  - <<: *config
    name: config-in-cronjob-volume
    when:
      - anyObject:
          <<: *cronjob
          where:
            - {path: spec.jobTemplate.spec.template.spec.volumes.configMap.name, sameAs: *own-name}
            - *not-terminating
  - <<: *config
    name: config-in-cronjob-projected
    when:
      - anyObject:
          <<: *cronjob
          where:
            - {path: spec.jobTemplate.spec.template.spec.volumes.projected.sources.configMap.name, sameAs: *own-name}
            - *not-terminating
  - <<: *config
    name: config-in-cronjob-env
    when:
      - anyObject:
          <<: *cronjob
          where:
            - {path: spec.jobTemplate.spec.template.spec.containers.env.valueFrom.configMapKeyRef.name, sameAs: *own-name}
            - *not-terminating
  - <<: *config
    name: config-in-cronjob-env-from
    when:
      - anyObject:
          <<: *cronjob
          where:
            - {path: spec.jobTemplate.spec.template.spec.containers.envFrom.configMapRef.name, sameAs: *own-name}
            - *not-terminating
  - <<: *config
    name: config-in-cronjob-init-env
    when:
      - anyObject:
          <<: *cronjob
          where:
            - {path: spec.jobTemplate.spec.template.spec.initContainers.env.valueFrom.configMapKeyRef.name, sameAs: *own-name}
            - *not-terminating
  - <<: *config
    name: config-in-cronjob-init-env-from
    when:
      - anyObject:
          <<: *cronjob
          where:
            - {path: spec.jobTemplate.spec.template.spec.initContainers.envFrom.configMapRef.name, sameAs: *own-name}
            - *not-terminating
exceptions:
  # It deletes the workloads too. Without this exception it would succeed only on a later try, and each
  # deleted namespace would leave watches open in policy-server.
  - name: namespace-controller
    users: ["system:serviceaccount:kube-system:namespace-controller"]
    action: allow

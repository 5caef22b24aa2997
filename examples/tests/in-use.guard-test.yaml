# yaml-language-server: $schema=../../test.schema.json
policy: ../settings/in-use.yaml
defaults:
  user: ann
  stored: {apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}}
cases:
  - name: a Secret that a Deployment uses stays
    objects: &web [{file: objects/workloads.yaml, kind: Deployment}]
    delete: true
    expect: {verdict: deny, rule: secret-in-deployment-volume, message: 'Deployment "web"'}

  - name: a ConfigMap that a Deployment uses stays
    stored: &settings {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}}
    objects: *web
    delete: true
    expect: {verdict: deny, rule: config-in-deployment-env-from}

  - name: a Secret that a StatefulSet uses stays
    objects: &search [{file: objects/workloads.yaml, kind: StatefulSet}]
    delete: true
    expect: {verdict: deny, rule: secret-in-statefulset-projected, message: 'StatefulSet "search"'}

  - name: a ConfigMap that a StatefulSet uses stays
    stored: *settings
    objects: *search
    delete: true
    expect: {verdict: deny, rule: config-in-statefulset-projected}

  - name: a Secret that a DaemonSet uses stays
    objects: &agent [{file: objects/workloads.yaml, kind: DaemonSet}]
    delete: true
    expect: {verdict: deny, rule: secret-in-daemonset-image-pull, message: 'DaemonSet "agent"'}

  - name: a ConfigMap that a DaemonSet uses stays
    stored: *settings
    objects: *agent
    delete: true
    expect: {verdict: deny, rule: config-in-daemonset-volume}

  - name: a Secret that a CronJob uses stays
    objects: &backup [{file: objects/workloads.yaml, kind: CronJob}]
    delete: true
    expect: {verdict: deny, rule: secret-in-cronjob-init-env, message: 'CronJob "backup"'}

  - name: a ConfigMap that a CronJob uses stays
    stored: *settings
    objects: *backup
    delete: true
    expect: {verdict: deny, rule: config-in-cronjob-init-env}

  - name: a workload that is being deleted no longer counts
    objects:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: shop, deletionTimestamp: "2030-01-07T10:00:00Z", finalizers: [foregroundDeletion]}
        spec: {template: {spec: {volumes: [{name: db, secret: {secretName: db}}]}}}
    delete: true
    expect: allow

  - name: a Secret that nothing uses can go
    stored: {apiVersion: v1, kind: Secret, metadata: {name: settings, namespace: shop}}
    objects: &all [objects/workloads.yaml]
    delete: true
    expect: allow

  - name: so can one of the same name in another namespace
    stored: {apiVersion: v1, kind: Secret, metadata: {name: db, namespace: sandbox}}
    objects: *all
    delete: true
    expect: allow

  - name: a Secret in use can still be changed
    objects: *all
    mergePatch: {stringData: {password: new}}
    expect: allow

  - name: the namespace controller deletes everything
    user: system:serviceaccount:kube-system:namespace-controller
    objects: *all
    delete: true
    expect: {verdict: allow, exception: namespace-controller}

  - name: a Namespace that holds a claim stays
    stored: &namespace {file: objects/shop.yaml, kind: Namespace}
    objects: [{file: objects/shop.yaml, kind: PersistentVolumeClaim}]
    delete: true
    expect: {verdict: deny, rule: namespace-with-claims}

  - name: one without claims can go
    stored: *namespace
    objects: *all
    delete: true
    expect: allow

  - name: a CRD that has objects stays
    stored: &crd
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: databases.example.com}
    objects: [{file: objects/shop.yaml, kind: Database}]
    delete: true
    expect: {verdict: deny, rule: crd-with-objects, message: because of 1 Database}

  - name: one without objects can go
    stored: *crd
    delete: true
    expect: allow

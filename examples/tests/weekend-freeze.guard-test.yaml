# yaml-language-server: $schema=../../test.schema.json
# 2030-01-04 is a Friday.
policy: ../settings/weekend-freeze.yaml
defaults:
  user: ann
  now: "2030-01-05T12:00:00+01:00"
  stored:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: prod-shop}
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: app, image: "web:1"}]}
cases:
  - name: a rollout waits on Saturday
    mergePatch: &rollout {spec: {template: {spec: {containers: [{name: app, image: "web:2"}]}}}}
    expect: {verdict: deny, rule: weekend-workloads, message: until Monday 06:00}

  - name: it passes in the last minute of Friday's working day
    now: "2030-01-04T17:59:00+01:00"
    mergePatch: *rollout
    expect: allow

  - name: the freeze starts at 18:00
    now: "2030-01-04T17:00:00Z"
    mergePatch: *rollout
    expect: deny

  - name: it lasts through Sunday night
    now: "2030-01-07T05:59:00+01:00"
    mergePatch: *rollout
    expect: deny

  - name: it ends on Monday at 06:00
    now: "2030-01-07T06:00:00+01:00"
    mergePatch: *rollout
    expect: allow

  - name: a workload can be scaled
    mergePatch: {spec: {replicas: 5}}
    expect: allow

  - name: and restarted
    mergePatch:
      spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}}}
    expect: allow

  - name: but not deleted
    delete: true
    expect: deny

  - name: nor can its Namespace
    stored: {apiVersion: v1, kind: Namespace, metadata: {name: prod-shop}}
    delete: true
    expect: {verdict: deny, rule: weekend-namespaces}

  - name: a dry-run gets a warning
    dryRun: true
    mergePatch: *rollout
    expect: {verdict: warn, exception: dry-run}

  - name: sre can break the glass
    groups: [sre]
    storedWith:
      metadata:
        annotations:
          example.com/break-glass: INC-42
          example.com/break-glass-opened: "2030-01-05T10:30:00Z"
    mergePatch: *rollout
    expect: {verdict: warn, exception: break-glass}

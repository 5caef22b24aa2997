# A workload of each kind, which uses the Secret db and the ConfigMap settings in every way.
apiVersion: v1
kind: List
items:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop}
    spec: &workload
      selector: {matchLabels: {app: shop}}
      template:
        metadata: {labels: {app: shop}}
        spec: &pod
          imagePullSecrets: [{name: db}]
          containers:
            - &container
              name: app
              image: "app:1"
              env:
                - {name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}
                - {name: HOST, valueFrom: {configMapKeyRef: {name: settings, key: host}}}
              envFrom: [{secretRef: {name: db}}, {configMapRef: {name: settings}}]
          initContainers:
            - {<<: *container, name: setup}
          volumes:
            - {name: db, secret: {secretName: db}}
            - {name: settings, configMap: {name: settings}}
            - name: both
              projected: {sources: [{secret: {name: db}}, {configMap: {name: settings}}]}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: search, namespace: shop}
    spec: *workload
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: agent, namespace: shop}
    spec: *workload
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: backup, namespace: shop}
    spec:
      schedule: "@daily"
      jobTemplate: {spec: {template: {spec: {<<: *pod, restartPolicy: Never}}}}

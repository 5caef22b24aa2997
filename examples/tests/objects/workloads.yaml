# Workloads that use the Secret db and the ConfigMap settings, each in another way.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: app, image: "web:1", envFrom: [{configMapRef: {name: settings}}]}
      volumes:
        - {name: db, secret: {secretName: db}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: search, namespace: shop}
spec:
  selector: {matchLabels: {app: search}}
  template:
    metadata: {labels: {app: search}}
    spec:
      containers:
        - {name: app, image: "search:1"}
      volumes:
        - name: all
          projected: {sources: [{secret: {name: db}}, {configMap: {name: settings}}]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: shop}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      imagePullSecrets: [{name: db}]
      containers:
        - {name: app, image: "agent:1"}
      volumes:
        - {name: settings, configMap: {name: settings}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: backup, namespace: shop}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          initContainers:
            - name: dump
              image: "dump:1"
              env:
                - {name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}
                - {name: HOST, valueFrom: {configMapKeyRef: {name: settings, key: host}}}
          containers:
            - {name: upload, image: "upload:1"}

apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}, annotations: {team: shop}}
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
    matchExpressions: [{key: tier, operator: In, values: [front, edge]}]
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 25%}}
  template:
    metadata: {labels: {app: web, tier: front, version: v1}}
    spec:
      containers:
        - name: web
          image: web:1
          ports: [{name: http, containerPort: 8080}]
          resources: {requests: {cpu: 0.5, memory: 1024Mi}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent, tier: node}}
  template:
    metadata: {labels: {app: agent, tier: node}}
    spec: {containers: [{name: agent, image: "agent:1"}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web-1}
spec:
  selector: {matchLabels: {app: web, hash: a1}}
  template:
    metadata: {labels: {app: web, hash: a1}}
    spec: {containers: [{name: web, image: "web:1"}]}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: legacy}
spec:
  selector: {app: legacy, hash: a1}
  template:
    metadata: {labels: {app: legacy, hash: a1}}
    spec: {containers: [{name: web, image: "web:1"}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 3
  serviceName: db
  selector: {matchLabels: {app: db, role: primary}}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Delete}
  template:
    metadata: {labels: {app: db, role: primary}}
    spec:
      containers: [{name: db, image: "db:16", volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates:
    - metadata: {name: data, labels: {app: db}, annotations: {backup: daily}}
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: fast
        resources: {requests: {storage: 10Gi}}
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: log}
      spec:
        accessModes: [ReadWriteOnce]
        volumeMode: Filesystem
        resources: {requests: {storage: 1024Mi}}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: db-1}
revision: 1
data: {spec: {replicas: 1}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  backoffLimit: 2
  completions: 4
  parallelism: 2
  ttlSecondsAfterFinished: 600
  podFailurePolicy:
    rules: [{action: FailJob, onExitCodes: {operator: In, values: [3]}}]
  template:
    metadata: {labels: {app: migrate}}
    spec:
      restartPolicy: Never
      nodeSelector: {disk: ssd}
      containers:
        - name: migrate
          image: migrate:1
          args: [up]
          env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
          resources: {limits: {cpu: 0.5}}
          livenessProbe: {httpGet: {port: 8080}}
      volumes: [{name: config, configMap: {name: settings}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: waiting}
spec:
  suspend: true
  completionMode: Indexed
  completions: 3
  parallelism: 3
  backoffLimitPerIndex: 1
  successPolicy: {rules: [{succeededCount: 1}]}
  template:
    metadata: {labels: {app: waiting}, annotations: {queue: slow}}
    spec:
      restartPolicy: Never
      nodeSelector: {disk: ssd}
      tolerations: [{key: spot, operator: Exists}]
      schedulingGates: [{name: example.com/quota}]
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, preference: {matchExpressions: [{key: zone, operator: In, values: [a]}]}}
      containers: [{name: work, image: "work:1"}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: by-hand}
spec:
  manualSelector: true
  managedBy: example.com/queue
  selector: {matchLabels: {run: one, app: by-hand}}
  template:
    metadata: {labels: {run: one, app: by-hand}}
    spec: {restartPolicy: OnFailure, containers: [{name: work, image: "work:1"}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: 0 3 * * *
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: OnFailure, containers: [{name: work, image: "work:1"}]}

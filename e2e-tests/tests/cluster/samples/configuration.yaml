apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {mode: live}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: sealed, labels: {app: web}}
immutable: true
data: {mode: live, empty: ""}
binaryData: {logo: aGVsbG8=}
---
apiVersion: v1
kind: Secret
metadata: {name: key}
stringData: {password: hello}
---
apiVersion: v1
kind: Secret
metadata: {name: sealed}
type: example.com/token
immutable: true
data: {token: "aGVsbG8g\nd29ybGQ=\n"}
stringData: {user: alice}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {env: test}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: web}
imagePullSecrets: [{name: registry}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: batch}
spec:
  hard: {count/widgets.example.com: 10}
  scopes: [NotBestEffort, NotTerminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [unused]}]}
---
apiVersion: v1
kind: LimitRange
metadata: {name: claims}
spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 1Pi}}]}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: leader}
spec: {holderIdentity: web-0, leaseDurationSeconds: 15}
---
apiVersion: v1
kind: Event
metadata: {name: old-style}
involvedObject: {kind: Pod, namespace: dev, name: web}
reason: Started
message: It has started.
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: started}
eventTime: "2026-01-01T00:00:00.000000Z"
type: Normal
action: Start
reason: Started
note: It has started.
regarding: {kind: Pod, namespace: dev, name: web}
reportingController: example.com/starter
reportingInstance: starter-0
series: {count: 2, lastObservedTime: "2026-01-01T00:01:00.000000Z"}

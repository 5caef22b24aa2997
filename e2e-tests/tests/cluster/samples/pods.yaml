apiVersion: v1
kind: Pod
metadata:
  name: web
  labels: {app: web}
  annotations: {team: shop, container.apparmor.security.beta.kubernetes.io/web: runtime/default}
spec:
  activeDeadlineSeconds: 600
  terminationGracePeriodSeconds: 20
  nodeSelector: {disk: ssd}
  securityContext: {runAsUser: 1000}
  imagePullSecrets: [{name: registry}]
  tolerations:
    - {key: spot, operator: Equal, value: "true", effect: NoExecute, tolerationSeconds: 60}
    - {key: gpu, operator: Exists}
  initContainers: [{name: setup, image: "setup:1", command: [sh, setup]}]
  containers:
    - name: web
      image: web:1
      args: [serve, --verbose]
      env:
        - {name: MODE, value: live}
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
      ports: [{name: http, containerPort: 8080}]
      resources: {requests: {cpu: 0.25}, limits: {cpu: 1, memory: 1024Mi}}
      readinessProbe: {httpGet: {port: http}}
      volumeMounts: [{name: cache, mountPath: /cache}]
    - {name: proxy, image: "proxy:latest"}
  volumes:
    - {name: cache, emptyDir: {}}
    - {name: config, configMap: {name: settings}}
    - {name: key, secret: {secretName: key}}
---
apiVersion: v1
kind: Pod
metadata: {name: gated}
spec:
  schedulingGates: [{name: example.com/quota}, {name: example.com/image}]
  nodeSelector: {disk: ssd}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{key: zone, operator: In, values: [a, b]}, {key: arch, operator: Exists}]
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 1, preference: {matchExpressions: [{key: zone, operator: In, values: [a]}]}}
  containers: [{name: work, image: "work:1"}]
---
apiVersion: v1
kind: PodTemplate
metadata: {name: web}
template:
  spec: {containers: [{name: web, image: "web:1"}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  maxReplicas: 5
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 1000
description: for the shop
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: runsc
overhead: {podFixed: {cpu: 0.25}}
scheduling: {nodeSelector: {sandbox: "true"}}
---
apiVersion: v1
kind: Node
metadata: {name: worker}
spec:
  podCIDR: 10.1.0.0/24
  podCIDRs: [10.1.0.0/24]
  providerID: cloud://worker
  taints: [{key: spot, effect: NoSchedule}]
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu}
spec: {selectors: [{cel: {expression: "true"}}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: gpu}
spec:
  devices:
    requests: [{name: first, exactly: {deviceClassName: gpu}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpu}
spec:
  metadata: {labels: {app: train}}
  spec:
    devices:
      requests: [{name: first, exactly: {deviceClassName: gpu, count: 2}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: worker-gpus}
spec:
  driver: gpu.example.com
  nodeName: worker
  pool: {name: worker, generation: 1, resourceSliceCount: 1}
  devices: [{name: gpu-0}]

# From kube-apiserver and kube-controller-manager 1.34, after `kubectl create` of `manifests.yaml`.
# The cluster had a LimitRange, a default PriorityClass and StorageClass, and an image pull secret on
# the default ServiceAccount. The Deployment was then scaled and restarted, and the Pod given a node.
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations: {deployment.kubernetes.io/revision: '2'}
  creationTimestamp: '2026-12-25T20:18:49Z'
  generation: 3
  managedFields:
    - {"apiVersion": "apps/v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {"f:replicas": {}}}, "manager": "kubectl", "operation": "Update", "subresource": "scale"}
    - {"apiVersion": "apps/v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {"f:minReadySeconds": {}, "f:progressDeadlineSeconds": {}, "f:revisionHistoryLimit": {}, "f:selector": {}, "f:strategy": {"f:rollingUpdate": {".": {}, "f:maxSurge": {}, "f:maxUnavailable": {}}, "f:type": {}}, "f:template": {"f:metadata": {"f:labels": {".": {}, "f:app": {}}}, "f:spec": {"f:containers": {"k:{\"name\":\"web\"}": {".": {}, "f:image": {}, "f:imagePullPolicy": {}, "f:name": {}, "f:resources": {".": {}, "f:limits": {".": {}, "f:cpu": {}}}, "f:terminationMessagePath": {}, "f:terminationMessagePolicy": {}}}, "f:dnsPolicy": {}, "f:restartPolicy": {}, "f:schedulerName": {}, "f:securityContext": {}, "f:terminationGracePeriodSeconds": {}}}}}, "manager": "helm", "operation": "Update", "time": "2026-12-25T20:18:49Z"}
    - {"apiVersion": "apps/v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:metadata": {"f:annotations": {".": {}, "f:deployment.kubernetes.io/revision": {}}}, "f:status": {"f:conditions": {".": {}, "k:{\"type\":\"Available\"}": {".": {}, "f:lastTransitionTime": {}, "f:lastUpdateTime": {}, "f:message": {}, "f:reason": {}, "f:status": {}, "f:type": {}}, "k:{\"type\":\"Progressing\"}": {".": {}, "f:lastTransitionTime": {}, "f:lastUpdateTime": {}, "f:message": {}, "f:reason": {}, "f:status": {}, "f:type": {}}}, "f:observedGeneration": {}, "f:unavailableReplicas": {}}}, "manager": "kube-controller-manager", "operation": "Update", "subresource": "status", "time": "2026-12-25T20:18:49Z"}
    - {"apiVersion": "apps/v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {"f:template": {"f:metadata": {"f:annotations": {".": {}, "f:kubectl.kubernetes.io/restartedAt": {}}}}}}, "manager": "kubectl-rollout", "operation": "Update", "time": "2026-12-25T20:18:49Z"}
  name: web
  namespace: shop
  resourceVersion: '105'
  uid: 905c9c9e-54ea-458e-a031-9681871d4cfe
spec:
  minReadySeconds: 5
  progressDeadlineSeconds: 600
  replicas: 4
  revisionHistoryLimit: 10
  selector: {matchLabels: {app: web}}
  strategy: {rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}, type: RollingUpdate}
  template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: '2026-12-25T20:18:49Z'}, labels: {app: web}}, spec: {containers: [{image: 'web:1', imagePullPolicy: IfNotPresent, name: web, resources: {limits: {cpu: 500m}}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}], dnsPolicy: ClusterFirst, restartPolicy: Always, schedulerName: default-scheduler, securityContext: {}, terminationGracePeriodSeconds: 30}}
status:
  conditions: [{lastTransitionTime: '2026-12-25T20:18:49Z', lastUpdateTime: '2026-12-25T20:18:49Z', message: Created new replica set "web-6d8ff89d", reason: NewReplicaSetCreated, status: 'True', type: Progressing}, {lastTransitionTime: '2026-12-25T20:18:49Z', lastUpdateTime: '2026-12-25T20:18:49Z', message: Deployment does not have minimum availability., reason: MinimumReplicasUnavailable, status: 'False', type: Available}]
  observedGeneration: 3
  unavailableReplicas: 5
---
apiVersion: v1
kind: Pod
metadata:
  annotations: {kubernetes.io/limit-ranger: 'LimitRanger plugin set: cpu request for container tool; cpu limit for container tool'}
  creationTimestamp: '2026-12-25T20:18:49Z'
  generation: 1
  managedFields:
    - {"apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {"f:containers": {"k:{\"name\":\"tool\"}": {".": {}, "f:image": {}, "f:imagePullPolicy": {}, "f:name": {}, "f:resources": {}, "f:terminationMessagePath": {}, "f:terminationMessagePolicy": {}, "f:volumeMounts": {".": {}, "k:{\"mountPath\":\"/cache\"}": {".": {}, "f:mountPath": {}, "f:name": {}}}}}, "f:dnsPolicy": {}, "f:enableServiceLinks": {}, "f:restartPolicy": {}, "f:schedulerName": {}, "f:securityContext": {}, "f:terminationGracePeriodSeconds": {}, "f:tolerations": {}, "f:volumes": {".": {}, "k:{\"name\":\"cache\"}": {".": {}, "f:emptyDir": {}, "f:name": {}}}}}, "manager": "helm", "operation": "Update", "time": "2026-12-25T20:18:49Z"}
  name: tool
  namespace: shop
  resourceVersion: '106'
  uid: f3f74167-e5d0-45ca-a342-073983dc6dcf
spec:
  containers: [{image: tool, imagePullPolicy: Always, name: tool, resources: {limits: {cpu: '1'}, requests: {cpu: '1'}}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, volumeMounts: [{mountPath: /cache, name: cache}, {mountPath: /var/run/secrets/kubernetes.io/serviceaccount, name: kube-api-access-b65bh, readOnly: true}]}]
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  imagePullSecrets: [{name: registry}]
  nodeName: worker
  preemptionPolicy: PreemptLowerPriority
  priority: 10
  priorityClassName: usual
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  serviceAccount: default
  serviceAccountName: default
  terminationGracePeriodSeconds: 30
  tolerations: [{key: spot, operator: Exists}, {effect: NoExecute, key: node.kubernetes.io/not-ready, operator: Exists, tolerationSeconds: 300}, {effect: NoExecute, key: node.kubernetes.io/unreachable, operator: Exists, tolerationSeconds: 300}]
  volumes: [{emptyDir: {}, name: cache}, {name: kube-api-access-b65bh, projected: {defaultMode: 420, sources: [{serviceAccountToken: {expirationSeconds: 3607, path: token}}, {configMap: {items: [{key: ca.crt, path: ca.crt}], name: kube-root-ca.crt}}, {downwardAPI: {items: [{fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}, path: namespace}]}}]}}]
status:
  conditions: [{lastProbeTime: null, lastTransitionTime: '2026-12-25T20:18:49Z', status: 'True', type: PodScheduled}]
  phase: Pending
  qosClass: Burstable
---
apiVersion: batch/v1
kind: Job
metadata:
  creationTimestamp: '2026-12-25T20:18:49Z'
  generation: 1
  labels: {batch.kubernetes.io/controller-uid: 8ae34062-1dde-4b79-8d67-c773bb21f277, batch.kubernetes.io/job-name: migrate, controller-uid: 8ae34062-1dde-4b79-8d67-c773bb21f277, job-name: migrate}
  managedFields:
    - {"apiVersion": "batch/v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {"f:backoffLimit": {}, "f:completionMode": {}, "f:completions": {}, "f:manualSelector": {}, "f:parallelism": {}, "f:podReplacementPolicy": {}, "f:suspend": {}, "f:template": {"f:spec": {"f:containers": {"k:{\"name\":\"migrate\"}": {".": {}, "f:image": {}, "f:imagePullPolicy": {}, "f:name": {}, "f:resources": {}, "f:terminationMessagePath": {}, "f:terminationMessagePolicy": {}}}, "f:dnsPolicy": {}, "f:restartPolicy": {}, "f:schedulerName": {}, "f:securityContext": {}, "f:terminationGracePeriodSeconds": {}}}}}, "manager": "helm", "operation": "Update", "time": "2026-12-25T20:18:49Z"}
    - {"apiVersion": "batch/v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:status": {"f:active": {}, "f:ready": {}, "f:startTime": {}, "f:terminating": {}, "f:uncountedTerminatedPods": {}}}, "manager": "kube-controller-manager", "operation": "Update", "subresource": "status", "time": "2026-12-25T20:18:49Z"}
  name: migrate
  namespace: shop
  resourceVersion: '83'
  uid: 8ae34062-1dde-4b79-8d67-c773bb21f277
spec:
  backoffLimit: 6
  completionMode: NonIndexed
  completions: 1
  manualSelector: false
  parallelism: 1
  podReplacementPolicy: TerminatingOrFailed
  selector: {matchLabels: {batch.kubernetes.io/controller-uid: 8ae34062-1dde-4b79-8d67-c773bb21f277}}
  suspend: false
  template: {metadata: {labels: {batch.kubernetes.io/controller-uid: 8ae34062-1dde-4b79-8d67-c773bb21f277, batch.kubernetes.io/job-name: migrate, controller-uid: 8ae34062-1dde-4b79-8d67-c773bb21f277, job-name: migrate}}, spec: {containers: [{image: 'migrate:1', imagePullPolicy: IfNotPresent, name: migrate, resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}], dnsPolicy: ClusterFirst, restartPolicy: Never, schedulerName: default-scheduler, securityContext: {}, terminationGracePeriodSeconds: 30}}
status:
  active: 1
  ready: 0
  startTime: '2026-12-25T20:18:49Z'
  terminating: 0
  uncountedTerminatedPods: {}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations: {pv.kubernetes.io/bind-completed: 'yes', pv.kubernetes.io/bound-by-controller: 'yes', volume.beta.kubernetes.io/storage-provisioner: example.com/p, volume.kubernetes.io/storage-provisioner: example.com/p}
  creationTimestamp: '2026-12-25T20:18:49Z'
  finalizers: [kubernetes.io/pvc-protection]
  managedFields:
    - {"apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {"f:accessModes": {}, "f:resources": {"f:requests": {".": {}, "f:storage": {}}}, "f:volumeMode": {}}}, "manager": "helm", "operation": "Update", "time": "2026-12-25T20:18:49Z"}
    - {"apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:metadata": {"f:annotations": {".": {}, "f:pv.kubernetes.io/bind-completed": {}, "f:pv.kubernetes.io/bound-by-controller": {}, "f:volume.beta.kubernetes.io/storage-provisioner": {}, "f:volume.kubernetes.io/storage-provisioner": {}}}, "f:spec": {"f:volumeName": {}}}, "manager": "kube-controller-manager", "operation": "Update", "time": "2026-12-25T20:19:01Z"}
    - {"apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:status": {"f:accessModes": {}, "f:capacity": {".": {}, "f:storage": {}}, "f:phase": {}}}, "manager": "kube-controller-manager", "operation": "Update", "subresource": "status", "time": "2026-12-25T20:19:01Z"}
  name: data
  namespace: shop
  resourceVersion: '111'
  uid: 57bc3a05-ae12-41fa-b5f5-d35dbec3a406
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  storageClassName: standard
  volumeMode: Filesystem
  volumeName: disk
status:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  phase: Bound
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations: {pv.kubernetes.io/bound-by-controller: 'yes'}
  creationTimestamp: '2026-12-25T20:18:49Z'
  finalizers: [kubernetes.io/pv-protection]
  managedFields:
    - {"apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {"f:accessModes": {}, "f:capacity": {".": {}, "f:storage": {}}, "f:hostPath": {".": {}, "f:path": {}, "f:type": {}}, "f:persistentVolumeReclaimPolicy": {}, "f:storageClassName": {}, "f:volumeMode": {}}}, "manager": "helm", "operation": "Update", "time": "2026-12-25T20:18:49Z"}
    - {"apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:metadata": {"f:annotations": {".": {}, "f:pv.kubernetes.io/bound-by-controller": {}}}, "f:spec": {"f:claimRef": {".": {}, "f:apiVersion": {}, "f:kind": {}, "f:name": {}, "f:namespace": {}, "f:resourceVersion": {}, "f:uid": {}}}}, "manager": "kube-controller-manager", "operation": "Update", "time": "2026-12-25T20:19:01Z"}
    - {"apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:status": {"f:phase": {}}}, "manager": "kube-controller-manager", "operation": "Update", "subresource": "status", "time": "2026-12-25T20:19:01Z"}
  name: disk
  resourceVersion: '109'
  uid: ac0ea379-22ef-45d9-90be-27f88690c23f
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  claimRef: {apiVersion: v1, kind: PersistentVolumeClaim, name: data, namespace: shop, resourceVersion: '82', uid: 57bc3a05-ae12-41fa-b5f5-d35dbec3a406}
  hostPath: {path: /srv/disk, type: ''}
  persistentVolumeReclaimPolicy: Retain
  storageClassName: standard
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: '2026-12-25T20:19:01Z'
  phase: Bound
---
apiVersion: v1
kind: Service
metadata:
  creationTimestamp: '2026-12-25T20:18:49Z'
  managedFields:
    - {"apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {"f:allocateLoadBalancerNodePorts": {}, "f:externalTrafficPolicy": {}, "f:internalTrafficPolicy": {}, "f:ports": {".": {}, "k:{\"port\":80,\"protocol\":\"TCP\"}": {".": {}, "f:port": {}, "f:protocol": {}, "f:targetPort": {}}}, "f:selector": {}, "f:sessionAffinity": {}, "f:type": {}}}, "manager": "helm", "operation": "Update", "time": "2026-12-25T20:18:49Z"}
  name: web
  namespace: shop
  resourceVersion: '90'
  uid: 648ef980-bf22-4658-93ea-8edc3223dbf8
spec:
  allocateLoadBalancerNodePorts: true
  clusterIP: 10.0.0.111
  clusterIPs: [10.0.0.111]
  externalTrafficPolicy: Local
  healthCheckNodePort: 30920
  internalTrafficPolicy: Cluster
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  ports: [{nodePort: 31315, port: 80, protocol: TCP, targetPort: 80}]
  selector: {app: web}
  sessionAffinity: None
  type: LoadBalancer
status:
  loadBalancer: {}

# For each kind: an object that the API server takes, and fields to freeze, each with a valid new
# value. A label and an annotation are frozen in all of them too.
- object:
    apiVersion: v1
    kind: Pod
    # So that an evicted Pod stays to be read.
    metadata: {finalizers: [example.com/hold]}
    spec:
      containers: [{name: app, image: "app:1", resources: {requests: {cpu: 100m}}}]
  fields:
    spec.containers[0].image: "app:2"
    spec.containers[0].resources.requests.cpu: 200m
    spec.ephemeralContainers: [{name: debug, image: "debug:1"}]
    spec.nodeName: node-1
    status.message: changed
- object: {apiVersion: v1, kind: Service, spec: {clusterIP: None, ports: [{port: 80}]}}
  fields:
    spec.publishNotReadyAddresses: true
    status.conditions:
      - &condition {type: Changed, status: "True", reason: Changed, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}
- object: {apiVersion: v1, kind: Node}
  fields: {spec.unschedulable: true, status.nodeInfo.osImage: changed}
- object: {apiVersion: v1, kind: Namespace}
  fields: {spec.finalizers: [example.com/hold], status.conditions: [*condition]}
- object:
    apiVersion: v1
    kind: PersistentVolume
    spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: example.com, volumeHandle: a}}
  fields: {spec.persistentVolumeReclaimPolicy: Delete, status.message: changed}
- object:
    apiVersion: v1
    kind: PersistentVolumeClaim
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  fields: {spec.volumeName: other, status.phase: Lost}
- object: {apiVersion: v1, kind: ConfigMap}
  fields: {data.key: changed}
- object: {apiVersion: v1, kind: Secret}
  fields: {data.key: Y2hhbmdlZA==}
- object: {apiVersion: v1, kind: ServiceAccount}
  fields: {automountServiceAccountToken: true}
- object: {apiVersion: v1, kind: ResourceQuota, spec: {hard: {count/limitranges: "1"}}}
  fields: {spec.hard: {count/limitranges: "2"}, status.used: {count/limitranges: "1"}}
- object:
    apiVersion: v1
    kind: ReplicationController
    spec:
      template: &template
        metadata: {labels: {app: a}}
        spec: {containers: [{name: app, image: "app:1"}]}
  fields: &scalable {spec.replicas: 3, spec.minReadySeconds: 5, status.replicas: 1}
- object:
    apiVersion: apps/v1
    kind: Deployment
    spec: &workload {selector: {matchLabels: {app: a}}, template: *template}
  fields: *scalable
- object: {apiVersion: apps/v1, kind: ReplicaSet, spec: *workload}
  fields: *scalable
- object: {apiVersion: apps/v1, kind: StatefulSet, spec: *workload}
  fields: *scalable
- object: {apiVersion: apps/v1, kind: DaemonSet, spec: *workload}
  fields: {spec.minReadySeconds: 5, status.numberReady: 1}
- object:
    apiVersion: batch/v1
    kind: Job
    spec: &job
      template: {spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}}
  fields: {spec.parallelism: 2, status.active: 1}
- object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "@daily", jobTemplate: {spec: *job}}}
  fields: {spec.schedule: "@hourly", status.lastScheduleTime: "2026-01-01T00:00:00Z"}
- object:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}
  fields: {spec.maxReplicas: 6, status.desiredReplicas: 2}
- object: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 1}}
  fields: {spec.minAvailable: 2, status.expectedPods: 1}
- object:
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}
  fields: {spec.ingressClassName: other, status.loadBalancer.ingress: [{ip: 192.0.2.1}]}
# The test makes the spec, which needs a key.
- object: {apiVersion: certificates.k8s.io/v1, kind: CertificateSigningRequest}
  fields: {status.conditions: [*condition]}
# The test makes the spec, which must agree with the name.
- object: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}
  fields: {spec.names.categories: [changed], status.storedVersions: [v1, v1]}
- object: {apiVersion: v1, kind: Event, involvedObject: {kind: Pod, namespace: dev, name: a}}
  fields: {reason: Changed}

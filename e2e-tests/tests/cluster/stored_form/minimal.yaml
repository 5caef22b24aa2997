# Manifests that leave as much as they can to the API server, or spell it in their own way.
apiVersion: v1
kind: Pod
metadata: {name: minimal}
spec:
  containers: [{name: app, image: "app:1"}]
---
apiVersion: v1
kind: Pod
metadata: {name: derived, creationTimestamp: null}
spec:
  hostNetwork: true
  serviceAccount: default
  resources: {limits: {cpu: 4, memory: 4096Mi}}
  initContainers:
    - {name: proxy, image: proxy, restartPolicy: Always, resources: {limits: {cpu: 0.25}}}
  containers:
    - name: app
      image: registry.example.com:5000/app
      ports: [{containerPort: 80}]
      resources: {limits: {cpu: 0.5, memory: 0.5Gi}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: minimal}
template:
  spec:
    containers:
      - name: app
        image: "app:1"
        env:
          - {name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          - {name: B, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
        livenessProbe: {httpGet: {port: 80}}
        readinessProbe: {grpc: {port: 81}}
        lifecycle: {preStop: {httpGet: {port: 80}}}
    volumes:
      - {name: a}
      - {name: b, configMap: {name: b}}
      - {name: c, secret: {secretName: c}}
      - {name: d, hostPath: {path: /d}}
      - {name: e, downwardAPI: {items: [{path: e, fieldRef: {fieldPath: metadata.name}}]}}
      - {name: f, projected: {sources: [{serviceAccountToken: {path: f}}]}}
      - {name: g, azureDisk: {diskName: g, diskURI: "https://example.com/g"}}
      - {name: h, iscsi: {targetPortal: h, iqn: "iqn.2001-04.com.example:h", lun: 0}}
      - {name: i, rbd: {monitors: [i], image: i}}
      - {name: j, scaleIO: {gateway: j, system: j, volumeName: j, secretRef: {name: j}}}
      - name: k
        ephemeral:
          volumeClaimTemplate:
            spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: minimal}
spec:
  selector: {matchLabels: {app: a}}
  template:
    metadata: {labels: {app: a}}
    spec: {serviceAccountName: app, containers: [{name: app, image: "app:1"}]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: minimal}
spec:
  selector: {matchLabels: {app: a}}
  template:
    metadata: {labels: {app: a}}
    spec: {containers: [{name: app, image: app}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: minimal}
spec:
  selector: {matchLabels: {app: a}}
  template:
    metadata: {labels: {app: a}}
    spec: {containers: [{name: app, image: app}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1.5Gi}}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: minimal}
spec:
  template:
    metadata: {labels: {app: a}}
    spec: {containers: [{name: app, image: app}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: minimal}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: app, image: app}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: minimal}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: Never, containers: [{name: app, image: app}]}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: minimal-v1}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 9}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: minimal-v2}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
  maxReplicas: 9
  behavior: {scaleDown: {stabilizationWindowSeconds: 60}}
---
apiVersion: v1
kind: Service
metadata: {name: minimal}
spec: {ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: minimal-balancer}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  sessionAffinity: ClientIP
  externalName: example.com
  ports: [{name: web, port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: minimal-headless}
spec: {clusterIP: None}
---
apiVersion: v1
kind: Service
metadata: {name: minimal-alias}
spec: {type: ExternalName, externalName: example.com, ports: [{port: 80}]}
---
apiVersion: v1
kind: Endpoints
metadata: {name: minimal}
subsets: [{addresses: [{ip: 192.0.2.2}, {ip: 192.0.2.1}], ports: [{port: 80}]}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: minimal}
addressType: IPv4
endpoints: [{addresses: [192.0.2.1]}]
ports: [{port: 80}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: minimal}
spec: {ingress: [{ports: [{port: 80}]}]}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: minimal}
spec: {controller: example.com/a, parameters: {kind: A, name: a}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: minimal}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1024Mi}}
  dataSource: {kind: PersistentVolumeClaim, name: a}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: minimal}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1024Mi}, hostPath: {path: /a}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: minimal}
provisioner: example.com/a
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: minimal}
spec: {}
---
apiVersion: v1
kind: Namespace
metadata: {name: minimal}
---
apiVersion: v1
kind: Node
metadata: {name: minimal}
spec: {podCIDR: 192.0.2.0/24}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: minimal}
binaryData: {a: "YWJj\nZGVm\n"}
---
apiVersion: v1
kind: Secret
metadata: {name: minimal}
stringData: {a: a, b: b}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: minimal}
secrets: [{name: a}]
---
apiVersion: v1
kind: LimitRange
metadata: {name: minimal}
spec:
  limits: [{type: Container, max: {example.com/a: 2}, min: {example.com/b: 0}}]
---
apiVersion: v1
kind: PodTemplate
metadata: {name: quantities}
template:
  spec:
    containers: [{name: app, image: app, resources: {limits: {cpu: "0.0001", memory: 1500u}}}]
    volumes:
      - {name: a, emptyDir: {sizeLimit: 1000000Gi}}
      - {name: b, emptyDir: {sizeLimit: 0.0001}}
      - {name: c, emptyDir: {sizeLimit: "12e4"}}
      - {name: d, emptyDir: {sizeLimit: "1.500"}}
      - {name: e, emptyDir: {sizeLimit: 0.1Mi}}
      - {name: f, emptyDir: {sizeLimit: 0.5Ki}}
      - {name: g, emptyDir: {sizeLimit: 2000000}}
      - {name: h, emptyDir: {sizeLimit: 0.1n}}
      - {name: i, emptyDir: {sizeLimit: "+03Ki"}}
      - {name: j, emptyDir: {sizeLimit: 0Gi}}
      - {name: k, emptyDir: {sizeLimit: 16Ei}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: minimal}
roleRef: {kind: Role, name: a}
subjects: [{kind: User, name: a}, {kind: ServiceAccount, name: a}]
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: minimal}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: minimal}
spec: {renewTime: "2026-01-01T02:00:00.000000+02:00"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: minimal}
webhooks:
  - name: a.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: dev, name: absent}}
    rules: [{apiGroups: [absent.example.com], apiVersions: [v1], resources: [a], operations: [CREATE]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: minimal}
webhooks:
  - name: a.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: dev, name: absent}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: minimal}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [absent.example.com], apiVersions: [v1], resources: [a], operations: [CREATE]}
  validations: [{expression: "true"}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: minimals.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Minimal, plural: minimals}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties: {a: {type: array, items: {type: string, nullable: false}}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.minimal.example.com}
spec: {group: minimal.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 10}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: minimal}
spec: {priorityLevelConfiguration: {name: minimal}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: minimal}
spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {}}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: minimal}
spec:
  spec:
    devices:
      requests:
        - {name: a, exactly: {deviceClassName: a}}
        - {name: b, firstAvailable: [{name: a, deviceClassName: a}]}

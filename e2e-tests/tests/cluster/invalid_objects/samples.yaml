# Valid objects with the fields that `check` validates.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: full
  labels: {app: web}
  annotations: {Example.com/team: shop}
  finalizers: [example.com/cleanup]
  ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: u, controller: true}]
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: web}
    matchExpressions: [{key: tier, operator: In, values: [front]}]
  template:
    metadata: {labels: {app: web, tier: front}, annotations: {team: shop}}
    spec:
      nodeSelector: {disk: ssd}
      securityContext: {seccompProfile: {type: RuntimeDefault}}
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: cores, operator: Gt, values: ["4"]}]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, preference: {matchExpressions: [{key: zone, operator: Exists}]}}
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: zone, labelSelector: {matchLabels: {app: web}}}
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, podAffinityTerm: {topologyKey: zone, namespaceSelector: {matchLabels: {team: shop}}}}
      initContainers: [{name: setup, image: "setup:1"}]
      containers:
        - name: web
          image: web:1
          ports: [{name: http, containerPort: 8080, hostPort: 80, protocol: TCP}]
          env:
            - {name: MODE, value: live}
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          envFrom: [{configMapRef: {name: settings}}]
          resources: {requests: {cpu: 500m}, limits: {cpu: 1}}
          livenessProbe: {httpGet: {port: http}}
          startupProbe: {grpc: {port: 9000}}
          lifecycle: {preStop: {exec: {command: [stop]}}}
          volumeMounts: [{name: cache, mountPath: /cache, subPath: web}]
      volumes:
        - {name: cache, emptyDir: {}}
        - name: info
          projected:
            sources: [{downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}]
        - name: scratch
          ephemeral:
            volumeClaimTemplate:
              metadata: {labels: {app: web}}
              spec:
                accessModes: [ReadWriteOnce]
                resources: {requests: {storage: 1Gi}}
                selector: {matchLabels: {disk: ssd}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: full}
spec:
  selector: {matchLabels: {app: db}}
  updateStrategy: {type: OnDelete}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: "db:1", volumeMounts: [{name: data, mountPath: /data}]}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: full}
spec:
  template:
    metadata: {labels: {app: work}}
    spec: {restartPolicy: Never, containers: [{name: work, image: "work:1"}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: full}
spec:
  schedule: 0 3 * * *
  jobTemplate:
    metadata: {labels: {app: work}}
    spec:
      template:
        metadata: {labels: {app: work}}
        spec: {restartPolicy: Never, containers: [{name: work, image: "work:1"}]}
---
apiVersion: v1
kind: Service
metadata: {name: full}
spec:
  selector: {app: web}
  ports: [{name: http, port: 80, targetPort: http, protocol: TCP}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: full}
data: {mode: live}
binaryData: {logo: YQ==}
---
apiVersion: v1
kind: Secret
metadata: {name: full}
data: {key: YQ==}
stringData: {password: text}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: full}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  local: {path: /data}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: full}
spec:
  defaultBackend: {service: {name: web, port: {name: http}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: full}
spec:
  podSelector: {matchLabels: {app: web}}
  ingress: [{from: [{podSelector: {matchLabels: {app: proxy}}}], ports: [{port: http}]}]
  egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8}}]}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: full}
spec: {minAvailable: 1, selector: {matchExpressions: [{key: app, operator: In, values: [web]}]}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: full}
spec:
  maxReplicas: 5
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: full}
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
    - {type: External, external: {metric: {name: queue}, target: {type: Value, value: 10}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: full}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {team: shop}}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: full}
webhooks:
  - name: unused.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {caBundle: YQ==, service: {namespace: dev, name: unused, port: 443}}
    objectSelector: {matchLabels: {app: web}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: full}
spec:
  policyName: unused
  validationActions: [Warn]
  paramRef: {name: settings, parameterNotFoundAction: Allow}
  matchResources: {namespaceSelector: {matchLabels: {team: shop}}}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: full, creationTimestamp: "2030-01-31T12:00:00Z"}
spec: {renewTime: "2030-01-31T12:00:00.000000Z"}

# Once the HorizontalPodAutoscaler has scaled a workload, a manifest that still has spec.replicas is
# applied without it. kubectl scale still works, and owns the count until the autoscaler next acts.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: autoscaled-replicas
spec:
  module: registry://registry.example.com/field-guard:v0.1.0 # replace with your copy's address
  mutating: true
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
    - apiGroups: [apps]
      apiVersions: ["*"]
      resources: [deployments, statefulsets]
      operations: [UPDATE]
  settings:
    rules:
      - name: autoscaled-replicas
        apiGroups: [apps]
        kinds: [Deployment, StatefulSet]
        ownership:
          - {path: spec.replicas, ownedBy: [kube-controller-manager]}
        action: revert
        message: Take spec.replicas out of the manifest.
---
# A later mutating webhook could change the fields again, so the same settings also validate.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: autoscaled-replicas-validate
spec:
  module: registry://registry.example.com/field-guard:v0.1.0 # replace with your copy's address
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
    - apiGroups: [apps]
      apiVersions: ["*"]
      resources: [deployments, statefulsets]
      operations: [UPDATE]
  settings:
    rules:
      - name: autoscaled-replicas
        apiGroups: [apps]
        kinds: [Deployment, StatefulSet]
        ownership:
          - {path: spec.replicas, ownedBy: [kube-controller-manager]}
        action: revert
        message: Take spec.replicas out of the manifest.

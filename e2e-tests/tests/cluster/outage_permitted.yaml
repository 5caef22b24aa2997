rules:
  - name: claims
    apiGroups: [""]
    kinds: [PersistentVolumeClaim]
    createOnly:
      - {path: spec.resources.requests.storage, compare: quantity, allow: [increase]}
      - {path: [spec.volumeName, metadata.labels.team], allow: [set]}
      - {path: "metadata.finalizers[=a.io/*]", allow: [add]}
    # Kubernetes 1.30 refuses a smaller claim itself, before it calls a validating policy.
    action: revert
  - name: deployments
    apiGroups: [apps]
    kinds: [Deployment]
    createOnly:
      - {path: spec.replicas, allow: [increase]}
      - path: spec.template.spec.containers[name=*].resources.limits.memory
        compare: quantity
        allow: [add, set, increase]
    scale: {resources: [deployments]}

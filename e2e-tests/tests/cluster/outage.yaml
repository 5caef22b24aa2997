rules:
  - name: selector
    apiGroups: [apps]
    kinds: [Deployment]
    createOnly: [spec.selector, spec.template.spec.priorityClassName]
  - name: replicas
    apiGroups: [apps]
    kinds: [Deployment]
    ownership: [{path: spec.replicas, ownedBy: [owner]}]
    action: revert
  - name: host-network
    apiGroups: [""]
    kinds: [Pod]
    forbidden: [spec.hostNetwork]
  - name: widgets
    apiGroups: [example.com]
    kinds: [Widget]
    namespaces: [dev]
    names: ["guarded-*"]
    createOnly: [spec.disk, spec.size, status.address]
    scale: {resources: [widgets], replicasPath: spec.size}
    denyDelete: true

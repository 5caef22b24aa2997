rules:
  - name: fixed-replicas
    apiGroups: [apps]
    kinds: [Deployment]
    names: [fixed]
    createOnly: [spec.replicas]
    scale: {resources: [deployments]}
    exceptions: [{name: scaler, users: [scaler], action: revert}]
  - name: widgets
    apiGroups: [example.com]
    kinds: [Widget]
    createOnly:
      - spec.disk
      - {path: spec.size, allow: [increase]}
      - {path: status.address, allow: [set]}
    scale: {resources: [widgets], replicasPath: spec.size}
  - name: kept-widgets
    apiGroups: [example.com]
    kinds: [Widget]
    names: ["kept-*"]
    denyDelete: true

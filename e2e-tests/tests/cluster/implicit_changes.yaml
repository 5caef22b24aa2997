rules:
  - name: annotations
    apiGroups: [""]
    kinds: [ConfigMap]
    createOnly: [metadata.annotations]
    exceptions: [{name: tool, users: [tool], action: revert}]
  - name: secret-data
    apiGroups: [""]
    kinds: [Secret]
    ownership: [data]
    exceptions: [{name: tool, users: [tool], action: revert}]
  - name: sizes
    apiGroups: [example.com]
    kinds: [Widget]
    createOnly: [{path: spec.size, default: 3, allow: [increase]}]
    scale: {resources: [widgets], replicasPath: spec.size}
    exceptions: [{name: tool, users: [tool], action: revert}]

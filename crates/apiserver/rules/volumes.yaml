# What the API server refuses to change in volumes and their claims.
rules:
  # A claim is immutable, except for its size and attributes. The control plane fills in its volume and class.
  - name: claim-spec
    apiGroups: [""]
    kinds: [PersistentVolumeClaim]
    createOnly:
      - spec
      - {path: spec.resources, compare: quantity}
      - {path: spec.volumeName, allow: [set]}
      - path: spec.storageClassName
        defaultFrom: {path: 'metadata.annotations["volume.beta.kubernetes.io/storage-class"]'}
        allow: [set]
        emptyIsValue: true
      - path: 'metadata.annotations["volume.beta.kubernetes.io/storage-class"]'
        when: [{path: spec.storageClassName, changed: false}]
    mutable: [spec.resources.requests.storage, spec.volumeAttributesClassName]
    message: >-
      Create another claim, and copy the data. Deleting this one may delete its volume too, by the
      volume's reclaim policy.

  # Only a bound claim can grow. A request that was never met may be lowered, to above the real size.
  - name: claim-size
    apiGroups: [""]
    kinds: [PersistentVolumeClaim]
    createOnly:
      - {path: spec.resources.requests.storage, compare: quantity, allow: [increase]}
      - {path: spec.resources.requests.storage, compare: quantity, when: [{path: status.phase, in: [Pending, Lost]}]}
    mutable:
      - path: spec.resources.requests.storage
        when:
          - {path: spec.resources.requests.storage, from: incoming, compare: quantity, above: {path: status.capacity.storage}}
          # The feature gate RecoverVolumeExpansionFailure is off, unless the claim shows otherwise.
          - {path: status.allocatedResources, exists: true}  # until 1.31
    message: Only a bound claim can be resized, and no volume shrinks. Create another claim, and copy the data.

  # Only a bound claim can get other attributes, and once it has some it cannot go back to none.
  - name: claim-attributes
    apiGroups: [""]
    kinds: [PersistentVolumeClaim]
    createOnly:
      - {path: spec.volumeAttributesClassName, allow: [set, change], zeroIsUnset: true}
      - {path: spec.volumeAttributesClassName, when: [{path: status.phase, in: [Pending, Lost]}]}
    mutable:  # since 1.34
      - path: spec.volumeAttributesClassName
        when:
          - {path: status.phase, in: [Bound]}
          - {path: status.currentVolumeAttributesClassName, exists: false}
    message: Wait until the claim is bound, and name another VolumeAttributesClass rather than none.

  # A volume's source is immutable, whatever its type.
  - name: volume-source
    apiGroups: [""]
    kinds: [PersistentVolume]
    createOnly:
      - spec
      - {path: spec.csi.controllerExpandSecretRef, allow: [set]}
      - {path: spec.volumeAttributesClassName, allow: [set, change]}  # since 1.31
    mutable:
      - spec.accessModes
      - spec.capacity
      - spec.claimRef
      - spec.mountOptions
      - spec.nodeAffinity
      - spec.persistentVolumeReclaimPolicy
      - spec.storageClassName
    message: >-
      Set the volume's reclaim policy to Retain, so that its data stays. Then delete it and its claim,
      and apply them again.

  # Once a volume is tied to nodes, only the old names of well-known labels may be updated.
  - name: volume-node-affinity
    apiGroups: [""]
    kinds: [PersistentVolume]
    when: [{path: spec.nodeAffinity, exists: true}]
    createOnly:
      - spec.nodeAffinity
      - path: spec.nodeAffinity.required.nodeSelectorTerms[*].matchExpressions[*].key
        transitions:
          - {from: failure-domain.beta.kubernetes.io/zone, to: topology.kubernetes.io/zone}
          - {from: failure-domain.beta.kubernetes.io/region, to: topology.kubernetes.io/region}
          - {from: beta.kubernetes.io/instance-type, to: node.kubernetes.io/instance-type}
          - {from: beta.kubernetes.io/arch, to: kubernetes.io/arch}
          - {from: beta.kubernetes.io/os, to: kubernetes.io/os}
    message: >-
      Set the volume's reclaim policy to Retain, so that its data stays. Then delete it and its claim,
      and apply them again.

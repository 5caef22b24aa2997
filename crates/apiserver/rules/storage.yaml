# What the API server refuses to change in storage classes and drivers.
rules:
  # All volumes of a StorageClass are provisioned in the same way.
  - name: storage-class
    apiGroups: [storage.k8s.io]
    kinds: [StorageClass]
    createOnly: [provisioner, parameters, reclaimPolicy, volumeBindingMode]
    message: Delete the StorageClass and apply it again. Its volumes stay as they are.

  # All volumes of a VolumeAttributesClass have the same attributes.
  - name: volume-attributes-class
    apiGroups: [storage.k8s.io]
    kinds: [VolumeAttributesClass]
    createOnly: [driverName, parameters]
    message: Create another VolumeAttributesClass, and name it in the claims.

  # The control plane has already acted on these.
  - name: csi-driver
    apiGroups: [storage.k8s.io]
    kinds: [CSIDriver]
    createOnly: [spec.attachRequired, spec.volumeLifecycleModes]
    message: Delete the CSIDriver and apply it again. Its volumes stay.

  # A node's drivers can be added and removed, but each keeps its node ID and topology.
  - name: csi-node-drivers
    apiGroups: [storage.k8s.io]
    kinds: [CSINode]
    createOnly: [{path: "spec.drivers[name=*]", allow: [add, remove]}]
    mutable: ["spec.drivers[name=*].allocatable"]  # since 1.35
    message: Remove the driver from the CSINode, and then add it again.

  # Only the figures of a capacity report change.
  - name: csi-storage-capacity
    apiGroups: [storage.k8s.io]
    kinds: [CSIStorageCapacity]
    createOnly: [nodeTopology, storageClassName]
    message: Create another CSIStorageCapacity.

  # A VolumeAttachment attaches one volume to one node.
  - name: volume-attachment
    apiGroups: [storage.k8s.io]
    kinds: [VolumeAttachment]
    createOnly:
      - spec
      - {path: spec.source.inlineVolumeSpec.capacity, compare: quantity}
    message: Create another VolumeAttachment.

# vm-operator resolves a VirtualMachine's image name when it is created, and older releases of
# Cluster API's vSphere provider keep patching the friendly name back. These settings admit the
# provider's patches and revert the immutable fields. Everyone else is denied. Keep vm-operator's
# own webhooks, because these rules rely on them.
#
# No API version has all the fields, so every write is checked both as v1alpha1 and as a newer
# version. The rules use zeroIsUnset because both operators treat "", 0 and an absent field as
# equal.
rules:
  - name: vm-identity
    apiGroups: [vmoperator.vmware.com]
    apiVersions: [v1alpha1]
    kinds: [VirtualMachine]
    createOnly:
      - path: [spec.imageName, spec.className, spec.storageClass, spec.resourcePolicyName]
        zeroIsUnset: true
      # If resizing is enabled, vm-operator's mutating webhook adds this annotation when the class
      # changes. If it is disabled, vm-operator denies the change, even with the annotation.
      - &resize
        path: spec.className
        allow: [set, change, unset]
        when:
          - path: metadata.annotations["vmoperator.vmware.com/last-resized-vm-class"]
            from: incoming
            exists: true
      # A failover clears the image. vm-operator allows that only for its privileged users.
      - path: spec.imageName
        allow: [unset]
        zeroIsUnset: true
        when: &failed-over
          - path: metadata.annotations["vmoperator.vmware.com/failed-over-vm"]
            from: incoming
            exists: true
    message: Create a new VirtualMachine instead.
  - name: vm-hardware
    apiGroups: [vmoperator.vmware.com]
    apiVersions: [v1alpha1]
    kinds: [VirtualMachine]
    when:
      # v1alpha1 writes this value with a lower-case first letter.
      - {path: spec.powerState, notIn: &powered-off [poweredOff, PoweredOff]}
      - {path: spec.powerState, from: incoming, notIn: *powered-off}
    createOnly: [{path: spec.minHardwareVersion, zeroIsUnset: true}]
    message: Power the VirtualMachine off to raise it.
  - name: vm-identity-newer
    apiGroups: [vmoperator.vmware.com]
    # v1alpha2 lacks the image and the UUIDs, so its writes are converted to one of these.
    apiVersions: &newer [v1alpha3, v1alpha4, v1alpha5, v1alpha6]
    kinds: [VirtualMachine]
    createOnly:
      - path:
          - spec.imageName
          - spec.image
          - spec.className
          - spec.storageClass
          - spec.reserved.resourcePolicyName
          - spec.affinity
        zeroIsUnset: true
      - {path: [spec.biosUUID, spec.instanceUUID], allow: [set], zeroIsUnset: true}
      - *resize
      - {path: [spec.imageName, spec.image], allow: [unset], zeroIsUnset: true, when: *failed-over}
    message: Create a new VirtualMachine instead.
  - name: vm-hardware-newer
    apiGroups: [vmoperator.vmware.com]
    apiVersions: *newer
    kinds: [VirtualMachine]
    createOnly:
      # It can increase if the VirtualMachine is off, or if the same request powers it off.
      - path: spec.minHardwareVersion
        when: [{path: spec.powerState, in: *powered-off}]
        default: 0
        allow: [increase]
      - path: spec.minHardwareVersion
        when: [{path: spec.powerState, from: incoming, in: *powered-off}]
        default: 0
        allow: [increase]
      - {path: spec.minHardwareVersion, zeroIsUnset: true}
    message: It can only be raised, and only if the VirtualMachine is or gets powered off.
  - name: machine-identity
    apiGroups: [vmware.infrastructure.cluster.x-k8s.io]
    kinds: [VSphereMachine]
    createOnly:
      - path:
          - spec.imageName
          - spec.className
          - spec.storageClass
          - spec.minHardwareVersion
          - spec.network.interfaces
        zeroIsUnset: true
    message: Create a new VSphereMachine instead.
exceptions:
  - name: capv
    users:
      # On a vSphere Supervisor, the provider runs in the namespace of the Kubernetes service.
      - system:serviceaccount:svc-tkg-domain-*:default
      # The provider runs here if clusterctl installed it.
      - system:serviceaccount:capv-system:*
    action: revert

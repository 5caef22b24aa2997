# vm-operator resolves a VirtualMachine's image at creation, and Cluster API's vSphere provider keeps
# patching the friendly name back. Its patches go through without the frozen fields; people are denied.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: vsphere-machines
spec:
  module: registry://registry.example.com/field-guard:v0.1.0 # replace with your copy's address
  mutating: true
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
    - apiGroups: [vmoperator.vmware.com]
      apiVersions: [v1alpha1, v1alpha2, v1alpha3, v1alpha4, v1alpha5]
      resources: [virtualmachines]
      operations: [UPDATE]
    - apiGroups: [vmware.infrastructure.cluster.x-k8s.io]
      apiVersions: ["*"]
      resources: [vspheremachines]
      operations: [UPDATE]
  settings:
    rules:
      - name: vm-identity
        apiGroups: [vmoperator.vmware.com]
        apiVersions: [v1alpha1]
        kinds: [VirtualMachine]
        createOnly:
          - spec.imageName
          - spec.className
          - spec.storageClass
          - spec.resourcePolicyName
          - spec.minHardwareVersion
        message: Create a new VirtualMachine instead.
      - name: vm-identity-newer
        apiGroups: [vmoperator.vmware.com]
        # The API server converts a write in any other version to one that is listed here.
        apiVersions: [v1alpha2, v1alpha3, v1alpha4, v1alpha5]
        kinds: [VirtualMachine]
        createOnly:
          - spec.imageName
          - spec.image
          # Delete the next line where vm-operator's resizing is on.
          - spec.className
          - spec.storageClass
          - spec.reserved.resourcePolicyName
          - spec.affinity
          - {path: [spec.biosUUID, spec.instanceUUID], allow: [set]}
        message: Create a new VirtualMachine instead.
      - name: vm-hardware-powered-off
        apiGroups: [vmoperator.vmware.com]
        apiVersions: [v1alpha2, v1alpha3, v1alpha4, v1alpha5]
        kinds: [VirtualMachine]
        when: [{path: spec.powerState, in: [PoweredOff]}]
        createOnly: [{path: spec.minHardwareVersion, allow: [set, increase]}]
      - name: vm-hardware-running
        apiGroups: [vmoperator.vmware.com]
        apiVersions: [v1alpha2, v1alpha3, v1alpha4, v1alpha5]
        kinds: [VirtualMachine]
        when: [{path: spec.powerState, notIn: [PoweredOff]}]
        createOnly: [spec.minHardwareVersion]
        message: Power the VirtualMachine off to raise it.
      - name: machine-identity
        apiGroups: [vmware.infrastructure.cluster.x-k8s.io]
        kinds: [VSphereMachine]
        createOnly:
          - spec.imageName
          - spec.className
          - spec.storageClass
          - spec.minHardwareVersion
          - spec.network.interfaces
        message: Create a new VSphereMachine instead.
    exceptions:
      - name: capv
        users: ["system:serviceaccount:capv-system:*"]
        action: revert
---
# A later mutating webhook could change the fields again, so the same settings also validate.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: vsphere-machines-validate
spec:
  module: registry://registry.example.com/field-guard:v0.1.0 # replace with your copy's address
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
    - apiGroups: [vmoperator.vmware.com]
      apiVersions: [v1alpha1, v1alpha2, v1alpha3, v1alpha4, v1alpha5]
      resources: [virtualmachines]
      operations: [UPDATE]
    - apiGroups: [vmware.infrastructure.cluster.x-k8s.io]
      apiVersions: ["*"]
      resources: [vspheremachines]
      operations: [UPDATE]
  settings:
    rules:
      - name: vm-identity
        apiGroups: [vmoperator.vmware.com]
        apiVersions: [v1alpha1]
        kinds: [VirtualMachine]
        createOnly:
          - spec.imageName
          - spec.className
          - spec.storageClass
          - spec.resourcePolicyName
          - spec.minHardwareVersion
        message: Create a new VirtualMachine instead.
      - name: vm-identity-newer
        apiGroups: [vmoperator.vmware.com]
        apiVersions: [v1alpha2, v1alpha3, v1alpha4, v1alpha5]
        kinds: [VirtualMachine]
        createOnly:
          - spec.imageName
          - spec.image
          - spec.className
          - spec.storageClass
          - spec.reserved.resourcePolicyName
          - spec.affinity
          - {path: [spec.biosUUID, spec.instanceUUID], allow: [set]}
        message: Create a new VirtualMachine instead.
      - name: vm-hardware-powered-off
        apiGroups: [vmoperator.vmware.com]
        apiVersions: [v1alpha2, v1alpha3, v1alpha4, v1alpha5]
        kinds: [VirtualMachine]
        when: [{path: spec.powerState, in: [PoweredOff]}]
        createOnly: [{path: spec.minHardwareVersion, allow: [set, increase]}]
      - name: vm-hardware-running
        apiGroups: [vmoperator.vmware.com]
        apiVersions: [v1alpha2, v1alpha3, v1alpha4, v1alpha5]
        kinds: [VirtualMachine]
        when: [{path: spec.powerState, notIn: [PoweredOff]}]
        createOnly: [spec.minHardwareVersion]
        message: Power the VirtualMachine off to raise it.
      - name: machine-identity
        apiGroups: [vmware.infrastructure.cluster.x-k8s.io]
        kinds: [VSphereMachine]
        createOnly:
          - spec.imageName
          - spec.className
          - spec.storageClass
          - spec.minHardwareVersion
          - spec.network.interfaces
        message: Create a new VSphereMachine instead.
    exceptions:
      - name: capv
        users: ["system:serviceaccount:capv-system:*"]
        action: revert

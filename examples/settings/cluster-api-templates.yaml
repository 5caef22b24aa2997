# Machine templates are immutable. To find out whether one needs replacing, Cluster API dry-runs the
# change on it, so that dry-run is admitted. All other dry-runs, and all real writes, are checked.
#
# A typed Go client writes {} for some structs that it has not set, and drops a stored false or "".
# So each spec has zeroIsUnset. Fields whose zero value matters are listed again without it.
rules:
  - name: machine-templates
    apiGroups: [infrastructure.cluster.x-k8s.io]
    kinds: [CloudscaleMachineTemplate]
    createOnly:
      # spec.template.metadata is not guarded.
      - &whole-spec {path: spec.template.spec, zeroIsUnset: true}
      - spec.template.spec.tags.*
    message: &remedy Create a new template and point the MachineDeployment at it.
    exceptions:
      # A dry-run stores nothing, so anyone may use this. To limit it to the controller, add
      # users: ["system:serviceaccount:capi-system:capi-manager"]
      - &topology-dry-run
        name: topology-dry-run
        dryRun: true
        annotations: {topology.cluster.x-k8s.io/dry-run: "*"}
        action: allow
  - name: aws-templates
    apiGroups: [infrastructure.cluster.x-k8s.io]
    kinds: [AWSMachineTemplate]
    createOnly:
      - *whole-spec
      - spec.template.spec.additionalTags.*
      - spec.template.spec.publicIP
      - spec.template.spec.spotMarketOptions
      - spec.template.spec.sshKeyName
      - {path: spec.template.spec.instanceMetadataOptions, allow: [set], zeroIsUnset: true}
    message: *remedy
    exceptions: [*topology-dry-run]
  - name: azure-templates
    apiGroups: [infrastructure.cluster.x-k8s.io]
    kinds: [AzureMachineTemplate]
    createOnly:
      - *whole-spec
      - spec.template.spec.additionalCapabilities.ultraSSDEnabled
      - spec.template.spec.additionalTags.*
      - spec.template.spec.disableVMBootstrapExtension
      - {path: spec.template.spec.spotVMOptions, compare: quantity}
      # If a template lacks these defaults, the provider's webhook adds them on any update.
      - path: [spec.template.spec.sshPublicKey, spec.template.spec.networkInterfaces]
        allow: [set]
        zeroIsUnset: true
      - {path: "spec.template.spec.dataDisks[nameSuffix=*].lun", allow: [set]}
      - {path: "spec.template.spec.dataDisks[nameSuffix=*].cachingType", default: ReadWrite}
      - path: spec.template.spec.dataDisks[nameSuffix=*].cachingType
        when: [{item: managedDisk.storageAccountType, in: [UltraSSD_LRS]}]
        default: None
      - path: spec.template.spec.networkInterfaces[*].privateIPConfigs
        default: 1
        transitions: [{from: 0, to: 1}]
      # The webhook also moves these two deprecated fields into the first network interface.
      - path: spec.template.spec.subnetName
        defaultFrom: {path: "spec.template.spec.networkInterfaces[0].subnetName"}
        zeroIsUnset: true
      - path: spec.template.spec.acceleratedNetworking
        defaultFrom: {path: "spec.template.spec.networkInterfaces[0].acceleratedNetworking"}
    message: *remedy
    exceptions: [*topology-dry-run]
  - name: openstack-templates
    apiGroups: [infrastructure.cluster.x-k8s.io]
    kinds: [OpenStackMachineTemplate]
    createOnly:
      - *whole-spec
      - spec.template.spec.ports[*].adminStateUp
      - spec.template.spec.ports[*].propagateUplinkStatus
      - spec.template.spec.ports[*].trunk
      # This is disablePortSecurity in v1beta1, and enablePortSecurity in v1beta2.
      - spec.template.spec.ports[*]["*ablePortSecurity"]
    mutable:
      - spec.template.spec.ports[*].allowedAddressPairs
      # The CRD's own rule makes this field immutable, even in a dry-run.
      - spec.template.spec.identityRef.region
    message: *remedy
    exceptions: [*topology-dry-run]
  - name: cloudscale-machines
    apiGroups: [infrastructure.cluster.x-k8s.io]
    kinds: [CloudscaleMachine]
    # spec.tags is not guarded.
    createOnly:
      - path: [spec.image, spec.flavor, spec.rootVolumeSize, spec.interfaces, spec.serverGroup]
        zeroIsUnset: true
      - {path: spec.providerID, allow: [set]}
    message: Replace the machine instead.

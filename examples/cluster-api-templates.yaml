# Machine templates are immutable. To find out whether one needs replacing, Cluster API dry-runs the
# change on it, so that dry-run is admitted. All other dry-runs, and all real writes, are checked.
#
# A typed Go client writes {} for some structs that it has not set, and drops a stored false or "".
# So each spec has zeroIsUnset. Fields whose zero value matters are listed again without it.
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/cluster-api-templates.yaml \
#     --name cluster-api-templates --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: cluster-api-templates-validate-any
  labels:
    field-guard/installation: cluster-api-templates
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - infrastructure.cluster.x-k8s.io
    apiVersions:
    - "*"
    resources:
    - awsmachinetemplates
    - azuremachinetemplates
    - cloudscalemachines
    - cloudscalemachinetemplates
    - openstackmachinetemplates
    operations:
    - UPDATE
  settings:
    rules:
    - name: machine-templates
      apiGroups:
      - infrastructure.cluster.x-k8s.io
      kinds:
      - CloudscaleMachineTemplate
      createOnly:
      - path: spec.template.spec
        zeroIsUnset: true
      - spec.template.spec.tags.*
      message: Create a new template and point the MachineDeployment at it.
      exceptions:
      - name: topology-dry-run
        dryRun: true
        annotations:
          topology.cluster.x-k8s.io/dry-run: "*"
        action: allow
    - name: aws-templates
      apiGroups:
      - infrastructure.cluster.x-k8s.io
      kinds:
      - AWSMachineTemplate
      createOnly:
      - path: spec.template.spec
        zeroIsUnset: true
      - spec.template.spec.additionalTags.*
      - spec.template.spec.publicIP
      - spec.template.spec.spotMarketOptions
      - spec.template.spec.sshKeyName
      - path: spec.template.spec.instanceMetadataOptions
        allow:
        - set
        zeroIsUnset: true
      message: Create a new template and point the MachineDeployment at it.
      exceptions:
      - name: topology-dry-run
        dryRun: true
        annotations:
          topology.cluster.x-k8s.io/dry-run: "*"
        action: allow
    - name: azure-templates
      apiGroups:
      - infrastructure.cluster.x-k8s.io
      kinds:
      - AzureMachineTemplate
      createOnly:
      - path: spec.template.spec
        zeroIsUnset: true
      - spec.template.spec.additionalCapabilities.ultraSSDEnabled
      - spec.template.spec.additionalTags.*
      - spec.template.spec.disableVMBootstrapExtension
      - path: spec.template.spec.spotVMOptions
        compare: quantity
      - path:
        - spec.template.spec.sshPublicKey
        - spec.template.spec.networkInterfaces
        allow:
        - set
        zeroIsUnset: true
      - path: spec.template.spec.dataDisks[nameSuffix=*].lun
        allow:
        - set
      - path: spec.template.spec.dataDisks[nameSuffix=*].cachingType
        default: ReadWrite
      - path: spec.template.spec.dataDisks[nameSuffix=*].cachingType
        when:
        - item: managedDisk.storageAccountType
          in:
          - UltraSSD_LRS
        default: None
      - path: spec.template.spec.networkInterfaces[*].privateIPConfigs
        default: 1
        transitions:
        - from: 0
          to: 1
      - path: spec.template.spec.subnetName
        defaultFrom:
          path: spec.template.spec.networkInterfaces[0].subnetName
        zeroIsUnset: true
      - path: spec.template.spec.acceleratedNetworking
        defaultFrom:
          path: spec.template.spec.networkInterfaces[0].acceleratedNetworking
      message: Create a new template and point the MachineDeployment at it.
      exceptions:
      - name: topology-dry-run
        dryRun: true
        annotations:
          topology.cluster.x-k8s.io/dry-run: "*"
        action: allow
    - name: openstack-templates
      apiGroups:
      - infrastructure.cluster.x-k8s.io
      kinds:
      - OpenStackMachineTemplate
      createOnly:
      - path: spec.template.spec
        zeroIsUnset: true
      - spec.template.spec.ports[*].adminStateUp
      - spec.template.spec.ports[*].propagateUplinkStatus
      - spec.template.spec.ports[*].trunk
      - spec.template.spec.ports[*]["*ablePortSecurity"]
      mutable:
      - spec.template.spec.ports[*].allowedAddressPairs
      - spec.template.spec.identityRef.region
      message: Create a new template and point the MachineDeployment at it.
      exceptions:
      - name: topology-dry-run
        dryRun: true
        annotations:
          topology.cluster.x-k8s.io/dry-run: "*"
        action: allow
    - name: cloudscale-machines
      apiGroups:
      - infrastructure.cluster.x-k8s.io
      kinds:
      - CloudscaleMachine
      createOnly:
      - path:
        - spec.image
        - spec.flavor
        - spec.rootVolumeSize
        - spec.interfaces
        - spec.serverGroup
        zeroIsUnset: true
      - path: spec.providerID
        allow:
        - set
      message: Replace the machine instead.
  matchConditions:
  - name: field-guard/filter
    expression: |-
      (
        request.kind.kind == "CloudscaleMachineTemplate"
        && request.kind.group == "infrastructure.cluster.x-k8s.io"
        && request.operation == "UPDATE"
        && [[oldObject, object].map(it,
          type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
          : type(it.?spec.?template.orValue(null)) == list
          ? dyn({"spec.template": it.?spec.?template.orValue(null)})
          : [it.?spec.?template.?spec.orValue(null)]
        )].exists(both,
          both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
        )
      )
      || (
        request.kind.kind == "AWSMachineTemplate"
        && request.kind.group == "infrastructure.cluster.x-k8s.io"
        && request.operation == "UPDATE"
        && (
          (
            [oldObject, object].exists(it,
              type(it.?spec.orValue(null)) == list || type(it.?spec.?template.orValue(null)) == list
            )
            ? [[oldObject, object].map(it,
              type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
              : type(it.?spec.?template.orValue(null)) == list
              ? dyn({"spec.template": it.?spec.?template.orValue(null)})
              : [it.?spec.?template.?spec.orValue(null)]
            )].exists(both,
              both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
            : [oldObject.?spec.?template.?spec.orValue(null)].exists(old,
            [object.?spec.?template.?spec.orValue(null)].exists(new,
              ([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
              && (
                ![old, new].all(side, side == null || (type(side) == map && size(side) <= 64))
                || [[old, new].map(it,
                  [
                    it.?additionalTags.orValue(null), it.?publicIP.orValue(null),
                    it.?spotMarketOptions.orValue(null), it.?sshKeyName.orValue(null)
                  ]
                )].exists(both,
                  both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                )
                || [old, new].exists(side,
                  side != null
                  && side.exists(key,
                    !(
                      key in ["additionalTags", "instanceMetadataOptions", "publicIP", "spotMarketOptions", "sshKeyName"]
                    )
                    && [dyn(old[?key].orValue(null))].exists(old,
                    [dyn(new[?key].orValue(null))].exists(new,
                      [old] != [new] || ["%s".format([old])] != ["%s".format([new])]
                    ))
                  )
                )
              )
            ))
          )
          || (
            [[oldObject, object].map(it,
              type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
              : type(it.?spec.?template.orValue(null)) == list
              ? dyn({"spec.template": it.?spec.?template.orValue(null)})
              : type(it.?spec.?template.?spec.orValue(null)) == list
              ? dyn({"spec.template.spec": it.?spec.?template.?spec.orValue(null)})
              : [it.?spec.?template.?spec.?instanceMetadataOptions.orValue(null)]
            )].exists(both,
              both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
            && !(
              ![oldObject, object].exists(it,
                type(it.?spec.orValue(null)) == list
                || type(it.?spec.?template.orValue(null)) == list
                || type(it.?spec.?template.?spec.orValue(null)) == list
              )
              && [oldObject.?spec.?template.?spec.?instanceMetadataOptions.orValue(null)].exists(old,
              [object.?spec.?template.?spec.?instanceMetadataOptions.orValue(null)].exists(new,
                old in [dyn(null), dyn([]), dyn(""), dyn(0), dyn(false)]
                || ("" == old && type(new) == string)
              ))
            )
          )
        )
      )
      || (
        request.kind.kind == "AzureMachineTemplate"
        && request.kind.group == "infrastructure.cluster.x-k8s.io"
        && request.operation == "UPDATE"
        && (
          [[oldObject, object].map(it,
            type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
            : type(it.?spec.?template.orValue(null)) == list
            ? dyn({"spec.template": it.?spec.?template.orValue(null)})
            : [it.?spec.?template.?spec.orValue(null)]
          )].exists(both,
            both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
          )
          || (
            [oldObject, object].exists(it,
              type(it.?spec.orValue(null)) == list
              || type(it.?spec.?template.orValue(null)) == list
              || type(it.?spec.?template.?spec.orValue(null)) == list
            )
            ? [[oldObject, object].map(it,
              type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
              : type(it.?spec.?template.orValue(null)) == list
              ? dyn({"spec.template": it.?spec.?template.orValue(null)})
              : type(it.?spec.?template.?spec.orValue(null)) == list
              ? dyn({"spec.template.spec": it.?spec.?template.?spec.orValue(null)})
              : [it.?spec.?template.?spec.?networkInterfaces.orValue(null)]
            )].exists(both,
              both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
            : [oldObject.?spec.?template.?spec.?networkInterfaces.orValue(null)].exists(old,
            [object.?spec.?template.?spec.?networkInterfaces.orValue(null)].exists(new,
              [old, new].all(side, type(side) == list && size(side) <= 64)
              ? [[old, new].map(side,
                side.map(it,
                  type(it) == list ? dyn({"": it})
                  : [it.?acceleratedNetworking.orValue(null), it.?subnetName.orValue(null)]
                )
              )].exists(both,
                both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
              : ([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
            ))
          )
        )
      )
      || (
        request.kind.kind == "OpenStackMachineTemplate"
        && request.kind.group == "infrastructure.cluster.x-k8s.io"
        && request.operation == "UPDATE"
        && [[oldObject, object].map(it,
          type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
          : type(it.?spec.?template.orValue(null)) == list
          ? dyn({"spec.template": it.?spec.?template.orValue(null)})
          : [it.?spec.?template.?spec.orValue(null)]
        )].exists(both,
          both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
        )
      )
      || (
        request.kind.kind == "CloudscaleMachine"
        && request.kind.group == "infrastructure.cluster.x-k8s.io"
        && request.operation == "UPDATE"
        && (
          [[oldObject, object].map(it,
            type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
            : [
              it.?spec.?flavor.orValue(null), it.?spec.?image.orValue(null),
              it.?spec.?interfaces.orValue(null), it.?spec.?rootVolumeSize.orValue(null),
              it.?spec.?serverGroup.orValue(null)
            ]
          )].exists(both,
            both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
          )
          || (
            [[oldObject, object].map(it,
              type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
              : [it.?spec.?providerID.orValue(null)]
            )].exists(both,
              both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
            && !(
              ![oldObject, object].exists(it, type(it.?spec.orValue(null)) == list)
              && [oldObject.?spec.?providerID.orValue(null)].exists(old,
              [object.?spec.?providerID.orValue(null)].exists(new,
                old in [dyn(null), dyn([])] || ("" == old && type(new) == string)
              ))
            )
          )
        )
      )

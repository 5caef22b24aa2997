# vm-operator resolves a VirtualMachine's image name when it is created, and older releases of
# Cluster API's vSphere provider keep patching the friendly name back. These settings admit the
# provider's patches and revert the immutable fields. Everyone else is denied. Keep vm-operator's
# own webhooks, because these rules rely on them.
#
# No API version has all the fields, so every write is checked both as v1alpha1 and as a newer
# version. The rules use zeroIsUnset because both operators treat "", 0 and an absent field as
# equal.
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/vsphere-machines.yaml \
#     --name vsphere-machines --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: vsphere-machines-revert-any
  labels:
    field-guard/installation: vsphere-machines
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: true
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - vmware.infrastructure.cluster.x-k8s.io
    apiVersions:
    - "*"
    resources:
    - vspheremachines
    operations:
    - UPDATE
  settings:
    role: revert
    rules:
    - name: machine-identity
      apiGroups:
      - vmware.infrastructure.cluster.x-k8s.io
      kinds:
      - VSphereMachine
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
      - system:serviceaccount:svc-tkg-domain-*:default
      - system:serviceaccount:capv-system:*
      action: revert
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "VSphereMachine"
      && request.kind.group == "vmware.infrastructure.cluster.x-k8s.io"
      && (
        size(request.?userInfo.?username.orValue("")) > 320
        || (
          request.?userInfo.?username.orValue("").startsWith("system:serviceaccount:svc-tkg-domain-")
          && request.?userInfo.?username.orValue("").endsWith(":default")
        )
        || request.?userInfo.?username.orValue("").startsWith("system:serviceaccount:capv-system:")
      )
      && request.operation == "UPDATE"
      && [[oldObject, object].map(it,
        type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
        : [
          it.?spec.?className.orValue(null), it.?spec.?imageName.orValue(null),
          it.?spec.?minHardwareVersion.orValue(null),
          type(it.?spec.?network.orValue(null)) == list
          ? dyn({"spec.network": it.?spec.?network.orValue(null)})
          : [it.?spec.?network.?interfaces.orValue(null)],
          it.?spec.?storageClass.orValue(null)
        ]
      )].exists(both,
        both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
      )
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: vsphere-machines-revert-v1alpha1
  labels:
    field-guard/installation: vsphere-machines
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: true
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - vmoperator.vmware.com
    apiVersions:
    - v1alpha1
    resources:
    - virtualmachines
    operations:
    - UPDATE
  settings:
    role: revert
    rules:
    - name: vm-identity
      apiGroups:
      - vmoperator.vmware.com
      apiVersions:
      - v1alpha1
      kinds:
      - VirtualMachine
      createOnly:
      - path:
        - spec.imageName
        - spec.className
        - spec.storageClass
        - spec.resourcePolicyName
        zeroIsUnset: true
      - path: spec.className
        allow:
        - set
        - change
        - unset
        when:
        - path: metadata.annotations["vmoperator.vmware.com/last-resized-vm-class"]
          from: incoming
          exists: true
      - path: spec.imageName
        allow:
        - unset
        zeroIsUnset: true
        when:
        - path: metadata.annotations["vmoperator.vmware.com/failed-over-vm"]
          from: incoming
          exists: true
      message: Create a new VirtualMachine instead.
    - name: vm-hardware
      apiGroups:
      - vmoperator.vmware.com
      apiVersions:
      - v1alpha1
      kinds:
      - VirtualMachine
      when:
      - path: spec.powerState
        notIn:
        - poweredOff
        - PoweredOff
      - path: spec.powerState
        from: incoming
        notIn:
        - poweredOff
        - PoweredOff
      createOnly:
      - path: spec.minHardwareVersion
        zeroIsUnset: true
      message: Power the VirtualMachine off to raise it.
    exceptions:
    - name: capv
      users:
      - system:serviceaccount:svc-tkg-domain-*:default
      - system:serviceaccount:capv-system:*
      action: revert
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "VirtualMachine"
      && request.kind.group == "vmoperator.vmware.com"
      && request.kind.version == "v1alpha1"
      && (
        (
          (
            size(request.?userInfo.?username.orValue("")) > 320
            || (
              request.?userInfo.?username.orValue("").startsWith("system:serviceaccount:svc-tkg-domain-")
              && request.?userInfo.?username.orValue("").endsWith(":default")
            )
            || request.?userInfo.?username.orValue("").startsWith("system:serviceaccount:capv-system:")
          )
          && request.operation == "UPDATE"
          && [[oldObject, object].map(it,
            type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
            : [
              it.?spec.?className.orValue(null), it.?spec.?imageName.orValue(null),
              it.?spec.?resourcePolicyName.orValue(null), it.?spec.?storageClass.orValue(null)
            ]
          )].exists(both,
            both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
          )
        )
        || (
          (
            size(request.?userInfo.?username.orValue("")) > 320
            || (
              request.?userInfo.?username.orValue("").startsWith("system:serviceaccount:svc-tkg-domain-")
              && request.?userInfo.?username.orValue("").endsWith(":default")
            )
            || request.?userInfo.?username.orValue("").startsWith("system:serviceaccount:capv-system:")
          )
          && [oldObject == null ? object : oldObject].exists(it,
            it == null
            || type(it.?spec.orValue(null)) == list
            || !(it.?spec.?powerState.orValue(null) in ["poweredOff", "PoweredOff"])
          )
          && [object == null ? oldObject : object].exists(it,
            it == null
            || type(it.?spec.orValue(null)) == list
            || !(it.?spec.?powerState.orValue(null) in ["poweredOff", "PoweredOff"])
          )
          && request.operation == "UPDATE"
          && [[oldObject, object].map(it,
            type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
            : [it.?spec.?minHardwareVersion.orValue(null)]
          )].exists(both,
            both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
          )
        )
      )
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: vsphere-machines-revert-v1alpha3-v1alpha4-v1alpha5-v1alpha6
  labels:
    field-guard/installation: vsphere-machines
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: true
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - vmoperator.vmware.com
    apiVersions:
    - v1alpha3
    - v1alpha4
    - v1alpha5
    - v1alpha6
    resources:
    - virtualmachines
    operations:
    - UPDATE
  settings:
    role: revert
    rules:
    - name: vm-identity-newer
      apiGroups:
      - vmoperator.vmware.com
      apiVersions:
      - v1alpha3
      - v1alpha4
      - v1alpha5
      - v1alpha6
      kinds:
      - VirtualMachine
      createOnly:
      - path:
        - spec.imageName
        - spec.image
        - spec.className
        - spec.storageClass
        - spec.reserved.resourcePolicyName
        - spec.affinity
        zeroIsUnset: true
      - path:
        - spec.biosUUID
        - spec.instanceUUID
        allow:
        - set
        zeroIsUnset: true
      - path: spec.className
        allow:
        - set
        - change
        - unset
        when:
        - path: metadata.annotations["vmoperator.vmware.com/last-resized-vm-class"]
          from: incoming
          exists: true
      - path:
        - spec.imageName
        - spec.image
        allow:
        - unset
        zeroIsUnset: true
        when:
        - path: metadata.annotations["vmoperator.vmware.com/failed-over-vm"]
          from: incoming
          exists: true
      message: Create a new VirtualMachine instead.
    - name: vm-hardware-newer
      apiGroups:
      - vmoperator.vmware.com
      apiVersions:
      - v1alpha3
      - v1alpha4
      - v1alpha5
      - v1alpha6
      kinds:
      - VirtualMachine
      createOnly:
      - path: spec.minHardwareVersion
        when:
        - path: spec.powerState
          in:
          - poweredOff
          - PoweredOff
        default: 0
        allow:
        - increase
      - path: spec.minHardwareVersion
        when:
        - path: spec.powerState
          from: incoming
          in:
          - poweredOff
          - PoweredOff
        default: 0
        allow:
        - increase
      - path: spec.minHardwareVersion
        zeroIsUnset: true
      message: It can only be raised, and only if the VirtualMachine is or gets powered off.
    exceptions:
    - name: capv
      users:
      - system:serviceaccount:svc-tkg-domain-*:default
      - system:serviceaccount:capv-system:*
      action: revert
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "VirtualMachine"
      && request.kind.group == "vmoperator.vmware.com"
      && request.kind.version in ["v1alpha3", "v1alpha4", "v1alpha5", "v1alpha6"]
      && (
        (
          (
            size(request.?userInfo.?username.orValue("")) > 320
            || (
              request.?userInfo.?username.orValue("").startsWith("system:serviceaccount:svc-tkg-domain-")
              && request.?userInfo.?username.orValue("").endsWith(":default")
            )
            || request.?userInfo.?username.orValue("").startsWith("system:serviceaccount:capv-system:")
          )
          && request.operation == "UPDATE"
          && (
            [[oldObject, object].map(it,
              type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
              : [
                it.?spec.?affinity.orValue(null), it.?spec.?className.orValue(null),
                it.?spec.?image.orValue(null), it.?spec.?imageName.orValue(null),
                type(it.?spec.?reserved.orValue(null)) == list
                ? dyn({"spec.reserved": it.?spec.?reserved.orValue(null)})
                : [it.?spec.?reserved.?resourcePolicyName.orValue(null)],
                it.?spec.?storageClass.orValue(null)
              ]
            )].exists(both,
              both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
            || (
              [[oldObject, object].map(it,
                type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
                : [it.?spec.?biosUUID.orValue(null), it.?spec.?instanceUUID.orValue(null)]
              )].exists(both,
                both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
              && !(
                ![oldObject, object].exists(it, type(it.?spec.orValue(null)) == list)
                && [
                  [oldObject, object].map(it, it.?spec.?biosUUID.orValue(null)),
                  [oldObject, object].map(it, it.?spec.?instanceUUID.orValue(null))
                ].all(both,
                  [both[0]].exists(old,
                  [both[1]].exists(new,
                    old in [dyn(null), dyn([]), dyn(""), dyn(0), dyn(false)]
                    || ("" == old && type(new) == string)
                    || !([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
                  ))
                )
              )
            )
          )
        )
        || (
          (
            size(request.?userInfo.?username.orValue("")) > 320
            || (
              request.?userInfo.?username.orValue("").startsWith("system:serviceaccount:svc-tkg-domain-")
              && request.?userInfo.?username.orValue("").endsWith(":default")
            )
            || request.?userInfo.?username.orValue("").startsWith("system:serviceaccount:capv-system:")
          )
          && request.operation == "UPDATE"
          && [[oldObject, object].map(it,
            type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
            : [it.?spec.?minHardwareVersion.orValue(null)]
          )].exists(both,
            both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
          )
        )
      )
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: vsphere-machines-validate-any
  labels:
    field-guard/installation: vsphere-machines
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - vmware.infrastructure.cluster.x-k8s.io
    apiVersions:
    - "*"
    resources:
    - vspheremachines
    operations:
    - UPDATE
  settings:
    role: validate
    rules:
    - name: machine-identity
      apiGroups:
      - vmware.infrastructure.cluster.x-k8s.io
      kinds:
      - VSphereMachine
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
      - system:serviceaccount:svc-tkg-domain-*:default
      - system:serviceaccount:capv-system:*
      action: revert
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "VSphereMachine"
      && request.kind.group == "vmware.infrastructure.cluster.x-k8s.io"
      && request.operation == "UPDATE"
      && [[oldObject, object].map(it,
        type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
        : [
          it.?spec.?className.orValue(null), it.?spec.?imageName.orValue(null),
          it.?spec.?minHardwareVersion.orValue(null),
          type(it.?spec.?network.orValue(null)) == list
          ? dyn({"spec.network": it.?spec.?network.orValue(null)})
          : [it.?spec.?network.?interfaces.orValue(null)],
          it.?spec.?storageClass.orValue(null)
        ]
      )].exists(both,
        both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
      )
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: vsphere-machines-validate-v1alpha1
  labels:
    field-guard/installation: vsphere-machines
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - vmoperator.vmware.com
    apiVersions:
    - v1alpha1
    resources:
    - virtualmachines
    operations:
    - UPDATE
  settings:
    role: validate
    rules:
    - name: vm-identity
      apiGroups:
      - vmoperator.vmware.com
      apiVersions:
      - v1alpha1
      kinds:
      - VirtualMachine
      createOnly:
      - path:
        - spec.imageName
        - spec.className
        - spec.storageClass
        - spec.resourcePolicyName
        zeroIsUnset: true
      - path: spec.className
        allow:
        - set
        - change
        - unset
        when:
        - path: metadata.annotations["vmoperator.vmware.com/last-resized-vm-class"]
          from: incoming
          exists: true
      - path: spec.imageName
        allow:
        - unset
        zeroIsUnset: true
        when:
        - path: metadata.annotations["vmoperator.vmware.com/failed-over-vm"]
          from: incoming
          exists: true
      message: Create a new VirtualMachine instead.
    - name: vm-hardware
      apiGroups:
      - vmoperator.vmware.com
      apiVersions:
      - v1alpha1
      kinds:
      - VirtualMachine
      when:
      - path: spec.powerState
        notIn:
        - poweredOff
        - PoweredOff
      - path: spec.powerState
        from: incoming
        notIn:
        - poweredOff
        - PoweredOff
      createOnly:
      - path: spec.minHardwareVersion
        zeroIsUnset: true
      message: Power the VirtualMachine off to raise it.
    exceptions:
    - name: capv
      users:
      - system:serviceaccount:svc-tkg-domain-*:default
      - system:serviceaccount:capv-system:*
      action: revert
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "VirtualMachine"
      && request.kind.group == "vmoperator.vmware.com"
      && request.kind.version == "v1alpha1"
      && (
        (
          request.operation == "UPDATE"
          && [[oldObject, object].map(it,
            type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
            : [
              it.?spec.?className.orValue(null), it.?spec.?imageName.orValue(null),
              it.?spec.?resourcePolicyName.orValue(null), it.?spec.?storageClass.orValue(null)
            ]
          )].exists(both,
            both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
          )
        )
        || (
          [oldObject == null ? object : oldObject].exists(it,
            it == null
            || type(it.?spec.orValue(null)) == list
            || !(it.?spec.?powerState.orValue(null) in ["poweredOff", "PoweredOff"])
          )
          && [object == null ? oldObject : object].exists(it,
            it == null
            || type(it.?spec.orValue(null)) == list
            || !(it.?spec.?powerState.orValue(null) in ["poweredOff", "PoweredOff"])
          )
          && request.operation == "UPDATE"
          && [[oldObject, object].map(it,
            type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
            : [it.?spec.?minHardwareVersion.orValue(null)]
          )].exists(both,
            both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
          )
        )
      )
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: vsphere-machines-validate-v1alpha3-v1alpha4-v1alpha5-v1alpha6
  labels:
    field-guard/installation: vsphere-machines
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - vmoperator.vmware.com
    apiVersions:
    - v1alpha3
    - v1alpha4
    - v1alpha5
    - v1alpha6
    resources:
    - virtualmachines
    operations:
    - UPDATE
  settings:
    role: validate
    rules:
    - name: vm-identity-newer
      apiGroups:
      - vmoperator.vmware.com
      apiVersions:
      - v1alpha3
      - v1alpha4
      - v1alpha5
      - v1alpha6
      kinds:
      - VirtualMachine
      createOnly:
      - path:
        - spec.imageName
        - spec.image
        - spec.className
        - spec.storageClass
        - spec.reserved.resourcePolicyName
        - spec.affinity
        zeroIsUnset: true
      - path:
        - spec.biosUUID
        - spec.instanceUUID
        allow:
        - set
        zeroIsUnset: true
      - path: spec.className
        allow:
        - set
        - change
        - unset
        when:
        - path: metadata.annotations["vmoperator.vmware.com/last-resized-vm-class"]
          from: incoming
          exists: true
      - path:
        - spec.imageName
        - spec.image
        allow:
        - unset
        zeroIsUnset: true
        when:
        - path: metadata.annotations["vmoperator.vmware.com/failed-over-vm"]
          from: incoming
          exists: true
      message: Create a new VirtualMachine instead.
    - name: vm-hardware-newer
      apiGroups:
      - vmoperator.vmware.com
      apiVersions:
      - v1alpha3
      - v1alpha4
      - v1alpha5
      - v1alpha6
      kinds:
      - VirtualMachine
      createOnly:
      - path: spec.minHardwareVersion
        when:
        - path: spec.powerState
          in:
          - poweredOff
          - PoweredOff
        default: 0
        allow:
        - increase
      - path: spec.minHardwareVersion
        when:
        - path: spec.powerState
          from: incoming
          in:
          - poweredOff
          - PoweredOff
        default: 0
        allow:
        - increase
      - path: spec.minHardwareVersion
        zeroIsUnset: true
      message: It can only be raised, and only if the VirtualMachine is or gets powered off.
    exceptions:
    - name: capv
      users:
      - system:serviceaccount:svc-tkg-domain-*:default
      - system:serviceaccount:capv-system:*
      action: revert
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "VirtualMachine"
      && request.kind.group == "vmoperator.vmware.com"
      && request.kind.version in ["v1alpha3", "v1alpha4", "v1alpha5", "v1alpha6"]
      && (
        (
          request.operation == "UPDATE"
          && (
            [[oldObject, object].map(it,
              type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
              : [
                it.?spec.?affinity.orValue(null), it.?spec.?className.orValue(null),
                it.?spec.?image.orValue(null), it.?spec.?imageName.orValue(null),
                type(it.?spec.?reserved.orValue(null)) == list
                ? dyn({"spec.reserved": it.?spec.?reserved.orValue(null)})
                : [it.?spec.?reserved.?resourcePolicyName.orValue(null)],
                it.?spec.?storageClass.orValue(null)
              ]
            )].exists(both,
              both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
            || (
              [[oldObject, object].map(it,
                type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
                : [it.?spec.?biosUUID.orValue(null), it.?spec.?instanceUUID.orValue(null)]
              )].exists(both,
                both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
              && !(
                ![oldObject, object].exists(it, type(it.?spec.orValue(null)) == list)
                && [
                  [oldObject, object].map(it, it.?spec.?biosUUID.orValue(null)),
                  [oldObject, object].map(it, it.?spec.?instanceUUID.orValue(null))
                ].all(both,
                  [both[0]].exists(old,
                  [both[1]].exists(new,
                    old in [dyn(null), dyn([]), dyn(""), dyn(0), dyn(false)]
                    || ("" == old && type(new) == string)
                    || !([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
                  ))
                )
              )
            )
          )
        )
        || (
          request.operation == "UPDATE"
          && [[oldObject, object].map(it,
            type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
            : [it.?spec.?minHardwareVersion.orValue(null)]
          )].exists(both,
            both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
          )
        )
      )

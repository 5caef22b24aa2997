# yaml-language-server: $schema=../../test.schema.json
policy: ../settings/vsphere-machines.yaml
defaults:
  user: ann
  stored: {file: objects/virtual-machines.yaml, name: older}
  # The cluster also checks a VirtualMachine in another version, but only its operator can convert
  # it.
  acceptNotes: [the cluster would convert the object]
cases:
  - name: a person cannot change the class
    mergePatch: {spec: {className: large}}
    expect: {verdict: deny, rule: vm-identity, path: spec.className}

  - name: the provider's patch goes through, without the image's friendly name
    user: system:serviceaccount:capv-system:capv-manager
    mergePatch: {spec: {imageName: ubuntu-22.04, powerState: poweredOff}}
    expect:
      verdict: revert
      exception: capv
      revertedTo: {spec.imageName: vmi-0a1b2c, spec.powerState: poweredOff}

  - name: the hardware version stays while the machine runs
    mergePatch: {spec: {minHardwareVersion: 19}}
    expect: {verdict: deny, rule: vm-hardware}

  - name: it can be raised once the machine is off
    storedWith: {spec: {powerState: poweredOff}}
    mergePatch: {spec: {minHardwareVersion: 19}}
    expect: allow

  - name: in a newer version, a UUID can be set
    stored: &newer {file: objects/virtual-machines.yaml, name: newer}
    mergePatch: {spec: {biosUUID: 4f2a}}
    expect: allow

  - name: but not changed
    stored: *newer
    storedWith: {spec: {biosUUID: 4f2a}}
    mergePatch: {spec: {biosUUID: 9c1d}}
    expect: {verdict: deny, rule: vm-identity-newer, path: spec.biosUUID}

  - name: in a newer version, the hardware version is never lowered
    stored: *newer
    storedWith: {spec: {powerState: PoweredOff}}
    mergePatch: {spec: {minHardwareVersion: 15}}
    expect: {verdict: deny, rule: vm-hardware-newer}

  - name: a VSphereMachine keeps its image
    stored: {file: objects/virtual-machines.yaml, kind: VSphereMachine}
    mergePatch: {spec: {imageName: ubuntu-24.04}}
    expect: {verdict: deny, rule: machine-identity}

  - name: on a Supervisor, the provider runs under another account
    stored: *newer
    user: system:serviceaccount:svc-tkg-domain-c8:default
    mergePatch: {spec: {imageName: ubuntu-22.04, powerOffMode: Hard}}
    expect:
      verdict: revert
      exception: capv
      revertedTo: {spec.imageName: vmi-0a1b2c, spec.powerOffMode: Hard}

  - name: another account in that namespace is not the provider
    stored: *newer
    user: system:serviceaccount:svc-tkg-domain-c8:builder
    mergePatch: {spec: {imageName: ubuntu-22.04}}
    expect: {verdict: deny, rule: vm-identity-newer}

  - name: the provider fills in a resource policy that an older machine lacks
    stored: *newer
    user: system:serviceaccount:svc-tkg-domain-c8:default
    mergePatch: {spec: {reserved: {resourcePolicyName: dev}}}
    expect: {verdict: revert, revertedTo: {spec.reserved.resourcePolicyName: null}}

  - name: one request can power a machine off and raise its hardware version
    mergePatch: {spec: {powerState: poweredOff, minHardwareVersion: 19}}
    expect: allow

  - name: it can in a newer version too
    stored: *newer
    mergePatch: {spec: {powerState: PoweredOff, minHardwareVersion: 19}}
    expect: allow

  - name: a machine that is off can get its first hardware version
    stored: *newer
    storedWith: {spec: {powerState: PoweredOff, minHardwareVersion: null}}
    mergePatch: {spec: {minHardwareVersion: 19}}
    expect: allow

  - name: to suspend a machine is not to power it off
    stored: *newer
    mergePatch: {spec: {powerState: Suspended, minHardwareVersion: 19}}
    expect: {verdict: deny, rule: vm-hardware-newer}

  - name: the request that powers it off cannot lower the hardware version
    stored: *newer
    mergePatch: {spec: {powerState: PoweredOff, minHardwareVersion: 15}}
    expect: {verdict: deny, rule: vm-hardware-newer}

  - name: where resizing is on, the class can change
    mergePatch: &resized
      metadata:
        annotations: {vmoperator.vmware.com/last-resized-vm-class: '{"name":"small"}'}
      spec: {className: large}
    expect: allow

  - name: a resize passes in a newer version too
    stored: *newer
    mergePatch: *resized
    expect: allow

  - name: a failover clears the image
    stored: *newer
    storedWith: {spec: {image: {kind: VirtualMachineImage, name: vmi-0a1b2c}}}
    mergePatch:
      metadata: &failed-over
        annotations: {vmoperator.vmware.com/failed-over-vm: ""}
      spec: {imageName: null, image: null}
    expect: allow

  - name: a failover passes as v1alpha1 too
    mergePatch: {metadata: *failed-over, spec: {imageName: null}}
    expect: allow

  - name: a failover does not swap the image
    stored: *newer
    mergePatch: {metadata: *failed-over, spec: {imageName: ubuntu-24.04}}
    expect: {verdict: deny, path: spec.imageName}

  - name: a typed Go client drops empty strings, and writes an empty struct
    stored: *newer
    storedWith: {spec: {storageClass: "", biosUUID: ""}}
    mergePatch: {spec: {storageClass: null, biosUUID: null, reserved: {}}}
    expect: allow

  - name: the provider gives a VSphereMachine its ID, as a typed Go client
    stored: {file: objects/virtual-machines.yaml, kind: VSphereMachine}
    storedWith: {spec: {minHardwareVersion: ""}}
    user: system:serviceaccount:svc-tkg-domain-c8:default
    mergePatch: {spec: {providerID: "vsphere://4f2a", minHardwareVersion: null}}
    expect: allow

  - name: Velero restores a machine with its image and UUIDs
    user: system:serviceaccount:velero:velero
    create:
      apiVersion: vmoperator.vmware.com/v1alpha3
      kind: VirtualMachine
      metadata: {name: restored, namespace: clusters, labels: {velero.io/restore-name: nightly}}
      spec: {imageName: vmi-0a1b2c, className: small, biosUUID: 4f2a, instanceUUID: 9c1d}
    expect: allow

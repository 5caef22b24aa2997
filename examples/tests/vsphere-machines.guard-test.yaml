# yaml-language-server: $schema=../../test.schema.json
policy: ../settings/vsphere-machines.yaml
defaults:
  user: ann
  stored: {file: objects/virtual-machines.yaml, name: older}
  # The cluster also judges a VirtualMachine in another version, which only its operator can convert to.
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

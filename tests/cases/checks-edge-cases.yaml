- name: a quantity that does not parse equals itself
  rule: {createOnly: [{path: spec.requests, compare: quantity, allow: [increase]}]}
  old: {spec: {requests: {disk: plenty}}}
  new: {spec: {requests: {disk: plenty}}}
  expect: allow

- name: an image tag with letters after the number has no order
  rule: {createOnly: [{path: spec.image, compare: imageVersion, allow: [increase]}]}
  old: {spec: {image: 'db:16.4'}}
  new: {spec: {image: 'db:17beta1'}}
  expect: deny
  names: [spec.image]

- name: an image tag with four parts has no order
  rule: {createOnly: [{path: spec.image, compare: imageVersion, allow: [increase]}]}
  old: {spec: {image: 'db:16.4'}}
  new: {spec: {image: 'db:16.4.1.2'}}
  expect: deny
  names: [spec.image]

- name: an image with no version equals only itself
  rule: {createOnly: [{path: spec.image, compare: imageVersion, allow: [increase]}]}
  old: {spec: {image: 'db:latest'}}
  new: {spec: {image: 'mirror/db:latest'}}
  expect: deny
  names: [spec.image]

- name: maxStep measures quantities in different units
  rule:
    createOnly:
      - {path: spec.members, allow: [increase, decrease], maxStep: 2}
      - {path: spec.disk, compare: quantity, allow: [increase], maxStep: 100Gi}
  old: {spec: {disk: 1000Gi}}
  new: {spec: {disk: 1Ti}}
  expect: allow

- name: maxStep minor allows a patch release
  rule: {createOnly: [{path: spec.version, compare: version, allow: [increase], maxStep: minor}]}
  old: {spec: {version: 1.30.2}}
  new: {spec: {version: 1.30.9}}
  expect: allow

- name: maxStep counts a pre-release as its release
  rule: {createOnly: [{path: spec.version, compare: version, allow: [increase], maxStep: minor}]}
  old: {spec: {version: 1.30.2}}
  new: {spec: {version: 1.32.0-rc1}}
  expect: deny
  names: [spec.version]

- name: a pre-release is still below its release under maxStep
  rule: {createOnly: [{path: spec.version, compare: version, allow: [increase], maxStep: minor}]}
  old: {spec: {version: 1.31.0}}
  new: {spec: {version: 1.31.0-rc1}}
  expect: deny
  names: [spec.version]

- name: maxStep denies an increase between numbers that it cannot measure
  rule: {createOnly: [{path: spec.version, compare: version, allow: [increase], maxStep: minor}]}
  old: {spec: {version: 1}}
  new: {spec: {version: 2}}
  expect: deny
  names: [spec.version]

- name: maxStep major allows a minor release of an image
  rule: {createOnly: [{path: spec.image, compare: imageVersion, allow: [increase], maxStep: major}]}
  old: {spec: {image: 'db:15.1'}}
  new: {spec: {image: 'db:15.9'}}
  expect: allow

- name: maxStep major allows the next major version of an image
  rule: {createOnly: [{path: spec.image, compare: imageVersion, allow: [increase], maxStep: major}]}
  old: {spec: {image: 'db:15.1'}}
  new: {spec: {image: 'db:16.9'}}
  expect: allow

- name: maxStep major denies skipping a major version of an image
  rule: {createOnly: [{path: spec.image, compare: imageVersion, allow: [increase], maxStep: major}]}
  old: {spec: {image: 'db:15.9'}}
  new: {spec: {image: 'db:17.0'}}
  expect: deny
  names: [spec.image]

- name: a second item with the same key needs change
  rule: {createOnly: [{path: 'spec.disks[name=*].size', allow: [set]}]}
  old: {spec: {disks: [{name: a, size: 1}]}}
  new: {spec: {disks: [{name: a, size: 1}, {name: a}]}}
  expect: deny
  names: ['spec.disks[name=a]']

- name: set allows a new key under a final wildcard
  rule: {createOnly: [{path: spec.tags.*, allow: [set]}]}
  old: {spec: {tags: {a: x}}}
  new: {spec: {tags: {a: x, b: x}}}
  expect: allow

- name: set does not allow removing a key under a final wildcard
  rule: {createOnly: [{path: spec.tags.*, allow: [set]}]}
  old: {spec: {tags: {a: x}}}
  new: {spec: {tags: {}}}
  expect: deny
  names: [spec.tags.a]

- name: a glob in a transition is case-sensitive
  rule:
    createOnly:
      - path: spec.stage
        allow: [set]
        transitions:
          - {from: Queued, to: [Running, Cancelled]}
          - {from: Running, to: [Done, Failed*]}
          - {from: '*', to: Archived}
  old: {spec: {stage: Running}}
  new: {spec: {stage: failedTwice}}
  expect: deny
  names: [spec.stage]

- name: a lone star in a transition matches a number
  rule:
    createOnly:
      - path: spec.stage
        allow: [set]
        transitions:
          - {from: Queued, to: [Running, Cancelled]}
          - {from: Running, to: [Done, Failed*]}
          - {from: '*', to: Archived}
  old: {spec: {stage: 7}}
  new: {spec: {stage: Archived}}
  expect: allow

- name: a transition does not match a list
  rule:
    createOnly:
      - path: spec.stage
        allow: [set]
        transitions:
          - {from: Queued, to: [Running, Cancelled]}
          - {from: Running, to: [Done, Failed*]}
          - {from: '*', to: Archived}
  old: {spec: {stage: [Queued]}}
  new: {spec: {stage: Archived}}
  expect: deny
  names: [spec.stage]

- name: a transition starts from the default, and uses compare
  rule:
    createOnly:
      - path: spec.encryption
        default: none
        compare: ignoreCase
        transitions: [{from: none, to: aes}]
  old: {}
  new: {spec: {encryption: AES}}
  expect: allow

- name: an unlisted transition from the default is denied
  rule:
    createOnly:
      - path: spec.encryption
        default: none
        compare: ignoreCase
        transitions: [{from: none, to: aes}]
  old: {}
  new: {spec: {encryption: des}}
  expect: deny
  names: [spec.encryption]

- name: an unlisted transition back to the default is denied
  rule:
    createOnly:
      - path: spec.encryption
        default: none
        compare: ignoreCase
        transitions: [{from: none, to: aes}]
  old: {spec: {encryption: aes}}
  new: {}
  expect: deny
  names: [spec.encryption]

- name: removing a parent unsets its fields
  rule: {createOnly: [spec.volume]}
  old: {spec: {volume: {name: a}}}
  new: {}
  expect: deny
  names: [spec.volume.name]

- name: zeroIsUnset ignores a new empty string in a map
  rule: {createOnly: [{path: spec.boot, zeroIsUnset: true}]}
  old: {spec: {boot: {disk: a}}}
  new: {spec: {boot: {disk: a, label: ''}}}
  expect: allow

- name: emptyIsValue treats an empty list as already set
  rule: {createOnly: [{path: [spec.className, spec.peers], allow: [set], emptyIsValue: true}]}
  old: {spec: {peers: []}}
  new: {spec: {peers: [a]}}
  expect: deny
  names: ['spec.peers[0]']

- name: emptyIsValue needs unset to remove an empty list
  rule: {createOnly: [{path: [spec.className, spec.peers], allow: [set], emptyIsValue: true}]}
  old: {spec: {peers: []}}
  new: {spec: {}}
  expect: deny
  names: [spec.peers]

- name: set is allowed if a field and its defaultFrom were both unset
  rule: {createOnly: [{path: 'spec.ports[name=*].target', defaultFrom: {item: port}, allow: [set]}]}
  old: {spec: {ports: [{name: a}]}}
  new: {spec: {ports: [{name: a, target: 81}]}}
  expect: allow

- name: set is denied if the defaultFrom field had a value
  rule: {createOnly: [{path: 'spec.ports[name=*].target', defaultFrom: {item: port}, allow: [set]}]}
  old: {spec: {ports: [{name: a, port: 80}]}}
  new: {spec: {ports: [{name: a, port: 80, target: 81}]}}
  expect: deny
  names: ['spec.ports[name=a].target']

- name: defaultFrom does not apply in a new item
  rule: {createOnly: [{path: 'spec.ports[name=*].target', defaultFrom: {item: port}, allow: [set]}]}
  old: {spec: {ports: []}}
  new: {spec: {ports: [{name: a, port: 80}]}}
  expect: allow

- name: defaults do not chain
  rule:
    createOnly:
      - {path: spec.hostname, defaultFrom: {path: spec.machine}}
      - {path: spec.machine, default: main}
  old: {spec: {}}
  new: {spec: {hostname: main}}
  expect: deny
  names: [spec.hostname]

- name: a revert removes a field that differs from its defaultFrom
  rule:
    createOnly: [{path: spec.hostname, defaultFrom: {path: spec.machine}}]
    action: revert
  old: {spec: {machine: a}}
  new: {spec: {machine: a, hostname: b}}
  expect: revert
  result: {spec: {machine: a}}

- name: a change to the defaultFrom field cannot be reverted
  rule:
    createOnly: [{path: spec.hostname, defaultFrom: {path: spec.machine}}]
    action: revert
  old: {spec: {machine: a}}
  new: {spec: {machine: b}}
  expect: deny
  names: [spec.hostname]

- name: denyDelete admits deleting a terminating object
  rule:
    denyDelete: true
    when: [{path: metadata.labels.tier, in: [critical]}]
    createOnly: [metadata.labels.tier]
  old: {metadata: {labels: {tier: critical}, deletionTimestamp: '2026-01-01T00:00:00Z'}}
  expect: allow

- name: an empty name is not a reference
  rule:
    references:
      - {path: spec.secretRef, targets: [{apiVersion: v1, kind: Secret}], required: true}
      - {path: spec.configRefs, targets: [{apiVersion: v1, kind: ConfigMap}]}
  new: {spec: {secretRef: ''}}
  expect: allow

- name: a required reference to another namespace is denied
  rule:
    references:
      - {path: spec.secretRef, targets: [{apiVersion: v1, kind: Secret}], required: true}
      - {path: spec.configRefs, targets: [{apiVersion: v1, kind: ConfigMap}]}
  cluster: {objects: [{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: dev}}]}
  new: {spec: {secretRef: {name: a, namespace: other}}}
  expect: deny
  names: [spec.secretRef]

- name: another copy of an existing reserved key is denied
  rule:
    escapeHatches: [{path: spec.extraArgs, reserved: [--etcd-*], shadows: {--secure-port: port}}]
  old: {spec: {extraArgs: [--etcd-servers=a]}}
  new: {spec: {extraArgs: [--etcd-servers=a, --etcd-servers=a]}}
  expect: deny
  names: ['spec.extraArgs[1]']

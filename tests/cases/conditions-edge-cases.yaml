- name: a condition reads the stored object on DELETE
  rule:
    when: [{path: metadata.labels.tier, in: [critical]}]
    createOnly: [spec.class]
    denyDelete: true
  old: {metadata: {labels: {tier: critical}}}
  expect: deny
  text: 'r: this object is protected: cannot delete it.'

- name: one listed item makes a condition true
  rule:
    when: [{path: 'spec.modes[*]', in: [shared]}]
    denyDelete: true
  old: {spec: {modes: [local, shared]}}
  expect: deny
  text: 'r: this object is protected: cannot delete it.'

- name: a condition is false if no item is listed
  rule:
    when: [{path: 'spec.modes[*]', in: [shared]}]
    denyDelete: true
  old: {spec: {modes: [local]}}
  expect: allow

- name: notIn is true for an empty list
  rule:
    when: [{path: 'spec.disks[*].type', notIn: [scratch]}]
    denyDelete: true
  old: {spec: {disks: []}}
  expect: deny
  text: 'r: this object is protected: cannot delete it.'

- name: two unset fields are not the same
  rule:
    when: [{path: spec.primary, from: incoming, notSameAs: {path: status.standby}}]
    createOnly: [spec.primary]
  old: {spec: {primary: a}}
  new: {spec: {}}
  expect: deny
  names: [spec.primary]

- name: sets are the same in any order
  rule:
    when: [{path: 'spec.zones[=*]', notSameAs: {path: 'status.zones[=*]'}}]
    createOnly: [spec.version]
  old: {spec: {zones: [a, b]}, status: {zones: [b, a]}}
  new: {spec: {version: v2}}
  expect: allow

- name: sets with one item in common are not the same
  rule:
    when: [{path: 'spec.zones[=*]', notSameAs: {path: 'status.zones[=*]'}}]
    createOnly: [spec.version]
  old: {spec: {zones: [a, b]}, status: {zones: [a]}}
  new: {spec: {version: v2}}
  expect: deny
  names: [spec.version]

- name: two empty sets are the same
  rule:
    when: [{path: 'spec.zones[=*]', notSameAs: {path: 'status.zones[=*]'}}]
    createOnly: [spec.version]
  old: {spec: {zones: []}}
  new: {spec: {version: v2}}
  expect: allow

- name: changed uses compare
  rule:
    when: [{path: spec.version, compare: version, changed: true}]
    createOnly: [spec.size]
  old: {spec: {version: v1, size: 1}}
  new: {spec: {version: 1.0.0, size: 2}}
  expect: allow

- name: changed is false for spec in a status request
  rule:
    when: [{path: spec.host, changed: false}]
    createOnly: [status.address]
  request: {subResource: status}
  old: {spec: {host: a}, status: {address: a}}
  new: {spec: {host: b}, status: {address: b}}
  expect: deny
  names: [status.address]

- name: createOnly applies if a mutable entry compares with an unset field
  rule:
    createOnly: [{path: spec.size, compare: quantity, allow: [increase]}]
    mutable:
      - path: spec.size
        when: [{path: spec.size, from: incoming, compare: quantity, atLeast: {path: status.size}}]
  old: {spec: {size: 8Gi}}
  new: {spec: {size: 80Gi}}
  expect: allow

- name: ownership applies if the condition of a mutable entry is false
  rule:
    ownership: [spec.size]
    mutable: [{path: spec.size, when: [{path: metadata.labels.managed, in: ['false']}]}]
  old: {spec: {size: 1}}
  oldOwners: {helm: {'f:spec': {'f:size': {}}}}
  new: {spec: {size: 2}}
  newOwners: {kubectl: {'f:spec': {'f:size': {}}}}
  expect: deny
  names: [spec.size]

- name: a mutable entry whose condition is true wins over ownership
  rule:
    ownership: [spec.size]
    mutable: [{path: spec.size, when: [{path: metadata.labels.managed, in: ['false']}]}]
  old: {metadata: {labels: {managed: 'false'}}, spec: {size: 1}}
  oldOwners: {helm: {'f:spec': {'f:size': {}}}}
  new: {spec: {size: 2}}
  newOwners: {kubectl: {'f:spec': {'f:size': {}}}}
  expect: allow

- name: item reads a new element from the incoming object
  rule:
    createOnly: [{path: 'spec.disks[name=*]', when: [{item: locked, in: [true]}]}]
    mutable: ['spec.disks[name=*].locked']
  old: {spec: {disks: []}}
  new: {spec: {disks: [{name: a, locked: true}]}}
  expect: deny
  names: ['spec.disks[name=a]']

- name: an entry applies if its condition is true for either of two items with one key
  rule:
    createOnly: [{path: 'spec.disks[name=*]', when: [{item: locked, in: [true]}]}]
    mutable: ['spec.disks[name=*].locked']
  old: {spec: {disks: [{name: a, locked: true}]}}
  new: {spec: {disks: [{name: a, locked: true}, {name: a}]}}
  expect: deny
  names: ['spec.disks[name=a]']

- name: a new item is mutable if its condition is true
  rule:
    createOnly: [spec.disks]
    mutable: [{path: 'spec.disks[name=*]', when: [{item: type, in: [scratch]}]}]
  old: {spec: {disks: [{name: a, type: data}]}}
  new: {spec: {disks: [{name: a, type: data}, {name: b, type: scratch}]}}
  expect: allow

- name: a mutable entry needs its condition to be true for both items with one key
  rule:
    createOnly: [spec.disks]
    mutable: [{path: 'spec.disks[name=*]', when: [{item: type, in: [scratch]}]}]
  old: {spec: {disks: [{name: a, type: data}]}}
  new: {spec: {disks: [{name: a, type: data}, {name: a, type: scratch}]}}
  expect: deny
  names: ['spec.disks[name=a]']

- name: an existing reference is skipped if its item condition was true
  rule:
    references:
      - path: 'spec.mounts[*].secret'
        targets: [{apiVersion: v1, kind: Secret}]
        required: true
        when: [{item: optional, notIn: [true]}]
  old: {spec: {mounts: [{secret: a}]}}
  new: {spec: {mounts: [{secret: a, mode: ro}]}}
  expect: allow

- name: a rule is skipped if no version is below the bound
  rule:
    when:
      - {path: 'spec.versions[*]', compare: version, below: '2.0'}
      - {path: spec.pinned, in: [true]}
    denyDelete: true
  old: {spec: {pinned: true, versions: [v3]}}
  expect: allow

- name: a rule applies if a version without an order leaves its condition undecided
  rule:
    when:
      - {path: 'spec.versions[*]', compare: version, below: '2.0'}
      - {path: spec.pinned, in: [true]}
    denyDelete: true
  old: {spec: {pinned: true, versions: [v3, edge]}}
  expect: deny
  names: [this object]
  says: [could not be decided]

- name: one value makes a condition true although another has no order
  rule:
    when:
      - {path: 'spec.versions[*]', compare: version, below: '2.0'}
      - {path: spec.pinned, in: [true]}
    denyDelete: true
  old: {spec: {pinned: true, versions: [v1, edge]}}
  expect: deny
  text: 'r: this object is protected: cannot delete it.'

- name: a false condition wins over an undecided one
  rule:
    when:
      - {path: 'spec.versions[*]', compare: version, below: '2.0'}
      - {path: spec.pinned, in: [true]}
    denyDelete: true
  old: {spec: {pinned: false, versions: [edge]}}
  expect: allow

- name: the entry whose condition is true applies
  rule:
    createOnly:
      - path: spec.size
        allow: [increase]
        when: [{path: spec.engine, compare: version, atLeast: '5'}]
      - {path: spec.size, allow: [decrease]}
    mutable: [{path: spec.size, when: [{path: spec.engine, compare: version, below: '2'}]}]
  old: {spec: {engine: v5, size: 2}}
  new: {spec: {size: 3}}
  expect: allow

- name: the plain entry applies if every condition is false
  rule:
    createOnly:
      - path: spec.size
        allow: [increase]
        when: [{path: spec.engine, compare: version, atLeast: '5'}]
      - {path: spec.size, allow: [decrease]}
    mutable: [{path: spec.size, when: [{path: spec.engine, compare: version, below: '2'}]}]
  old: {spec: {engine: v4, size: 2}}
  new: {spec: {size: 1}}
  expect: allow

- name: the mutable entry applies if only its condition is true
  rule:
    createOnly:
      - path: spec.size
        allow: [increase]
        when: [{path: spec.engine, compare: version, atLeast: '5'}]
      - {path: spec.size, allow: [decrease]}
    mutable: [{path: spec.size, when: [{path: spec.engine, compare: version, below: '2'}]}]
  old: {spec: {engine: v1, size: 2}}
  new: {spec: {size: 3}}
  expect: allow

- name: an undecided createOnly entry applies
  rule:
    createOnly:
      - path: spec.size
        allow: [increase]
        when: [{path: spec.engine, compare: version, atLeast: '5'}]
      - {path: spec.size, allow: [decrease]}
    mutable: [{path: spec.size, when: [{path: spec.engine, compare: version, below: '2'}]}]
  old: {spec: {engine: edge, size: 2}}
  new: {spec: {size: 1}}
  expect: deny
  names: [spec.size]

- name: an undecided mutable entry is skipped, and the plain entry applies too
  rule:
    createOnly:
      - path: spec.size
        allow: [increase]
        when: [{path: spec.engine, compare: version, atLeast: '5'}]
      - {path: spec.size, allow: [decrease]}
    mutable: [{path: spec.size, when: [{path: spec.engine, compare: version, below: '2'}]}]
  old: {spec: {engine: edge, size: 2}}
  new: {spec: {size: 3}}
  expect: deny
  names: [spec.size]

- name: a condition reads the object that a field names
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: {path: spec.pool.name}}
        path: spec.locked
        in: [true]
    denyDelete: true
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Pool
        metadata: {name: a, namespace: dev}
        spec: {locked: true}
  old: {spec: {pool: {name: a}}}
  expect: deny
  text: 'r: this object is protected: cannot delete it.'

- name: a path is unset in an object that does not exist
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: {path: spec.pool.name}}
        path: spec.locked
        in: [true]
    denyDelete: true
  old: {spec: {pool: {name: a}}}
  expect: allow

- name: a path is unset in an object whose name is unset
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: {path: spec.pool.name}}
        path: spec.locked
        in: [true]
    denyDelete: true
  old: {}
  expect: allow

- name: a condition on a kind that is not installed is undecided
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: {path: spec.pool.name}}
        path: spec.locked
        in: [true]
    denyDelete: true
  cluster: {fails: {example.com/v1/Pool: Cannot find resource example.com/v1/Pool}}
  old: {spec: {pool: {name: a}}}
  expect: deny
  names: [this object]
  says: [could not be decided]

- name: a condition whose name selects several values is undecided
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: {path: spec.pool.name}}
        path: spec.locked
        in: [true]
    denyDelete: true
  old: {spec: {pool: [{name: a}, {name: b}]}}
  expect: deny
  names: [this object]
  says: [could not be decided]

- name: a condition whose name is invalid is undecided
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: {path: spec.pool.name}}
        path: spec.locked
        in: [true]
    denyDelete: true
  old: {spec: {pool: {name: a/b}}}
  expect: deny
  names: [this object]
  says: [could not be decided]

- name: a condition whose lookup fails gives code 500
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: {path: spec.pool.name}}
        path: spec.locked
        in: [true]
    denyDelete: true
  cluster: {fails: {example.com/v1/Pool: 'ServiceError: client error (Connect)'}}
  old: {spec: {pool: {name: a}}}
  expect: deny
  code: 500
  names: [this object]
  says: [could not be decided]

- name: a violation is reverted if the lookup succeeds
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: main}
        path: spec.locked
        in: [true]
    createOnly: [spec.size]
    action: revert
  cluster:
    objects:
      - apiVersion: example.com/v1
        kind: Pool
        metadata: {name: main, namespace: dev}
        spec: {locked: true}
  old: {spec: {size: 1}}
  new: {spec: {size: 2}}
  expect: revert
  result: {spec: {size: 1}}

- name: a violation is reverted if the kind is not installed
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: main}
        path: spec.locked
        in: [true]
    createOnly: [spec.size]
    action: revert
  cluster: {fails: {example.com/v1/Pool: Cannot find resource example.com/v1/Pool}}
  old: {spec: {size: 1}}
  new: {spec: {size: 2}}
  expect: revert
  result: {spec: {size: 1}}

- name: a violation is denied instead of reverted if the lookup fails
  rule:
    when:
      - object: {apiVersion: example.com/v1, kind: Pool, name: main}
        path: spec.locked
        in: [true]
    createOnly: [spec.size]
    action: revert
  cluster: {fails: {example.com/v1/Pool: 'ServiceError: client error (Connect)'}}
  old: {spec: {size: 1}}
  new: {spec: {size: 2}}
  expect: deny
  code: 500
  names: [spec.size]

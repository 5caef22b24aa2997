- name: items without the key field are paired in order
  rule: {createOnly: ['spec.args[*]', 'spec.ports[name=*]', 'spec.zones[=*]']}
  old: {spec: {ports: [{port: 1}, {port: 2}]}}
  new: {spec: {ports: [{port: 2}, {port: 1}]}}
  expect: deny
  names: ['spec.ports[0].port', 'spec.ports[1].port']

- name: compare pairs the items of a set if the path ends at them
  rule: {createOnly: [{path: ['spec.macs[=*]', 'spec.nics[name=*].mac'], compare: ignoreCase}]}
  old: {spec: {macs: [aa]}}
  new: {spec: {macs: [AA]}}
  expect: allow

- name: compare does not pair items by key if the path continues
  rule: {createOnly: [{path: ['spec.macs[=*]', 'spec.nics[name=*].mac'], compare: ignoreCase}]}
  old: {spec: {nics: [{name: a, mac: x}]}}
  new: {spec: {nics: [{name: A, mac: x}]}}
  expect: deny
  names: ['spec.nics[name=A].mac', 'spec.nics[name=a].mac']

- name: a glob in a set is case-sensitive
  rule: {createOnly: [{path: 'metadata.finalizers[=example.com/*]', allow: [add]}]}
  old: {metadata: {finalizers: [Example.com/backup]}}
  new: {}
  expect: allow

- name: a mutable path pairs a list for a broader entry
  rule:
    createOnly: [spec, {path: spec.providerID, allow: [set]}]
    mutable: [spec.tags, 'spec.containers[name=*].image']
  old: {spec: {containers: [{name: a}, {name: b}]}}
  new: {spec: {containers: [{name: b}, {name: a}]}}
  expect: allow

- name: a plain wildcard applies to the items that no narrower path selects
  rule:
    createOnly: ['spec.features[=*]', 'spec.features[=beta-storage]']
    mutable: ['spec.features[=beta-*]']
  old: {spec: {features: [tls]}}
  new: {spec: {features: [tls, audit]}}
  expect: deny
  names: ['spec.features[1]']

- name: a glob in a set wins over a plain wildcard
  rule:
    createOnly: ['spec.features[=*]', 'spec.features[=beta-storage]']
    mutable: ['spec.features[=beta-*]']
  old: {spec: {features: [tls]}}
  new: {spec: {features: [tls, beta-ui]}}
  expect: allow

- name: a literal in a set wins over a glob
  rule:
    createOnly: ['spec.features[=*]', 'spec.features[=beta-storage]']
    mutable: ['spec.features[=beta-*]']
  old: {spec: {features: [tls]}}
  new: {spec: {features: [tls, beta-storage]}}
  expect: deny
  names: ['spec.features[1]']

- name: an empty parent of a mutable field is unset
  rule:
    createOnly: [spec]
    mutable: [spec.network.tags]
  old: {spec: {}}
  new: {spec: {network: {}}}
  expect: allow

# Changes of a custom resource's spec under a rule with these checks. The policy admits each "permitted"
# one, and the filter does not send it. The policy denies each "violating" one.
- name: set
  rule: {createOnly: [{path: spec.network.id, allow: [set]}]}
  permitted:
    - [{}, {network: {id: a}}]
    - [{network: {id: ""}}, {network: {id: a}}]
    - [{network: {id: []}}, {network: {id: {a: 1}}}]
  violating:
    - [{network: {id: a}}, {network: {id: b}}]
    - [{network: {id: a}}, {}]
    - [{network: {id: ""}}, {}]
    - [{network: []}, {network: [{id: a}]}]
- name: set, for several fields
  rule: {createOnly: [{path: [spec.a, spec.b, spec.c], allow: [set], zeroIsUnset: true}]}
  permitted:
    - [{a: 1, b: 0}, {a: 1, b: 2, c: x}]
  violating:
    - [{a: 1, b: 0}, {a: 2, b: 2}]
- name: set, inside a frozen spec
  rule: {createOnly: [spec, {path: spec.providerID, allow: [set]}]}
  permitted:
    - [{zone: a}, {zone: a, providerID: p}]
  violating:
    - [{zone: a}, {zone: b, providerID: p}]
- name: unset
  rule: {createOnly: [{path: spec.paused, allow: [unset]}]}
  permitted:
    - [{paused: true}, {}]
  violating:
    - [{}, {paused: true}]
    - [{paused: true}, {paused: false}]
- name: change
  rule: {createOnly: [{path: spec.owner, allow: [change]}]}
  permitted:
    - [{owner: a}, {owner: b}]
  violating:
    - [{owner: a}, {owner: []}]
- name: increase a number
  rule: {createOnly: [{path: spec.size, allow: [increase]}]}
  permitted:
    - [{size: 1}, {size: 2}]
    - [{size: 1}, {size: 1.5}]
    - [{size: {a: 1, b: 1}}, {size: {a: 1, b: 2}}]
  violating:
    - [{size: 2}, {size: 1}]
    - [{size: "1"}, {size: "2"}]
    - [{}, {size: 1}]
    - [{size: {a: 1}}, {size: {b: 2}}]
    - [{size: 9007199254740993}, {size: 9007199254740992.0}]
- name: decrease, where an increase has a limit
  rule: {createOnly: [{path: spec.size, allow: [increase, decrease], maxStep: 1}]}
  permitted:
    - [{size: 5}, {size: 1}]
  violating:
    - [{size: 1}, {size: 5}]
- name: increase a quantity
  rule: {createOnly: [{path: spec.requests, compare: quantity, allow: [increase]}]}
  permitted:
    - [{requests: 900Mi}, {requests: 1Gi}]
    - [{requests: 1Gi}, {requests: 1024Mi}]
    - [{requests: {disk: 1.5Ti, cpu: 2}}, {requests: {disk: 2Ti, cpu: 2500m}}]
  violating:
    - [{requests: 1Gi}, {requests: 1G}]
    - [{requests: plenty}, {requests: 1Gi}]
    - [{requests: 20Ei}, {requests: 10E}]
    - [{requests: "1.0000000002"}, {requests: "1.0000000001"}]
    - [{requests: {disk: 1Gi, cpu: 2}}, {requests: {disk: 2Gi, cpu: 500m}}]
- name: add to a keyed list, inside a frozen spec
  rule: {createOnly: [spec, {path: "spec.ports[port=*]", allow: [add]}]}
  permitted:
    - [{}, {ports: [{port: 80}]}]
    - [{ports: [{port: 80}, {port: 90}]}, {ports: [{port: 80}, {port: 85}, {port: 90}]}]
  violating:
    - [{ports: [{port: 80}]}, {ports: [{port: 85}]}]
    - [{ports: [{port: 80}]}, {ports: [{port: 80, name: a}, {port: 85}]}]
    - [{ports: [{port: 80}]}, {ports: [{port: 80}, {port: "80"}]}]
    - [{ports: a}, {ports: b}]
- name: add and grow in a keyed list
  rule: {createOnly: [{path: "spec.disks[name=*].size", compare: quantity, allow: [add, increase]}]}
  permitted:
    - [{disks: [{name: a, size: 1Gi}]}, {disks: [{name: b, size: 1Mi}, {name: a, size: 2Gi}]}]
  violating:
    - [{disks: [{name: a, size: 2Gi}]}, {disks: [{name: b, size: 3Gi}, {name: a, size: 1Gi}]}]
    - [{disks: [{name: a, size: 1Gi}]}, {disks: [{name: a, size: 1Gi}, {name: a, size: 2Gi}]}]
    - [{disks: [{name: a}]}, {disks: [{name: a, size: 1Gi}]}]
- name: add to a set
  rule: {createOnly: [{path: "spec.zones[=*]", allow: [add]}]}
  permitted:
    - [{zones: [b]}, {zones: [a, b, c]}]
  violating:
    - [{zones: [a, b]}, {zones: [a, c]}]
    - [{zones: [a]}, {zones: [a, a]}]
- name: remove some items of a set
  rule: {createOnly: [{path: "spec.holds[=legal/*]", allow: [remove]}]}
  permitted:
    - [{holds: [legal/a, legal/b]}, {holds: [legal/b, other]}]
  violating:
    - [{holds: [other]}, {holds: [other, legal/a]}]
- name: append to a list
  rule: {createOnly: [{path: "spec.log[*]", allow: [add]}]}
  permitted:
    - [{log: [a]}, {log: [a, b]}]
  violating:
    - [{log: [a]}, {log: [b, a]}]
- name: add to a map
  rule: {createOnly: [{path: spec.tags.*, allow: [add]}]}
  permitted:
    - [{tags: {a: x}}, {tags: {a: x, b: x}}]
  violating:
    - [{tags: {a: x}}, {tags: {a: z, b: x}}]
    - [{tags: {a: x}}, {}]
- name: add and grow in a map
  rule: {createOnly: [{path: spec.quotas.*, allow: [add, increase]}]}
  permitted:
    - [{quotas: {a: 1}}, {quotas: {a: 2, b: 0}}]
  violating:
    - [{quotas: {a: 2}}, {quotas: {a: 1, b: 3}}]
- name: grow in a list that is paired by position
  rule: {createOnly: [{path: "spec.disks[*].size", allow: [increase]}]}
  permitted:
    - [{disks: [{size: 1}, {size: 5}]}, {disks: [{size: 2}, {size: 5}]}]
  violating:
    - [{disks: [{size: 1}, {size: 5}]}, {disks: [{size: 5}, {size: 1}]}]
- name: a wildcard as the first step
  rule: {createOnly: [{path: '["s*"].size', allow: [increase]}]}
  permitted:
    - [{size: 1}, {size: 2}]
  violating:
    - [{size: 2}, {size: 1}]

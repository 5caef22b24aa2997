# Which requests a rule matches.

- name: kinds and groups are globs
  rule: {apiGroups: "*.com", kinds: Wid*, createOnly: spec.a}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: globs are case-sensitive
  rule: {kinds: WIDGET, createOnly: spec.a}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: the core group is no other group
  rule: {apiGroups: "", createOnly: spec.a}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: another version
  rule: {apiVersions: v2, createOnly: spec.a}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: the version sent counts and not the one asked for
  rule: {apiVersions: v1, createOnly: spec.a}
  request: {requestKind: {group: example.com, version: v2, kind: Widget}}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: a namespace that matches
  rule: {namespaces: [prod, d*], createOnly: spec.a}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: another namespace
  rule: {namespaces: prod, createOnly: spec.a}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: a cluster-scoped object's namespace is empty
  rule: {namespaces: "", createOnly: spec.a}
  request: {namespace: null}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: a Namespace's namespace is its name
  rule: {apiGroups: "", kinds: Namespace, namespaces: prod, forbidden: spec.a}
  new: {apiVersion: v1, kind: Namespace, metadata: {name: prod, namespace: null}, spec: {a: 1}}
  expect: deny
  names: [spec.a]

- name: another name
  rule: {names: other, createOnly: spec.a}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: generateName stands in for a name
  rule: {names: web-*, forbidden: spec.a}
  new: {metadata: {name: null, generateName: web-}, spec: {a: 1}}
  expect: deny
  names: [spec.a]

- name: deleting a collection names each stored object
  rule: {names: w, denyDelete: true}
  request: {name: null}
  old: {spec: {a: 1}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a terminating object may be deleted again
  rule: {denyDelete: true}
  old: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}}
  expect: allow

- name: denyDelete exempts no controller
  rule: {denyDelete: true}
  request: {userInfo: {username: "system:serviceaccount:kube-system:generic-garbage-collector"}}
  old: {spec: {a: 1}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: denyDelete leaves updates alone
  rule: {denyDelete: true}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: a DELETE without its object is still guarded
  rule: {denyDelete: true, when: [{path: spec.a, in: [5]}]}
  request: {oldObject: null}
  old: {spec: {a: 1}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: CONNECT is always admitted
  rule: {createOnly: spec, forbidden: spec}
  request: {operation: CONNECT}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: a rule can only add restrictions
  rules: [{name: a, createOnly: spec, mutable: spec.a}, {name: b, createOnly: spec.a}]
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  text: "b: spec.a is create-only: cannot change 1 to 2."

- name: an unset value is in no list
  rule: {createOnly: spec.a, when: [{path: spec.tier, in: [null, ""]}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: so notIn holds for it
  rule: {createOnly: spec.a, when: [{path: spec.tier, notIn: x}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: notIn fails for a listed value
  rule: {createOnly: spec.a, when: [{path: spec.a, notIn: [1.0]}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: a string is not a number
  rule: {createOnly: spec.a, when: [{path: spec.a, in: ["1"]}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: all conditions must hold
  rule: {createOnly: spec.a, when: [{path: spec.a, exists: true}, {path: spec.b, exists: true}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: an empty list does not exist
  rule: {createOnly: spec.a, when: [{path: spec.l, exists: false}]}
  old: {spec: {a: 1, l: []}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: a condition sees what the server writes
  rule: {createOnly: spec.a, when: [{path: metadata.generation, in: [3]}]}
  old: {metadata: {generation: 3}, spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: a condition on a keyed item
  rule: {createOnly: spec.a, when: [{path: "status.conditions[type=Ready].status", in: ["True"]}]}
  old:
    spec: {a: 1}
    status: {conditions: [{type: Other, status: "False"}, {type: Ready, status: "True"}]}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: from incoming
  rule: {createOnly: spec.a, when: [{path: spec.a, in: [2], from: incoming}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: CREATE has only the incoming object
  rule: {forbidden: spec.a, when: [{path: spec.a, in: [2]}]}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: DELETE has only the stored object
  rule: {denyDelete: true, when: [{path: spec.a, in: [1], from: incoming}]}
  old: {spec: {a: 1}}
  expect: deny
  text: "r: this object is protected: cannot delete it."

- name: a condition's path is not protected
  rule: {createOnly: spec.a, when: [{path: spec.lock, in: [true]}]}
  old: {spec: {a: 1, lock: true}}
  new: {spec: {a: 1}}
  expect: allow

- name: a status write's status is judged
  rule: {createOnly: status.ip}
  request: {subResource: status}
  old: {status: {ip: a}}
  new: {status: {ip: b}}
  expect: deny
  names: [status.ip]

- name: and its metadata
  rule: {createOnly: metadata.labels}
  request: {subResource: status}
  old: {}
  new: {metadata: {labels: {a: b}}}
  expect: deny
  names: [metadata.labels.a]

- name: but no check reads its spec
  rule:
    forbidden: spec.a
    escapeHatches: [{path: spec, reserved: a}]
    references: [{path: spec.s, targets: [{apiVersion: v1, kind: Secret}]}]
    ownership: spec
  request: {subResource: status}
  old: {spec: {a: 1}}
  new: {spec: {a: 2, s: gone}}
  oldOwners: {x: {"f:spec": {"f:a": {}}}}
  newOwners: {z: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: other subresources are judged like the object
  rule: {createOnly: spec.a}
  request: {subResource: resize}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: scale is a change at replicasPath
  rule: {createOnly: spec.pool, scale: {resources: widgets, replicasPath: spec.pool.size}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 5}}
  expect: deny
  text: "r: spec.pool.size is create-only: cannot change 3 to 5."

- name: scale needs the scale key
  rule: {apiGroups: "*", kinds: "*", createOnly: spec.replicas}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 5}}
  expect: allow

- name: scale of another resource
  rule: {createOnly: spec.replicas, scale: {resources: gadgets}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 5}}
  expect: allow

- name: scale is judged by createOnly alone
  rule: {forbidden: spec.replicas, scale: {resources: widgets}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 5}}
  expect: allow

- name: scale respects mutable
  rule: {createOnly: spec, mutable: spec.replicas, scale: {resources: widgets}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {replicas: 5}}
  expect: allow

- name: scaling up may be allowed
  rule: {createOnly: [{path: spec.replicas, allow: increase}], scale: {resources: widgets}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {}}
  new: {spec: {replicas: 5}}
  expect: allow

- name: an absent count is 0
  rule: {createOnly: [{path: spec.replicas, allow: increase}], scale: {resources: widgets}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {}}
  expect: deny
  names: [spec.replicas]
  says: [change 3 to 0]

- name: a negative count is 0
  rule: {createOnly: spec.replicas, scale: {resources: widgets}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: -2147483648}}
  new: {spec: {replicas: 0}}
  expect: allow

- name: a reverted scale gets its own count back
  rule:
    createOnly: spec.size
    action: revert
    scale: {resources: widgets, replicasPath: spec.size}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: 3}}
  new: {spec: {}}
  expect: revert
  result: {spec: {replicas: 3}}

- name: an unset count has the entry's default
  rule:
    createOnly: [{path: spec.size, default: 3, allow: [increase]}]
    scale: {resources: widgets, replicasPath: spec.size}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: -2147483648}}
  new: {spec: {replicas: 1}}
  expect: deny
  names: [spec.size]

- name: and may rise from it
  rule:
    createOnly: [{path: spec.replicas, default: 3, allow: increase}]
    scale: {resources: widgets}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: -2147483648}}
  new: {spec: {replicas: 4}}
  expect: allow

- name: or be written out
  rule: {createOnly: [{path: spec.replicas, default: 3}], scale: {resources: widgets}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: -2147483648}}
  new: {spec: {replicas: 3}}
  expect: allow

- name: a set-once count may be set by scaling
  rule: {createOnly: [{path: spec.replicas, allow: set}], scale: {resources: widgets}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: -2147483648}}
  new: {spec: {replicas: 2}}
  expect: allow

- name: to any other entry an unset count is 0
  rule: {createOnly: [{path: spec.replicas, allow: increase}], scale: {resources: widgets}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: -2147483648}}
  new: {spec: {replicas: 2}}
  expect: allow

- name: and so it is to an entry above
  rule: {createOnly: [{path: spec, allow: set}], scale: {resources: widgets}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: -2147483648}}
  new: {spec: {replicas: 2}}
  expect: deny
  names: [spec.replicas]
  says: [change 0 to 2]

- name: a count that stays unset has not changed
  rule: {createOnly: [{path: spec.replicas, default: 3}], scale: {resources: widgets}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: -2147483648}}
  new: {spec: {replicas: -2147483648}}
  expect: allow

- name: a stored 0 is not unset
  rule: {createOnly: [{path: spec.replicas, allow: set}], scale: {resources: widgets}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {}}
  new: {spec: {replicas: 2}}
  expect: deny
  names: [spec.replicas]

- name: a revert to no count is a denial since the API server would refuse it
  rule: {createOnly: spec.replicas, action: revert, scale: {resources: widgets}}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  old: {spec: {replicas: -2147483648}}
  new: {spec: {replicas: 2}}
  expect: deny
  names: [spec.replicas]

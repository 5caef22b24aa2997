- {name: a takeover, rule: &spec {ownership: spec}, old: &a1 {spec: {a: 1}}, new: &a2 {spec: {a: 2}}, oldOwners: &helm {helm: &a {"f:spec": {"f:a": {}}}}, newOwners: &tool {tool: *a}, expect: deny, text: 'r: spec.a is owned by "helm": "tool" cannot take it over and change 1 to 2.'}
- {name: sharing counts, rule: *spec, old: *a1, new: *a1, oldOwners: *helm, newOwners: &shared {helm: *a, tool: *a}, expect: deny, text: 'r: spec.a is owned by "helm": "tool" cannot take it over, even with the same value 1.'}
- {name: an owner may change its field, rule: *spec, old: *a1, new: *a2, oldOwners: *shared, newOwners: *tool, expect: allow}
- {name: an unowned field is free, rule: *spec, old: *a1, new: *a2, newOwners: *tool, expect: allow}
- {name: creation is free, rule: *spec, new: *a1, newOwners: *shared, expect: allow}
- {name: outside the path, rule: {ownership: spec.b}, old: *a1, new: *a2, oldOwners: *helm, newOwners: *tool, expect: allow}
- {name: ownedBy, rule: {ownership: [{path: spec, ownedBy: "argo*"}]}, old: *a1, new: *a2, oldOwners: *helm, newOwners: *tool, expect: allow}
- {name: takenBy, rule: {ownership: [{path: spec, takenBy: "pulumi*"}]}, old: *a1, new: *a2, oldOwners: *helm, newOwners: *tool, expect: allow}
- {name: two entries on one path both hold, rule: {ownership: [{path: spec, takenBy: x}, {path: spec, ownedBy: helm}]}, old: *a1, new: *a2, oldOwners: *helm, newOwners: *tool, expect: deny}
- {name: a deeper entry decides, rule: {ownership: [spec, {path: spec.a, takenBy: x}]}, old: *a1, new: *a2, oldOwners: *helm, newOwners: *tool, expect: allow}
- {name: mutable, rule: {ownership: spec, mutable: spec.a}, old: *a1, new: *a2, oldOwners: *helm, newOwners: *tool, expect: allow}
- name: entries with one name are one manager
  rule: *spec
  old: {metadata: {managedFields: [{manager: helm, operation: Update, apiVersion: v1, fieldsV1: *a}]}, spec: {a: 1}}
  new: *a2
  newOwners: *helm
  expect: allow
- {name: kubectl is one manager, rule: *spec, old: *a1, new: *a2, oldOwners: {kubectl-client-side-apply: *a}, newOwners: {kubectl: *a, kubectl-last-applied: *a}, expect: allow}
- {name: under any of its names, rule: {ownership: [{path: spec, takenBy: kubectl}]}, old: *a1, new: *a2, oldOwners: *helm, newOwners: {kubectl-client-side-apply: *a}, expect: deny}
- {name: kubectl edit is another, rule: *spec, old: *a1, new: *a2, oldOwners: {kubectl: *a}, newOwners: {kubectl-edit: *a}, expect: deny}
- {name: nobody owns nothing, rule: *spec, old: *a1, new: *a2, oldOwners: {before-first-apply: *a, ancient-changes: *a}, newOwners: *tool, expect: allow}
- {name: and takes nothing, rule: *spec, old: *a1, new: *a1, oldOwners: *helm, newOwners: {helm: *a, ancient-changes: *a}, expect: allow}
- {name: removing a field is no takeover, rule: *spec, old: *a1, new: {spec: {}}, oldOwners: *helm, newOwners: *tool, expect: allow}
- {name: nor is removing the last owned one a wipe, rule: *spec, old: *a1, new: {spec: {}}, oldOwners: *helm, expect: allow}
- name: a container and an item's keys are never taken
  rule: *spec
  old: &item {spec: {c: [{name: a, port: 1, v: 1}]}}
  new: *item
  oldOwners: {helm: &item-v {"f:spec": {".": {}, "f:c": {".": {}, 'k:{"name":"a","port":1}': {".": {}, "f:name": {}, "f:port": {}, "f:v": {}}}}}}
  newOwners: {helm: *item-v, tool: {"f:spec": {".": {}, "f:c": {".": {}, 'k:{"name":"a","port":1}': {".": {}, "f:name": {}, "f:port": {}}}}}, other: {"f:spec": {"f:c": {}}}}
  expect: allow
- {name: a key is read as JSON, rule: {ownership: spec.c.v}, old: *item, new: *item, oldOwners: {helm: *item-v}, newOwners: {helm: *item-v, tool: {"f:spec": {"f:c": {'k:{"port": 1, "name": "a"}': {"f:v": {}}}}}}, expect: deny, names: ["spec.c[name=a,port=1].v"]}
- {name: a path may use another key than the server, rule: {ownership: "spec.c[name=a]"}, old: *item, new: *item, oldOwners: {helm: *item-v}, newOwners: {helm: *item-v, tool: *item-v}, expect: deny, names: ["spec.c[name=a].v"]}
- {name: and then leaves other items alone, rule: {ownership: "spec.c[name=b]"}, old: *item, new: *item, oldOwners: {helm: *item-v}, newOwners: {helm: *item-v, tool: *item-v}, expect: allow}
- {name: a set's member, rule: {ownership: "spec.z[=*]"}, old: &set {spec: {z: [a, b]}}, new: *set, oldOwners: {helm: &b {"f:spec": {"f:z": {'v:"b"': {}}}}}, newOwners: {helm: *b, tool: *b}, expect: deny, names: ["spec.z[1]"]}
- {name: finalizers only by name, rule: {ownership: metadata}, old: &final {metadata: {finalizers: [x]}}, new: *final, oldOwners: {helm: &x {"f:metadata": {"f:finalizers": {'v:"x"': {}}}}}, newOwners: {helm: *x, tool: *x}, expect: allow}
- {name: an atom's unchanged part is handed over, rule: {ownership: spec.a.b}, old: &bc {spec: {a: {b: 1, c: 1}}}, new: &c2 {spec: {a: {b: 1, c: 2}}}, oldOwners: *helm, newOwners: *tool, expect: allow}
- {name: an atom's mutable part is free, rule: {ownership: spec, mutable: spec.a.c}, old: *bc, new: *c2, oldOwners: *helm, newOwners: *tool, expect: allow}
- {name: sharing an atom shares its parts, rule: {ownership: spec.a.b}, old: *bc, new: *bc, oldOwners: *helm, newOwners: *shared, expect: deny, names: [spec.a.b]}
- {name: a reset to one empty entry is a wipe, rule: *spec, old: *a1, new: {metadata: {managedFields: [{}]}, spec: {a: 1}}, oldOwners: *helm, expect: deny, text: "r: metadata.managedFields cannot be emptied while protected fields have owners."}
- {name: a wipe of nothing protected, rule: {ownership: [{path: spec, ownedBy: x}]}, old: *a1, new: *a1, oldOwners: *helm, expect: allow}

- {name: a reverted takeover, rule: &undo {ownership: spec, action: revert}, old: *a1, new: {spec: {a: 2, b: 2}}, oldOwners: *helm, newOwners: {tool: {"f:spec": {"f:a": {}, "f:b": {}}}}, expect: revert, result: {spec: {a: 1, b: 2}}, resultOwners: {helm: *a, tool: {"f:spec": {"f:b": {}}}}}
- {name: a reverted share of an atom, rule: {ownership: spec.a.b, action: revert}, old: *bc, new: *bc, oldOwners: *helm, newOwners: *shared, expect: revert, resultOwners: *helm}
- {name: a revert in an atom keeps its mutable part, rule: {<<: *undo, mutable: spec.a.c}, old: *bc, new: {spec: {a: {b: 2, c: 2}}}, oldOwners: *helm, newOwners: *tool, expect: revert, result: *c2, resultOwners: *helm}
- {name: a reverted wipe cannot smuggle a change, rule: *undo, old: *a1, new: *a2, oldOwners: *helm, expect: revert, result: *a1, resultOwners: *helm}

- {name: managedFields that is no list, rule: *spec, old: *a1, new: {metadata: {managedFields: x}}, expect: deny, says: [managedFields is malformed]}
- {name: an entry that is no map, rule: *spec, old: *a1, new: {metadata: {managedFields: [1]}}, expect: deny}
- {name: a set that is no map, rule: *spec, old: *a1, new: *a1, newOwners: {tool: {"f:spec": [1]}}, expect: deny}
- {name: a key that is no JSON, rule: *undo, old: *item, new: *item, newOwners: &broken {tool: {"f:spec": {"f:c": {"k:{": {}}}}}, expect: deny}
- {name: what is malformed but unchanged locks nothing, rule: *spec, old: *a1, new: *a2, oldOwners: *broken, newOwners: *broken, expect: allow}

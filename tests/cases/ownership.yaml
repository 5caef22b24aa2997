# The check ownership.

- name: a takeover
  rule: {ownership: spec}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: deny
  text: 'r: spec.a is owned by "helm": "tool" cannot take it over and change 1 to 2.'

- name: sharing counts
  rule: {ownership: spec}
  old: {spec: {a: 1}}
  new: {spec: {a: 1}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {helm: {"f:spec": {"f:a": {}}}, tool: {"f:spec": {"f:a": {}}}}
  expect: deny
  text: 'r: spec.a is owned by "helm": "tool" cannot take it over, even with the same value 1.'

- name: an owner may change its field
  rule: {ownership: spec}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}, tool: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: an unowned field is free
  rule: {ownership: spec}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: creation is free
  rule: {ownership: spec}
  new: {spec: {a: 1}}
  newOwners: {helm: {"f:spec": {"f:a": {}}}, tool: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: outside the path
  rule: {ownership: spec.b}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: ownedBy
  rule: {ownership: [{path: spec, ownedBy: argo*}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: takenBy
  rule: {ownership: [{path: spec, takenBy: pulumi*}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: two entries on one path both hold
  rule: {ownership: [{path: spec, takenBy: x}, {path: spec, ownedBy: helm}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: deny
  names: [spec.a]

- name: a deeper entry decides
  rule: {ownership: [spec, {path: spec.a, takenBy: x}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: mutable
  rule: {ownership: spec, mutable: spec.a}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: entries with one name are one manager
  rule: {ownership: spec}
  old:
    metadata:
      managedFields:
        - {manager: helm, operation: Update, apiVersion: v1, fieldsV1: {"f:spec": {"f:a": {}}}}
    spec: {a: 1}
  new: {spec: {a: 2}}
  newOwners: {helm: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: kubectl is one manager
  rule: {ownership: spec}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {kubectl-client-side-apply: {"f:spec": {"f:a": {}}}}
  newOwners: {kubectl: {"f:spec": {"f:a": {}}}, kubectl-last-applied: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: under any of its names
  rule: {ownership: [{path: spec, takenBy: kubectl}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {kubectl-client-side-apply: {"f:spec": {"f:a": {}}}}
  expect: deny
  names: [spec.a]

- name: kubectl edit is another
  rule: {ownership: spec}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {kubectl: {"f:spec": {"f:a": {}}}}
  newOwners: {kubectl-edit: {"f:spec": {"f:a": {}}}}
  expect: deny
  names: [spec.a]

- name: nobody owns nothing
  rule: {ownership: spec}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {before-first-apply: {"f:spec": {"f:a": {}}}, ancient-changes: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: and takes nothing
  rule: {ownership: spec}
  old: {spec: {a: 1}}
  new: {spec: {a: 1}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {helm: {"f:spec": {"f:a": {}}}, ancient-changes: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: removing a field is no takeover
  rule: {ownership: spec}
  old: {spec: {a: 1}}
  new: {spec: {}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: nor is removing the last owned one a wipe
  rule: {ownership: spec}
  old: {spec: {a: 1}}
  new: {spec: {}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: a container and an item's keys are never taken
  rule: {ownership: spec}
  old: {spec: {c: [{name: a, port: 1, v: 1}]}}
  new: {spec: {c: [{name: a, port: 1, v: 1}]}}
  oldOwners:
    helm:
      "f:spec":
        ".": {}
        "f:c":
          ".": {}
          'k:{"name":"a","port":1}': {".": {}, "f:name": {}, "f:port": {}, "f:v": {}}
  newOwners:
    helm:
      "f:spec":
        ".": {}
        "f:c":
          ".": {}
          'k:{"name":"a","port":1}': {".": {}, "f:name": {}, "f:port": {}, "f:v": {}}
    tool:
      "f:spec":
        ".": {}
        "f:c": {".": {}, 'k:{"name":"a","port":1}': {".": {}, "f:name": {}, "f:port": {}}}
    other: {"f:spec": {"f:c": {}}}
  expect: allow

- name: a key is read as JSON
  rule: {ownership: spec.c.v}
  old: {spec: {c: [{name: a, port: 1, v: 1}]}}
  new: {spec: {c: [{name: a, port: 1, v: 1}]}}
  oldOwners:
    helm:
      "f:spec":
        ".": {}
        "f:c":
          ".": {}
          'k:{"name":"a","port":1}': {".": {}, "f:name": {}, "f:port": {}, "f:v": {}}
  newOwners:
    helm:
      "f:spec":
        ".": {}
        "f:c":
          ".": {}
          'k:{"name":"a","port":1}': {".": {}, "f:name": {}, "f:port": {}, "f:v": {}}
    tool: {"f:spec": {"f:c": {'k:{"port": 1, "name": "a"}': {"f:v": {}}}}}
  expect: deny
  names: ["spec.c[name=a,port=1].v"]

- name: a path may use another key than the server
  rule: {ownership: "spec.c[name=a]"}
  old: {spec: {c: [{name: a, port: 1, v: 1}]}}
  new: {spec: {c: [{name: a, port: 1, v: 1}]}}
  oldOwners:
    helm:
      "f:spec":
        ".": {}
        "f:c":
          ".": {}
          'k:{"name":"a","port":1}': {".": {}, "f:name": {}, "f:port": {}, "f:v": {}}
  newOwners:
    helm:
      "f:spec":
        ".": {}
        "f:c":
          ".": {}
          'k:{"name":"a","port":1}': {".": {}, "f:name": {}, "f:port": {}, "f:v": {}}
    tool:
      "f:spec":
        ".": {}
        "f:c":
          ".": {}
          'k:{"name":"a","port":1}': {".": {}, "f:name": {}, "f:port": {}, "f:v": {}}
  expect: deny
  names: ["spec.c[name=a].v"]

- name: and then leaves other items alone
  rule: {ownership: "spec.c[name=b]"}
  old: {spec: {c: [{name: a, port: 1, v: 1}]}}
  new: {spec: {c: [{name: a, port: 1, v: 1}]}}
  oldOwners:
    helm:
      "f:spec":
        ".": {}
        "f:c":
          ".": {}
          'k:{"name":"a","port":1}': {".": {}, "f:name": {}, "f:port": {}, "f:v": {}}
  newOwners:
    helm:
      "f:spec":
        ".": {}
        "f:c":
          ".": {}
          'k:{"name":"a","port":1}': {".": {}, "f:name": {}, "f:port": {}, "f:v": {}}
    tool:
      "f:spec":
        ".": {}
        "f:c":
          ".": {}
          'k:{"name":"a","port":1}': {".": {}, "f:name": {}, "f:port": {}, "f:v": {}}
  expect: allow

- name: a set's member
  rule: {ownership: "spec.z[=*]"}
  old: {spec: {z: [a, b]}}
  new: {spec: {z: [a, b]}}
  oldOwners: {helm: {"f:spec": {"f:z": {'v:"b"': {}}}}}
  newOwners: {helm: {"f:spec": {"f:z": {'v:"b"': {}}}}, tool: {"f:spec": {"f:z": {'v:"b"': {}}}}}
  expect: deny
  names: ["spec.z[1]"]

- name: finalizers only by name
  rule: {ownership: metadata}
  old: {metadata: {finalizers: [x]}}
  new: {metadata: {finalizers: [x]}}
  oldOwners: {helm: {"f:metadata": {"f:finalizers": {'v:"x"': {}}}}}
  newOwners:
    helm: {"f:metadata": {"f:finalizers": {'v:"x"': {}}}}
    tool: {"f:metadata": {"f:finalizers": {'v:"x"': {}}}}
  expect: allow

- name: an atom's unchanged part is handed over
  rule: {ownership: spec.a.b}
  old: {spec: {a: {b: 1, c: 1}}}
  new: {spec: {a: {b: 1, c: 2}}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: an atom's mutable part is free
  rule: {ownership: spec, mutable: spec.a.c}
  old: {spec: {a: {b: 1, c: 1}}}
  new: {spec: {a: {b: 1, c: 2}}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: sharing an atom shares its parts
  rule: {ownership: spec.a.b}
  old: {spec: {a: {b: 1, c: 1}}}
  new: {spec: {a: {b: 1, c: 1}}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {helm: {"f:spec": {"f:a": {}}}, tool: {"f:spec": {"f:a": {}}}}
  expect: deny
  names: [spec.a.b]

- name: a reset to one empty entry is a wipe
  rule: {ownership: spec}
  old: {spec: {a: 1}}
  new: {metadata: {managedFields: [{}]}, spec: {a: 1}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  expect: deny
  text: "r: metadata.managedFields cannot be emptied while protected fields have owners."

- name: a wipe of nothing protected
  rule: {ownership: [{path: spec, ownedBy: x}]}
  old: {spec: {a: 1}}
  new: {spec: {a: 1}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: a reverted takeover
  rule: {ownership: spec, action: revert}
  old: {spec: {a: 1}}
  new: {spec: {a: 2, b: 2}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}, "f:b": {}}}}
  expect: revert
  result: {spec: {a: 1, b: 2}}
  resultOwners: {helm: {"f:spec": {"f:a": {}}}, tool: {"f:spec": {"f:b": {}}}}

- name: a reverted share of an atom
  rule: {ownership: spec.a.b, action: revert}
  old: {spec: {a: {b: 1, c: 1}}}
  new: {spec: {a: {b: 1, c: 1}}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {helm: {"f:spec": {"f:a": {}}}, tool: {"f:spec": {"f:a": {}}}}
  expect: revert
  resultOwners: {helm: {"f:spec": {"f:a": {}}}}

- name: a revert in an atom keeps its mutable part
  rule: {ownership: spec, action: revert, mutable: spec.a.c}
  old: {spec: {a: {b: 1, c: 1}}}
  new: {spec: {a: {b: 2, c: 2}}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: revert
  result: {spec: {a: {b: 1, c: 2}}}
  resultOwners: {helm: {"f:spec": {"f:a": {}}}}

- name: a reverted wipe cannot smuggle a change
  rule: {ownership: spec, action: revert}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {helm: {"f:spec": {"f:a": {}}}}
  expect: revert
  result: {spec: {a: 1}}
  resultOwners: {helm: {"f:spec": {"f:a": {}}}}

- name: managedFields that is no list
  rule: {ownership: spec}
  old: {spec: {a: 1}}
  new: {metadata: {managedFields: x}}
  expect: deny
  names: [metadata.managedFields]
  says: [managedFields is malformed]

- name: an entry that is no map
  rule: {ownership: spec}
  old: {spec: {a: 1}}
  new: {metadata: {managedFields: [1]}}
  expect: deny
  names: [metadata.managedFields]

- name: a set that is no map
  rule: {ownership: spec}
  old: {spec: {a: 1}}
  new: {spec: {a: 1}}
  newOwners: {tool: {"f:spec": [1]}}
  expect: deny
  names: [metadata.managedFields]

- name: a key that is no JSON
  rule: {ownership: spec, action: revert}
  old: {spec: {c: [{name: a, port: 1, v: 1}]}}
  new: {spec: {c: [{name: a, port: 1, v: 1}]}}
  newOwners: {tool: {"f:spec": {"f:c": {"k:{": {}}}}}
  expect: deny
  names: [metadata.managedFields]

- name: what is malformed but unchanged locks nothing
  rule: {ownership: spec}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  oldOwners: {tool: {"f:spec": {"f:c": {"k:{": {}}}}}
  newOwners: {tool: {"f:spec": {"f:c": {"k:{": {}}}}}
  expect: allow

- name: a member type that managedFields may gain later is skipped
  rule: {ownership: spec}
  old:
    metadata:
      managedFields:
        - {manager: a, operation: Apply, fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:x": {}}}}
    spec: {x: 1}
  new:
    metadata:
      managedFields:
        - manager: a
          operation: Apply
          fieldsType: FieldsV1
          fieldsV1: {"f:spec": {"f:x": {}, "r:later": {}}}
    spec: {x: 1}
  expect: allow

- name: a Secret's stringData and data are one field to ownership
  rule: {apiGroups: "", kinds: Secret, ownership: data}
  request: {kind: {group: "", version: v1, kind: Secret}}
  old:
    metadata:
      managedFields:
        - manager: vault
          operation: Apply
          fieldsType: FieldsV1
          fieldsV1: {"f:data": {"f:pw": {}}}
    data: {pw: b2xk}
  new:
    metadata:
      managedFields:
        - manager: vault
          operation: Apply
          fieldsType: FieldsV1
          fieldsV1: {"f:data": {"f:pw": {}}}
        - manager: other
          operation: Apply
          fieldsType: FieldsV1
          fieldsV1: {"f:stringData": {"f:pw": {}}}
    data: {pw: bmV3}
  expect: deny
  names: [data.pw]
  says: [vault, other]
  hides: [b2xk, bmV3]

- name: an unknown member hides no takeover
  rule: {ownership: spec}
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  oldOwners: {a: {"f:spec": {"f:x": {}}}}
  newOwners: {b: {"f:spec": {"f:x": {"r:later": 5}}}}
  expect: deny
  names: [spec.x]
  says: [take it over]

- name: nor that managedFields is emptied
  rule: {ownership: spec}
  old: {spec: {x: 1}}
  new: {spec: {x: 1}}
  oldOwners: {a: {"f:spec": {"f:x": {}}}}
  newOwners: {a: {"r:later": {}}}
  expect: deny
  names: [metadata.managedFields]
  says: [emptied]

- name: a revert keeps an unknown member
  rule: {ownership: spec, action: revert}
  old: {spec: {x: 1}}
  new: {spec: {x: 2}}
  oldOwners: {a: {"f:spec": {"f:x": {}}}}
  newOwners: {b: {"f:spec": {"f:x": {}, "r:later": {}}}}
  expect: revert
  resultOwners: {a: {"f:spec": {"f:x": {}}}, b: {"f:spec": {"r:later": {}}}}

- name: an owner through stringData is protected too
  rule: {apiGroups: "", kinds: Secret, ownership: data}
  request: {kind: {group: "", version: v1, kind: Secret}}
  old: {data: {pw: b2xk}}
  new: {data: {pw: bmV3}}
  oldOwners: {vault: {"f:stringData": {"f:pw": {}}}}
  newOwners: {vault: {"f:stringData": {"f:pw": {}}}, other: {"f:data": {"f:pw": {}}}}
  expect: deny
  names: [data.pw]
  says: [vault, other]

- name: also from another writer of stringData
  rule: {apiGroups: "", kinds: Secret, ownership: data}
  request: {kind: {group: "", version: v1, kind: Secret}}
  old: {data: {pw: b2xk}}
  new: {data: {pw: bmV3}}
  oldOwners: {vault: {"f:stringData": {"f:pw": {}}}}
  newOwners: {other: {"f:stringData": {"f:pw": {}}}}
  expect: deny
  names: [data.pw]

- name: an owner may change how it writes
  rule: {apiGroups: "", kinds: Secret, ownership: data}
  request: {kind: {group: "", version: v1, kind: Secret}}
  old: {data: {pw: b2xk}}
  new: {data: {pw: bmV3}}
  oldOwners: {vault: {"f:stringData": {"f:pw": {}}}}
  newOwners: {vault: {"f:data": {"f:pw": {}}}}
  expect: allow

- name: a revert takes the claim on stringData back
  rule: {apiGroups: "", kinds: Secret, ownership: data, action: revert}
  request: {kind: {group: "", version: v1, kind: Secret}}
  old: {data: {pw: b2xk}}
  new: {data: {pw: bmV3}}
  oldOwners: {vault: {"f:data": {"f:pw": {}}}}
  newOwners: {vault: {"f:data": {"f:pw": {}}}, other: {"f:stringData": {"f:pw": {}}}}
  expect: revert
  result: {data: {pw: b2xk}}
  resultOwners: {vault: {"f:data": {"f:pw": {}}}}

- name: in other kinds they are two fields
  rule: {ownership: data}
  old: {data: {pw: a}}
  new: {data: {pw: a}, stringData: {pw: b}}
  oldOwners: {vault: {"f:data": {"f:pw": {}}}}
  newOwners: {vault: {"f:data": {"f:pw": {}}}, other: {"f:stringData": {"f:pw": {}}}}
  expect: allow

- name: kubectl's migration to server-side apply is a takeover
  rule: {ownership: spec.a}
  request: {options: {fieldManager: tool}}
  old: &client-side
    metadata:
      managedFields:
        - manager: kubectl-client-side-apply
          operation: Update
          apiVersion: example.com/v1
          fieldsV1:
            "f:metadata":
              "f:annotations": {"f:kubectl.kubernetes.io/last-applied-configuration": {}}
            "f:spec": {"f:a": {}}
        - manager: tool
          operation: Apply
          apiVersion: example.com/v1
          fieldsV1:
            "f:spec": {"f:b": {}}
    spec: {a: 1, b: 1}
  new: &migrated
    metadata:
      managedFields:
        - manager: tool
          operation: Apply
          apiVersion: example.com/v1
          fieldsV1:
            "f:metadata":
              "f:annotations": {"f:kubectl.kubernetes.io/last-applied-configuration": {}}
            "f:spec": {"f:a": {}, "f:b": {}}
    spec: {a: 1, b: 1}
  expect: deny
  text: >-
    r: spec.a is owned by "kubectl-client-side-apply": "tool" cannot take it over, even with the
    same value 1.

- name: a migration by a tool that does not name its manager
  rule: {ownership: spec.a}
  old: *client-side
  new: *migrated
  expect: deny
  names: [spec.a]

- name: a migration that only renames the entry
  rule: {ownership: spec.a}
  request: {options: {fieldManager: tool}}
  old:
    metadata:
      managedFields:
        - manager: kubectl-client-side-apply
          operation: Update
          apiVersion: example.com/v1
          fieldsV1:
            "f:metadata":
              "f:annotations": {"f:kubectl.kubernetes.io/last-applied-configuration": {}}
            "f:spec": {"f:a": {}, "f:b": {}}
    spec: {a: 1, b: 1}
  new: *migrated
  expect: deny
  names: [spec.a]

- name: a migration of a client-side apply with a manager of its own
  rule: {ownership: spec.a}
  request: {options: {fieldManager: tool}}
  old:
    metadata:
      managedFields:
        - manager: ci
          operation: Update
          apiVersion: example.com/v1
          fieldsV1:
            "f:metadata":
              "f:annotations": {"f:kubectl.kubernetes.io/last-applied-configuration": {}}
            "f:spec": {"f:a": {}}
        - manager: tool
          operation: Apply
          apiVersion: example.com/v1
          fieldsV1:
            "f:spec": {"f:b": {}}
    spec: {a: 1, b: 1}
  new: *migrated
  expect: deny
  names: [spec.a]
  says: ['owned by "ci"']

- name: a migration of a field that the writer shares already
  rule: {ownership: spec.a}
  request: {options: {fieldManager: tool}}
  old:
    metadata:
      managedFields:
        - manager: kubectl-client-side-apply
          operation: Update
          apiVersion: example.com/v1
          fieldsV1:
            "f:metadata":
              "f:annotations": {"f:kubectl.kubernetes.io/last-applied-configuration": {}}
            "f:spec": {"f:a": {}}
        - manager: tool
          operation: Apply
          apiVersion: example.com/v1
          fieldsV1:
            "f:spec": {"f:a": {}, "f:b": {}}
    spec: {a: 1, b: 1}
  new: *migrated
  expect: allow

- name: a migration to kubectl's own manager
  rule: {ownership: spec.a}
  request: {options: {fieldManager: kubectl}}
  old: *client-side
  new:
    metadata:
      managedFields:
        - manager: kubectl
          operation: Apply
          apiVersion: example.com/v1
          fieldsV1:
            "f:metadata":
              "f:annotations": {"f:kubectl.kubernetes.io/last-applied-configuration": {}}
            "f:spec": {"f:a": {}}
        - manager: tool
          operation: Apply
          apiVersion: example.com/v1
          fieldsV1:
            "f:spec": {"f:b": {}}
    spec: {a: 1, b: 1}
  expect: allow

- name: a migration by a manager outside takenBy
  rule: {ownership: [{path: spec.a, takenBy: other}]}
  request: {options: {fieldManager: tool}}
  old: *client-side
  new: *migrated
  expect: allow

- name: a migration of mutable fields
  rule: {ownership: spec, mutable: spec.a}
  request: {options: {fieldManager: tool}}
  old: *client-side
  new: *migrated
  expect: allow

- name: a migration that removes the entry of another API version
  rule: {ownership: [{path: spec.a, takenBy: tool}]}
  request: {options: {fieldManager: tool}}
  old: &other-version
    metadata:
      managedFields:
        - manager: kubectl-client-side-apply
          operation: Update
          apiVersion: example.com/v1beta1
          fieldsV1:
            "f:metadata":
              "f:annotations": {"f:kubectl.kubernetes.io/last-applied-configuration": {}}
            "f:spec": {"f:a": {}}
        - manager: tool
          operation: Apply
          apiVersion: example.com/v1
          fieldsV1:
            "f:spec": {"f:b": {}}
    spec: {a: 1, b: 1}
  new: &dropped
    metadata:
      managedFields:
        - manager: tool
          operation: Apply
          apiVersion: example.com/v1
          fieldsV1:
            "f:spec": {"f:b": {}}
    spec: {a: 1, b: 1}
  expect: deny
  names: [spec.a]
  says: ['"tool" cannot take it over']

- name: to remove that entry by hand gives its fields to nobody
  rule: {ownership: spec.a}
  request: {options: {fieldManager: kubectl-patch}}
  old: *other-version
  new: *dropped
  expect: allow

- name: an applier that lets go of its own field takes nothing
  rule: {ownership: spec.a}
  request: {options: {fieldManager: tool}}
  old:
    metadata:
      managedFields:
        - manager: tool
          operation: Apply
          apiVersion: example.com/v1
          fieldsV1:
            "f:spec": {"f:a": {}, "f:b": {}}
    spec: {a: 1, b: 1}
  new: *dropped
  expect: allow

- name: Flux gives itself the fields of other managers
  rule: {ownership: spec.a}
  request: {options: {fieldManager: kustomize-controller}}
  old:
    metadata:
      managedFields:
        - manager: kubectl-edit
          operation: Update
          apiVersion: example.com/v1
          fieldsV1:
            "f:spec": {"f:a": {}}
    spec: {a: 1, b: 1}
  new:
    metadata:
      managedFields:
        - manager: kustomize-controller
          operation: Apply
          apiVersion: example.com/v1
          fieldsV1:
            "f:spec": {"f:a": {}}
    spec: {a: 1, b: 1}
  expect: deny
  names: [spec.a]

- name: a revert undoes the whole migration
  rule: {ownership: spec.a, action: revert}
  request: {options: {fieldManager: tool}}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 1, b: 1}}
  oldOwners: {ci: {"f:spec": {"f:a": {}, "f:b": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}, "f:b": {}}}}
  expect: revert
  resultOwners: {ci: {"f:spec": {"f:a": {}, "f:b": {}}}}

- name: but only the field, if the request also writes values
  rule: {ownership: spec.a, action: revert}
  request: {options: {fieldManager: tool}}
  old: {spec: {a: 1, b: 1}}
  new: {spec: {a: 1, b: 2}}
  oldOwners: {ci: {"f:spec": {"f:a": {}, "f:b": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}, "f:b": {}}}}
  expect: revert
  result: {spec: {a: 1, b: 2}}
  resultOwners: {ci: {"f:spec": {"f:a": {}}}, tool: {"f:spec": {"f:b": {}}}}

- name: an apply that changes only the free part of an atom renames nothing
  rule: {ownership: spec.a.b}
  request: {options: {fieldManager: tool}}
  old: {spec: {a: {b: 1, c: 1}}}
  new: {spec: {a: {b: 1, c: 2}}}
  oldOwners: {kubectl-client-side-apply: {"f:spec": {"f:a": {}}}}
  newOwners: {tool: {"f:spec": {"f:a": {}}}}
  expect: allow

- name: Velero restores the owners of a client-side apply
  rule: {ownership: spec}
  old: &restored
    metadata:
      managedFields:
        - manager: velero-server
          operation: Update
          apiVersion: example.com/v1
          fieldsV1:
            "f:metadata":
              "f:annotations": {"f:kubectl.kubernetes.io/last-applied-configuration": {}}
            "f:spec": {"f:a": {}, "f:b": {}}
    spec: {a: 1, b: 1}
  new: *client-side
  expect: allow

- name: Velero restores the owners of a migrated object
  rule: {ownership: spec}
  old: *restored
  new: *migrated
  expect: allow

- name: so may a person, with kubectl patch
  rule: {ownership: spec}
  request: {options: {fieldManager: kubectl-patch}}
  old: *restored
  new: *migrated
  expect: allow

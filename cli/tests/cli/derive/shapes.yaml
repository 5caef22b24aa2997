# The usual shapes of transition rules, each with the checks that `derive` must print for it.
# `rule` is short for an item of x-kubernetes-validations, and a bare type for its schema.
- name: frozen while both objects have it
  spec: {properties: {a: {type: string, rule: self == oldSelf}, b: {type: integer, rule: oldSelf == self}}}
  gives: {createOnly: [{path: [spec.a, spec.b], allow: [set, unset], emptyIsValue: true}]}

- name: frozen, said by the parent
  spec:
    properties: {a: integer}
    rule: "!has(oldSelf.a) || !has(self.a) || self.a == oldSelf.a"
  gives: {createOnly: [{path: spec.a, allow: [set, unset]}]}

- name: a frozen object
  spec: {properties: {a: {properties: {b: string, c: integer}, rule: self == oldSelf}}}
  gives: {createOnly: [{path: spec.a, allow: [set, unset]}]}

- name: a frozen list
  spec: {properties: {a: {type: array, items: string, rule: self == oldSelf}}}
  gives: {createOnly: [{path: spec.a, allow: [set, unset], emptyIsValue: true}]}

- name: a frozen set
  spec: {properties: {a: {type: array, x-kubernetes-list-type: set, items: string, rule: self == oldSelf}}}
  gives:
    createOnly: [{path: spec.a, allow: [set, unset], emptyIsValue: true}]
    mutable: [{path: ["spec.a[=*]"], when: [{path: metadata.name, exists: false}]}]

- name: frozen in each item of a list of type map
  spec:
    properties:
      a:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [name]
        items: {required: [name], properties: {name: string, size: {type: integer, rule: self == oldSelf}}}
  gives: {createOnly: [{path: "spec.a[name=*].size", allow: [set, unset, add, remove]}]}

- name: frozen in each value of a map
  spec: {properties: {a: {additionalProperties: {type: integer, rule: self == oldSelf}}}}
  gives: {createOnly: [{path: spec.a.*, allow: [add, remove]}]}

- name: frozen once it is not empty
  spec: {properties: {a: {type: string, rule: "oldSelf == '' || self == oldSelf"}}}
  gives: {createOnly: [{path: spec.a, allow: [set, unset]}]}

- name: may not be removed
  spec: {properties: {a: integer}, rule: "!has(oldSelf.a) || has(self.a)"}
  gives: {createOnly: [{path: spec.a, allow: [set, change]}]}

- name: frozen while a status condition holds
  spec: {properties: {a: integer}}
  status:
    properties:
      conditions:
        type: array
        items: {required: [type, status], properties: {type: {enum: [Ready, Synced]}, status: {enum: ["True", "False"]}}}
  rule: >-
    !has(oldSelf.status) || !has(oldSelf.status.conditions) ||
    !oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True') ||
    !has(self.spec.a) || !has(oldSelf.spec.a) || self.spec.a == oldSelf.spec.a
  gives:
    createOnly:
      - {path: spec.a, allow: [set, unset], when: [{path: "status.conditions[type=Ready].status", in: ["True"]}]}

- name: set once
  spec: {properties: {a: integer}, rule: "!has(oldSelf.a) || (has(self.a) && self.a == oldSelf.a)"}
  gives: {createOnly: [{path: spec.a, allow: [set]}]}

- name: set once, by two rules
  spec: {properties: {a: {type: integer, rule: self == oldSelf}}, rule: "!has(oldSelf.a) || has(self.a)"}
  gives: {createOnly: [{path: spec.a, allow: [set]}]}

- name: frozen with its presence
  spec: {properties: {a: string}, rule: "self.?a == oldSelf.?a"}
  gives: {createOnly: [spec.a]}

- name: frozen, with a fallback
  spec: {properties: {a: string}, rule: "self.?a.orValue('x') == oldSelf.?a.orValue('x')"}
  gives: {createOnly: [{path: spec.a, default: x}]}

- name: presence is fixed
  spec: {properties: {a: integer}, rule: "has(self.a) == has(oldSelf.a)"}
  gives: {createOnly: [{path: spec.a, allow: [change]}]}

- name: a number may only grow
  spec: {properties: {a: {type: integer, rule: self >= oldSelf}}}
  gives: {createOnly: [{path: spec.a, allow: [set, unset, increase]}]}

- name: a quantity may only grow
  spec:
    properties:
      a: {enum: [1Gi, 1024Mi, 2Gi], rule: "quantity(self).compareTo(quantity(oldSelf)) >= 0"}
  gives: {createOnly: [{path: spec.a, allow: [set, unset, increase], compare: quantity}]}

- name: a list may only grow
  spec: {properties: {a: {type: array, minItems: 1, items: string, rule: size(self) >= size(oldSelf)}}}
  gives:
    createOnly: [{path: "spec.a[*]", allow: [change, add], when: [{path: spec.a, from: incoming, exists: true}]}]

- name: a latch
  spec: {properties: {a: {type: boolean, rule: "!oldSelf || self"}}}
  gives: {createOnly: [{path: spec.a, allow: [set, unset], transitions: [{from: false, to: true}]}]}

- name: from one value to another
  spec:
    properties:
      a: {enum: [New, Running, Done], rule: "self == oldSelf || (oldSelf == 'New' && self == 'Running') || self == 'Done'"}
  gives:
    createOnly: [{path: spec.a, allow: [set, unset], transitions: [{from: New, to: Running}, {from: "*", to: Done}]}]

- name: a last value
  spec: {properties: {a: {enum: [New, Running, Done], rule: "oldSelf != 'Done' || self == 'Done'"}}}
  gives: {createOnly: [{path: spec.a, allow: [unset], when: [{path: spec.a, in: [Done]}]}]}

- name: items may not be removed
  spec: {properties: {a: {type: array, x-kubernetes-list-type: set, items: string, rule: "oldSelf.all(x, x in self)"}}}
  gives:
    createOnly:
      - {path: spec.a, allow: [set, unset], emptyIsValue: true, when: [{path: spec.a, from: incoming, exists: false}]}
      - {path: "spec.a[=*]", allow: [add], when: [{path: spec.a, from: incoming, exists: true}]}

- name: items may not be added
  spec: {properties: {a: {type: array, x-kubernetes-list-type: set, items: string, rule: "self.all(x, x in oldSelf)"}}}
  gives:
    createOnly:
      - {path: spec.a, allow: [set, unset], emptyIsValue: true, when: [{path: spec.a, exists: false}]}
      - {path: "spec.a[=*]", allow: [remove], when: [{path: spec.a, exists: true}]}

- name: items may not be removed from a plain list
  spec: {properties: {a: {type: array, items: string, rule: "oldSelf.all(x, x in self)"}}}
  gives:
    createOnly:
      - {path: spec.a, allow: [set, unset], emptyIsValue: true, when: [{path: spec.a, from: incoming, exists: false}]}
      - {path: "spec.a[=*]", allow: [change, add], when: [{path: spec.a, from: incoming, exists: true}]}

- name: items may not be removed or edited
  spec:
    properties:
      a:
        type: array
        minItems: 1
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [name]
        items: {required: [name], properties: {name: string, size: integer}}
        rule: "oldSelf.all(x, self.exists(y, x == y))"
  gives:
    createOnly: [{path: "spec.a[name=*]", allow: [add], when: [{path: spec.a, from: incoming, exists: true}]}]

- name: keys may not be removed or edited
  spec: {properties: {a: {additionalProperties: integer, rule: "oldSelf.all(k, k in self && self[k] == oldSelf[k])"}}}
  gives:
    createOnly: [{path: "spec.a.*", allow: [add], when: [{path: spec.a, from: incoming, exists: true}]}]

- name: depends on another field
  spec:
    required: [locked, a]
    properties: {locked: boolean, a: integer}
    rule: "!oldSelf.locked || self.a == oldSelf.a"
  gives: {createOnly: [{path: spec.a, allow: [set, unset], when: [{path: spec.locked, in: [true]}]}]}

- name: a name that CEL has to escape
  spec:
    properties: {namespace: string, a.b/c-d: string}
    rule: "self.?__namespace__ == oldSelf.?__namespace__ && self.?a__dot__b__slash__c__dash__d == oldSelf.?a__dot__b__slash__c__dash__d"
  gives: {createOnly: ['spec["a.b/c-d"]', spec.namespace]}

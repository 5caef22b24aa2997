# Each case is the schema of one field, with `rule` short for its one validation, and the writes that it admits and
# refuses. A write is `create`, or `old` and `new`; where one of those is missing, so is the field.

# A rule needs a value on both sides.
- rule: self == oldSelf
  type: string
  nullable: true
  admits: [{create: a}, {new: a}, {old: a}, {old: a, new: a}, {old: null, new: a}, {old: a, new: null}]
  refuses: [{old: a, new: b}, {old: "", new: a}]
- rule: self == oldSelf
  type: array
  items: {type: string}
  admits: [{old: [a, b], new: [a, b]}]
  refuses: [{old: [a, b], new: [b, a]}, {old: [], new: [a]}]

# With optionalOldSelf it does not, and an unchanged value is not excused.
- type: integer
  x-kubernetes-validations:
    - {rule: "oldSelf.hasValue() ? self > oldSelf.value() : self == 1", optionalOldSelf: true}
  admits: [{create: 1}, {new: 1}, {old: 1, new: 2}, {old: 1}]
  refuses: [{create: 2}, {new: 2}, {old: 1, new: 1}]
- type: object
  properties: {a: {type: string}}
  x-kubernetes-validations:
    - {rule: "(oldSelf.?a.orValue('x') == 'x') == (self.?a.orValue('x') == 'x')", optionalOldSelf: true}
  admits: [{create: {}}, {old: {}, new: {a: x}}]
  refuses: [{create: {a: z}}, {old: {}, new: {a: z}}]

# Items pair only in a list of type map, and the members of a map by key.
- type: array
  x-kubernetes-list-type: map
  x-kubernetes-list-map-keys: [port, protocol]
  items:
    type: object
    required: [port]
    properties:
      port: {type: integer}
      protocol: {type: string, default: TCP}
      to: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
  admits:
    - {old: [{port: 1, to: a}, {port: 2, to: b}], new: [{port: 2, to: b}, {port: 1, to: a}]}
    - {old: [{port: 1, to: a}], new: [{port: 1, protocol: UDP, to: b}]}
  refuses:
    - {old: [{port: 1, to: a}], new: [{port: 2, to: a}, {port: 1, protocol: TCP, to: b}]}
- type: array
  x-kubernetes-list-type: map
  x-kubernetes-list-map-keys: [name]
  items:
    type: object
    required: [name]
    properties: {name: {type: string}, ready: {type: boolean}}
    x-kubernetes-validations: [{rule: "oldSelf.hasValue() || !has(self.ready)", optionalOldSelf: true}]
  admits: [{old: [{name: a}], new: [{name: b}, {name: a, ready: true}]}]
  refuses: [{old: [{name: a}], new: [{name: b, ready: true}]}]
- type: object
  additionalProperties: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}
  admits: [{old: {a: 2, b: 5}, new: {a: 3, c: 1}}]
  refuses: [{old: {a: 2, b: 5}, new: {a: 3, b: 4}}]

# Sets and lists of type map compare without order, if they are on the left.
- rule: self == oldSelf
  type: array
  x-kubernetes-list-type: set
  items: {type: string}
  admits: [{old: [a, b], new: [b, a]}]
  refuses: [{old: [a, b], new: [a, c]}, {old: [a, b], new: [a]}]
- rule: oldSelf == ['a', 'b'] && ['a', 'b'] == self
  type: array
  x-kubernetes-list-type: set
  items: {type: string}
  admits: [{old: [b, a], new: [a, b]}]
  refuses: [{old: [a, b], new: [b, a]}]
- rule: self + oldSelf == self
  type: array
  x-kubernetes-list-type: set
  items: {type: integer}
  admits: [{old: [1, 2], new: [3, 2, 1]}]
  refuses: [{old: [1, 2], new: [1, 3]}]
- rule: self == oldSelf
  type: array
  x-kubernetes-list-type: set
  items: {type: string, format: duration}
  admits: [{old: [], new: []}]
  refuses: [{old: [1h], new: [1h]}]
- rule: self + oldSelf == self
  type: array
  x-kubernetes-list-type: map
  x-kubernetes-list-map-keys: [name]
  items: {type: object, required: [name], properties: {name: {type: string}, size: {type: integer}}}
  admits: [{old: [{name: a, size: 1}, {name: b}], new: [{name: c}, {name: b}, {name: a, size: 1}]}]
  refuses: [{old: [{name: a, size: 1}], new: [{name: a, size: 2}]}, {old: [{name: a}], new: [{name: b}]}]
- rule: self == oldSelf
  type: array
  x-kubernetes-list-type: map
  x-kubernetes-list-map-keys: [namespace, name]
  items: {type: object, required: [namespace, name], properties: {namespace: {type: string}, name: {type: string}}}
  admits:
    - old: [{namespace: x, name: a}, {namespace: x, name: b}]
      new: [{namespace: x, name: b}, {namespace: x, name: a}]
  refuses:
    - old: [{namespace: x, name: a}, {namespace: z, name: a}]
      new: [{namespace: x, name: a}, {namespace: z, name: a}]
- rule: (self + oldSelf).size() == 3 && oldSelf.all(it, it in self)
  type: array
  items: {type: object, properties: {a: {type: string}}}
  admits: [{old: [{a: x}], new: [{a: z}, {a: x}]}]
  refuses: [{old: [{a: x}], new: [{a: z}, {}]}]

- rule: self.join('-').startsWith(oldSelf[0] + '-') && self.max() == 'c'
  type: array
  items: {type: string}
  admits: [{old: [a], new: [a, c, b]}]
  refuses: [{old: [a], new: [b, c]}, {old: [a], new: [a, b]}]

# The schema gives a value its type.
- rule: self / oldSelf > 1.0 && type(self) == double
  type: number
  admits: [{old: 2, new: 3}, {old: 0.5, new: 1}]
  refuses: [{old: 3, new: 2}]
- rule: self / oldSelf == 1
  type: integer
  admits: [{old: 2, new: 3}]
  refuses: [{old: 2, new: 4}, {old: 0, new: 1}]
- rule: self >= oldSelf
  x-kubernetes-int-or-string: true
  admits: [{old: 9, new: 10}, {old: 10%, new: 9%}]
  refuses: [{old: 10, new: 9}, {old: 1, new: 50%}]
- rule: self == oldSelf
  x-kubernetes-int-or-string: true
  refuses: [{old: 1, new: "1"}]
- rule: quantity(self).compareTo(quantity(oldSelf)) >= 0
  x-kubernetes-int-or-string: true
  admits: [{old: 900Mi, new: 1Gi}]
  refuses: [{old: 1Gi, new: 1G}, {old: 1, new: 2}, {old: 1Gi, new: much}]
- rule: self == oldSelf
  type: string
  format: duration
  admits: [{old: 90m, new: 1.5h}, {old: 1d, new: 24h}, {old: 1 week 2 days, new: 216h}]
  refuses: [{old: 1h, new: 1h1ns}]
- rule: self >= oldSelf && self.getHours() == 10
  type: string
  format: date-time
  admits: [{old: "2030-01-01T10:00:00Z", new: "2030-01-01T12:00:00+02:00"}]
  refuses: [{old: "2030-01-01T10:00:00.5Z", new: "2030-01-01T12:00:00+02:00"}]
- rule: self - oldSelf == duration('48h')
  type: string
  format: date
  admits: [{old: "2028-02-28", new: "2028-03-01"}]
  refuses: [{old: "2029-02-28", new: "2029-03-01"}]
- rule: size(self) >= size(oldSelf)
  type: string
  format: byte
  admits: [{old: YWI=, new: YWJj}]
  refuses: [{old: YWJj, new: YWI=}, {old: YWJj, new: "////"}]

# Names that are not CEL's are escaped, but the keys of a map are not.
- rule: >-
    [self.__namespace__, self.a__dash__b, self.c__dot__d__slash__e, self.f__underscores__g]
    == [oldSelf.namespace, oldSelf.a__dash__b, 'x', 'x']
  type: object
  properties:
    namespace: {type: string, default: x}
    a-b: {type: string, default: x}
    c.d/e: {type: string, default: x}
    f__g: {type: string, default: x}
  admits: [{old: {}, new: {}}]
  refuses: [{old: {}, new: {namespace: z}}, {old: {}, new: {a-b: z}}, {old: {}, new: {c.d/e: z}}]
- rule: self['a__dash__b'] == oldSelf['a-b']
  type: object
  additionalProperties: {type: string}
  admits: [{old: {a-b: x}, new: {a__dash__b: x}}]
  refuses: [{old: {a-b: x}, new: {a-b: x}}]

# A missing field is an error, unless the other operand decides. A null field is missing, but still counts.
- rule: self.a == oldSelf.a || has(self.free)
  type: object
  properties: {a: {type: string, nullable: true}, free: {type: boolean}}
  admits: [{old: {}, new: {free: true}}, {old: {a: x}, new: {a: x}}]
  refuses: [{old: {}, new: {}}, {old: {a: null}, new: {a: null}}]
- rule: has(self.a) == has(oldSelf.a)
  type: object
  properties: {a: {type: string, nullable: true}}
  admits: [{old: {a: null}, new: {}}]
  refuses: [{old: {a: null}, new: {a: ""}}]
- rule: self == oldSelf
  type: object
  properties: {a: {type: string, nullable: true}, b: {type: string}}
  admits: [{old: {b: null}, new: {}}, {old: {}, new: {typo: 1}}]
  refuses: [{old: {a: null}, new: {}}, {old: {a: x}, new: {a: null}}, {old: {a: null}, new: {a: x}}]
- rule: self == oldSelf && 'a' in self
  type: object
  additionalProperties: {type: string, nullable: true}
  admits: [{old: {a: null}, new: {a: null}}]
  refuses: [{old: {a: null}, new: {a: ""}}]

# What has no schema is compared as it is, but only where both sides have it.
- rule: self == oldSelf
  type: object
  x-kubernetes-preserve-unknown-fields: true
  properties: {any: {x-kubernetes-preserve-unknown-fields: true}}
  admits: [{old: {a: {b: 1}}, new: {a: {b: 1}}}, {old: {a: 1}, new: {b: 2}}]
  refuses: [{old: {a: {b: 1}}, new: {a: {b: 2}}}, {old: {a: 1}, new: {a: 1, b: 2}}, {old: {any: [1]}, new: {any: [2]}}]
- rule: self.kind == oldSelf.kind && self.metadata.name == oldSelf.metadata.name
  type: object
  x-kubernetes-embedded-resource: true
  x-kubernetes-preserve-unknown-fields: true
  admits:
    - old: {apiVersion: v1, kind: A, metadata: {name: a}}
      new: {apiVersion: v2, kind: A, metadata: {name: a, labels: {a: b}}}
  refuses:
    - old: {apiVersion: v1, kind: A, metadata: {name: a}}
      new: {apiVersion: v1, kind: A, metadata: {name: b}}

# Two variables.
- rule: oldSelf.all(key, value, key in self && self[key] == value)
  type: object
  additionalProperties: {type: string}
  admits: [{old: {a: x}, new: {a: x, b: z}}]
  refuses: [{old: {a: x}, new: {a: z}}, {old: {a: x}, new: {}}]
- rule: oldSelf.all(position, it, self[position] == it)
  type: array
  items: {type: string}
  admits: [{old: [a], new: [a, b]}]
  refuses: [{old: [a], new: [b, a]}, {old: [a], new: []}]

# Each case is the schema of one field, and what is stored there when a value is written, perhaps `after` another.

- schema:
    type: object
    properties:
      items: {type: array, items: {type: object, properties: {a: {type: string}}}}
      named: {type: object, additionalProperties: {type: object, properties: {a: {type: string}}}}
      bare: {type: object}
  rows:
    - written: {typo: 1, items: [{a: x, b: x}], named: {one: {a: x, b: x}}, bare: {a: x}}
      stored: {items: [{a: x}], named: {one: {a: x}}, bare: {}}

# Pruning starts again at a declared field.
- schema:
    type: object
    x-kubernetes-preserve-unknown-fields: true
    properties:
      strict: {type: object, properties: {a: {type: string}}}
      list: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}
  rows:
    - written: {free: {a: [{b: 1}]}, strict: {a: x, b: x}, list: [{a: {b: 1}}]}
      stored: {free: {a: [{b: 1}]}, strict: {a: x}, list: [{a: {b: 1}}]}

- schema: {type: object, x-kubernetes-embedded-resource: true, properties: {spec: {type: string}}}
  rows:
    - written:
        apiVersion: v1
        kind: A
        metadata: {name: a, typo: 1, labels: {}, namespace: "", creationTimestamp: null, annotations: {a: b}}
        other: 1
      stored: {apiVersion: v1, kind: A, metadata: {name: a, annotations: {a: b}}}
    - written: {apiVersion: v1, kind: A, metadata: null}
      stored: {apiVersion: v1, kind: A, metadata: {}}

- schema: {type: object, x-kubernetes-embedded-resource: true, properties: {metadata: {type: object}}}
  rows:
    - written: {apiVersion: v1, kind: A, metadata: null}
      stored: {apiVersion: v1, kind: A}

- schema:
    type: object
    properties:
      plain: {type: string}
      filled: {type: string, default: x}
      nullable: {type: string, nullable: true, default: x}
      items: {type: array, items: {type: integer, default: 1}}
      named: {type: object, additionalProperties: {type: integer, default: 1}}
  rows:
    - written: {}
      stored: {filled: x, nullable: x}
    - written: {filled: ""}
      stored: {filled: "", nullable: x}
    - written: {plain: null, filled: null, nullable: null, items: [null, 2], named: {a: null}}
      stored: {filled: x, nullable: null, items: [1, 2], named: {a: 1}}

# A default gets defaults of its own, but a missing parent gets none.
- schema:
    type: object
    properties:
      absent: {type: object, properties: {a: {type: string, default: x}}}
      rows: {type: array, default: [{}], items: {type: object, properties: {a: {type: string, default: x}}}}
  rows:
    - written: {}
      stored: {rows: [{a: x}]}

# An apply removes what an earlier one wrote, and leaves what the API server wrote.
- schema:
    type: object
    properties:
      net:
        type: object
        default: {mtu: 9000}
        properties: {mtu: {type: integer, default: 1500}, range: {type: string}}
  rows:
    - written: {net: {range: a}}
      stored: {net: {range: a, mtu: 1500}}
    - after: {}
      written: {net: {range: a}}
      stored: {net: {range: a, mtu: 9000}}
    - after: {net: {mtu: 9000}}
      written: {net: {range: a}}
      stored: {net: {range: a, mtu: 1500}}
    - after: {net: {range: a}}
      written: {}
      stored: {net: {mtu: 9000}}

# Each case is the schema of one field, and what Kubernetes 1.34 makes of values for it.
#
# `valid` and `invalid` list values to create an object with. So do `onlyClientSide` and `onlyServerSide`, for
# values that only one way of applying gets through. `admits` and `refuses` list updates from `old`, which was
# stored before the CRD had the schema, to `new`. Without `new`, the value stays, and another field changes.

# Types and nulls.
- schema: {type: string}
  valid: [a, ""]
  invalid: [1, true, [a], {a: b}]
  onlyClientSide: [null]
  admits: [{old: 1}, {old: 1, new: a}]
  refuses: [{old: 1, new: 2}]
- schema: {type: integer, format: int32}
  valid: [0, -5, 2.0, 4294967296]
  invalid: [1.5, "1", true, 1.0e+19]
- schema: {type: number}
  valid: [1, 1.5]
  invalid: ["1.5"]
- schema: {type: boolean}
  valid: [false]
  invalid: ["true", 0]
- schema: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: '^\d+%$', minimum: 1}
  valid: [1, 10%]
  invalid: [0, 1.5, ten, true, {}, []]
- schema: {type: string, nullable: true, minLength: 1}
  valid: [null]
  invalid: [""]
- schema: {type: string, default: a}
  valid: [null]
- schema: {type: array, items: {type: string}}
  valid: [[], [a]]
  invalid: [[null], [1], a, {}]
- schema: {type: array, items: {type: string, nullable: true, enum: [a, null]}}
  valid: [[a]]
  invalid: [[null]]
- schema: {type: object, additionalProperties: {type: integer}}
  valid: [{}, {a: 1}]
  invalid: [{a: b}, []]
  onlyClientSide: [{a: null}]
- schema: {x-kubernetes-preserve-unknown-fields: true}
  valid: [1, a, [{a: [null]}], {a: {b: 1}}]

# Unknown fields.
- schema: {type: object, properties: {a: {type: string}}}
  invalid: [{b: 1}, {A: a}]
- schema: {type: object}
  valid: [{}]
  onlyServerSide: [{a: 1}]
- schema: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: object, properties: {b: {type: string}}}}}
  valid: [{other: {deep: 1}}]
  invalid: [{a: {b: 1}}]
  onlyServerSide: [{a: {c: 1}}]
- schema: {type: object, additionalProperties: true}
  valid: [{a: 1}, {a: [1]}]
  onlyServerSide: [{a: {b: 1}}]
- schema: {type: array, items: {type: object, properties: {a: {type: string}}}}
  invalid: [[{a: a}, {b: b}]]

# Enums, bounds and sizes.
- schema: {type: string, enum: [a, b]}
  valid: [a]
  invalid: [A, ""]
  admits: [{old: c}]
  refuses: [{old: c, new: d}, {old: a, new: c}]
- schema: {type: number, enum: [1, 2.5]}
  valid: [1, 1.0, 1.5, 2.5]
  invalid: [2, 2.6]
- schema: {type: integer, minimum: 1, maximum: 3}
  valid: [1, 3]
  invalid: [0, 4]
- schema: {type: number, minimum: 1, exclusiveMinimum: true, maximum: 3, exclusiveMaximum: true}
  valid: [1.01, 2, 2.99]
  invalid: [1, 3, 3.01]
- schema: {type: number, minimum: 0.5, maximum: 2.5, exclusiveMaximum: true}
  valid: [0, 0.5, 2.4]
  invalid: [0.4, 2, 2.5]
- schema: {type: integer, multipleOf: 5}
  valid: [0, -10, 15]
  invalid: [7]
- schema: {type: number, multipleOf: 0.01}
  valid: [0.07, 0.25, -0.25]
  invalid: [0.075, 0.29, -0.07, 1]
- schema: {type: number, multipleOf: 2.5}
  valid: [7.5, 4]
  invalid: [5, 3.5]
- schema: {type: string, minLength: 2, maxLength: 3}
  valid: [ab, äöü, 🙂🙂🙂]
  invalid: [ä, abcd]
- schema: {type: array, items: {type: integer}, minItems: 1, maxItems: 2}
  valid: [[1], [1, 1]]
  invalid: [[], [1, 2, 3]]
  admits: [{old: [1, 2, 3]}]
  refuses: [{old: [1, 2, 3], new: [1, 3, 2]}]
- schema: {type: object, additionalProperties: {type: integer, maximum: 5}, minProperties: 1, maxProperties: 2}
  valid: [{a: 1}]
  invalid: [{}, {a: 1, b: 1, c: 1}]
  admits: [{old: {a: 9}, new: {a: 9, b: 1}}]
  refuses: [{old: {a: 9}, new: {b: 9}}, {old: {a: 1, b: 1, c: 1}, new: {a: 1, b: 1, c: 2}}]
- schema: {type: object, required: [a, b], properties: {a: {type: string}, b: {type: string, default: b}, c: {type: string}}}
  valid: [{a: a}]
  invalid: [{}, {a: null}]
  admits: [{old: {c: c}}]
  refuses: [{old: {c: c}, new: {c: d}}, {old: {a: a, c: c}, new: {c: c}}]

# Patterns, which are searched for, in Go's syntax.
- schema: {type: string, pattern: b+}
  valid: [abc]
  invalid: [ac, ""]
- schema: {type: string, pattern: '^\w+\s\d$'}
  valid: [a_1 2]
  invalid: [ä 2, a ٢, "a\u00a02", "a 2\n"]
- schema: {type: string, pattern: '^[\w-.][--/][a-c-e][]a][[a][a&&b][+--]$'}
  valid: ["-.-][&,", "a/eaaa+"]
  invalid: [",.-][&,", "-.d][&,"]
- schema: {type: string, pattern: '^a{,2}{x}b{01}c{1,}\101\0?[\x41-\x{43}]\Q.*\E\<\ $'}
  valid: ["a{,2}{x}b{01}ccAB.*< "]
  invalid: ["aa{x}bcAB.*< "]
- schema: {type: string, pattern: '^(?P<1st>[[:alpha:]])(?i:k)\b.\p{^Greek}[\pL-x]\PL$'}
  valid: [aK äß1, "ak a-1"]
  invalid: [aK αß1, aKaaa1, ak aaa, "ak\naa1"]
- schema: {type: string, pattern: '^([\p{L}\p{S}]{1,63}\.){1,15}\p{L}{2,63}$'}
  valid: [example.com, bücher.例え]
  invalid: [example, a1.com]
- schema: {type: string, pattern: '^[^a].$'}
  valid: [bb, ää]
  invalid: [ab, ä]

# Formats.
- schema: {type: string, format: date-time}
  valid: ["2030-01-31T12:00:00Z", "2030-01-31t23:59:59,5+99:00", "2030-01-31T12:00:00ZThen"]
  invalid: ["2030-01-31", "2030-02-30T12:00:00Z", "2030-01-31T12:00:00", "2030-01-31 12:00:00Z", "2030-01-31T23:59:60Z", "", 1]
  onlyClientSide: [[]]
- schema: {type: string, format: date}
  valid: ["2028-02-29"]
  invalid: ["2030-02-29", "2030-1-31", "2030-01-31T12:00:00Z"]
- schema: {type: string, format: duration}
  valid: [1h30m, "0", 3 days, -1.5s, P1D]
  invalid: ["5", "", 1y]
- schema: {type: string, format: byte}
  valid: [YQ==, YWI=, +/+/]
  invalid: ["", YQ, Y===, "YQ==\n", _-_-]
- schema: {type: string, format: uri}
  valid: ["https://example.com/a?b#c", /path, "mailto:a@example.com"]
  invalid: [example.com, "", "https://exa mple.com", "https://example.com:port"]
- schema: {type: string, format: email}
  valid: [a@b, a.b+c@example.com, Ann Lee <a@example.com>, "<a@b>", '"a b"@example.com', a@b (Ann), ü@bücher.de, "Team: a@b;"]
  invalid: [a, a@, "@b", a..b@c, a@b., a b@c, "a@b, c@d", "Ann <a@b", ""]
- schema: {type: string, format: hostname}
  valid: [a, a-b, db.my-site.com, bücher.de, A1]
  invalid: [my-host, 10.0.0.1, a.b, a_b.com, -a.com, example.com., ""]
- schema: {type: string, format: ipv4}
  valid: [10.0.0.1, 010.0.000.1, "::ffff:10.0.0.1"]
  invalid: [10.0.0, 10.0.0.256, "::1", 10.0.0.1/8]
- schema: {type: string, format: ipv6}
  valid: ["::1", "2001:DB8::", "::ffff:10.0.0.1"]
  invalid: [10.0.0.1, "fe80::1%eth0", "00001::"]
- schema: {type: string, format: cidr}
  valid: [10.0.0.1/8, 010.0.0.0/08, "::/0", "00001::/128"]
  invalid: [10.0.0.0, 10.0.0.0/33, 10.0.0.0/+8, "::/129"]
- schema: {type: string, format: mac}
  valid: ["00:00:5e:00:53:01", 00-00-5E-00-53-01-02-03, 0000.5e00.5301]
  invalid: ["00:00:5e:00:53", "00:00-5e:00:53:01", "00:00:5e:00:53:01:02"]
- schema: {type: string, format: uuid}
  valid: [123E4567-e89b-12d3-a456-426614174000, 123e4567e89b12d3a456426614174000]
  invalid: [123e4567-e89b-12d3-a456-42661417400, 123g4567-e89b-12d3-a456-426614174000]
- schema: {type: array, items: {type: string, anyOf: [{format: uuid3}, {format: uuid4}, {format: uuid5}]}}
  valid: [[123e4567-e89b-32d3-0456-426614174000, 123e4567-e89b-42d3-a456-426614174000, 123e4567-e89b-52d3-B456-426614174000]]
  invalid: [[123e4567-e89b-12d3-a456-426614174000], [123e4567-e89b-42d3-0456-426614174000]]
- schema: {type: string, format: isbn}
  valid: [0-8044-2957-X, 978 0 306 40615 7]
  invalid: [0-8044-2957-1, "9780306406158", X804429570]
- schema: {type: string, format: creditcard}
  valid: [4111 1111 1111 1111, "378282246310005"]
  invalid: [4111 1111 1111 1112, "1111111111111117"]
- schema: {type: string, anyOf: [{format: ssn}, {format: hexcolor}, {format: rgbcolor}, {format: bsonobjectid}]}
  valid: [000-00-0000, "#f80", FF8800, "rgb(255, 0,19)", 507f1f77bcf86cd799439011]
  invalid: ["000000000", "#ff88", "rgb(256,0,0)", "rgb(01,0,0)", 507f1f77bcf86cd79943901]
- schema: {type: string, allOf: [{format: ip}, {format: password}, {format: k8s-short-name}]}
  valid: [Not Checked]

# Nested schemas, which are ratcheted only with the whole of their value.
- schema:
    type: object
    properties: {a: {type: string}, b: {type: string}, c: {type: string}}
    oneOf: [{required: [a]}, {required: [b]}]
  valid: [{a: a}, {b: b, c: c}]
  invalid: [{}, {a: a, b: b}]
  admits: [{old: {a: a, b: b}}]
  refuses: [{old: {a: a, b: b}, new: {a: a, b: b, c: c}}]
- schema:
    type: object
    properties: {a: {type: integer}, b: {type: integer}}
    allOf: [{properties: {a: {maximum: 5}}}, {not: {required: [a, b], properties: {b: {enum: [0]}}}}]
  valid: [{a: 5, b: 1}, {b: 0}]
  invalid: [{a: 6}, {a: 1, b: 0}]
  admits: [{old: {a: 6}}]
  refuses: [{old: {a: 6}, new: {a: 6, b: 1}}]
- schema: {type: array, items: {type: integer}, anyOf: [{maxItems: 1}, {items: {minimum: 0}}]}
  valid: [[-1], [1, 2]]
  invalid: [[1, -1]]

# Sets and maps. One repeated item in the stored object excuses all.
- schema: {type: array, items: {type: string, maxLength: 1}, x-kubernetes-list-type: set}
  valid: [[a, b]]
  invalid: [[a, b, a], [null]]
  admits: [{old: [a, a], new: [b, b]}, {old: [aa, b]}]
  refuses: [{old: [a], new: [a, a]}, {old: [aa, b], new: [b, aa]}]
- schema: {type: array, items: {type: object, x-kubernetes-map-type: atomic, properties: {a: {type: integer}}}, x-kubernetes-list-type: set}
  invalid: [[{a: 1}, {a: 1}]]
  onlyClientSide: [[{a: 1}, {a: 2}]]
- schema:
    type: array
    maxItems: 2
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [port, protocol]
    items:
      type: object
      required: [port]
      properties: {port: {type: integer}, protocol: {type: string, default: TCP}, to: {type: string, maxLength: 1}}
  valid: [[{port: 1}, {port: 1, protocol: UDP}]]
  invalid: [[{port: 1}, {port: 1, protocol: TCP}], [{to: a}], [null], [1]]
  admits:
    - {old: [{port: 1, to: long}], new: [{port: 2}, {port: 1, to: long}]}
    - {old: [{port: 1}, {port: 2}, {port: 3}], new: [{port: 3}, {port: 2}, {port: 1}]}
  refuses: [{old: [{port: 1, to: long}], new: [{port: 2, to: long}]}]
- schema: {type: array, items: {type: string, maxLength: 1}}
  admits: [{old: [long, a]}]
  refuses: [{old: [long, a], new: [long, b]}]

# A field that the schema does not declare makes its map count as changed, except inside an atomic list.
- schema: {type: object, x-kubernetes-preserve-unknown-fields: true, required: [a], properties: {a: {type: string}, b: {type: string}}}
  admits: [{old: {b: b}}]
  refuses: [{old: {b: b, other: 1}}]
- schema: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true, required: [a]}}
  admits: [{old: [{other: 1}]}]

# Embedded resources, which are never ratcheted.
- schema: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
  valid:
    - {apiVersion: v1, kind: Pod}
    - {apiVersion: a/v1, kind: My-Kind, metadata: {name: "Any:Name", namespace: dev, labels: {a: b}}, spec: 1}
  invalid:
    - {kind: Pod}
    - {apiVersion: v1}
    - {apiVersion: a/b/c, kind: Pod}
    - {apiVersion: v1, kind: 1Pod}
    - {apiVersion: v1, kind: 1}
    - {apiVersion: v1, kind: Pod, metadata: {name: a/b}}
    - {apiVersion: v1, kind: Pod, metadata: {generateName: a%}}
    - {apiVersion: v1, kind: Pod, metadata: {namespace: Dev}}
    - {apiVersion: v1, kind: Pod, metadata: {labels: {a: not valid}}}
    - {apiVersion: v1, kind: Pod, metadata: {labels: {a: 1}}}
    - {apiVersion: v1, kind: Pod, metadata: {lables: {a: b}}}
    - {apiVersion: v1, kind: Pod, metadata: a}
  refuses: [{old: {apiVersion: v1}}]

# Rules that do not read oldSelf. An unchanged value may break one, but may not make it fail.
- schema: {type: integer, x-kubernetes-validations: [{rule: self > 0}]}
  valid: [1]
  invalid: [0]
  admits: [{old: 0}]
  refuses: [{old: 0, new: -1}, {old: 1, new: 0}]
- schema:
    type: object
    properties: {min: {type: integer}, max: {type: integer}, other: {type: integer}}
    x-kubernetes-validations: [{rule: self.min <= self.max}]
  valid: [{min: 1, max: 1}]
  invalid: [{min: 2, max: 1}, {min: 1}]
  admits: [{old: {min: 2, max: 1}}]
  refuses: [{old: {min: 2, max: 1}, new: {min: 2, max: 1, other: 1}}, {old: {min: 1}}]
- schema: {type: array, maxItems: 9, items: {type: integer, x-kubernetes-validations: [{rule: self > 0}]}}
  admits: [{old: [0, 1]}]
  refuses: [{old: [0, 1], new: [0, 2]}]
- schema:
    type: array
    maxItems: 9
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [id]
    items:
      type: object
      required: [id]
      properties: {id: {type: integer}, size: {type: integer, x-kubernetes-validations: [{rule: self > 0}]}}
  admits: [{old: [{id: 1, size: 0}], new: [{id: 2, size: 1}, {id: 1, size: 0}]}]
  refuses: [{old: [{id: 1, size: 0}], new: [{id: 2, size: 0}]}]
- schema: {type: integer, x-kubernetes-validations: [{rule: self > 0 && self >= oldSelf}]}
  valid: [0]
  refuses: [{old: 0}]
- schema: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: self != 'oldSelf'}]}
  invalid: [oldSelf]
  admits: [{old: oldSelf}]
- schema: {x-kubernetes-int-or-string: true, x-kubernetes-validations: [{rule: self > 0}]}
  valid: [1]
  invalid: [0, 10%]
- schema: {type: array, maxItems: 9, items: {type: integer, nullable: true}, x-kubernetes-validations: [{rule: "self.all(x, x > 0)"}]}
  valid: [[1]]
  invalid: [[null]]
- schema: {type: string, maxLength: 99, x-kubernetes-validations: [{rule: "!format.dns1123Subdomain().validate(self).hasValue()"}]}
  valid: [a.b, aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.b]
  invalid: [a..b, A]

# Conditions that are invalid settings.

- name: no subject
  rule: {denyDelete: true, when: [{in: [a]}]}
  expect: invalid
  text: "rules[0].when[0]: specify exactly one of path, item and request"

- name: two subjects
  rule: {createOnly: [{path: "spec.c.*", when: [{path: spec.a, item: a, in: [a]}]}]}
  expect: invalid
  says: ["rules[0].createOnly[0].when[0]", path, item]

- name: no operator
  rule: {denyDelete: true, when: [{path: spec.a}]}
  expect: invalid
  text: >-
    rules[0].when[0]: a condition needs exactly one of in, notIn, matches, notMatches, sameAs,
    notSameAs, exists, changed, below, atMost, atLeast and above; for two tests, write two
    conditions

- name: two bounds in one condition
  rule: {denyDelete: true, when: [{path: spec.a, above: 1, below: 5}]}
  expect: invalid
  says: ["rules[0].when[0]", one]

- name: a misspelt operator
  rule: {denyDelete: true, when: [{path: spec.a, atleast: 1}]}
  expect: invalid
  text: 'rules[0].when[0].atleast: unknown key "atleast"; did you mean "atLeast"?'

- name: no globs
  rule: {denyDelete: true, when: [{path: spec.a, matches: []}]}
  expect: invalid
  text: "rules[0].when[0].matches: must not be empty"

- name: a number for a glob
  rule: {denyDelete: true, when: [{path: spec.a, notMatches: [1]}]}
  expect: invalid
  text: "rules[0].when[0].notMatches[0]: expected a string, found a number; put it in quotes"

- name: a literal for sameAs
  rule: {denyDelete: true, when: [{path: spec.a, sameAs: spec.b}]}
  expect: invalid
  text: "rules[0].when[0].sameAs: expected a map with path, item or request, found a string"

- name: an operand with no subject
  rule: {denyDelete: true, when: [{path: spec.a, sameAs: {from: stored}}]}
  expect: invalid
  says: ["rules[0].when[0].sameAs", path]

- name: an operand with two subjects
  rule: {createOnly: [{path: "spec.c.*", when: [{item: a, sameAs: {path: spec.a, item: b}}]}]}
  expect: invalid
  says: ["rules[0].createOnly[0].when[0]", path, item]

- name: item in a rule's when
  rule: {denyDelete: true, when: [{item: a, exists: true}]}
  expect: invalid
  text: >-
    rules[0].when[0].item: item is only for an entry's when; use path here, or move the condition
    into an entry

- name: an item operand in a rule's when
  rule: {denyDelete: true, when: [{path: spec.a, above: {item: a}}]}
  expect: invalid
  says: ["rules[0].when[0]", item, entry]

- name: an item name in a rule's when
  rule:
    denyDelete: true
    when: [{object: {apiVersion: v1, kind: Pod, name: {item: a}}, path: spec, exists: true}]
  expect: invalid
  says: ["rules[0].when[0]", item, entry]

- name: item after a key with a string
  rule: {createOnly: [{path: "spec.c[name=a].v", when: [{item: a, exists: true}]}]}
  expect: invalid
  text: >-
    rules[0].createOnly[0].when[0].item: item needs a wildcard step in the entry's path, and
    spec.c[name=a].v has none; add one such as [name=*], or use path

- name: item after a position
  rule: {forbidden: [{path: "spec.c[0].v", when: [{item: a, exists: true}]}]}
  expect: invalid
  says: ["rules[0].forbidden[0]", wildcard]

- name: item where one of the paths has no wildcard
  rule: {createOnly: [{path: ["spec.c.*", spec.d], when: [{item: a, exists: true}]}]}
  expect: invalid
  says: ["rules[0].createOnly[0]", wildcard, spec.d]

- name: an item operand with no wildcard
  rule: {createOnly: spec, mutable: [{path: spec.a, when: [{path: spec.b, sameAs: {item: a}}]}]}
  expect: invalid
  says: ["rules[0].mutable[0]", wildcard]

- name: from on a reference's item
  rule:
    references:
      - path: "spec.c.*"
        targets: [{apiVersion: v1, kind: Secret}]
        required: true
        when: [{item: a, from: stored, exists: true}]
  expect: invalid
  text: >-
    rules[0].references[0].when[0].from: in references, item reads only the incoming item; remove
    from

- name: from on a hatch's item
  rule:
    escapeHatches:
      - {path: "spec.c.*", reserved: a, when: [{item: a, from: incoming, exists: true}]}
  expect: invalid
  says: ["rules[0].escapeHatches[0].when[0]", from, incoming]

- name: from on a hatch's item operand
  rule:
    escapeHatches:
      - {path: "spec.c.*", reserved: a, when: [{path: spec.a, sameAs: {item: a, from: stored}}]}
  expect: invalid
  says: ["rules[0].escapeHatches[0].when[0]", from]

- name: from with changed
  rule: {denyDelete: true, when: [{path: spec.a, from: stored, changed: true}]}
  expect: invalid
  text: "rules[0].when[0].from: changed reads both objects; remove from"

- name: compare with exists
  rule: {denyDelete: true, when: [{path: spec.a, compare: quantity, exists: true}]}
  expect: invalid
  text: "rules[0].when[0].compare: exists compares no values; remove compare"

- name: compare with matches
  rule: {denyDelete: true, when: [{path: spec.a, compare: ignoreCase, matches: [a]}]}
  expect: invalid
  says: ["rules[0].when[0]", compare, matches]

- name: compare with notMatches
  rule: {denyDelete: true, when: [{path: spec.a, compare: ignoreCase, notMatches: [a]}]}
  expect: invalid
  says: ["rules[0].when[0]", compare]

- name: a string as a bound with no compare
  rule: {denyDelete: true, when: [{path: spec.a, above: 1Gi}]}
  expect: invalid
  text: >-
    rules[0].when[0].above: this value cannot be ordered; write a number, or add a compare such as
    quantity or version

- name: a boolean as a bound
  rule: {denyDelete: true, when: [{path: spec.a, above: true}]}
  expect: invalid
  says: ["rules[0].when[0]"]

- name: a list as a bound
  rule: {denyDelete: true, when: [{path: spec.a, above: [1, 2]}]}
  expect: invalid
  says: ["rules[0].when[0]"]

- name: a bound that is no quantity
  rule: {denyDelete: true, when: [{path: spec.a, compare: quantity, below: lots}]}
  expect: invalid
  text: "rules[0].when[0].below: this value cannot be ordered; write a quantity such as 10Gi"

- name: a bound that is no duration
  rule: {denyDelete: true, when: [{path: spec.a, compare: duration, atMost: "1d"}]}
  expect: invalid
  text: "rules[0].when[0].atMost: this value cannot be ordered; write a duration such as 1h30m"

- name: a bound that is no version
  rule: {denyDelete: true, when: [{path: spec.a, compare: version, atLeast: latest}]}
  expect: invalid
  text: 'rules[0].when[0].atLeast: this value cannot be ordered; write a version such as "1.30"'

- name: a version that is not a string
  rule: {denyDelete: true, when: [{path: spec.a, compare: version, atLeast: 1.3}]}
  expect: invalid
  text: >-
    rules[0].when[0].atLeast: a version must be a string, since YAML reads 1.30 as 1.3; put it in
    quotes

- name: an order in any letter case
  rule: {denyDelete: true, when: [{path: spec.a, compare: ignoreCase, above: {path: spec.b}}]}
  expect: invalid
  text: >-
    rules[0].when[0].compare: above needs an order, and compare: ignoreCase has none; use another
    compare

- name: a path twice with no when
  rule:
    createOnly: [spec.a, {path: spec.a, when: [{path: spec.b, exists: true}]}]
    mutable: spec.a
  expect: invalid
  text: >-
    rules[0].mutable[0]: the path spec.a is already in createOnly[0]; list it once, or add a when to
    one of the two

- name: a path twice with an empty when
  rule: {createOnly: [spec.a, {path: spec.a, when: []}]}
  expect: invalid
  says: ["rules[0].createOnly[1]"]

- name: an entry with a when pairs its list like any other
  rule: {createOnly: ["spec.c[*].a", {path: "spec.c[name=*].b", when: [{item: a, exists: true}]}]}
  expect: invalid
  text: >-
    rules[0].createOnly[1]: the list spec.c is paired differently in createOnly[0]; within a rule,
    select a list's items by the same keys

- name: a mutable with a when must overlap too
  rule: {createOnly: spec.a, mutable: [{path: spec.b, when: [{path: spec.c, exists: true}]}]}
  expect: invalid
  text: >-
    rules[0].mutable[0]: the mutable path spec.b overlaps no createOnly or ownership path of this
    rule

- name: a mutable entry has no allow
  rule: {createOnly: spec, mutable: [{path: spec.b, allow: [set]}]}
  expect: invalid
  says: ["rules[0].mutable[0].allow", "unknown key"]

- name: from with object
  rule:
    denyDelete: true
    when:
      - object: {apiVersion: v1, kind: ConfigMap, name: c}
        path: data.a
        from: stored
        exists: true
  expect: invalid
  text: >-
    rules[0].when[0].from: object cannot be combined with from, since another object is read only as
    it is stored, by path; remove from

- name: changed with object
  rule:
    denyDelete: true
    when: [{object: {apiVersion: v1, kind: ConfigMap, name: c}, path: data.a, changed: true}]
  expect: invalid
  text: >-
    rules[0].when[0].changed: object cannot be combined with changed, since another object is read
    only as it is stored, by path; remove changed

- name: item with object
  rule:
    createOnly:
      - path: "spec.c.*"
        when: [{object: {apiVersion: v1, kind: ConfigMap, name: c}, item: a, exists: true}]
  expect: invalid
  text: >-
    rules[0].createOnly[0].when[0].item: object cannot be combined with item, since another object
    is read only as it is stored, by path; remove item

- name: an object with no name
  rule: {denyDelete: true, when: [{object: {apiVersion: v1, kind: Pod}, path: spec, exists: true}]}
  expect: invalid
  text: "rules[0].when[0].object: name is required"

- name: an object with no apiVersion
  rule: {denyDelete: true, when: [{object: {kind: Pod, name: a}, path: spec, exists: true}]}
  expect: invalid
  text: "rules[0].when[0].object: apiVersion is required"

- name: a resource for an object's kind
  rule:
    denyDelete: true
    when: [{object: {apiVersion: v1, kind: pods, name: a}, path: spec, exists: true}]
  expect: invalid
  text: >-
    rules[0].when[0].object.kind: "pods" is not a kind; write it in the singular with a capital, as
    in "Pod"

- name: a malformed apiVersion
  rule:
    denyDelete: true
    when: [{object: {apiVersion: a/b/c, kind: Pod, name: a}, path: spec, exists: true}]
  expect: invalid
  text: 'rules[0].when[0].object.apiVersion: "a/b/c" is not an API version such as v1 or apps/v1'

- name: a name that no object can have
  rule:
    denyDelete: true
    when: [{object: {apiVersion: v1, kind: Pod, name: a/b}, path: spec, exists: true}]
  expect: invalid
  text: "rules[0].when[0].object.name: \"a/b\" is not an object's name"

- name: a path written as a name
  rule:
    denyDelete: true
    when: [{object: {apiVersion: v1, kind: Pod, name: metadata.name}, path: spec, exists: true}]
  expect: invalid
  text: >-
    rules[0].when[0].object.name: "metadata.name" is taken as the name itself;
    to read the name from that field, write {path: metadata.name}

- name: a name with a dot, which no Namespace can have
  rule:
    denyDelete: true
    when: [{object: {apiVersion: v1, kind: Namespace, name: spec.target}, path: spec, exists: true}]
  expect: invalid
  says: ["rules[0].when[0].object.name", "{path: spec.target}"]

- name: a namespace that none can have
  rule:
    denyDelete: true
    when: [{object: {apiVersion: v1, kind: Pod, name: a, namespace: a/b}, path: spec, exists: true}]
  expect: invalid
  text: "rules[0].when[0].object.namespace: \"a/b\" is not a namespace's name"

- name: a wildcard in a name
  rule:
    denyDelete: true
    when:
      - {object: {apiVersion: v1, kind: Pod, name: {path: "spec.z[*]"}}, path: spec, exists: true}
  expect: invalid
  text: >-
    rules[0].when[0].object.name.path: spec.z[*] must select one value, so it cannot have a
    wildcard; name one key or item

- name: a Secret's data
  rule:
    denyDelete: true
    when: [{object: {apiVersion: v1, kind: Secret, name: s}, exists: true, path: data}]
  expect: invalid
  text: >-
    rules[0].when[0].path: data could reach a Secret's data; read only type, immutable, or a part of
    metadata that leaves out the last-applied annotation

- name: a Secret's stringData
  rule:
    denyDelete: true
    when: [{object: {apiVersion: v1, kind: Secret, name: s}, exists: true, path: stringData.pw}]
  expect: invalid
  says: ["rules[0].when[0]", Secret]

- name: a wildcard at the top of a Secret
  rule:
    denyDelete: true
    when: [{object: {apiVersion: v1, kind: Secret, name: s}, exists: true, path: "*.pw"}]
  expect: invalid
  says: ["rules[0].when[0]", Secret]

- name: a glob at the top of a Secret
  rule:
    denyDelete: true
    when: [{object: {apiVersion: v1, kind: Secret, name: s}, exists: true, path: '["d*"]'}]
  expect: invalid
  says: ["rules[0].when[0]", Secret]

- name: a Secret's last-applied annotation
  rule:
    denyDelete: true
    when:
      - object: {apiVersion: v1, kind: Secret, name: s}
        exists: true
        path: 'metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]'
  expect: invalid
  says: ["rules[0].when[0]", Secret]

- name: a glob that matches that annotation
  rule:
    denyDelete: true
    when:
      - object: {apiVersion: v1, kind: Secret, name: s}
        exists: true
        path: 'metadata.annotations["kubectl*"]'
  expect: invalid
  says: ["rules[0].when[0]", Secret]

- name: every annotation of a Secret
  rule:
    denyDelete: true
    when:
      - object: {apiVersion: v1, kind: Secret, name: s}
        exists: true
        path: "metadata.annotations.*"
  expect: invalid
  says: ["rules[0].when[0]", Secret]

- name: a Secret's annotations as one value
  rule:
    denyDelete: true
    when:
      - {object: {apiVersion: v1, kind: Secret, name: s}, exists: true, path: metadata.annotations}
  expect: invalid
  says: ["rules[0].when[0]", Secret]

- name: a Secret's metadata as one value
  rule:
    denyDelete: true
    when: [{object: {apiVersion: v1, kind: Secret, name: s}, exists: true, path: metadata}]
  expect: invalid
  says: ["rules[0].when[0]", Secret]

- name: a wildcard that reaches a Secret's annotations
  rule:
    denyDelete: true
    when: [{object: {apiVersion: v1, kind: Secret, name: s}, exists: true, path: "metadata.*.*"}]
  expect: invalid
  says: ["rules[0].when[0]", Secret]

- name: a key that tests a Secret's annotation
  rule:
    denyDelete: true
    when:
      - object: {apiVersion: v1, kind: Secret, name: s}
        exists: true
        path: "metadata[annotations=*]"
  expect: invalid
  says: ["rules[0].when[0]", Secret]

- name: a Secret's data in an entry's when
  rule:
    forbidden:
      - path: spec.a
        when: [{object: {apiVersion: v1, kind: Secret, name: s}, path: data.pw, exists: true}]
  expect: invalid
  says: ["rules[0].forbidden[0].when[0]", Secret]

- name: scale with a condition on a label
  rule:
    createOnly: spec.replicas
    scale: {resources: widgets}
    when: [{path: metadata.labels.a, exists: true}]
  expect: invalid
  text: >-
    rules[0].when[0].path: a scale request does not carry metadata.labels.a; with scale, read only
    spec.replicas, metadata.name, metadata.namespace or another object, which may be the parent
    itself

- name: scale with an entry's condition on another field
  rule:
    createOnly: [{path: spec.replicas, when: [{path: spec.a, exists: true}]}]
    scale: {resources: widgets}
  expect: invalid
  says: ["rules[0].createOnly[0].when[0]", scale]

- name: scale with a mutable's condition on another field
  rule:
    createOnly: spec
    mutable: [{path: spec.replicas, when: [{path: spec.a, exists: true}]}]
    scale: {resources: widgets}
  expect: invalid
  says: ["rules[0].mutable[0].when[0]", scale]

- name: scale with an operand in status
  rule:
    createOnly: spec.replicas
    scale: {resources: widgets}
    when: [{path: spec.replicas, above: {path: status.replicas}}]
  expect: invalid
  says: ["rules[0].when[0]", scale]

- name: scale with a name from another field
  rule:
    createOnly: spec.replicas
    scale: {resources: widgets}
    when:
      - object: {apiVersion: v1, kind: ConfigMap, name: {path: spec.ref}}
        path: data.a
        exists: true
  expect: invalid
  says: ["rules[0].when[0]", scale]

- name: scale with a fallback in another field
  rule:
    createOnly: [{path: spec.replicas, defaultFrom: {path: spec.min}}]
    scale: {resources: widgets}
  expect: invalid
  says: ["rules[0].createOnly[0]", scale]

- name: scale with the count at another path
  rule:
    createOnly: spec.size
    scale: {resources: widgets, replicasPath: spec.size}
    when: [{path: spec.replicas, above: 1}]
  expect: invalid
  says: ["rules[0].when[0]", scale]

- name: scale with a condition on what holds the count
  rule:
    createOnly: spec.replicas
    scale: {resources: widgets}
    when: [{path: spec, changed: true}]
  expect: invalid
  says: ["rules[0].when[0]", scale]

# What each kind of path selects.

- name: a key glob
  rule: {createOnly: 'metadata.labels["example.com/*"]'}
  old: {}
  new: {metadata: {labels: {example.com/a: x}}}
  expect: deny
  names: ['metadata.labels["example.com/a"]']

- name: a key outside the glob
  rule: {createOnly: 'metadata.labels["example.com/*"]'}
  old: {}
  new: {metadata: {labels: {other.com/a: x}}}
  expect: allow

- name: a star over a map
  rule: {createOnly: "spec.m[*]"}
  old: {spec: {m: {a: 1}}}
  new: {spec: {m: {a: 2}}}
  expect: deny
  names: [spec.m.a]

- name: a star over a list pairs by position
  rule: {createOnly: spec.l.*}
  old: {spec: {l: [a, b]}}
  new: {spec: {l: [b, a]}}
  expect: deny
  names: ["spec.l[0]", "spec.l[1]"]

- name: one position
  rule: {createOnly: "spec.l[0]"}
  old: {spec: {l: [a, b]}}
  new: {spec: {l: [a]}}
  expect: allow

- name: that position changes
  rule: {createOnly: "spec.l[0]"}
  old: {spec: {l: [a, b]}}
  new: {spec: {l: [b]}}
  expect: deny
  names: ["spec.l[0]"]

- name: two key fields
  rule: {createOnly: "spec.ports[protocol=*,port=*].to"}
  old: {spec: {ports: [{port: 53, protocol: TCP, to: 1}, {port: 53, protocol: UDP, to: 2}]}}
  new: {spec: {ports: [{port: 53, protocol: UDP, to: 3}, {port: 53, protocol: TCP, to: 1}]}}
  expect: deny
  text: "r: spec.ports[port=53,protocol=UDP].to is create-only: cannot change 2 to 3."

- name: a nested key field
  rule: {createOnly: "spec.l[metadata.name=*]"}
  old: {spec: {l: [{metadata: {name: a}}, {metadata: {name: b}}]}}
  new: {spec: {l: [{metadata: {name: b}}, {metadata: {name: a}}]}}
  expect: allow

- name: one key leaves other items free
  rule: {createOnly: "spec.c[name=app].image"}
  old: {spec: {c: [{name: app, image: a}]}}
  new: {spec: {c: [{name: x, image: b}, {name: app, image: a}]}}
  expect: allow

- name: that item is removed
  rule: {createOnly: "spec.c[name=app].image"}
  old: {spec: {c: [{name: app, image: a}]}}
  new: {spec: {c: [{name: x}]}}
  expect: deny
  names: ["spec.c[name=app].image"]

- name: a key's string matches a number
  rule: {createOnly: "spec.l[port='80'].a"}
  old: {spec: {l: [{port: 80, a: 1}]}}
  new: {spec: {l: [{port: 80.0, a: 2}]}}
  expect: deny
  text: "r: spec.l[port=80].a is create-only: cannot change 1 to 2."

- name: an odd key is printed in quotes
  rule: {createOnly: "spec.l[k=*].a"}
  old: {spec: {l: [{k: "a,b]", a: 1}]}}
  new: {spec: {l: [{k: "a,b]", a: 2}]}}
  expect: deny
  names: ['spec.l[k="a,b]"].a']

- name: a set's item is printed by position
  rule: {createOnly: "spec.z[=*]"}
  old: {spec: {z: [a]}}
  new: {spec: {z: [b, a]}}
  expect: deny
  text: 'r: spec.z[0] is create-only: cannot add "b".'

- name: a set of maps
  rule: {createOnly: "spec.z[=*]"}
  old: {spec: {z: [{a: 1, b: null}, {a: 2}]}}
  new: {spec: {z: [{a: 2.0}, {a: 1}]}}
  expect: allow

- name: a set pairs under compare
  rule: {createOnly: [{path: "spec.z[=*]", compare: quantity}]}
  old: {spec: {z: [1Gi, "1k"]}}
  new: {spec: {z: [1000, 1024Mi]}}
  expect: allow

- name: a field step pairs as the rule does elsewhere
  rule: {createOnly: [spec.c.image, "spec.c[name=*].x"]}
  old: {spec: {c: [{name: a, image: a}, {name: b, image: b}]}}
  new: {spec: {c: [{name: b, image: b}, {name: a, image: a}]}}
  expect: allow

- name: even in another check
  rule: {createOnly: spec.c.image, forbidden: "spec.c[name=*].x"}
  old: {spec: {c: [{name: a, image: a}, {name: b, image: b}]}}
  new: {spec: {c: [{name: b, image: b}, {name: a, image: a}]}}
  expect: allow

- name: else by position
  rule: {createOnly: spec.c.image}
  old: {spec: {c: [{name: a, image: a}, {name: b, image: b}]}}
  new: {spec: {c: [{name: b, image: b}, {name: a, image: a}]}}
  expect: deny
  names: ["spec.c[0].image", "spec.c[1].image"]

- name: a step that reaches a scalar finds nothing
  rule: {createOnly: spec.a.b}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: so a scalar unsets what was under a map
  rule: {createOnly: spec.a.b}
  old: {spec: {a: {b: 1}}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a.b]

- name: a map wrapped in a list is not the same
  rule: {createOnly: spec.a.b}
  old: {spec: {a: {b: 1}}}
  new: {spec: {a: [{b: 1}]}}
  expect: deny
  names: [spec.a.b, "spec.a[0].b"]

- name: a missing key is a key of its own
  rule: {createOnly: "spec.c[name=*].a"}
  old: {spec: {c: [{a: 1}, {name: "", a: 2}]}}
  new: {spec: {c: [{name: "", a: 2}, {a: 3}]}}
  expect: deny
  text: "r: spec.c[1].a is create-only: cannot change 1 to 3."

- name: items that share a key pair in order
  rule: {createOnly: "spec.c[name=*]"}
  old: {spec: {c: [{name: a, v: 1}, {name: a, v: 2}]}}
  new: {spec: {c: [{name: a, v: 2}, {name: a, v: 1}]}}
  expect: deny
  names: ["spec.c[name=a].v"]

- name: a list of paths shares its options
  rule: {createOnly: [{path: [spec.a, spec.b], allow: set}]}
  old: {spec: {b: 1}}
  new: {spec: {a: 1, b: 2}}
  expect: deny
  names: [spec.b]
  hides: [spec.a]

- name: a template's labels take the short form too
  rule: {createOnly: spec.template.metadata.annotations.a.b/c}
  old: {}
  new: {spec: {template: {metadata: {annotations: {a.b/c: x}}}}}
  expect: deny
  names: ['spec.template.metadata.annotations["a.b/c"]']

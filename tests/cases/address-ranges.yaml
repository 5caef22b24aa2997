# `compare: cidr`.

- name: a range may widen
  rule: {createOnly: [{path: spec.a, compare: cidr, allow: [increase]}]}
  old: {spec: {a: 10.0.1.0/24}}
  new: {spec: {a: 10.0.0.0/16}}
  expect: allow

- name: but not move
  rule: {createOnly: [{path: spec.a, compare: cidr, allow: [increase]}]}
  old: {spec: {a: 10.0.1.0/24}}
  new: {spec: {a: 10.1.0.0/16}}
  expect: deny
  names: [spec.a]

- name: host bits do not matter
  rule: {createOnly: [{path: spec.a, compare: cidr}]}
  old: {spec: {a: 10.0.1.7/24}}
  new: {spec: {a: 10.0.1.0/24}}
  expect: allow

- name: nor does the spelling of IPv6
  rule: {createOnly: [{path: spec.a, compare: cidr}]}
  old: {spec: {a: 'FD00:0:0::1/64'}}
  new: {spec: {a: 'fd00::/64'}}
  expect: allow

- name: the prefix does
  rule: {createOnly: [{path: spec.a, compare: cidr}]}
  old: {spec: {a: 10.0.0.0/24}}
  new: {spec: {a: 10.0.0.0/23}}
  expect: deny
  names: [spec.a]

- name: a narrower range is no increase
  rule: {createOnly: [{path: spec.a, compare: cidr, allow: [increase]}]}
  old: {spec: {a: 10.0.0.0/16}}
  new: {spec: {a: 10.0.1.0/24}}
  expect: deny
  text: >-
    r: spec.a is restricted: cannot change "10.0.0.0/16" to "10.0.1.0/24" (it may only grow to a
    range that contains it).

- name: it is a decrease
  rule: {createOnly: [{path: spec.a, compare: cidr, allow: [decrease]}]}
  old: {spec: {a: 10.0.0.0/16}}
  new: {spec: {a: 10.0.1.0/24}}
  expect: allow

- name: everything contains an address
  rule: {createOnly: [{path: spec.a, compare: cidr, allow: [increase]}]}
  old: {spec: {a: 255.255.255.255/32}}
  new: {spec: {a: 0.0.0.0/0}}
  expect: allow

- name: an IPv6 range may widen
  rule: {createOnly: [{path: spec.a, compare: cidr, allow: [increase]}]}
  old: {spec: {a: 'fd00:0:0:1::1/128'}}
  new: {spec: {a: 'fd00::/48'}}
  expect: allow

- name: neighbours have no order
  rule: {createOnly: [{path: spec.a, compare: cidr, allow: [increase, decrease]}]}
  old: {spec: {a: 10.0.0.0/24}}
  new: {spec: {a: 10.0.1.0/24}}
  expect: deny
  names: [spec.a]

- name: nor do the two families
  rule: {createOnly: [{path: spec.a, compare: cidr, allow: [increase, decrease]}]}
  old: {spec: {a: 0.0.0.0/0}}
  new: {spec: {a: '::/0'}}
  expect: deny
  names: [spec.a]

- name: an address without a prefix is text
  rule: {createOnly: [{path: spec.a, compare: cidr, allow: [increase]}]}
  old: {spec: {a: 10.0.0.1}}
  new: {spec: {a: 10.0.0.0/8}}
  expect: deny
  names: [spec.a]

- name: so is a prefix that is too long
  rule: {createOnly: [{path: spec.a, compare: cidr, allow: [increase]}]}
  old: {spec: {a: 10.0.0.0/33}}
  new: {spec: {a: 10.0.0.0/8}}
  expect: deny
  names: [spec.a]

- name: and an octet with a leading zero
  rule: {createOnly: [{path: spec.a, compare: cidr}]}
  old: {spec: {a: 010.0.0.0/8}}
  new: {spec: {a: 10.0.0.0/8}}
  expect: deny
  names: [spec.a]

- name: a set pairs equal ranges
  rule: {createOnly: [{path: 'spec.a[=*]', compare: cidr}]}
  old: {spec: {a: [10.0.0.1/8, 'FD00::/8']}}
  new: {spec: {a: ['fd00::/8', 10.0.0.0/8]}}
  expect: allow

- name: a condition on containment
  rule: {when: [{path: spec.r, compare: cidr, atMost: 10.0.0.0/8}], createOnly: [spec.a]}
  old: {spec: {a: 1, r: 10.1.0.0/16}}
  new: {spec: {a: 2, r: 10.1.0.0/16}}
  expect: deny
  names: [spec.a]
  hides: [decided]

- name: a wider range is not at most the bound
  rule: {when: [{path: spec.r, compare: cidr, atMost: 10.0.0.0/8}], createOnly: [spec.a]}
  old: {spec: {a: 1, r: 0.0.0.0/0}}
  new: {spec: {a: 2, r: 0.0.0.0/0}}
  expect: allow

- name: a disjoint range is undecided
  rule: {when: [{path: spec.r, compare: cidr, atMost: 10.0.0.0/8}], createOnly: [spec.a]}
  old: {spec: {a: 1, r: 192.168.0.0/16}}
  new: {spec: {a: 2, r: 192.168.0.0/16}}
  expect: deny
  text: >-
    r: spec.a is create-only: cannot change 1 to 2 (the condition on spec.r could not be decided:
    its values cannot be ordered).

- name: any one of several bounds is enough
  rule: {when: [{path: spec.r, compare: cidr, atLeast: {path: 'spec.l[*]'}}], createOnly: [spec.a]}
  old: {spec: {a: 1, r: 10.2.0.0/16, l: [10.0.0.0/8, 10.1.0.0/24, 10.2.0.0/24]}}
  new: {spec: {a: 2, r: 10.2.0.0/16, l: [10.0.0.0/8, 10.1.0.0/24, 10.2.0.0/24]}}
  expect: deny
  names: [spec.a]
  hides: [decided]

- name: a bound must be a range
  rule: {when: [{path: spec.r, compare: cidr, atMost: 8}], createOnly: [spec.a]}
  expect: invalid
  says: ['atMost: this value cannot be ordered; write a range such as 10.0.0.0/16']

- name: ranges have no step
  rule: {createOnly: [{path: spec.a, compare: cidr, allow: [increase], maxStep: 1}]}
  expect: invalid
  says: ['maxStep: maxStep is not for address ranges']

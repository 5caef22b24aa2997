# The options maxStep and precision, and the versions of images.

- name: a rise of just the step
  rule: &number
    createOnly: [{path: spec.v, allow: [increase], maxStep: 2}]
  old: {spec: {v: 1}}
  new: {spec: {v: 3}}
  expect: allow

- name: a rise of a little more
  rule: *number
  old: {spec: {v: 1}}
  new: {spec: {v: 3.5}}
  expect: deny
  names: [spec.v]
  says: ["2"]

- name: a rise through zero
  rule: *number
  old: {spec: {v: -1}}
  new: {spec: {v: 1}}
  expect: allow

- name: a longer rise through zero
  rule: *number
  old: {spec: {v: -2}}
  new: {spec: {v: 1}}
  expect: deny
  names: [spec.v]

- name: a fall is still refused
  rule: *number
  old: {spec: {v: 3}}
  new: {spec: {v: 2}}
  expect: deny
  names: [spec.v]

- name: large integers step exactly
  rule: *number
  old: {spec: {v: 9007199254740992}}
  new: {spec: {v: 9007199254740995}}
  expect: deny
  names: [spec.v]

- name: the widest rise does not overflow
  rule: *number
  old: {spec: {v: -9223372036854775808}}
  new: {spec: {v: 9223372036854775807}}
  expect: deny
  names: [spec.v]

- name: each scalar under the path has its own step
  rule: *number
  old: {spec: {v: {a: 1, b: 1}}}
  new: {spec: {v: {a: 3, b: 4}}}
  expect: deny
  names: [spec.v.b]
  hides: [spec.v.a]

- name: fractions step as they are written
  rule: {createOnly: [{path: spec.v, allow: [increase], maxStep: 0.1}]}
  old: {spec: {v: 0.7}}
  new: {spec: {v: 0.8}}
  expect: allow

- name: the step does not limit a fall
  rule: &either
    createOnly: [{path: spec.v, allow: [increase, decrease, set], maxStep: 1}]
  old: {spec: {v: 9}}
  new: {spec: {v: 1}}
  expect: allow

- name: the step does not limit a first value
  rule: *either
  old: {spec: {}}
  new: {spec: {v: 9}}
  expect: allow

- name: it limits a rise although a fall is free
  rule: *either
  old: {spec: {v: 1}}
  new: {spec: {v: 9}}
  expect: deny
  names: [spec.v]

- name: a step starts at the default
  rule: &default
    createOnly: [{path: spec.v, default: 1, allow: [increase], maxStep: 1}]
  old: {spec: {}}
  new: {spec: {v: 2}}
  expect: allow

- name: and is limited from there
  rule: *default
  old: {spec: {}}
  new: {spec: {v: 3}}
  expect: deny
  names: [spec.v]

- name: a quantity rises by its step
  rule: &quantity
    createOnly: [{path: spec.v, compare: quantity, allow: [increase], maxStep: 1Gi}]
  old: {spec: {v: 1Gi}}
  new: {spec: {v: 2048Mi}}
  expect: allow

- name: a quantity rises by one byte more
  rule: *quantity
  old: {spec: {v: 1Gi}}
  new: {spec: {v: "2147483649"}}
  expect: deny
  names: [spec.v]
  says: [1Gi]

- name: quantities far apart in size do not overflow
  rule: *quantity
  old: {spec: {v: "1e-60"}}
  new: {spec: {v: "1e60"}}
  expect: deny
  names: [spec.v]

- name: a tiny start is not rounded away
  rule: *quantity
  old: {spec: {v: "-1e-60"}}
  new: {spec: {v: 1Gi}}
  expect: deny
  names: [spec.v]

- name: a duration rises by its step
  rule: &duration
    createOnly: [{path: spec.v, compare: duration, allow: [increase], maxStep: 1h}]
  old: {spec: {v: 30m}}
  new: {spec: {v: "1h30m"}}
  expect: allow

- name: a duration rises by a nanosecond more
  rule: *duration
  old: {spec: {v: 30m}}
  new: {spec: {v: "1h30m1ns"}}
  expect: deny
  names: [spec.v]

- name: any patch is within a minor step
  rule: &minor
    createOnly: [{path: spec.v, compare: version, allow: [increase], maxStep: minor}]
  old: {spec: {v: "1.30.1"}}
  new: {spec: {v: "1.30.99"}}
  expect: allow

- name: so is any patch of the next minor
  rule: *minor
  old: {spec: {v: v1.30.1}}
  new: {spec: {v: v1.31.9}}
  expect: allow

- name: a skipped minor is not
  rule: *minor
  old: {spec: {v: "1.30.9"}}
  new: {spec: {v: "1.32.0"}}
  expect: deny
  names: [spec.v]
  says: [minor]

- name: nor is the next major
  rule: *minor
  old: {spec: {v: "1.30.0"}}
  new: {spec: {v: "2.0.0"}}
  expect: deny
  names: [spec.v]

- name: nor the next minor of the next major
  rule: *minor
  old: {spec: {v: "1.30.0"}}
  new: {spec: {v: "2.31.0"}}
  expect: deny
  names: [spec.v]

- name: a pre-release of the next minor is a step
  rule: *minor
  old: {spec: {v: "1.30.0"}}
  new: {spec: {v: "1.31.0-rc.1"}}
  expect: allow

- name: a pre-release of the one after is too far
  rule: *minor
  old: {spec: {v: "1.30.0"}}
  new: {spec: {v: "1.32.0-alpha.0"}}
  expect: deny
  names: [spec.v]

- name: a step starts at a pre-release's release
  rule: *minor
  old: {spec: {v: "1.31.0-rc.1"}}
  new: {spec: {v: "1.32.0"}}
  expect: allow

- name: for the order, a pre-release stays below its release
  rule: *minor
  old: {spec: {v: "1.31.0"}}
  new: {spec: {v: "1.31.0-rc.1"}}
  expect: deny
  names: [spec.v]

- name: a string that is no version takes no step
  rule: *minor
  old: {spec: {v: "1.30.0"}}
  new: {spec: {v: latest}}
  expect: deny
  names: [spec.v]

- name: any minor is within a major step
  rule: &major
    createOnly: [{path: spec.v, compare: version, allow: [increase], maxStep: major}]
  old: {spec: {v: "1.2"}}
  new: {spec: {v: "1.40"}}
  expect: allow

- name: so is any minor of the next major
  rule: *major
  old: {spec: {v: "1.2"}}
  new: {spec: {v: "2.40"}}
  expect: allow

- name: a skipped major is not
  rule: *major
  old: {spec: {v: "1.99"}}
  new: {spec: {v: "3.0"}}
  expect: deny
  names: [spec.v]
  says: [major]

- name: nor is its pre-release
  rule: *major
  old: {spec: {v: "1.0"}}
  new: {spec: {v: "3.0.0-rc.1"}}
  expect: deny
  names: [spec.v]

- name: precision major ignores the minor
  rule: &sameMajor
    createOnly: [{path: spec.v, compare: version, precision: major}]
  old: {spec: {v: "16.4"}}
  new: {spec: {v: "16.1"}}
  expect: allow

- name: precision major sees the major
  rule: *sameMajor
  old: {spec: {v: "16.4"}}
  new: {spec: {v: "17.4"}}
  expect: deny
  names: [spec.v]
  says: ['"16.4"', '"17.4"']

- name: precision minor lets the patch fall
  rule: &sameMinor
    createOnly: [{path: spec.v, compare: version, precision: minor, allow: [increase]}]
  old: {spec: {v: "1.30.5"}}
  new: {spec: {v: "1.30.1"}}
  expect: allow

- name: precision minor sees the minor fall
  rule: *sameMinor
  old: {spec: {v: "1.30.0"}}
  new: {spec: {v: "1.29.9"}}
  expect: deny
  names: [spec.v]

- name: precision leaves other strings as they are
  rule: *sameMinor
  old: {spec: {v: latest}}
  new: {spec: {v: stable}}
  expect: deny
  names: [spec.v]

- name: precision patch ignores a pre-release and a build
  rule: &samePatch
    createOnly: [{path: spec.v, compare: version, precision: patch}]
  old: {spec: {v: "1.2.3+b2"}}
  new: {spec: {v: "1.2.3-rc.1"}}
  expect: allow

- name: precision patch sees the patch
  rule: *samePatch
  old: {spec: {v: "1.2.3"}}
  new: {spec: {v: "1.2.4"}}
  expect: deny
  names: [spec.v]

- name: the items of a set pair at that precision
  rule: {createOnly: [{path: "spec.z[=*]", compare: version, precision: major}]}
  old: {spec: {z: ["1.2", "2.0"]}}
  new: {spec: {z: ["2.5", "1.9"]}}
  expect: allow

- name: a step may be as fine as the precision
  rule:
    createOnly:
      - {path: spec.v, compare: version, precision: minor, allow: [increase], maxStep: minor}
  old: {spec: {v: "1.30.5"}}
  new: {spec: {v: "1.31.0"}}
  expect: allow

- name: registry, repository, suffix and digest are unguarded
  rule: {createOnly: [{path: spec.v, compare: imageVersion}]}
  old: {spec: {v: "db:16.4"}}
  new: {spec: {v: "registry:5000/other:16.4.0-alpine@sha256:0123"}}
  expect: allow

- name: a v is ignored
  rule: {createOnly: [{path: spec.v, compare: imageVersion}]}
  old: {spec: {v: "db:v16"}}
  new: {spec: {v: "db:16.0.0"}}
  expect: allow

- name: an underscore ends the number
  rule: {createOnly: [{path: spec.v, compare: imageVersion}]}
  old: {spec: {v: "db:16.4_1"}}
  new: {spec: {v: "db:16.4_2"}}
  expect: allow

- name: a suffix is no pre-release
  rule: {createOnly: [{path: spec.v, compare: imageVersion}]}
  old: {spec: {v: "db:16.4"}}
  new: {spec: {v: "db:16.4-rc1"}}
  expect: allow

- name: the third part counts
  rule: {createOnly: [{path: spec.v, compare: imageVersion}]}
  old: {spec: {v: "db:16.4.1"}}
  new: {spec: {v: "db:16.4.2"}}
  expect: deny
  names: [spec.v]

- name: a long name does not hide the tag
  rule: {createOnly: [{path: spec.v, compare: imageVersion}]}
  old: {spec: {v: "db:16.4"}}
  new:
    spec:
      v: >-
        registry.example.com:5000/a/rather/long/path/to/the/db:16.4-bookworm@sha256:0123456789abcdef
  expect: allow

- name: an image with no version equals itself
  rule: {createOnly: [{path: spec.v, compare: imageVersion}]}
  old: {spec: {v: "db:latest", a: 1}}
  new: {spec: {v: "db:latest", a: 2}}
  expect: allow

- name: and no other
  rule: {createOnly: [{path: spec.v, compare: imageVersion}]}
  old: {spec: {v: "db:latest"}}
  new: {spec: {v: "mirror/db:latest"}}
  expect: deny
  names: [spec.v]

- name: tags are ordered by their numbers
  rule: &rising
    createOnly: [{path: spec.v, compare: imageVersion, allow: [increase]}]
  old: {spec: {v: "db:9.6"}}
  new: {spec: {v: "db:10"}}
  expect: allow

- name: a tag cannot fall
  rule: *rising
  old: {spec: {v: "db:16.10"}}
  new: {spec: {v: "db:16.9"}}
  expect: deny
  names: [spec.v]

- name: a registry's port is no tag
  rule: *rising
  old: {spec: {v: "db:16"}}
  new: {spec: {v: "registry:5000/db"}}
  expect: deny
  names: [spec.v]

- name: a digest is no tag
  rule: *rising
  old: {spec: {v: "db:16"}}
  new: {spec: {v: "db@sha256:99"}}
  expect: deny
  names: [spec.v]

- name: a number that runs into letters is no version
  rule: *rising
  old: {spec: {v: "db:16"}}
  new: {spec: {v: "db:17beta1"}}
  expect: deny
  names: [spec.v]

- name: a number of four parts is no version
  rule: *rising
  old: {spec: {v: "db:16"}}
  new: {spec: {v: "db:17.0.0.1"}}
  expect: deny
  names: [spec.v]

- name: a number that ends in a dot is no version
  rule: *rising
  old: {spec: {v: "db:16"}}
  new: {spec: {v: "db:17."}}
  expect: deny
  names: [spec.v]

- name: a number inside a tag is no version
  rule: *rising
  old: {spec: {v: "db:16"}}
  new: {spec: {v: "db:alpine-17"}}
  expect: deny
  names: [spec.v]

- name: a bare number is an image with no tag
  rule: *rising
  old: {spec: {v: "db:16"}}
  new: {spec: {v: "17"}}
  expect: deny
  names: [spec.v]

- name: there is no way up from latest
  rule: *rising
  old: {spec: {v: "db:latest"}}
  new: {spec: {v: "db:17"}}
  expect: deny
  names: [spec.v]

- name: an image takes a minor step
  rule: &imageStep
    createOnly: [{path: spec.v, compare: imageVersion, allow: [increase], maxStep: minor}]
  old: {spec: {v: "db:16.4"}}
  new: {spec: {v: "db:16.5-alpine"}}
  expect: allow

- name: an image cannot skip one
  rule: *imageStep
  old: {spec: {v: "db:16.4"}}
  new: {spec: {v: "db:16.6"}}
  expect: deny
  names: [spec.v]

- name: precision applies to images
  rule: {createOnly: [{path: spec.v, compare: imageVersion, precision: major}]}
  old: {spec: {v: "db:16.4"}}
  new: {spec: {v: "db:16.1"}}
  expect: allow

- name: a revert goes back to the stored value, not to the step
  rule: {createOnly: [{path: spec.v, allow: [increase], maxStep: 1}], action: revert}
  old: {spec: {v: 1}}
  new: {spec: {v: 5}}
  expect: revert
  result: {spec: {v: 1}}

- name: redact hides the versions, and what follows from them
  rule:
    createOnly: [{path: spec.v, compare: version, allow: [increase], maxStep: minor}]
    redact: true
  old: {spec: {v: "77.30.0"}}
  new: {spec: {v: "77.35.0"}}
  expect: deny
  names: [spec.v]
  hides: ["77"]

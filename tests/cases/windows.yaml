# `during`. 2026-12-25 and 2030-01-04 are Fridays. A case without `now` would be denied if it
# read the clock.

- name: inside a freeze
  rule:
    createOnly: [spec.a]
    during: [{from: '2026-12-20T00:00:00Z', until: '2027-01-04T00:00:00Z'}]
  now: '2026-12-20T00:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: at its end
  rule:
    createOnly: [spec.a]
    during: [{from: '2026-12-20T00:00:00Z', until: '2027-01-04T00:00:00Z'}]
  now: '2027-01-04T00:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: a weekly window runs past midnight
  rule:
    createOnly: [spec.a]
    during: [{days: [Fri], from: '18:00', until: '06:00', utcOffset: '+01:00'}]
  now: '2026-12-26T04:59:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: break-glass is open
  rule:
    createOnly: [spec.a]
    exceptions:
      - {name: glass, groups: [sre], during: [{fromAnnotation: opened, for: 4h}], action: warn}
  request: {userInfo: {username: ann, groups: [sre]}}
  now: '2026-12-25T13:59:00Z'
  old: {spec: {a: 1}}
  new: {metadata: {annotations: {opened: '2026-12-25T10:00:00Z'}}, spec: {a: 2}}
  expect: warn

- name: break-glass has closed
  rule:
    createOnly: [spec.a]
    exceptions:
      - {name: glass, groups: [sre], during: [{fromAnnotation: opened, for: 4h}], action: warn}
  request: {userInfo: {username: ann, groups: [sre]}}
  now: '2026-12-25T14:00:00Z'
  old: {spec: {a: 1}}
  new: {metadata: {annotations: {opened: '2026-12-25T10:00:00Z'}}, spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: just before its start
  rule:
    createOnly: [spec.a]
    during: [{from: '2030-01-01T00:00:00+01:00', until: '2030-01-02T00:00:00Z'}]
  now: '2029-12-31T22:59:59.999Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: its start has an offset
  rule:
    createOnly: [spec.a]
    during: [{from: '2030-01-01T00:00:00+01:00', until: '2030-01-02T00:00:00Z'}]
  now: '2029-12-31T23:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: just before its end
  rule:
    createOnly: [spec.a]
    during: [{from: '2030-01-01T00:00:00+01:00', until: '2030-01-02T00:00:00Z'}]
  now: '2030-01-01T23:59:59.999Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: with no start
  rule: {createOnly: [spec.a], during: [{until: '2030-01-02T00:00:00Z'}]}
  now: '1999-01-01T00:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: with no end
  rule: {createOnly: [spec.a], during: [{from: '2030-01-02T00:00:00Z'}]}
  now: '2099-01-01T00:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: any one window is enough
  rule:
    createOnly: [spec.a]
    during: [{from: '2030-01-01T00:00:00+01:00', until: '2030-01-02T00:00:00Z'}, {days: [Sat]}]
  now: '2030-01-05T10:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: a whole day starts at midnight in UTC
  rule: {createOnly: [spec.a], during: [{days: [Sat]}]}
  now: '2030-01-05T00:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: and ends at the next
  rule: {createOnly: [spec.a], during: [{days: [Sat]}]}
  now: '2030-01-06T00:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: an offset moves the day
  rule: {createOnly: [spec.a], during: [{days: [Sat], utcOffset: '-08:00'}]}
  now: '2030-01-06T07:59:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: an offset has minutes
  rule: {createOnly: [spec.a], during: [{days: [Sat], utcOffset: '+05:30'}]}
  now: '2030-01-04T18:29:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: a night starts on its day
  rule:
    createOnly: [spec.a]
    during: [{days: [Fri], from: '18:00', until: '06:00', utcOffset: '+01:00'}]
  now: '2030-01-04T17:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: a night ends on the next
  rule:
    createOnly: [spec.a]
    during: [{days: [Fri], from: '18:00', until: '06:00', utcOffset: '+01:00'}]
  now: '2030-01-05T05:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: the morning of its own day is outside
  rule:
    createOnly: [spec.a]
    during: [{days: [Fri], from: '18:00', until: '06:00', utcOffset: '+01:00'}]
  now: '2030-01-04T03:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: the next evening is outside
  rule:
    createOnly: [spec.a]
    during: [{days: [Fri], from: '18:00', until: '06:00', utcOffset: '+01:00'}]
  now: '2030-01-05T19:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: Sunday's night runs into Monday
  rule: {createOnly: [spec.a], during: [{days: [Sun], from: '22:00', until: '02:00'}]}
  now: '2030-01-07T01:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: equal times make a whole day
  rule: {createOnly: [spec.a], during: [{days: [Fri], from: '09:00', until: '09:00'}]}
  now: '2030-01-05T08:59:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: office hours
  rule: {createOnly: [spec.a], during: [{days: [Sat], from: '09:00', until: '11:00'}]}
  now: '2030-01-05T10:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: after office hours
  rule: {createOnly: [spec.a], during: [{days: [Sat], from: '09:00', until: '11:00'}]}
  now: '2030-01-05T11:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: until the end of the day
  rule: {createOnly: [spec.a], during: [{days: [Sat], from: '09:00', until: '24:00'}]}
  now: '2030-01-05T23:59:59Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: the clock is not read without a violation
  rule:
    createOnly: [spec.a]
    during: [{from: '2030-01-01T00:00:00+01:00', until: '2030-01-02T00:00:00Z'}]
  old: {spec: {a: 1}}
  new: {spec: {a: 1, b: 1}}
  expect: allow

- name: nor if a condition is false
  rule:
    createOnly: [spec.a]
    during: [{from: '2030-01-01T00:00:00+01:00', until: '2030-01-02T00:00:00Z'}]
    when: [{path: spec.b, exists: true}]
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow

- name: nor for somebody else's exception
  rule:
    createOnly: [spec.a]
    exceptions: [{name: e, groups: [sre], during: [{days: [Sat]}], action: warn}]
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: several rules read it once
  rules:
    - {createOnly: [spec.a], during: [{days: [Sat]}]}
    - {createOnly: [spec.a], during: [{days: [Sat]}], name: s}
  now: '2030-01-05T10:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  text: >-
    r: spec.a is create-only: cannot change 1 to 2. s: spec.a is create-only: cannot change 1 to 2.

- name: nothing is looked up outside the window
  rule:
    references: [{path: spec.s, targets: [{apiVersion: v1, kind: Secret}], required: true}]
    when: [{anyObject: {apiVersion: example.com/v1, kind: Machine}}]
    during: [{from: '2030-01-01T00:00:00+01:00', until: '2030-01-02T00:00:00Z'}]
  now: '2030-01-05T10:00:00Z'
  new: {spec: {s: x}}
  expect: allow
  lookups: 0

- name: a revert inside a window
  rule: {createOnly: [spec.a], during: [{days: [Sat]}], action: revert}
  now: '2030-01-05T10:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: revert
  result: {spec: {a: 1}}

- name: a scale request inside a window
  rule: {createOnly: [spec.replicas], scale: {resources: widgets}, during: [{days: [Sat]}]}
  request: {subResource: scale, kind: {group: autoscaling, version: v1, kind: Scale}}
  now: '2030-01-05T10:00:00Z'
  old: {metadata: {uid: '1'}, spec: {replicas: 1}}
  new: {metadata: {uid: '1'}, spec: {replicas: 2}}
  expect: deny
  names: [spec.replicas]

- name: a clock that cannot be read denies
  rule:
    createOnly: [spec.a]
    during: [{from: '2030-01-01T00:00:00+01:00', until: '2030-01-02T00:00:00Z'}]
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  code: 500
  text: >-
    field-guard cannot judge this request: a rule has a time window, and the clock cannot be read

- name: in a trial it only warns
  settings:
    trial: true
    rules:
      - name: r
        apiGroups: '*'
        kinds: '*'
        createOnly: [spec.a]
        during: [{from: '2030-01-01T00:00:00+01:00', until: '2030-01-02T00:00:00Z'}]
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: warn
  says: [the clock cannot be read]

- name: an exception inside its window
  rule:
    createOnly: [spec.a]
    exceptions: [{name: e, groups: [sre], during: [{days: [Sat]}], action: warn}]
  request: {userInfo: {username: ann, groups: [sre, dev], extra: {example.com/node: [n1]}}}
  now: '2030-01-05T10:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: warn
  audit: r/e

- name: outside it the next exception is tried
  settings:
    rules:
      - name: r
        apiGroups: '*'
        kinds: '*'
        createOnly: [spec.a]
        exceptions: [{name: e, groups: [sre], during: [{days: [Sun]}], action: warn}]
    exceptions:
      - {name: never, users: '*', during: [{days: [Mon]}], action: deny}
      - {name: next, users: '*', during: [{days: [Sat]}], action: allow}
  request: {userInfo: {username: ann, groups: [sre, dev], extra: {example.com/node: [n1]}}}
  now: '2030-01-05T10:00:00Z'
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: allow
  audit: r/next

- name: break-glass opens at its time
  rule:
    createOnly: [spec.a]
    exceptions:
      - {name: e, groups: [sre], during: [{fromAnnotation: opened, for: 4h}], action: warn}
  request: {userInfo: {username: ann, groups: [sre, dev], extra: {example.com/node: [n1]}}}
  now: '2030-01-05T10:00:00Z'
  old: {spec: {a: 1}}
  new: {metadata: {annotations: {opened: '2030-01-05T11:00:00+01:00'}}, spec: {a: 2}}
  expect: warn

- name: a time in the future is not open yet
  rule:
    createOnly: [spec.a]
    exceptions:
      - {name: e, groups: [sre], during: [{fromAnnotation: opened, for: 4h}], action: warn}
  request: {userInfo: {username: ann, groups: [sre, dev], extra: {example.com/node: [n1]}}}
  now: '2030-01-05T10:00:00Z'
  old: {spec: {a: 1}}
  new: {metadata: {annotations: {opened: '2030-01-05T11:00:00Z'}}, spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: a missing annotation is no window
  rule:
    createOnly: [spec.a]
    exceptions:
      - {name: e, groups: [sre], during: [{fromAnnotation: opened, for: 4h}], action: warn}
  request: {userInfo: {username: ann, groups: [sre, dev], extra: {example.com/node: [n1]}}}
  old: {spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: nor is an unreadable one
  rule:
    createOnly: [spec.a]
    exceptions:
      - {name: e, groups: [sre], during: [{fromAnnotation: opened, for: 4h}], action: warn}
  request: {userInfo: {username: ann, groups: [sre, dev], extra: {example.com/node: [n1]}}}
  old: {spec: {a: 1}}
  new: {metadata: {annotations: {opened: '2030-01-05'}}, spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: an update reads the incoming annotation
  rule:
    createOnly: [spec.a]
    exceptions:
      - {name: e, groups: [sre], during: [{fromAnnotation: opened, for: 4h}], action: warn}
  request: {userInfo: {username: ann, groups: [sre, dev], extra: {example.com/node: [n1]}}}
  now: '2030-01-05T11:00:00Z'
  old: {metadata: {annotations: {opened: '2030-01-05T10:00:00Z'}}, spec: {a: 1}}
  new: {spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: a deletion reads the stored one
  rule:
    createOnly: [spec.a]
    exceptions:
      - {name: e, groups: [sre], during: [{fromAnnotation: opened, for: 4h}], action: warn}
    denyDelete: true
  request: {userInfo: {username: ann, groups: [sre, dev], extra: {example.com/node: [n1]}}}
  now: '2030-01-05T11:00:00Z'
  old: {metadata: {annotations: {opened: '2030-01-05T10:00:00Z'}}}
  expect: warn

- name: the last possible time does not overflow
  rule:
    createOnly: [spec.a]
    exceptions:
      - {name: e, groups: [sre], during: [{fromAnnotation: opened, for: 2562047h}], action: warn}
  request: {userInfo: {username: ann, groups: [sre, dev], extra: {example.com/node: [n1]}}}
  now: '2030-01-05T10:00:00Z'
  old: {spec: {a: 1}}
  new: {metadata: {annotations: {opened: '9999-12-31T23:59:59-23:59'}}, spec: {a: 2}}
  expect: deny
  names: [spec.a]

- name: a window does not restrict an exception
  rule:
    createOnly: [spec]
    exceptions: [{name: e, during: [{fromAnnotation: opened, for: 4h}], action: allow}]
  expect: invalid
  says: [any client can claim this exception]

- name: no windows
  rule: {createOnly: [spec.a], during: []}
  expect: invalid
  says: ['rules[0].during: must not be empty']

- name: an empty window
  rule: {createOnly: [spec.a], during: [{}]}
  expect: invalid
  says: ['rules[0].during[0]: a window needs from or until']

- name: an end before the start
  rule:
    createOnly: [spec.a]
    during: [{from: '2030-01-02T00:00:00Z', until: '2030-01-02T00:00:00Z'}]
  expect: invalid
  says: ['during[0].until: the window is never open']

- name: a date without a time
  rule: {createOnly: [spec.a], during: [{from: '2030-01-02'}]}
  expect: invalid
  says: ['during[0].from: "2030-01-02" is not an RFC 3339 time']

- name: a time without an offset
  rule: {createOnly: [spec.a], during: [{until: '2030-01-02T00:00:00'}]}
  expect: invalid
  says: ['during[0].until:']

- name: a time of day without days
  rule: {createOnly: [spec.a], during: [{from: '18:00'}]}
  expect: invalid
  says: ['during[0]: from is written as in a weekly window, but days is missing']

- name: an offset without days
  rule: {createOnly: [spec.a], during: [{from: '2030-01-02T00:00:00Z', utcOffset: '+01:00'}]}
  expect: invalid
  says: [utcOffset is written as in a weekly window]

- name: a date with days
  rule: {createOnly: [spec.a], during: [{days: [Sat], until: '2030-01-02T00:00:00Z'}]}
  expect: invalid
  says: ['with days, until is a time of day']

- name: a start at 24:00
  rule: {createOnly: [spec.a], during: [{days: [Sat], from: '24:00'}]}
  expect: invalid
  says: ['with days, from is a time of day']

- name: an hour that does not exist
  rule: {createOnly: [spec.a], during: [{days: [Sat], until: '25:00'}]}
  expect: invalid
  says: ['during[0].until: "25:00" is not']

- name: no days
  rule: {createOnly: [spec.a], during: [{days: []}]}
  expect: invalid
  says: ['during[0].days: must not be empty']

- name: an unknown day
  rule: {createOnly: [spec.a], during: [{days: [sat]}]}
  expect: invalid
  says: ['during[0].days[0]: unknown value "sat"; did you mean "Sat"?']

- name: a named time zone
  rule: {createOnly: [spec.a], during: [{days: [Sat], utcOffset: Europe/Berlin}]}
  expect: invalid
  says: [there are no named time zones]

- name: fromAnnotation on a rule
  rule: {createOnly: [spec.a], during: [{fromAnnotation: opened, for: 4h}]}
  expect: invalid
  says: ['during[0].fromAnnotation: fromAnnotation is only for an exception']

- name: fromAnnotation without for
  rule:
    createOnly: [spec.a]
    exceptions: [{name: e, groups: [sre], during: [{fromAnnotation: a}], action: warn}]
  expect: invalid
  says: ['exceptions[0].during[0]: fromAnnotation and for need each other']

- name: fromAnnotation with days
  rule:
    createOnly: [spec.a]
    exceptions:
      - {name: e, groups: [sre], during: [{fromAnnotation: a, for: 1h, days: [Sat]}], action: warn}
  expect: invalid
  says: [take no other key]

- name: a length in days
  rule:
    createOnly: [spec.a]
    exceptions: [{name: e, groups: [sre], during: [{fromAnnotation: a, for: 1d}], action: warn}]
  expect: invalid
  says: ['during[0].for: "1d" is not a positive duration']

- name: a length of zero
  rule:
    createOnly: [spec.a]
    exceptions: [{name: e, groups: [sre], during: [{fromAnnotation: a, for: 0s}], action: warn}]
  expect: invalid
  says: [is not a positive duration]

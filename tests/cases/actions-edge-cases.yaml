- name: a revert drops a new map that it leaves empty
  rule:
    createOnly: [spec.net.id, 'spec.disks[name=*].size']
    action: revert
  old: {spec: {}}
  new: {spec: {net: {id: a}}}
  expect: revert
  result: {spec: {}}

- name: a list paired by position is not reverted if its length and an unguarded field change
  rule:
    createOnly: ['spec.hosts[*].ip']
    action: revert
  old: {spec: {hosts: [{ip: a, tag: x}]}}
  new: {spec: {hosts: [{ip: c, tag: z}, {ip: a, tag: x}]}}
  expect: deny
  names: ['spec.hosts[0].ip', 'spec.hosts[1].ip']

- name: a reverted object that violates nothing is admitted
  settings:
    rules:
      - {name: mode, apiGroups: example.com, kinds: Widget, createOnly: spec.mode, action: revert}
      - name: size
        apiGroups: example.com
        kinds: Widget
        when: [{path: spec.mode, from: incoming, in: [fixed]}]
        createOnly: [spec.size]
  old: {spec: {mode: fixed, size: 1}}
  new: {spec: {mode: free, size: 1}}
  expect: revert
  result: {spec: {mode: fixed, size: 1}}

- name: a revert that makes another rule apply is denied
  settings:
    rules:
      - {name: mode, apiGroups: example.com, kinds: Widget, createOnly: spec.mode, action: revert}
      - name: size
        apiGroups: example.com
        kinds: Widget
        when: [{path: spec.mode, from: incoming, in: [fixed]}]
        createOnly: [spec.size]
  old: {spec: {mode: fixed, size: 1}}
  new: {spec: {mode: free, size: 2}}
  expect: deny
  names: [spec.size]

- name: a value that one rule redacts is hidden in the message of another
  settings:
    rules:
      - name: keys
        apiGroups: example.com
        kinds: Widget
        denyDelete: true
        redactPaths: spec.users.key
      - {name: all, apiGroups: example.com, kinds: Widget, createOnly: spec}
  old: {spec: {users: [{key: a}]}}
  new: {spec: {users: [{key: b}]}}
  expect: deny
  names: ['spec.users[0].key']
  says: [cannot change <redacted> to <redacted>]

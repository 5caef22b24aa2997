# yaml-language-server: $schema=../../test.schema.json
policy: ../settings/frozen-labels.yaml
defaults:
  stored:
    apiVersion: v1
    kind: Namespace
    metadata:
      name: shop
      labels: {example.com/owner: sales}
cases:
  - name: a label can be set once
    mergePatch: {metadata: {labels: {example.com/cost-centre: "4711"}}}
    expect: allow

  - name: it cannot change
    mergePatch: {metadata: {labels: {example.com/owner: marketing}}}
    expect:
      verdict: deny
      rule: frozen-labels
      path: metadata.labels["example.com/owner"]

  - name: it cannot be taken off
    mergePatch: {metadata: {labels: {example.com/owner: null}}}
    expect: deny

  - name: sre can break the glass
    groups: [sre]
    mergePatch: &breaking-the-glass
      metadata:
        labels: {example.com/owner: marketing}
        annotations:
          example.com/break-glass: INC-42
          example.com/break-glass-opened: "2030-01-07T10:00:00Z"
    now: "2030-01-07T10:05:00Z"
    expect: {verdict: warn, exception: break-glass}

  - name: four hours later the glass has closed
    groups: [sre]
    mergePatch: *breaking-the-glass
    now: "2030-01-07T14:00:00Z"
    expect: deny

  - name: nobody else can
    groups: [developers]
    mergePatch: *breaking-the-glass
    expect: deny

  - name: Velero restores a Namespace with its labels
    user: system:serviceaccount:velero:velero
    create:
      apiVersion: v1
      kind: Namespace
      metadata:
        name: archive
        labels: {example.com/owner: sales, velero.io/restore-name: nightly}
    expect: allow

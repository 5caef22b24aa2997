# yaml-language-server: $schema=../../test.schema.json
policy: ../settings/creator-only.yaml
defaults:
  user: ann
  stored: &notebook
    apiVersion: example.com/v1
    kind: Notebook
    metadata: {name: analysis, namespace: research, annotations: {example.com/creator: ann}}
    spec: {image: "notebook:1"}
cases:
  - name: a person creates one in their own name
    create: *notebook
    expect: allow

  - name: but not in somebody else's
    user: bob
    create: *notebook
    expect: {verdict: deny, rule: create-as-yourself}

  - name: Velero restores anybody's
    user: system:serviceaccount:velero:velero
    create: *notebook
    expect: {verdict: allow, exception: restore}

  - name: its creator changes it
    mergePatch: &upgrade {spec: {image: "notebook:2"}}
    expect: allow

  - name: nobody else does
    user: bob
    mergePatch: *upgrade
    expect: {verdict: deny, rule: creator-only}

  - name: nobody can take it over
    user: bob
    mergePatch: {metadata: {annotations: {example.com/creator: bob}}}
    expect: {verdict: deny, rule: creator-stays}

  - name: its operator can still add a finalizer
    user: system:serviceaccount:notebook-system:operator
    mergePatch: {metadata: {finalizers: [example.com/cleanup]}}
    expect: allow

  - name: one without a creator is open to everyone
    user: bob
    storedWith: {metadata: {annotations: null}}
    mergePatch: *upgrade
    expect: allow

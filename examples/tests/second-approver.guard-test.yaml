# yaml-language-server: $schema=../../test.schema.json
policy: ../settings/second-approver.yaml
defaults:
  user: ann
  stored:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data, namespace: prod-shop}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
cases:
  - name: a claim stays without an approval
    delete: true
    expect: {verdict: deny, rule: needs-approval}

  - name: so does its Namespace
    stored: {apiVersion: v1, kind: Namespace, metadata: {name: prod-shop}}
    delete: true
    expect: {verdict: deny, rule: needs-approval}

  - name: an approver approves in their own name
    user: bob
    groups: [approvers]
    mergePatch: &by-bob {metadata: {annotations: {example.com/deletion-approved-by: bob}}}
    expect: allow

  - name: but not in somebody else's
    groups: [approvers]
    mergePatch: *by-bob
    expect: {verdict: deny, rule: approve-as-yourself}

  - name: nobody else can approve
    user: bob
    mergePatch: *by-bob
    expect: {verdict: deny, rule: only-approvers}

  - name: an object cannot be created with somebody else's approval
    groups: [approvers]
    create:
      apiVersion: v1
      kind: Namespace
      metadata: {name: prod-new, annotations: {example.com/deletion-approved-by: bob}}
    expect: {verdict: deny, rule: approve-as-yourself}

  - name: a second person deletes it
    storedWith: *by-bob
    delete: true
    expect: allow

  - name: the approver cannot
    user: bob
    storedWith: *by-bob
    delete: true
    expect: {verdict: deny, rule: second-person}

  - name: nor can the garbage collector
    user: system:serviceaccount:kube-system:generic-garbage-collector
    storedWith: *by-bob
    delete: true
    expect: {verdict: deny, rule: not-a-controller}

  - name: a controller can update an approved claim
    user: system:serviceaccount:kube-system:pvc-protection-controller
    storedWith: *by-bob
    mergePatch: {metadata: {finalizers: null}}
    expect: allow

  - name: anyone can withdraw the approval
    storedWith: *by-bob
    mergePatch: {metadata: {annotations: null}}
    expect: allow

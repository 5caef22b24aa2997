# yaml-language-server: $schema=../../test.schema.json
policy: ../settings/grow-only-storage.yaml
defaults:
  # This claim requests 20Gi.
  stored: {file: objects/shop.yaml, kind: PersistentVolumeClaim}
cases:
  - name: a claim can grow
    mergePatch: {spec: {resources: {requests: {storage: 1Ti}}}}
    expect: allow

  - name: a claim cannot shrink
    mergePatch: {spec: {resources: {requests: {storage: 10Gi}}}}
    expect:
      verdict: deny
      rule: grow-only-storage
      path: spec.resources.requests.storage

  - name: 21G is less than 20Gi
    mergePatch: {spec: {resources: {requests: {storage: 21G}}}}
    expect: deny

  - name: a claim can be deleted
    delete: true
    expect: allow

  - name: a typed Go client respells the size
    storedWith: {spec: {resources: {requests: {storage: 20480Mi}}}}
    mergePatch: {metadata: {labels: {tier: gold}}, spec: {resources: {requests: {storage: 20Gi}}}}
    expect: allow

  - name: Kubernetes binds the claim, or Velero rebinds it
    mergePatch: {spec: {volumeName: pvc-4f2a}}
    expect: allow

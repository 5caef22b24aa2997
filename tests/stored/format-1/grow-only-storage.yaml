# A claim's storage request can only grow. This also blocks a rollback to a manifest with a smaller
# one, and the retry of a failed expansion at a smaller size.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: grow-only-storage
spec:
  module: registry://registry.example.com/field-guard:v0.1.0 # replace with your copy's address
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
    - apiGroups: [""]
      apiVersions: ["*"]
      resources: [persistentvolumeclaims]
      operations: [UPDATE]
  settings:
    rules:
      - name: grow-only-storage
        apiGroups: [""]
        kinds: [PersistentVolumeClaim]
        createOnly:
          - {path: spec.resources.requests.storage, compare: quantity, allow: [increase]}
        message: Copy the data to a smaller claim instead.

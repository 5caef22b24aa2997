# A claim's storage request can only grow. This also blocks rolling back to a manifest with a
# smaller request, and retrying a failed expansion at a smaller size.
rules:
  - name: grow-only-storage
    apiGroups: [""]
    kinds: [PersistentVolumeClaim]
    createOnly:
      - {path: spec.resources.requests.storage, compare: quantity, allow: [increase]}
    message: Copy the data to a smaller claim instead.

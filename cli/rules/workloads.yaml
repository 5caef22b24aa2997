# What the API server refuses to change in workloads.
rules:
  # The selector says which Pods belong to the workload.
  - name: workload-selector
    apiGroups: [apps]
    kinds: [Deployment, DaemonSet, ReplicaSet]
    createOnly: [spec.selector]
    message: Keep the stored selector, or delete the workload and apply it again.

  # Only these fields of a StatefulSet can be updated.
  - name: statefulset-spec
    apiGroups: [apps]
    kinds: [StatefulSet]
    createOnly: [spec.selector, spec.serviceName, spec.podManagementPolicy, spec.volumeClaimTemplates]
    message: Delete the StatefulSet with --cascade=orphan, and apply it again.

# What the API server refuses to change in workloads.
rules:
  # The selector says which Pods belong to the workload.
  - name: workload-selector
    apiGroups: [apps]
    kinds: [Deployment, DaemonSet, ReplicaSet]
    createOnly: [spec.selector]
    message: >-
      Keep the stored selector. Or delete the workload and apply it again, which replaces its Pods.

  # The Pods' names, addresses and claims follow from these.
  - name: statefulset-identity
    apiGroups: [apps]
    kinds: [StatefulSet]
    createOnly: [spec.selector, spec.serviceName, spec.podManagementPolicy]
    message: >-
      Delete the StatefulSet with --cascade=orphan, and apply it again. It adopts the Pods that its
      selector matches, so relabel or delete the others.

  # The limit can change from Kubernetes 1.33 on.
  - name: statefulset-history  # until 1.32
    apiGroups: [apps]
    kinds: [StatefulSet]
    createOnly: [spec.revisionHistoryLimit]
    message: Keep the stored limit. Or delete the StatefulSet with --cascade=orphan, and apply it again.

  # Even the labels of a claim template are immutable.
  - name: statefulset-claim-templates
    apiGroups: [apps]
    kinds: [StatefulSet]
    createOnly:
      - spec.volumeClaimTemplates
      - path:
          - spec.volumeClaimTemplates[*].spec.resources
          - spec.volumeClaimTemplates[*].status.capacity
          - spec.volumeClaimTemplates[*].status.allocatedResources
        compare: quantity
    message: >-
      Delete the StatefulSet with --cascade=orphan, and apply it again. Its Pods and claims stay as
      they are, so change each claim too.

  # A revision is a snapshot.
  - name: controller-revision-data
    apiGroups: [apps]
    kinds: [ControllerRevision]
    createOnly: [data]
    # An environment variable often holds a password.
    redactPaths:
      - data.spec.template.spec.containers.env.value
      - data.spec.template.spec.initContainers.env.value
    message: Create a new ControllerRevision.

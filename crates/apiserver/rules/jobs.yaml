# What the API server refuses to change in Jobs.
rules:
  # A Job's Pod template is immutable, except for scheduling fields until a suspended Job first starts.
  - name: job-template
    apiGroups: [batch]
    kinds: [Job]
    createOnly:
      - spec.template
      - path:
          - spec.template.spec.containers[*].resources
          - spec.template.spec.initContainers[*].resources
          - spec.template.spec.resources
          - spec.template.spec.volumes[*].emptyDir.sizeLimit
        compare: quantity
    mutable:
      - path:
          - spec.template.metadata.labels
          - spec.template.metadata.annotations
          - spec.template.spec.nodeSelector
          - spec.template.spec.affinity.nodeAffinity
          - spec.template.spec.tolerations
          - spec.template.spec.schedulingGates
        when:
          - {path: spec.suspend, in: [true]}
          - {path: status.startTime, exists: false}
    # An environment variable often holds a password.
    redactPaths:
      - spec.template.spec.containers.env.value
      - spec.template.spec.initContainers.env.value
    message: >-
      Delete the Job and apply it again, or give each version a name of its own. In a chart, make it
      a hook.

  # The completion criteria are immutable. An Indexed Job may resize if completions equals parallelism.
  - name: job-outcome
    apiGroups: [batch]
    kinds: [Job]
    createOnly:
      - spec.selector
      - spec.completions
      - spec.completionMode
      - spec.backoffLimitPerIndex
      - spec.podFailurePolicy
      - spec.successPolicy
      - spec.managedBy
    mutable:
      - path: spec.completions
        when:
          - {path: spec.completionMode, in: [Indexed]}
          - {path: spec.completions, from: incoming, sameAs: {path: spec.parallelism, from: incoming}}
    message: Delete the Job and apply it again, or give each version a name of its own.

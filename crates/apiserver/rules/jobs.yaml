# What the API server refuses to change in Jobs.
rules:
  # A Job's Pod template is immutable, except for a few fields while the Job is suspended.
  - name: job-template
    apiGroups: [batch]
    kinds: [Job]
    createOnly:
      - spec.template
      - path:
          - spec.template.spec.containers[*].resources
          - spec.template.spec.initContainers[*].resources
          - spec.template.spec.containers[*].env[*].valueFrom.resourceFieldRef.divisor
          - spec.template.spec.initContainers[*].env[*].valueFrom.resourceFieldRef.divisor
          - spec.template.spec.overhead
          - spec.template.spec.resources
          - spec.template.spec.volumes[*].downwardAPI.items[*].resourceFieldRef.divisor
          - spec.template.spec.volumes[*].emptyDir.sizeLimit
          - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.resources
          - spec.template.spec.volumes[*].projected.sources[*].downwardAPI.items[*].resourceFieldRef.divisor
        compare: quantity
      # The labels that the API server generates must stay. An apply that drops all labels drops them too.
      - {path: 'spec.template.metadata.labels["job-name"]', when: [{path: spec.manualSelector, notIn: [true]}]}
    mutable:
      - path:
          - spec.template.metadata.labels
          - spec.template.metadata.annotations
          - spec.template.spec.nodeSelector
          - spec.template.spec.affinity.nodeAffinity
          - spec.template.spec.tolerations
          - spec.template.spec.schedulingGates
          - spec.template.spec.containers[*].resources  # since 1.36
          - spec.template.spec.initContainers[*].resources  # since 1.36
        when:
          - {path: spec.suspend, in: [true]}
          - {path: status.startTime, exists: false}  # until 1.35
    # An environment variable often holds a password.
    redactPaths:
      - spec.template.spec.containers.env.value
      - spec.template.spec.initContainers.env.value
    message: >-
      Delete the Job and apply it again, or give each version a name of its own. In a chart, make it
      a hook.

  # Even those fields cannot change until the Job's controller has suspended it, and its Pods are gone.
  - name: job-suspension  # since 1.36
    apiGroups: [batch]
    kinds: [Job]
    when: [{path: spec.suspend, in: [true]}]
    createOnly:
      - path: &job-scheduling
          - spec.template.metadata.labels
          - spec.template.metadata.annotations
          - spec.template.spec.nodeSelector
          - spec.template.spec.affinity.nodeAffinity
          - spec.template.spec.tolerations
          - spec.template.spec.schedulingGates
        when: &job-has-pods [{path: status.active, above: 0}]
      - path: &job-resources
          - spec.template.spec.containers[*].resources
          - spec.template.spec.initContainers[*].resources
        compare: quantity
        when: *job-has-pods
      - path: *job-scheduling
        when: &job-ran-on
          - {path: status.startTime, exists: true}
          - {path: status.conditions, exists: true}
          - {path: "status.conditions[type=Suspended].status", notIn: ["True"]}
      - {path: *job-resources, compare: quantity, when: *job-ran-on}
    message: >-
      Wait until the Job has the condition Suspended and no active Pod. If it has finished, delete it
      and apply it again.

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

# What the API server refuses to change in Pods.
rules:
  # Little of a Pod's spec can change. Its node, resources and ephemeral containers are left out
  # here, since subresources change them.
  - name: pod-spec
    apiGroups: [""]
    kinds: [Pod]
    createOnly:
      - spec
      - {path: spec.activeDeadlineSeconds, allow: [set, decrease]}
      - {path: "spec.tolerations[key=*,operator=*,value=*,effect=*]", allow: [add, change]}
      - {path: "spec.schedulingGates[name=*]", allow: [remove]}
      - path:
          - spec.containers[name=*].env[*].valueFrom.resourceFieldRef.divisor
          - spec.initContainers[name=*].env[*].valueFrom.resourceFieldRef.divisor
          - spec.overhead
          - spec.volumes[*].downwardAPI.items[*].resourceFieldRef.divisor
          - spec.volumes[*].emptyDir.sizeLimit
          - spec.volumes[*].ephemeral.volumeClaimTemplate.spec.resources
          - spec.volumes[*].projected.sources[*].downwardAPI.items[*].resourceFieldRef.divisor
        compare: quantity
      # While a Pod has a scheduling gate, its choice of nodes may be narrowed.
      - path:
          - spec.nodeSelector.*
          - spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[*].matchExpressions[*]
          - spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[*].matchFields[*]
        allow: [add]
        when: [{path: spec.schedulingGates, exists: true}]
    mutable:
      - spec.containers[name=*].image
      - spec.initContainers[name=*].image
      - spec.nodeName
      - spec.resources
      - spec.containers[name=*].resources
      - spec.initContainers[name=*].resources
      - spec.containers[name=*].resizePolicy
      - spec.initContainers[name=*].resizePolicy
      - spec.ephemeralContainers
      - path: spec.terminationGracePeriodSeconds
        when: [{path: spec.terminationGracePeriodSeconds, below: 0}]
      - path: spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution
        when: [{path: spec.schedulingGates, exists: true}]
      - path: spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution
        when:
          - {path: spec.schedulingGates, exists: true}
          - {path: spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution, exists: false}
    # An environment variable often holds a password.
    redactPaths:
      - spec.containers.env.value
      - spec.initContainers.env.value
      - spec.ephemeralContainers.env.value
    message: Delete the Pod and apply it again, or let a Deployment replace it for you.

  # The rule above pairs containers by name, so that a revert keeps their new images. Their order is
  # fixed too.
  - name: pod-container-order
    apiGroups: [""]
    kinds: [Pod]
    createOnly:
      - {path: "spec.containers[*].name", when: [{path: "spec.containers[name=*].name", changed: false}]}
      - {path: "spec.initContainers[*].name", when: [{path: "spec.initContainers[name=*].name", changed: false}]}
    message: Keep the containers in their order, or delete the Pod and apply it again.

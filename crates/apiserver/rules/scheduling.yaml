# What the API server refuses to change in Nodes, PriorityClasses, RuntimeClasses and devices.
rules:
  # These are filled in once, when the node joins.
  - name: node-identity
    apiGroups: [""]
    kinds: [Node]
    createOnly:
      - {path: [spec.podCIDR, spec.podCIDRs, spec.providerID], allow: [set]}
      - spec.externalID
    message: Drain and delete the Node, and let it join again.

  # Each Pod has a copy of these.
  - name: priority-class
    apiGroups: [scheduling.k8s.io]
    kinds: [PriorityClass]
    createOnly: [value, preemptionPolicy]
    message: Delete the PriorityClass and apply it again. Running Pods keep their priority.

  # A RuntimeClass keeps its handler.
  - name: runtime-class-handler
    apiGroups: [node.k8s.io]
    kinds: [RuntimeClass]
    createOnly: [handler]
    message: Delete the RuntimeClass and apply it again.

  # Devices are allocated for a claim's original request.
  - name: resource-claim
    apiGroups: [resource.k8s.io]
    kinds: [ResourceClaim]
    createOnly:
      - spec
      - path:
          - spec.devices.requests[*].capacity
          - spec.devices.requests[*].exactly.capacity
          - spec.devices.requests[*].firstAvailable[*].capacity
        compare: quantity
    message: Give the new one another name, or delete this one and apply it again.

  # All claims from a template make the same request.
  - name: resource-claim-template
    apiGroups: [resource.k8s.io]
    kinds: [ResourceClaimTemplate]
    createOnly:
      - spec
      - path:
          - spec.spec.devices.requests[*].capacity
          - spec.spec.devices.requests[*].exactly.capacity
          - spec.spec.devices.requests[*].firstAvailable[*].capacity
        compare: quantity
    message: Give the new one another name, or delete this one and apply it again.

  # A ResourceSlice stays in one driver's pool, on one node.
  - name: resource-slice
    apiGroups: [resource.k8s.io]
    kinds: [ResourceSlice]
    createOnly: [spec.driver, spec.pool.name, spec.nodeName]
    message: Create another ResourceSlice.

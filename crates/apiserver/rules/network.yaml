# What the API server refuses to change in Services and other networking kinds.
rules:
  # A Service keeps its address, unless it becomes or stops being an ExternalName. If an update leaves
  # the address out, the server puts it back.
  - name: service-address
    apiGroups: [""]
    kinds: [Service]
    when:
      - {path: spec.type, notIn: [ExternalName]}
      - {path: spec.type, from: incoming, notIn: [ExternalName]}
    createOnly:
      - {path: spec.clusterIP, allow: [set, unset], zeroIsUnset: true}
      - {path: spec.clusterIP, when: [{path: spec.clusterIP, from: incoming, in: [None]}]}
      - {path: "spec.clusterIPs[*]", allow: [add, remove], when: [{path: spec.clusterIP, changed: false}]}
      - {path: "spec.ipFamilies[*]", allow: [add, remove], when: [{path: spec.clusterIP, notIn: [None]}]}
    message: Delete the Service and apply it again. It gets a new address, and a new load balancer if it has one.

  # These are immutable while the Service is a load balancer.
  - name: service-load-balancer
    apiGroups: [""]
    kinds: [Service]
    when:
      - {path: spec.type, in: [LoadBalancer]}
      - {path: spec.type, from: incoming, in: [LoadBalancer]}
    createOnly:
      - spec.loadBalancerClass
      - path: spec.healthCheckNodePort
        allow: [set, unset]
        zeroIsUnset: true
        when: [{path: spec.externalTrafficPolicy, from: incoming, in: [Local]}]
    message: Change the Service to ClusterIP and back, or delete it and apply it again. It gets a new load balancer.

  # An EndpointSlice holds addresses of one type.
  - name: endpoint-slice-type
    apiGroups: [discovery.k8s.io]
    kinds: [EndpointSlice]
    createOnly: [addressType]
    message: Create another EndpointSlice.

  # An IngressClass keeps its controller.
  - name: ingress-class-controller
    apiGroups: [networking.k8s.io]
    kinds: [IngressClass]
    createOnly: [spec.controller]
    message: Delete the IngressClass and apply it again. Its Ingresses stay.

  # An IPAddress keeps the object that it was allocated to.
  - name: ip-address-parent
    apiGroups: [networking.k8s.io]
    kinds: [IPAddress]
    createOnly: [spec.parentRef]
    message: Delete the IPAddress and apply it again.

  # A ServiceCIDR may only gain a second IP family.
  - name: service-cidr-ranges
    apiGroups: [networking.k8s.io]
    kinds: [ServiceCIDR]
    createOnly: [{path: "spec.cidrs[*]", allow: [add]}]
    message: Create another ServiceCIDR. This one can go once no Service has an address in it.

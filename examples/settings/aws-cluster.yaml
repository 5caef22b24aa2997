# What may change in an AWSCluster of Cluster API's AWS provider. These rules replace the checks in its
# ValidateUpdate that compare the old object with the new one. Its defaulting, and its validation of
# tags, the bastion, the S3 bucket and the garbage collector's annotation, have to stay in the webhook.
rules:
  - name: aws-cluster
    apiGroups: [infrastructure.cluster.x-k8s.io]
    apiVersions: [v1beta2]
    kinds: [AWSCluster]
    createOnly:
      # These are not pointers in Go, so an empty value and a missing one are the same.
      - {path: spec.region, zeroIsUnset: true}
      - {path: [spec.controlPlaneEndpoint, spec.network.vpc.id], zeroIsUnset: true, allow: [set]}
      # These cannot be removed.
      - path: [spec.identityRef, 'metadata.annotations["cluster.x-k8s.io/managed-by"]']
        allow: [set, change]
    message: Create another cluster instead.
  # The glob matches controlPlaneLoadBalancer and secondaryControlPlaneLoadBalancer. `add` lets a cluster
  # get one that it does not have yet.
  - name: aws-load-balancers
    apiGroups: [infrastructure.cluster.x-k8s.io]
    apiVersions: [v1beta2]
    kinds: [AWSCluster]
    createOnly:
      - {path: [spec.*LoadBalancer.name, spec.*LoadBalancer.targetGroupIPType], allow: [add]}
      # One that is added later must be internet-facing.
      - spec.*LoadBalancer.scheme
      - {path: spec.*LoadBalancer.scheme, allow: [add], when: [{item: scheme, in: [internet-facing]}]}
      - path: spec.*LoadBalancer.healthCheckProtocol
        allow: [add]
        when: [{item: loadBalancerType, notIn: [classic]}]
      # The type can change, but neither from nor to disabled.
      - path: spec.*LoadBalancer.loadBalancerType
        allow: [add]
        when: [{item: loadBalancerType, in: [disabled]}]
      - path: spec.*LoadBalancer.loadBalancerType
        allow: [add]
        when: [{item: loadBalancerType, from: incoming, in: [disabled]}]
    message: The load balancer exists in AWS, and cannot be changed there.

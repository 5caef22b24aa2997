# yaml-language-server: $schema=../../test.schema.json
policy: ../settings/aws-cluster.yaml
defaults:
  # A new cluster as a Go client writes it, with the defaults of the provider's webhook.
  stored:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: AWSCluster
    metadata: {name: shop, namespace: clusters}
    spec:
      region: eu-north-1
      identityRef: {kind: AWSClusterControllerIdentity, name: default}
      controlPlaneEndpoint: {host: "", port: 0}
      network: {vpc: {}}
      controlPlaneLoadBalancer: {scheme: internet-facing, loadBalancerType: nlb}
cases:
  - name: the controller fills in what it has created
    mergePatch: &provisioned
      spec: {controlPlaneEndpoint: {host: shop.example.com, port: 6443}, network: {vpc: {id: vpc-1}}}
    expect: allow

  - name: kubectl leaves out the zero values
    mergePatch: {spec: {controlPlaneEndpoint: null, network: null}}
    expect: allow

  - name: the endpoint then stays
    storedWith: *provisioned
    mergePatch: {spec: {controlPlaneEndpoint: {port: 443}}}
    expect: {verdict: deny, path: spec.controlPlaneEndpoint}

  - name: so does the VPC
    storedWith: *provisioned
    mergePatch: {spec: {network: null}}
    expect: {verdict: deny, path: spec.network.vpc.id}

  - name: the region stays
    mergePatch: {spec: {region: eu-west-1}}
    expect: {verdict: deny, path: spec.region}

  - name: the identity can change
    mergePatch: {spec: {identityRef: {kind: AWSClusterRoleIdentity, name: shop}}}
    expect: allow

  - name: an externally managed cluster stays so, even if the annotation is empty
    storedWith: {metadata: {annotations: {cluster.x-k8s.io/managed-by: ""}}}
    mergePatch: {metadata: {annotations: null}}
    expect: {verdict: deny, rule: aws-cluster}

  - name: a load balancer cannot get a name later
    mergePatch: {spec: {controlPlaneLoadBalancer: {name: api}}}
    expect: {verdict: deny, path: spec.controlPlaneLoadBalancer.name}

  - name: it cannot become internal
    mergePatch: {spec: {controlPlaneLoadBalancer: {scheme: internal}}}
    expect: {verdict: deny, path: spec.controlPlaneLoadBalancer.scheme}

  - name: its type can change
    mergePatch: {spec: {controlPlaneLoadBalancer: {loadBalancerType: alb}}}
    expect: allow

  - name: but not to disabled
    mergePatch: &disabled {spec: {controlPlaneLoadBalancer: {loadBalancerType: disabled}}}
    expect: {verdict: deny, rule: aws-load-balancers}

  - name: nor from disabled
    storedWith: *disabled
    mergePatch: {spec: {controlPlaneLoadBalancer: {loadBalancerType: nlb}}}
    expect: {verdict: deny, rule: aws-load-balancers}

  - name: its health check stays
    mergePatch: &health-check {spec: {controlPlaneLoadBalancer: {healthCheckProtocol: HTTPS}}}
    expect: {verdict: deny, path: spec.controlPlaneLoadBalancer.healthCheckProtocol}

  - name: unless it is a classic one
    storedWith: {spec: {controlPlaneLoadBalancer: {loadBalancerType: classic}}}
    mergePatch: *health-check
    expect: allow

  - name: a cluster that was stored without a load balancer gets the default one
    storedWith: {spec: {controlPlaneLoadBalancer: null}}
    mergePatch: {spec: {controlPlaneLoadBalancer: {scheme: internet-facing, loadBalancerType: classic}}}
    expect: allow

  - name: a second load balancer can be added
    mergePatch: {spec: {secondaryControlPlaneLoadBalancer: {name: second, scheme: internet-facing, loadBalancerType: nlb}}}
    expect: allow

  - name: but not an internal one
    mergePatch: {spec: {secondaryControlPlaneLoadBalancer: {name: second, scheme: internal, loadBalancerType: nlb}}}
    expect: {verdict: deny, path: spec.secondaryControlPlaneLoadBalancer.scheme}

# yaml-language-server: $schema=../../test.schema.json
policy: ../settings/openstack-value-specs.yaml
defaults:
  # The cluster also judges a machine in its other version, which only the provider can convert to.
  acceptNotes: [the cluster would convert the object]
  stored:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: OpenStackMachine
    metadata: {name: worker-1, namespace: clusters}
    spec:
      ports: [{macAddress: "fa:16:3e:00:00:01"}]
cases:
  - name: a plugin's key is passed on
    jsonPatch:
      - {op: add, path: /spec/ports/0/valueSpecs, value: [{key: qos_policy_id, value: gold}]}
    expect: allow

  - name: a key that the provider always sends is refused
    jsonPatch:
      - {op: add, path: /spec/ports/0/valueSpecs, value: [{key: network_id, value: other}]}
    expect: {verdict: deny, rule: value-specs, path: "spec.ports[0].valueSpecs"}

  - name: a key cannot fight a field that is set
    jsonPatch:
      - {op: add, path: /spec/ports/0/valueSpecs, value: [{key: mac_address, value: other}]}
    expect: {verdict: deny, rule: value-specs, message: macAddress}

  - name: a clash that is there already may stay
    storedWith:
      spec:
        ports: [{valueSpecs: [{key: network_id, value: other}]}]
    mergePatch: {spec: {providerID: "openstack:///4f2a"}}
    expect: allow

  - name: v1beta2 has another name for port security
    create:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: OpenStackMachine
      metadata: {name: worker-2, namespace: clusters}
      spec: &port-security-twice
        ports:
          - enablePortSecurity: true
            valueSpecs: [{key: port_security_enabled, value: "false"}]
    expect: {verdict: deny, rule: value-specs-v1beta2}

  - name: a server is held to the same
    create:
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: OpenStackServer
      metadata: {name: worker-2, namespace: clusters}
      spec: *port-security-twice
    expect: {verdict: deny, rule: value-specs-servers}

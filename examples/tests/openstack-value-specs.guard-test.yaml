# yaml-language-server: $schema=../../test.schema.json
policy: ../settings/openstack-value-specs.yaml
defaults:
  # The cluster also checks a machine in its other version, but only the provider can convert it.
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

  - name: so is a server of a release that has the older name
    create:
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: OpenStackServer
      metadata: {name: worker-2, namespace: clusters}
      spec:
        ports:
          - disablePortSecurity: false
            valueSpecs: [{name: security, key: port_security_enabled, value: "false"}]
    expect: {verdict: deny, rule: value-specs-servers}

  - name: a server may use that key while neither field is set
    create:
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: OpenStackServer
      metadata: {name: worker-2, namespace: clusters}
      spec:
        ports:
          - valueSpecs: [{name: security, key: port_security_enabled, value: "false"}]
    expect: allow

  - name: Cluster API clones a template whose clash is older than the policy
    user: system:serviceaccount:capi-system:capi-manager
    create: &clone
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: OpenStackMachine
      metadata:
        name: worker-3
        namespace: clusters
        annotations: {cluster.x-k8s.io/cloned-from-name: workers}
      spec: &older-clash
        ports:
          - vnicType: direct
            valueSpecs: [{name: vnic, key: "binding:vnic_type", value: direct}]
    expect: {verdict: warn, exception: controllers}

  - name: so does the kubeadm control plane
    user: system:serviceaccount:capi-kubeadm-control-plane-system:capi-kubeadm-control-plane-manager
    create: *clone
    expect: {verdict: warn, exception: controllers}

  - name: so does another control plane provider
    user: system:serviceaccount:rke2-control-plane-system:rke2-control-plane-manager
    create: *clone
    expect: {verdict: warn, exception: clones}

  - name: a person cannot, even with the annotation of a clone
    user: ann
    create: *clone
    expect: {verdict: deny, rule: value-specs-v1beta2}

  - name: the provider makes a server of that machine
    user: system:serviceaccount:capo-system:capo-manager
    create:
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: OpenStackServer
      metadata: {name: worker-3, namespace: clusters}
      spec: *older-clash
    expect: {verdict: warn, exception: controllers}

  - name: Velero restores the template
    user: system:serviceaccount:velero:velero-server
    create: &restored
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: OpenStackMachineTemplate
      metadata: {name: workers, namespace: clusters, labels: {velero.io/restore-name: nightly}}
      spec: {template: {spec: *older-clash}}
    expect: {verdict: warn, exception: restore}

  - name: a deploy tool cannot create it, even with Velero's label
    user: system:serviceaccount:argocd:argocd-application-controller
    create: *restored
    expect: {verdict: deny, rule: value-specs-v1beta2}

  - name: a typed Go client rewrites the port around a clash
    storedWith:
      spec:
        ports: [{tags: [], valueSpecs: &held [{name: network, key: network_id, value: other}]}]
    mergePatch: {spec: {image: {}, ports: [{valueSpecs: *held}]}}
    expect: allow

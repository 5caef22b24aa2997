# Requests that were recorded from a real API server.

- name: the controller's patch goes through without the image
  settings: &vm
    rules:
      - name: vm-identity
        apiGroups: [vmoperator.vmware.com]
        kinds: [VirtualMachine]
        createOnly:
          - spec.imageName
          - spec.className
          - spec.storageClass
          - spec.resourcePolicyName
          - spec.minHardwareVersion
        message: Create a new VirtualMachine instead.
        exceptions: [{name: capv, users: ["system:serviceaccount:capv-system:*"], action: revert}]
  file: vm-controller-repatches-image.json
  expect: revert
  names: [spec.imageName]
  result:
    spec:
      className: best-effort-small
      imageName: vmi-0a0044d7c690bcbea
      powerOffMode: hard
      powerState: poweredOn
      restartMode: hard
      storageClass: gold
      suspendMode: hard

- name: a person is denied, and told of both fields
  settings: *vm
  file: vm-user-changes-class.json
  expect: deny
  code: 403
  names: [spec.className, spec.storageClass]
  says: [vm-identity, best-effort-small, guaranteed-large, Create a new VirtualMachine instead.]
  hides: [is immutable, immutable field]

- name: Cluster API's dry-run passes
  settings: &template
    rules:
      - name: machine-templates
        apiGroups: [infrastructure.cluster.x-k8s.io]
        kinds: [CloudscaleMachineTemplate]
        createOnly: [spec.template.spec]
        exceptions:
          - name: topology-dry-run
            dryRun: true
            annotations: {topology.cluster.x-k8s.io/dry-run: "*"}
            action: allow
  file: template-topology-dry-run.json
  expect: allow

- name: any other dry-run gets the real answer
  settings: *template
  file: template-plain-dry-run.json
  expect: deny
  names: [spec.template.spec.flavor]

- name: the annotation alone opens nothing
  settings: *template
  file: template-real-write-with-annotation.json
  expect: deny
  names: [spec.template.spec.flavor]

- name: the old template can be deleted
  settings: *template
  file: template-deleted.json
  expect: allow

- name: a rule leaves other kinds alone
  settings: *template
  file: vm-user-changes-class.json
  expect: allow

- name: by default a missing reference only warns
  settings:
    rules:
      - name: bootstrap
        apiGroups: [run.tanzu.vmware.com]
        kinds: [ClusterBootstrap]
        references:
          - path: spec.*.valuesFrom.providerRef
            targets:
              - {apiVersion: run.tanzu.vmware.com/v1alpha3, kind: KappControllerConfig}
              - {apiVersion: cpi.tanzu.vmware.com/v1alpha1, kind: VSphereCPIConfig}
          - {path: spec.*.valuesFrom.secretRef, targets: [{apiVersion: v1, kind: Secret}]}
  file: bootstrap-restored-first.json
  expect: warn
  names:
    - spec.kapp.valuesFrom.providerRef
    - spec.cpi.valuesFrom.providerRef
    - spec.additionalPackages[0].valuesFrom.secretRef
  says: [not found]
  lookups: 3

- name: required references still let a restore through
  settings: &strict
    rules:
      - name: bootstrap
        apiGroups: [run.tanzu.vmware.com]
        kinds: [ClusterBootstrap]
        references:
          - path: spec.*.valuesFrom.providerRef
            targets:
              - {apiVersion: run.tanzu.vmware.com/v1alpha3, kind: KappControllerConfig}
              - {apiVersion: cpi.tanzu.vmware.com/v1alpha1, kind: VSphereCPIConfig}
            required: true
          - path: spec.*.valuesFrom.secretRef
            targets: [{apiVersion: v1, kind: Secret}]
            required: true
        exceptions:
          - name: restore
            users: ["system:serviceaccount:velero:velero"]
            labels: {velero.io/restore-name: "*"}
            action: warn
  file: bootstrap-restored-first.json
  expect: warn

- name: required references catch a person's typo
  settings: *strict
  file: bootstrap-user-creates-dangling.json
  cluster:
    has:
      - run.tanzu.vmware.com/v1alpha3/KappControllerConfig dev/dev-02-kapp
      - v1/Secret dev/dev-02-metrics
  expect: deny
  code: 403
  names: [spec.cpi.valuesFrom.providerRef]
  hides: [spec.kapp]

- name: value specs that clash are refused
  settings: &ports
    rules:
      - name: value-specs
        apiGroups: [infrastructure.cluster.x-k8s.io]
        kinds: [OpenStackMachine]
        escapeHatches:
          - path: spec.ports[*].valueSpecs
            keyField: key
            reserved: [name, network_id, description, shared, tenant_id]
            shadows: {mac_address: macAddress, admin_state_up: adminStateUp}
  file: port-value-specs-clash.json
  expect: deny
  names: ["spec.ports[0].valueSpecs"]
  says: [macAddress, mac_address]
  hides: ["acme:qos"]

- name: a plugin's key and an unshadowed key pass
  settings: *ports
  file: port-value-specs-plugin-key.json
  expect: allow

- name: a field with no effect is pointed out
  rule:
    apiGroups: [infrastructure.cluster.x-k8s.io]
    kinds: [OpenStackMachine]
    forbidden: ["spec.ports[*].valueSpecs"]
    action: warn
    message: This version ignores it.
  file: port-value-specs-plugin-key.json
  expect: warn
  says: [This version ignores it.]

- name: the intended image patch passes
  rule: &proxy
    apiGroups: [apps]
    kinds: [DaemonSet]
    ownership: [{path: spec, takenBy: [pulumi-*]}]
    mutable: ["spec.template.spec.containers[name=*].image"]
  file: daemonset-patch-takes-image.json
  expect: allow

- name: claiming the labels is refused, though no value changes
  rule: *proxy
  file: daemonset-patch-claims-labels.json
  expect: deny
  names: [spec.template.metadata.labels]
  says: [pulumi-kubernetes-4f9c21ab, eks]

- name: or the claim is undone
  rule:
    apiGroups: [apps]
    kinds: [DaemonSet]
    ownership: [{path: spec, takenBy: [pulumi-*]}]
    mutable: ["spec.template.spec.containers[name=*].image"]
    action: revert
  file: daemonset-patch-claims-labels.json
  expect: revert
  writer: pulumi-kubernetes-4f9c21ab
  takesNothing: ["f:labels"]

- name: an image that another manager owns is kept
  rule:
    apiGroups: [apps]
    kinds: [DaemonSet]
    ownership: ["spec.template.spec.containers[name=*].image"]
  file: daemonset-patch-takes-image.json
  expect: deny
  names: ["spec.template.spec.containers[name=kube-proxy].image"]

- name: a reverted value is not owned by its writer
  rule:
    apiGroups: [apps]
    kinds: [DaemonSet]
    createOnly: ["spec.template.spec.containers[name=*].image"]
    action: revert
  file: daemonset-patch-takes-image.json
  expect: revert
  writer: pulumi-kubernetes-4f9c21ab
  takesNothing: ["f:image"]

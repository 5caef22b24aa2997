# Each example's own settings. A test holds every example to an admitted and a refused request here.
- {name: the controller's patch, example: vsphere-machines, file: vm-controller-repatches-image.json, expect: revert, audit: vm-identity/capv}
- {name: a person's change, example: vsphere-machines, file: vm-user-changes-class.json, expect: deny}
- name: the policy name that the first fix forgot
  example: vsphere-machines
  old: &vm1 {apiVersion: vmoperator.vmware.com/v1alpha1, kind: VirtualMachine, spec: {resourcePolicyName: a}}
  new: {<<: *vm1, spec: {resourcePolicyName: b, minHardwareVersion: 19}}
  expect: deny
  names: [spec.resourcePolicyName, spec.minHardwareVersion]
- name: a newer VM gets its UUIDs, and hardware while off
  example: vsphere-machines
  old: &vm3 {apiVersion: vmoperator.vmware.com/v1alpha3, kind: VirtualMachine, spec: {powerState: PoweredOff, minHardwareVersion: 17}}
  new: &vm3-on {<<: *vm3, spec: {powerState: PoweredOn, minHardwareVersion: 19, biosUUID: a, instanceUUID: b}}
  expect: allow
- name: but nothing else
  example: vsphere-machines
  old: *vm3-on
  new: {<<: *vm3, spec: {minHardwareVersion: 20, biosUUID: z, image: {name: a}, affinity: {a: 1}, reserved: {resourcePolicyName: a}}}
  expect: deny
  names: [spec.minHardwareVersion, spec.biosUUID, spec.instanceUUID, spec.image, spec.affinity, spec.reserved.resourcePolicyName]
- name: a VSphereMachine's interfaces
  example: vsphere-machines
  old: &machine {apiVersion: vmware.infrastructure.cluster.x-k8s.io/v1beta1, kind: VSphereMachine}
  new: {<<: *machine, spec: {network: {interfaces: {primary: {mtu: 1}}}}}
  expect: deny

- {name: a restore, example: tanzu-bootstrap, file: bootstrap-restored-first.json, expect: warn, lookups: 6, says: ['not found in namespace "tkg-system"']}
- name: everything exists
  example: tanzu-bootstrap
  file: bootstrap-user-creates-dangling.json
  cluster: &everything
    has:
      - run.tanzu.vmware.com/v1alpha3/KappControllerConfig dev/dev-02-kapp
      - cpi.tanzu.vmware.com/v1alpha1/VSphereCPIConfig dev/dev-02
      - v1/Secret dev/dev-02-metrics
      - data.packaging.carvel.dev/v1alpha1/Package tkg-system/metrics-server.tanzu.vmware.com.0.6.1
      - data.packaging.carvel.dev/v1alpha1/Package tkg-system/vsphere-cpi.tanzu.vmware.com.1.24.3
      - data.packaging.carvel.dev/v1alpha1/Package tkg-system/kapp-controller.tanzu.vmware.com.0.41.5
  expect: allow
- {name: a restore under required references, example: tanzu-bootstrap-required, file: bootstrap-restored-first.json, expect: warn, audit: bootstrap/restore}
- {name: Velero's label alone, example: tanzu-bootstrap-required, file: bootstrap-restored-first.json, request: {userInfo: {username: dev-user}}, expect: deny}
- {name: every required reference exists, example: tanzu-bootstrap-required, file: bootstrap-user-creates-dangling.json, cluster: *everything, expect: allow}

- {name: a clash, example: openstack-value-specs, file: port-value-specs-clash.json, expect: deny}
- {name: a plugin's key, example: openstack-value-specs, file: port-value-specs-plugin-key.json, expect: allow}
- name: a bastion's port security in v1beta2
  example: openstack-value-specs
  new: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: OpenStackClusterTemplate, spec: {template: {spec: {bastion: {spec: {ports: [{enablePortSecurity: false, valueSpecs: [{key: port_security_enabled}]}]}}}}}}
  expect: deny
- {name: ignored value specs, example: openstack-value-specs-ignored, file: port-value-specs-plugin-key.json, expect: warn}
- {name: no value specs, example: openstack-value-specs-ignored, new: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackMachine, spec: {ports: [{}]}}, expect: allow}

- {name: the topology dry-run, example: cluster-api-templates, file: template-topology-dry-run.json, expect: allow}
- {name: a real write, example: cluster-api-templates, file: template-real-write-with-annotation.json, expect: deny}
- name: AWS sets its metadata options once
  example: cluster-api-templates
  old: &aws {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate, spec: {template: {spec: {a: 1}}}}
  new: {<<: *aws, spec: {template: {metadata: {labels: {a: b}}, spec: {a: 1, instanceMetadataOptions: {httpTokens: required}}}}}
  expect: allow
- {name: Azure sets its key once, example: cluster-api-templates, old: {<<: *aws, kind: AzureMachineTemplate}, new: {<<: *aws, kind: AzureMachineTemplate, spec: {template: {spec: {a: 1, sshPublicKey: k}}}}, expect: allow}
- name: OpenStack's address pairs are free
  example: cluster-api-templates
  old: {<<: *aws, kind: OpenStackMachineTemplate, spec: {template: {spec: {ports: [{}]}}}}
  new: {<<: *aws, kind: OpenStackMachineTemplate, spec: {template: {spec: {ports: [{allowedAddressPairs: [{ipAddress: a}]}]}}}}
  expect: allow
- {name: a machine gets its ID and tags but no flavor, example: cluster-api-templates, old: {<<: *aws, kind: CloudscaleMachine}, new: {<<: *aws, kind: CloudscaleMachine, spec: {providerID: p, tags: {a: b}, flavor: f}}, expect: deny, names: [spec.flavor], hides: [providerID, tags]}

- {name: the intended patch, example: pulumi-ownership, file: daemonset-patch-takes-image.json, expect: allow}
- {name: the claim on the labels, example: pulumi-ownership, file: daemonset-patch-claims-labels.json, expect: revert, writer: pulumi-kubernetes-4f9c21ab, takesNothing: ["f:labels"]}
- name: the pipeline's image
  example: pulumi-ownership
  old: &web {apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {containers: [{name: a, image: "a:2"}]}}}}
  new: {<<: *web, spec: {template: {spec: {containers: [{name: a, image: "a:1"}]}}}}
  oldOwners: {release-pipeline: &image {"f:spec": {"f:template": {"f:spec": {"f:containers": {'k:{"name":"a"}': {"f:image": {}}}}}}}}
  newOwners: {pulumi-resource-kubernetes: *image}
  expect: revert
  resultOwners: {release-pipeline: *image}

- {name: a first label, example: frozen-labels, old: &ns {apiVersion: v1, kind: Namespace}, new: &owned {<<: *ns, metadata: {labels: {example.com/owner: a}}}, expect: allow}
- {name: a removed label, example: frozen-labels, old: *owned, new: *ns, expect: deny}
- {name: break-glass, example: frozen-labels, request: {userInfo: {username: a, groups: [sre]}}, old: *owned, new: {<<: *ns, metadata: {annotations: {example.com/break-glass: INC-1}}}, expect: warn}
- {name: a claim grows, example: grow-only-storage, old: &small {apiVersion: v1, kind: PersistentVolumeClaim, spec: {resources: {requests: {storage: 900Mi}}}}, new: &large {<<: *small, spec: {resources: {requests: {storage: 1Gi}}}}, expect: allow}
- {name: a claim shrinks, example: grow-only-storage, old: *large, new: *small, expect: deny}
- {name: replicas before the autoscaler acts, example: autoscaled-replicas, old: &seven {<<: *web, spec: {replicas: 7}}, new: &two {<<: *web, spec: {replicas: 2}}, oldOwners: {kubectl-create: &replicas {"f:spec": {"f:replicas": {}}}}, newOwners: {helm: *replicas}, expect: allow}
- {name: replicas that it owns, example: autoscaled-replicas, old: *seven, new: *two, oldOwners: {kube-controller-manager: *replicas}, newOwners: {helm: *replicas}, expect: revert, result: {spec: {replicas: 7}}}

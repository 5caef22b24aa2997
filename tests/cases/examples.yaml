# Each example's own settings. A test requires an admitted and a refused case for each.

- name: the controller's patch
  example: vsphere-machines
  file: vm-controller-repatches-image.json
  expect: revert
  audit: vm-identity/capv

- name: a person's change
  example: vsphere-machines
  file: vm-user-changes-class.json
  expect: deny
  names: [spec.className, spec.storageClass]

- name: the policy name that the first fix forgot
  example: vsphere-machines
  old:
    apiVersion: vmoperator.vmware.com/v1alpha1
    kind: VirtualMachine
    spec: {resourcePolicyName: a}
  new:
    apiVersion: vmoperator.vmware.com/v1alpha1
    kind: VirtualMachine
    spec: {resourcePolicyName: b, minHardwareVersion: 19}
  expect: deny
  names: [spec.resourcePolicyName, spec.minHardwareVersion]

- name: a newer VM gets its UUIDs, and hardware while off
  example: vsphere-machines
  old:
    apiVersion: vmoperator.vmware.com/v1alpha3
    kind: VirtualMachine
    spec: {powerState: PoweredOff, minHardwareVersion: 17}
  new:
    apiVersion: vmoperator.vmware.com/v1alpha3
    kind: VirtualMachine
    spec: {powerState: PoweredOn, minHardwareVersion: 19, biosUUID: a, instanceUUID: b}
  expect: allow

- name: but nothing else
  example: vsphere-machines
  old:
    apiVersion: vmoperator.vmware.com/v1alpha3
    kind: VirtualMachine
    spec: {powerState: PoweredOn, minHardwareVersion: 19, biosUUID: a, instanceUUID: b}
  new:
    apiVersion: vmoperator.vmware.com/v1alpha3
    kind: VirtualMachine
    spec:
      minHardwareVersion: 20
      biosUUID: z
      image: {name: a}
      affinity: {a: 1}
      reserved: {resourcePolicyName: a}
  expect: deny
  names:
    - spec.minHardwareVersion
    - spec.biosUUID
    - spec.instanceUUID
    - spec.image
    - spec.affinity
    - spec.reserved.resourcePolicyName

- name: hardware is not lowered even while off
  example: vsphere-machines
  old:
    apiVersion: vmoperator.vmware.com/v1alpha3
    kind: VirtualMachine
    spec: {powerState: PoweredOff, minHardwareVersion: 19}
  new:
    apiVersion: vmoperator.vmware.com/v1alpha3
    kind: VirtualMachine
    spec: {powerState: PoweredOff, minHardwareVersion: 17}
  expect: deny
  names: [spec.minHardwareVersion]

- name: but it is raised by the request that powers off
  example: vsphere-machines
  old:
    apiVersion: vmoperator.vmware.com/v1alpha3
    kind: VirtualMachine
    spec: {powerState: PoweredOn, minHardwareVersion: 17}
  new:
    apiVersion: vmoperator.vmware.com/v1alpha3
    kind: VirtualMachine
    spec: {powerState: PoweredOff, minHardwareVersion: 19}
  expect: allow

- name: the provider's patch under its account on a Supervisor
  example: vsphere-machines
  request: {userInfo: {username: "system:serviceaccount:svc-tkg-domain-c8:default"}}
  old: {apiVersion: vmoperator.vmware.com/v1alpha6, kind: VirtualMachine, spec: {imageName: vmi-0}}
  new: {apiVersion: vmoperator.vmware.com/v1alpha6, kind: VirtualMachine, spec: {imageName: ubuntu}}
  expect: revert
  result: {spec: {imageName: vmi-0}}

- name: the storage version's UUID
  example: vsphere-machines
  old: {apiVersion: vmoperator.vmware.com/v1alpha6, kind: VirtualMachine, spec: {biosUUID: a}}
  new: {apiVersion: vmoperator.vmware.com/v1alpha6, kind: VirtualMachine, spec: {biosUUID: b}}
  expect: deny
  names: [spec.biosUUID]

- name: hardware while off passes as v1alpha1 too
  example: vsphere-machines
  old:
    apiVersion: vmoperator.vmware.com/v1alpha1
    kind: VirtualMachine
    spec: {powerState: poweredOff, minHardwareVersion: 17}
  new:
    apiVersion: vmoperator.vmware.com/v1alpha1
    kind: VirtualMachine
    spec: {powerState: poweredOff, minHardwareVersion: 19}
  expect: allow

- name: a VSphereMachine's interfaces
  example: vsphere-machines
  old: {apiVersion: vmware.infrastructure.cluster.x-k8s.io/v1beta1, kind: VSphereMachine}
  new:
    apiVersion: vmware.infrastructure.cluster.x-k8s.io/v1beta1
    kind: VSphereMachine
    spec: {network: {interfaces: {primary: {mtu: 1}}}}
  expect: deny
  names: [spec.network.interfaces.primary.mtu]

- name: a restore
  example: tanzu-bootstrap
  file: bootstrap-restored-first.json
  expect: warn
  says: ['not found in namespace "tkg-system"']
  lookups: 6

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
      - >-
        data.packaging.carvel.dev/v1alpha1/Package
        tkg-system/kapp-controller.tanzu.vmware.com.0.41.5
  expect: allow

- name: a restore under required references
  example: tanzu-bootstrap-required
  file: bootstrap-restored-first.json
  expect: warn
  audit: bootstrap/restore

- name: Velero's label alone
  example: tanzu-bootstrap-required
  file: bootstrap-restored-first.json
  request: {userInfo: {username: dev-user}}
  expect: deny
  names:
    - spec.additionalPackages[0].refName
    - spec.additionalPackages[0].valuesFrom.secretRef
    - spec.cpi.refName

- name: every required reference exists
  example: tanzu-bootstrap-required
  file: bootstrap-user-creates-dangling.json
  cluster: *everything
  expect: allow

- name: an Azure disk provider exists
  example: tanzu-bootstrap-required
  cluster: {has: [csi.tanzu.vmware.com/v1alpha1/AzureDiskCSIConfig dev/c]}
  new:
    apiVersion: run.tanzu.vmware.com/v1alpha3
    kind: ClusterBootstrap
    spec:
      csi:
        valuesFrom:
          providerRef: {apiGroup: csi.tanzu.vmware.com, kind: AzureDiskCSIConfig, name: c}
  expect: allow
  lookups: 1

- name: Cluster API clones a clash
  example: openstack-value-specs
  file: port-value-specs-clash.json
  request: {userInfo: {username: "system:serviceaccount:capi-system:capi-manager"}}
  expect: warn
  audit: value-specs/controllers

- name: a clash
  example: openstack-value-specs
  file: port-value-specs-clash.json
  expect: deny
  names: ["spec.ports[0].valueSpecs[0]", "spec.ports[0].valueSpecs[1]"]

- name: a plugin's key
  example: openstack-value-specs
  file: port-value-specs-plugin-key.json
  expect: allow

- name: a bastion's port security in v1beta2
  example: openstack-value-specs
  new:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: OpenStackClusterTemplate
    spec:
      template:
        spec:
          bastion:
            spec: {ports: [{enablePortSecurity: false, valueSpecs: [{key: port_security_enabled}]}]}
  expect: deny
  names: ["spec.template.spec.bastion.spec.ports[0].valueSpecs[0]"]

- name: a server's port security under its new name
  example: openstack-value-specs
  new:
    apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
    kind: OpenStackServer
    spec: {ports: [{enablePortSecurity: true, valueSpecs: [{key: port_security_enabled}]}]}
  expect: deny
  names: ["spec.ports[0].valueSpecs[0]"]

- name: ignored value specs
  example: openstack-value-specs-ignored
  file: port-value-specs-plugin-key.json
  expect: warn

- name: no value specs
  example: openstack-value-specs-ignored
  new:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: OpenStackMachine
    spec: {ports: [{}]}
  expect: allow

- name: the topology dry-run
  example: cluster-api-templates
  file: template-topology-dry-run.json
  expect: allow

- name: a real write
  example: cluster-api-templates
  file: template-real-write-with-annotation.json
  expect: deny
  names: [spec.template.spec.flavor]

- name: AWS sets its metadata options once
  example: cluster-api-templates
  old:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: AWSMachineTemplate
    spec: {template: {spec: {a: 1}}}
  new:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: AWSMachineTemplate
    spec:
      template:
        metadata: {labels: {a: b}}
        spec: {a: 1, instanceMetadataOptions: {httpTokens: required}}
  expect: allow

- name: a typed client writes empty structs into an AWS template
  example: cluster-api-templates
  old:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: AWSMachineTemplate
    spec: {template: {spec: {instanceType: t3.large}}}
  new:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: AWSMachineTemplate
    spec: {template: {spec: {instanceType: t3.large, ami: {}, cloudInit: {}}}}
  expect: allow

- name: Azure sets its key once
  example: cluster-api-templates
  old:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: AzureMachineTemplate
    spec: {template: {spec: {a: 1}}}
  new:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: AzureMachineTemplate
    spec: {template: {spec: {a: 1, sshPublicKey: k}}}
  expect: allow

- name: OpenStack's address pairs are free
  example: cluster-api-templates
  old:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: OpenStackMachineTemplate
    spec: {template: {spec: {ports: [{}]}}}
  new:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: OpenStackMachineTemplate
    spec: {template: {spec: {ports: [{allowedAddressPairs: [{ipAddress: a}]}]}}}
  expect: allow

- name: a machine gets its ID and tags but no flavor
  example: cluster-api-templates
  old:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: CloudscaleMachine
    spec: {template: {spec: {a: 1}}}
  new:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: CloudscaleMachine
    spec: {providerID: p, tags: {a: b}, flavor: f}
  expect: deny
  names: [spec.flavor]
  hides: [providerID, tags]

- name: the intended patch
  example: pulumi-ownership
  file: daemonset-patch-takes-image.json
  expect: allow

- name: the claim on the labels
  example: pulumi-ownership
  file: daemonset-patch-claims-labels.json
  expect: revert
  writer: pulumi-kubernetes-4f9c21ab
  takesNothing: ["f:labels"]

- name: the pipeline's image
  example: pulumi-ownership
  old:
    apiVersion: apps/v1
    kind: Deployment
    spec: {template: {spec: {containers: [{name: a, image: "a:2"}]}}}
  new:
    apiVersion: apps/v1
    kind: Deployment
    spec: {template: {spec: {containers: [{name: a, image: "a:1"}]}}}
  oldOwners:
    release-pipeline:
      "f:spec": {"f:template": {"f:spec": {"f:containers": {'k:{"name":"a"}': {"f:image": {}}}}}}
  newOwners:
    pulumi-resource-kubernetes:
      "f:spec": {"f:template": {"f:spec": {"f:containers": {'k:{"name":"a"}': {"f:image": {}}}}}}
  expect: revert
  resultOwners:
    release-pipeline:
      "f:spec": {"f:template": {"f:spec": {"f:containers": {'k:{"name":"a"}': {"f:image": {}}}}}}

- name: a first label
  example: frozen-labels
  old: {apiVersion: v1, kind: Namespace}
  new: {apiVersion: v1, kind: Namespace, metadata: {labels: {example.com/owner: a}}}
  expect: allow

- name: a removed label
  example: frozen-labels
  old: {apiVersion: v1, kind: Namespace, metadata: {labels: {example.com/owner: a}}}
  new: {apiVersion: v1, kind: Namespace}
  expect: deny
  names: ['metadata.labels["example.com/owner"]']

- name: break-glass
  example: frozen-labels
  request: {userInfo: {username: a, groups: [sre]}}
  old: {apiVersion: v1, kind: Namespace, metadata: {labels: {example.com/owner: a}}}
  now: &five-minutes-later "2030-01-07T10:05:00Z"
  new:
    apiVersion: v1
    kind: Namespace
    metadata: &broken-glass
      annotations:
        example.com/break-glass: INC-1
        example.com/break-glass-opened: "2030-01-07T10:00:00Z"
  expect: warn

- name: a claim grows
  example: grow-only-storage
  old:
    apiVersion: v1
    kind: PersistentVolumeClaim
    spec: {resources: {requests: {storage: 900Mi}}}
  new: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {resources: {requests: {storage: 1Gi}}}}
  expect: allow

- name: a claim shrinks
  example: grow-only-storage
  old: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {resources: {requests: {storage: 1Gi}}}}
  new:
    apiVersion: v1
    kind: PersistentVolumeClaim
    spec: {resources: {requests: {storage: 900Mi}}}
  expect: deny
  names: [spec.resources.requests.storage]

- name: replicas before the autoscaler acts
  example: autoscaled-replicas
  old: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 7}}
  new: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2}}
  oldOwners: {kubectl-create: {"f:spec": {"f:replicas": {}}}}
  newOwners: {helm: {"f:spec": {"f:replicas": {}}}}
  expect: allow

- name: replicas that it owns
  example: autoscaled-replicas
  old: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 7}}
  new: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2}}
  oldOwners: {kube-controller-manager: {"f:spec": {"f:replicas": {}}}}
  newOwners: {helm: {"f:spec": {"f:replicas": {}}}}
  expect: revert
  result: {spec: {replicas: 7}}

- name: a production database goes to the next major version
  example: protect-production
  cluster: &production
    objects: [{apiVersion: v1, kind: Namespace, metadata: {name: dev, labels: {env: production}}}]
  old: {apiVersion: example.com/v1, kind: Database, spec: {image: "postgres:15.8", storage: 10Gi}}
  new: {apiVersion: example.com/v1, kind: Database, spec: {image: "postgres:16.4", storage: 20Gi}}
  expect: allow
  lookups: 0

- name: a production database skips a major version
  example: protect-production
  cluster: *production
  old: {apiVersion: example.com/v1, kind: Database, spec: {image: "postgres:15.8"}}
  new: {apiVersion: example.com/v1, kind: Database, spec: {image: "postgres:17.2"}}
  expect: deny
  names: [spec.image]
  lookups: 1

- name: a production database is rolled back
  example: protect-production
  cluster: *production
  old: {apiVersion: example.com/v1, kind: Database, spec: {image: "postgres:16.4", storage: 20Gi}}
  new: {apiVersion: example.com/v1, kind: Database, spec: {image: "postgres:15.8", storage: 10Gi}}
  expect: deny
  names: [spec.image, spec.storage]

- name: a production database is deleted
  example: protect-production
  cluster: *production
  old: {apiVersion: example.com/v1, kind: Database}
  expect: deny
  text: >-
    production-databases: this object is protected: cannot delete it.
    In production, only sre may do this, by breaking the glass.

- name: a database is deleted in a sandbox
  example: protect-production
  cluster: &sandbox
    objects: [{apiVersion: v1, kind: Namespace, metadata: {name: dev, labels: {env: sandbox}}}]
  old: {apiVersion: example.com/v1, kind: Database}
  expect: allow
  lookups: 1

- name: a database is rolled back in a sandbox
  example: protect-production
  cluster: *sandbox
  old:
    apiVersion: example.com/v1
    kind: Database
    metadata: {finalizers: [example.com/backup]}
    spec: {image: "postgres:16.4", storage: 20Gi}
  new: {apiVersion: example.com/v1, kind: Database, spec: {image: "postgres:15.8", storage: 10Gi}}
  expect: allow
  lookups: 1

- name: a database is rolled back while its namespace cannot be read
  example: protect-production
  cluster: {fails: {v1/Namespace: "ServiceError: client error (Connect)"}}
  old: {apiVersion: example.com/v1, kind: Database, spec: {image: "postgres:16.4"}}
  new: {apiVersion: example.com/v1, kind: Database, spec: {image: "postgres:15.8"}}
  expect: deny
  code: 500
  names: [spec.image]

- name: sre breaks the glass on a database
  example: protect-production
  cluster: *production
  request: {userInfo: {username: a, groups: [sre]}}
  old:
    apiVersion: example.com/v1
    kind: Database
    metadata: *broken-glass
  now: *five-minutes-later
  expect: warn
  says: [break-glass]

- name: someone else sets the same annotation
  example: protect-production
  cluster: *production
  old:
    apiVersion: example.com/v1
    kind: Database
    metadata: *broken-glass
  now: *five-minutes-later
  expect: deny
  text: >-
    production-databases: this object is protected: cannot delete it.
    In production, only sre may do this, by breaking the glass.

- name: a person removes the operator's finalizer
  example: protect-production
  cluster: *production
  old: {apiVersion: example.com/v1, kind: Database, metadata: {finalizers: [example.com/backup]}}
  new: {apiVersion: example.com/v1, kind: Database}
  expect: deny
  names: [metadata.finalizers]

- name: the operator removes it
  example: protect-production
  cluster: *production
  request: {userInfo: {username: "system:serviceaccount:database-system:operator"}}
  old: {apiVersion: example.com/v1, kind: Database, metadata: {finalizers: [example.com/backup]}}
  new: {apiVersion: example.com/v1, kind: Database}
  expect: allow
  audit: database-finalizers/operator

- name: the operator's exception opens nothing else
  example: protect-production
  cluster: *production
  request: {userInfo: {username: "system:serviceaccount:database-system:operator"}}
  old: {apiVersion: example.com/v1, kind: Database}
  expect: deny
  text: >-
    production-databases: this object is protected: cannot delete it.
    In production, only sre may do this, by breaking the glass.

- name: a production claim is deleted
  example: protect-production
  cluster: *production
  old: {apiVersion: v1, kind: PersistentVolumeClaim}
  expect: deny
  text: >-
    production-claims: this object is protected: cannot delete it.
    In production, only sre may do this, by breaking the glass.

- name: a production claim shrinks and loses its finalizer
  example: protect-production
  cluster: *production
  old:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {finalizers: [kubernetes.io/pvc-protection]}
    spec: {resources: {requests: {storage: 2Gi}}}
  new: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {resources: {requests: {storage: 1Gi}}}}
  expect: deny
  names: [spec.resources.requests.storage, metadata.finalizers]

- name: Kubernetes releases a claim
  example: protect-production
  cluster: *production
  request: {userInfo: {username: "system:serviceaccount:kube-system:pvc-protection-controller"}}
  old:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {finalizers: [kubernetes.io/pvc-protection]}
  new: {apiVersion: v1, kind: PersistentVolumeClaim}
  expect: allow

- name: a production claim's volume is deleted
  example: protect-production
  cluster: *production
  old: {apiVersion: v1, kind: PersistentVolume, spec: {claimRef: {namespace: dev, name: data}}}
  expect: deny
  text: >-
    production-volumes: this object is protected: cannot delete it.
    In production, only sre may do this, by breaking the glass.

- name: a production namespace is deleted
  example: protect-production
  old: {apiVersion: v1, kind: Namespace, metadata: {labels: {env: production}}}
  expect: deny
  text: >-
    production-namespaces: this object is protected: cannot delete it.
    In production, only sre may do this, by breaking the glass.

- name: its label is taken off
  example: protect-production
  old: {apiVersion: v1, kind: Namespace, metadata: {labels: {env: production}}}
  new: {apiVersion: v1, kind: Namespace}
  expect: deny
  names: [metadata.labels.env]

- name: a namespace becomes production
  example: protect-production
  old: {apiVersion: v1, kind: Namespace, metadata: {labels: {env: sandbox}}}
  new: {apiVersion: v1, kind: Namespace, metadata: {labels: {env: production}}}
  expect: allow

- name: a sandbox is deleted
  example: protect-production
  old: {apiVersion: v1, kind: Namespace, metadata: {labels: {env: sandbox}}}
  expect: allow

- name: the databases' CRD is deleted
  example: protect-production
  old:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: databases.example.com}
  expect: deny
  text: >-
    database-crd: this object is protected: cannot delete it.
    Every database would go with it, also those in production.

- name: a draft is created
  example: change-requests
  new: {apiVersion: example.com/v1, kind: ChangeRequest, spec: {phase: Draft}}
  expect: allow

- name: a change request is created as approved
  example: change-requests
  new: {apiVersion: example.com/v1, kind: ChangeRequest, spec: {phase: Approved}}
  expect: deny
  names: [spec.phase]
  says: [Create it as a Draft.]

- name: a draft goes to review
  example: change-requests
  old: {apiVersion: example.com/v1, kind: ChangeRequest, spec: {phase: Draft, plan: a}}
  new: {apiVersion: example.com/v1, kind: ChangeRequest, spec: {phase: Review, plan: b}}
  expect: allow

- name: a draft jumps to done
  example: change-requests
  old: {apiVersion: example.com/v1, kind: ChangeRequest, spec: {phase: Draft}}
  new: {apiVersion: example.com/v1, kind: ChangeRequest, spec: {phase: Done}}
  expect: deny
  names: [spec.phase]
  says: ['it may go to "Review" or "Dropped"']

- name: a plan changes in review
  example: change-requests
  old: {apiVersion: example.com/v1, kind: ChangeRequest, spec: {phase: Review, plan: a}}
  new: {apiVersion: example.com/v1, kind: ChangeRequest, spec: {phase: Review, plan: b}}
  expect: deny
  names: [spec.plan]

- name: its author approves it
  example: change-requests
  old: {apiVersion: example.com/v1, kind: ChangeRequest, spec: {phase: Review}}
  new: {apiVersion: example.com/v1, kind: ChangeRequest, spec: {phase: Approved}}
  expect: deny
  names: [spec.phase]
  says: [Only approvers can approve.]

- name: an approver does
  example: change-requests
  request: {userInfo: {username: a, groups: [approvers]}}
  old: {apiVersion: example.com/v1, kind: ChangeRequest, spec: {phase: Review}}
  new: {apiVersion: example.com/v1, kind: ChangeRequest, spec: {phase: Approved}}
  expect: allow

- name: an approver cannot skip the review
  example: change-requests
  request: {userInfo: {username: a, groups: [approvers]}}
  old: {apiVersion: example.com/v1, kind: ChangeRequest, spec: {phase: Draft}}
  new: {apiVersion: example.com/v1, kind: ChangeRequest, spec: {phase: Approved}}
  expect: deny
  names: [spec.phase]

- name: a Secret that a Deployment mounts is deleted
  example: in-use
  cluster: &mounting
    objects:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, namespace: dev}
        spec: {template: {spec: {volumes: [{name: db, secret: {secretName: db-password}}]}}}
  old: {apiVersion: v1, kind: Secret, metadata: {name: db-password}}
  expect: deny
  text: >-
    secret-in-deployment-volume: this object is protected: cannot delete it
    (because of Deployment "web"). Stop using it first.
  lookups: 4

- name: a Secret that nothing uses is deleted
  example: in-use
  cluster: *mounting
  old: {apiVersion: v1, kind: Secret, metadata: {name: old-password}}
  expect: allow

- name: an image changes on a Saturday
  example: weekend-freeze
  now: "2030-01-05T12:00:00Z"
  old: &before-rollout
    apiVersion: apps/v1
    kind: Deployment
    metadata: {namespace: prod-shop}
    spec: {template: {spec: {containers: [{name: app, image: "web:1"}]}}}
  new: &after-rollout
    apiVersion: apps/v1
    kind: Deployment
    metadata: {namespace: prod-shop}
    spec: {template: {spec: {containers: [{name: app, image: "web:2"}]}}}
  expect: deny
  names: [spec.template.spec.containers]

- name: the image changes on Monday
  example: weekend-freeze
  now: "2030-01-07T12:00:00Z"
  old: *before-rollout
  new: *after-rollout
  expect: allow

- name: the creator changes a notebook
  example: creator-only
  request: {userInfo: {username: ann}}
  old: &anns-notebook
    apiVersion: example.com/v1
    kind: Notebook
    metadata: {annotations: {example.com/creator: ann}}
    spec: {image: "notebook:1"}
  new: &changed-notebook {<<: *anns-notebook, spec: {image: "notebook:2"}}
  expect: allow

- name: somebody else changes the notebook
  example: creator-only
  request: {userInfo: {username: bob}}
  old: *anns-notebook
  new: *changed-notebook
  expect: deny
  names: [spec.image]

- name: a second person deletes an approved claim
  example: second-approver
  request: {userInfo: {username: bob}}
  old: &approved-claim
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {namespace: prod-shop, annotations: {example.com/deletion-approved-by: ann}}
  expect: allow

- name: the approver deletes the claim
  example: second-approver
  request: {userInfo: {username: ann}}
  old: *approved-claim
  expect: deny
  text: >-
    second-person: this object is protected: cannot delete it. You have approved this deletion, so
    somebody else has to make it.

- name: the controller sets an AWSCluster's endpoint
  example: aws-cluster
  old: &new-aws-cluster
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
    kind: AWSCluster
    spec: {region: eu-north-1, controlPlaneEndpoint: {host: "", port: 0}}
  new:
    <<: *new-aws-cluster
    spec: {region: eu-north-1, controlPlaneEndpoint: {host: shop.example.com, port: 6443}}
  expect: allow

- name: an AWSCluster moves to another region
  example: aws-cluster
  old: *new-aws-cluster
  new: {<<: *new-aws-cluster, spec: {region: eu-west-1}}
  expect: deny
  names: [spec.region]

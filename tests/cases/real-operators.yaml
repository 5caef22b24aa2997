# Checks that real operators make, restated. The objects are made up, and the answers are
# model-labelled from the operators' code.

- name: "vm-operator: a removable volume goes, and another is unlocked"
  rule: &volumes
    createOnly:
      - {path: "spec.volumes[name=*]", allow: [add, change], when: [{item: removable, in: [false]}]}
  old: {spec: {volumes: [{name: boot, removable: false}, {name: data}]}}
  new: {spec: {volumes: [{name: boot, removable: true}]}}
  expect: allow

- name: "vm-operator: a volume that is not removable cannot go"
  rule: *volumes
  old: {spec: {volumes: [{name: boot, removable: false}, {name: data}]}}
  new: {spec: {volumes: [{name: data}]}}
  expect: deny
  names: [spec.volumes]

- name: "longhorn: a disk that takes no replicas may go"
  rule: &disks
    createOnly:
      - {path: "spec.disks.*", allow: [add, change], when: [{item: allowScheduling, in: [true]}]}
  old: {spec: {disks: {a: {allowScheduling: false}, b: {allowScheduling: true}}}}
  new: {spec: {disks: {b: {allowScheduling: true}}}}
  expect: allow

- name: "longhorn: a disk that allows scheduling cannot go"
  rule: *disks
  old: {spec: {disks: {a: {allowScheduling: false}, b: {allowScheduling: true}}}}
  new: {spec: {disks: {a: {allowScheduling: false}}}}
  expect: deny
  names: [spec.disks.b]

- name: "gardener: the image version of a rolling pool may fall"
  rule: &pools
    createOnly:
      - path: "spec.provider.workers[name=*].machine.image.version"
        compare: version
        allow: [increase, add, remove]
        when: [{item: updateStrategy, from: incoming, in: [AutoInPlaceUpdate, ManualInPlaceUpdate]}]
  old:
    spec:
      provider:
        workers:
          - {name: a, updateStrategy: AutoRollingUpdate, machine: {image: {version: "2.0.0"}}}
  new:
    spec:
      provider:
        workers:
          - {name: a, updateStrategy: AutoRollingUpdate, machine: {image: {version: "1.0.0"}}}
  expect: allow

- name: "gardener: the image version of an in-place pool cannot fall"
  rule: *pools
  old:
    spec:
      provider:
        workers:
          - {name: a, updateStrategy: AutoInPlaceUpdate, machine: {image: {version: "2.0.0"}}}
  new:
    spec:
      provider:
        workers:
          - {name: a, updateStrategy: ManualInPlaceUpdate, machine: {image: {version: "1.0.0"}}}
  expect: deny
  names: [spec.provider.workers]

- name: "openstack: the floating IP may become the one in the stored status"
  rule: &address
    createOnly: [spec]
    mutable:
      - path: spec.apiServer.floatingIP
        when:
          - path: spec.apiServer.floatingIP
            from: incoming
            sameAs: {path: status.apiServerManagedLoadBalancer.ip}
  old: {spec: {}, status: {apiServerManagedLoadBalancer: {ip: "192.0.2.4"}}}
  new:
    spec: {apiServer: {floatingIP: "192.0.2.4"}}
    status: {apiServerManagedLoadBalancer: {ip: "192.0.2.4"}}
  expect: allow

- name: "openstack: the floating IP cannot become another, even with a forged status"
  rule: *address
  old: {spec: {}, status: {apiServerManagedLoadBalancer: {ip: "192.0.2.4"}}}
  new:
    spec: {apiServer: {floatingIP: "192.0.2.9"}}
    status: {apiServerManagedLoadBalancer: {ip: "192.0.2.9"}}
  expect: deny
  names: [spec.apiServer]

- name: "cloudnative-pg: with switchover, the image may change alone"
  rule: &switchover
    when:
      - {path: spec.primaryUpdateMethod, from: incoming, in: [switchover]}
      - {path: spec.postgresql.parameters, changed: true}
    createOnly: [spec.imageName]
  old:
    spec:
      primaryUpdateMethod: switchover
      imageName: "pg:17.1"
      postgresql: {parameters: {work_mem: "4MB"}}
  new:
    spec:
      primaryUpdateMethod: switchover
      imageName: "pg:17.2"
      postgresql: {parameters: {work_mem: "4MB"}}
  expect: allow

- name: "cloudnative-pg: with switchover, the image cannot change with the parameters"
  rule: *switchover
  old:
    spec:
      primaryUpdateMethod: switchover
      imageName: "pg:17.1"
      postgresql: {parameters: {work_mem: "4MB"}}
  new:
    spec:
      primaryUpdateMethod: switchover
      imageName: "pg:17.2"
      postgresql: {parameters: {work_mem: "8MB"}}
  expect: deny
  names: [spec.imageName]

- name: "longhorn: hashing may be asked for once the last is done"
  rule: &hashing
    when:
      - path: spec.snapshotHashingRequestedAt
        notSameAs: {path: status.lastOnDemandSnapshotHashingCompleteAt}
    createOnly: [{path: spec.snapshotHashingRequestedAt, zeroIsUnset: true, allow: [set, unset]}]
  old: {spec: {snapshotHashingRequestedAt: t1}, status: {lastOnDemandSnapshotHashingCompleteAt: t1}}
  new: {spec: {snapshotHashingRequestedAt: t2}, status: {lastOnDemandSnapshotHashingCompleteAt: t1}}
  expect: allow

- name: "longhorn: hashing cannot be asked for while the last is pending"
  rule: *hashing
  old: {spec: {snapshotHashingRequestedAt: t1}, status: {lastOnDemandSnapshotHashingCompleteAt: t0}}
  new: {spec: {snapshotHashingRequestedAt: t2}, status: {lastOnDemandSnapshotHashingCompleteAt: t0}}
  expect: deny
  names: [spec.snapshotHashingRequestedAt]

- name: "cloudnative-pg: the major version may go back to that of the data"
  rule: &catalog
    when:
      - path: spec.imageCatalogRef.major
        from: incoming
        below: {path: status.pgDataImageInfo.majorVersion}
    createOnly: [spec.imageCatalogRef.major]
  old: {spec: {imageCatalogRef: {major: 17}}, status: {pgDataImageInfo: {majorVersion: 16}}}
  new: {spec: {imageCatalogRef: {major: 16}}}
  expect: allow

- name: "cloudnative-pg: the major version cannot go below that of the data"
  rule: *catalog
  old: {spec: {imageCatalogRef: {major: 17}}, status: {pgDataImageInfo: {majorVersion: 17}}}
  new: {spec: {imageCatalogRef: {major: 16}}}
  expect: deny
  names: [spec.imageCatalogRef.major]

- name: "cloudnative-pg: the size may move to the claim template and grow"
  rule: &storage
    createOnly:
      - path: spec.storage.size
        defaultFrom: {path: spec.storage.pvcTemplate.resources.requests.storage}
        compare: quantity
        allow: [increase, set, unset]
  old: {spec: {storage: {size: 10Gi}}}
  new: {spec: {storage: {pvcTemplate: {resources: {requests: {storage: 20Gi}}}}}}
  expect: allow

- name: "cloudnative-pg: the size cannot move to the claim template and shrink"
  rule: *storage
  old: {spec: {storage: {size: 10Gi}}}
  new: {spec: {storage: {pvcTemplate: {resources: {requests: {storage: 1Gi}}}}}}
  expect: deny
  names: [spec.storage.size]

- name: "vm-operator: the guest may change while a power-on check is pending"
  rule: &power
    when:
      - {path: spec.powerState, in: [PoweredOn]}
      - {path: spec.powerState, from: incoming, in: [PoweredOn]}
      - {path: 'metadata.annotations["poweron.check.vmoperator.vmware.com*"]', exists: false}
    createOnly: [spec.guestID, spec.bootOptions]
  old:
    metadata: {annotations: {poweron.check.vmoperator.vmware.com/backup: x}}
    spec: {powerState: PoweredOn, guestID: a}
  new:
    metadata: {annotations: {poweron.check.vmoperator.vmware.com/backup: x}}
    spec: {powerState: PoweredOn, guestID: b}
  expect: allow

- name: "vm-operator: the guest is frozen while the machine is on"
  rule: *power
  old: {spec: {powerState: PoweredOn, guestID: a}}
  new: {spec: {powerState: PoweredOn, guestID: b}}
  expect: deny
  names: [spec.guestID]

- name: "cluster-api: the version may change while another hook is pending"
  rule: &hooks
    when:
      - path: 'metadata.annotations["runtime.cluster.x-k8s.io/pending-hooks"]'
        from: incoming
        matches: ["*AfterClusterUpgrade*"]
    createOnly: [spec.topology.version]
  old:
    metadata: {annotations: {runtime.cluster.x-k8s.io/pending-hooks: AfterControlPlaneInitialized}}
    spec: {topology: {version: v1.30.0}}
  new:
    metadata: {annotations: {runtime.cluster.x-k8s.io/pending-hooks: AfterControlPlaneInitialized}}
    spec: {topology: {version: v1.31.0}}
  expect: allow

- name: "cluster-api: the version is frozen while AfterClusterUpgrade is pending"
  rule: *hooks
  old:
    metadata:
      annotations:
        runtime.cluster.x-k8s.io/pending-hooks: "AfterClusterUpgrade,AfterControlPlaneUpgrade"
    spec: {topology: {version: v1.30.0}}
  new:
    metadata:
      annotations:
        runtime.cluster.x-k8s.io/pending-hooks: "AfterClusterUpgrade,AfterControlPlaneUpgrade"
    spec: {topology: {version: v1.31.0}}
  expect: deny
  names: [spec.topology.version]

- name: "kueue: the cluster may be set to a nominated one"
  rule: &nominated
    when:
      - path: status.clusterName
        from: incoming
        notSameAs: {path: "status.nominatedClusterNames[*]"}
    createOnly: [{path: status.clusterName, allow: [change, unset]}]
  old: {status: {nominatedClusterNames: [a, b]}}
  new: {status: {clusterName: b}}
  expect: allow

- name: "kueue: the cluster cannot be set to another"
  rule: *nominated
  old: {status: {nominatedClusterNames: [a, b]}}
  new: {status: {clusterName: c}}
  expect: deny
  names: [status.clusterName]

- name: "gardener: it may hibernate once spec and status encrypt the same"
  rule: &hibernation
    when:
      - path: "spec.kubernetes.kubeAPIServer.encryptionConfig.resources[=*]"
        notSameAs: {path: "status.credentials.encryptionAtRest.resources[=*]"}
    createOnly: [{path: spec.hibernation.enabled, zeroIsUnset: true, allow: [unset]}]
  old:
    spec: {kubernetes: {kubeAPIServer: {encryptionConfig: {resources: [configmaps, services]}}}}
    status: {credentials: {encryptionAtRest: {resources: [services, configmaps]}}}
  new:
    spec:
      kubernetes: {kubeAPIServer: {encryptionConfig: {resources: [configmaps, services]}}}
      hibernation: {enabled: true}
  expect: allow

- name: "gardener: it cannot hibernate while spec and status encrypt different resources"
  rule: *hibernation
  old:
    spec: {kubernetes: {kubeAPIServer: {encryptionConfig: {resources: [configmaps, services]}}}}
    status: {credentials: {encryptionAtRest: {resources: [configmaps]}}}
  new:
    spec:
      kubernetes: {kubeAPIServer: {encryptionConfig: {resources: [configmaps, services]}}}
      hibernation: {enabled: true}
  expect: deny
  names: [spec.hibernation.enabled]

- name: "gardener: the version may go to the next minor"
  rule: &minor
    createOnly:
      - {path: spec.kubernetes.version, compare: version, allow: [increase], maxStep: minor}
  old: {spec: {kubernetes: {version: "1.30.4"}}}
  new: {spec: {kubernetes: {version: "1.31.0"}}}
  expect: allow

- name: "gardener: the version cannot skip a minor"
  rule: *minor
  old: {spec: {kubernetes: {version: "1.30.4"}}}
  new: {spec: {kubernetes: {version: "1.32.0"}}}
  expect: deny
  names: [spec.kubernetes.version]

- name: "vm-operator: a machine may get a live zone"
  rule: &zone
    when:
      - object:
          apiVersion: topology.tanzu.vmware.com/v1alpha1
          kind: Zone
          name: {path: 'metadata.labels["topology.kubernetes.io/zone"]', from: incoming}
        path: metadata.deletionTimestamp
        exists: true
    forbidden: ['metadata.labels["topology.kubernetes.io/zone"]']
  cluster: &zones
    objects:
      - apiVersion: topology.tanzu.vmware.com/v1alpha1
        kind: Zone
        metadata: {name: z1, namespace: dev}
      - apiVersion: topology.tanzu.vmware.com/v1alpha1
        kind: Zone
        metadata: {name: z2, namespace: dev, deletionTimestamp: "2026-01-01T00:00:00Z"}
  old: {}
  new: {metadata: {labels: {topology.kubernetes.io/zone: z1}}}
  expect: allow

- name: "vm-operator: a machine cannot get a terminating zone"
  rule: *zone
  cluster: *zones
  old: {}
  new: {metadata: {labels: {topology.kubernetes.io/zone: z2}}}
  expect: deny
  names: ['metadata.labels["topology.kubernetes.io/zone"]']

- name: "kueue: the queue label may go where there is no default queue"
  rule: &queue
    when:
      - object: {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, name: default}
        path: metadata.name
        exists: true
    createOnly: [{path: 'metadata.labels["kueue.x-k8s.io/queue-name"]', allow: [set, change]}]
  old: {metadata: {labels: {kueue.x-k8s.io/queue-name: a}}, spec: {suspend: true}}
  new: {spec: {suspend: true}}
  expect: allow

- name: "kueue: the queue label stays where there is a default queue"
  rule: *queue
  cluster:
    objects:
      - apiVersion: kueue.x-k8s.io/v1beta2
        kind: LocalQueue
        metadata: {name: default, namespace: dev}
  old: {metadata: {labels: {kueue.x-k8s.io/queue-name: a}}, spec: {suspend: true}}
  new: {spec: {suspend: true}}
  expect: deny
  names: ['metadata.labels["kueue.x-k8s.io/queue-name"]']

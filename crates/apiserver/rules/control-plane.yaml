# What the API server refuses to change in CRDs, Events and control-plane objects.
rules:
  # Stored objects are kept under these names.
  - name: crd-identity
    apiGroups: [apiextensions.k8s.io]
    kinds: [CustomResourceDefinition]
    createOnly:
      - spec.group
      - spec.names.plural
      - path: [spec.scope, spec.names.kind]
        when: [{path: "status.conditions[type=Established].status", notIn: ["False"]}]
    message: Define another kind, and move the objects to it. Deleting a CRD deletes all of its objects.

  # A version must stay for as long as objects may be stored in it.
  - name: crd-stored-versions
    apiGroups: [apiextensions.k8s.io]
    kinds: [CustomResourceDefinition]
    createOnly:
      - {path: "spec.versions[name=*].name", allow: [add], when: [{item: storage, in: [true]}]}
      - {path: "spec.versions[name=*].name", allow: [add], when: [{item: name, sameAs: {path: "status.storedVersions[*]"}}]}
    message: >-
      A version cannot be removed while objects may be stored in it. Keep it, with served: false if you
      like. It can go once every object has been written in another, and it is out of status.storedVersions.

  # Only an Event's series can change. The core group's Events can change in any way.
  - name: event-facts
    apiGroups: [events.k8s.io]
    kinds: [Event]
    createOnly:
      - action
      - eventTime
      - note
      - reason
      - regarding
      - related
      - reportingController
      - reportingInstance
      - type
      - deprecatedCount
      - deprecatedFirstTimestamp
      - deprecatedLastTimestamp
      - deprecatedSource
    message: Create another Event.

  # A LeaseCandidate is for one Lease.
  - name: lease-candidate
    apiGroups: [coordination.k8s.io]
    kinds: [LeaseCandidate]
    createOnly: [spec.leaseName]
    message: Create another LeaseCandidate.

  # A migration is for one resource.
  - name: storage-version-migration
    apiGroups: [storagemigration.k8s.io]
    kinds: [StorageVersionMigration]
    createOnly: [spec.resource]
    message: Create another StorageVersionMigration.

# Rules that only `check` evaluates. They must not be installed in a cluster.
#
# A rule with `action: warn` is an assumption about what the files do not show. Its message is
# printed as a note whenever the verdict depends on it. In the message, {objects} is replaced by how
# to supply an object, such as "with --objects".
rules:
  # A policy is sent pods/resize and pods/ephemeralcontainers as updates too, and must admit those.
  - name: pod-subresources
    apiGroups: [""]
    kinds: [Pod]
    createOnly:
      - spec.nodeName
      - spec.ephemeralContainers
      - spec.containers[name=*].resizePolicy
      - spec.initContainers[name=*].resizePolicy
      - path: [spec.resources, "spec.containers[name=*].resources", "spec.initContainers[name=*].resources"]
        compare: quantity
    message: >-
      Delete the Pod and apply it again. To resize one that runs, use kubectl patch --subresource=resize;
      for an ephemeral container, kubectl debug.

  # A binding writes annotations too, so a policy could not keep these.
  - name: pod-annotations
    apiGroups: [""]
    kinds: [Pod]
    createOnly:
      - metadata.annotations["container.apparmor.security.beta.kubernetes.io/*"]
      - metadata.annotations["kubernetes.io/config.mirror"]
    message: Delete the Pod and apply it again.

  # An admission plugin refuses this, before any validating policy is asked.
  - name: claim-expansion
    apiGroups: [""]
    kinds: [PersistentVolumeClaim]
    when:
      - {path: spec.resources.requests.storage, from: incoming, compare: quantity, above: {path: spec.resources.requests.storage}}
    createOnly:
      - path: spec.resources.requests.storage
        compare: quantity
        when: [{path: spec.storageClassName, in: [""]}]
      - path: spec.resources.requests.storage
        compare: quantity
        when:
          - object: &class {apiVersion: storage.k8s.io/v1, kind: StorageClass, name: {path: spec.storageClassName}}
            path: provisioner
            exists: true
          - {object: *class, path: allowVolumeExpansion, notIn: [true]}
      - path: spec.resources.requests.storage
        compare: quantity
        when:
          - object: &annotated-class
              apiVersion: storage.k8s.io/v1
              kind: StorageClass
              name: {path: &class-annotation 'metadata.annotations["volume.beta.kubernetes.io/storage-class"]'}
            path: provisioner
            exists: true
          - {object: *annotated-class, path: allowVolumeExpansion, notIn: [true]}
      # A manifest that names no class gets the default one, but a bound claim would show that.
      - path: spec.resources.requests.storage
        compare: quantity
        when:
          - {path: status.phase, in: [Bound]}
          - {path: spec.storageClassName, exists: false}
          - {path: *class-annotation, exists: false}
    message: >-
      Its StorageClass does not allow expansion, or it has none. Set allowVolumeExpansion on the class first,
      if the driver can do it. Otherwise create another claim, and copy the data.

  # The API server restores "None", and these types need an address.
  - name: headless-service-type
    apiGroups: [""]
    kinds: [Service]
    when:
      - {path: spec.clusterIP, in: [None]}
      - {path: spec.clusterIP, from: incoming, in: [None]}
      - {path: spec.type, from: incoming, in: [NodePort, LoadBalancer]}
    createOnly: [spec.type]
    message: A headless Service stays headless. Delete it and apply it again, or add a second Service.

  # Without a selector, it is stored with both IP families. With one, the cluster must have both.
  - name: headless-service-selector
    apiGroups: [""]
    kinds: [Service]
    when:
      - {path: spec.clusterIP, in: [None]}
      - {path: spec.selector, exists: false}
      - {path: spec.ipFamilyPolicy, in: [RequireDualStack]}
      - {path: spec.ipFamilyPolicy, from: incoming, in: [RequireDualStack]}
    createOnly: [spec.selector]
    message: >-
      A headless Service without a selector has the ipFamilyPolicy RequireDualStack, which stays, and which
      only a dual-stack cluster allows beside a selector. Set ipFamilyPolicy to SingleStack too.

  # No finalizer can be added to an object that is being deleted.
  - name: finalizers-while-terminating
    apiGroups: ["*"]
    kinds: ["*"]
    when: [{path: metadata.deletionTimestamp, exists: true}]
    createOnly: [{path: "metadata.finalizers[=*]", allow: [remove]}]
    message: The object is being deleted. Wait until it is gone, and apply it again.

  - name: claim-is-bound
    apiGroups: [""]
    kinds: [PersistentVolumeClaim]
    when: [{path: status.capacity, exists: false}, {path: status.phase, notIn: [Bound, Lost]}, {path: metadata.uid, exists: false}]
    createOnly: [{path: spec.resources.requests.storage, compare: quantity}, spec.volumeAttributesClassName]
    action: warn
    message: the claim is assumed to be bound, and to have the size and attributes that it asked for

  - name: class-can-expand
    apiGroups: [""]
    kinds: [PersistentVolumeClaim]
    when:
      - {path: spec.storageClassName, notIn: [""]}
      - {object: *class, path: provisioner, exists: false}
      - {object: *annotated-class, path: provisioner, exists: false}
    createOnly: [{path: spec.resources.requests.storage, compare: quantity, allow: [decrease]}]
    mutable:
      - path: spec.resources.requests.storage
        when:
          - {path: status.phase, in: [Bound]}
          - {path: spec.storageClassName, exists: false}
          - {path: *class-annotation, exists: false}
    action: warn
    message: the claim's StorageClass is assumed to allow expansion; to be sure, pass it {objects}

  - name: claim-is-given-what-it-has
    apiGroups: [""]
    kinds: [PersistentVolumeClaim]
    when: [{path: metadata.uid, exists: false}]
    createOnly: [{path: [spec.volumeName, spec.storageClassName], allow: [change, unset], emptyIsValue: true}]
    action: warn
    message: >-
      the volume or class that the claim now names is assumed to be the one that the cluster gave it;
      any other is refused

  - name: service-is-given-what-it-has
    apiGroups: [""]
    kinds: [Service]
    when: [{path: spec.type, notIn: [ExternalName]}]
    createOnly:
      - path: spec.clusterIP
        allow: [change, unset]
        zeroIsUnset: true
        when: [{path: spec.clusterIP, from: incoming, notIn: [None]}]
      - path: spec.healthCheckNodePort
        allow: [change, unset]
        zeroIsUnset: true
        when: [{path: spec.type, in: [LoadBalancer]}, {path: spec.externalTrafficPolicy, in: [Local]}]
    action: warn
    message: >-
      the address or health check port that the Service now names is assumed to be the one that it was
      allocated; any other is refused

  - name: job-has-not-started  # until 1.35
    apiGroups: [batch]
    kinds: [Job]
    when: [{path: spec.suspend, in: [true]}, {path: metadata.uid, exists: false}]
    createOnly:
      - spec.template.metadata.labels
      - spec.template.metadata.annotations
      - spec.template.spec.nodeSelector
      - spec.template.spec.affinity.nodeAffinity
      - spec.template.spec.tolerations
      - spec.template.spec.schedulingGates
    action: warn
    message: the suspended Job is assumed never to have started; otherwise its template cannot change

  - name: job-is-suspended  # since 1.36
    apiGroups: [batch]
    kinds: [Job]
    when: [{path: spec.suspend, in: [true]}, {path: metadata.uid, exists: false}, {path: status.active, exists: false}]
    createOnly:
      - spec.template.metadata.labels
      - spec.template.metadata.annotations
      - spec.template.spec.nodeSelector
      - spec.template.spec.affinity.nodeAffinity
      - spec.template.spec.tolerations
      - spec.template.spec.schedulingGates
      - {path: ["spec.template.spec.containers[*].resources", "spec.template.spec.initContainers[*].resources"], compare: quantity}
    action: warn
    message: the Job is assumed to be still suspended, with no active Pod; otherwise its template cannot change

  - name: crd-is-established
    apiGroups: [apiextensions.k8s.io]
    kinds: [CustomResourceDefinition]
    when: [{path: status.conditions, exists: false}]
    createOnly: [spec.scope, spec.names.kind]
    action: warn
    message: the CRD is assumed to be established

  - name: crd-has-one-stored-version
    apiGroups: [apiextensions.k8s.io]
    kinds: [CustomResourceDefinition]
    when: [{path: metadata.uid, exists: false}]
    createOnly: [{path: "spec.versions[name=*].name", allow: [add]}]
    action: warn
    message: >-
      only the old storage version is assumed to be in the CRD's status.storedVersions; no version that
      is listed there can be removed

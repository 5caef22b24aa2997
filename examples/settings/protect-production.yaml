# In a namespace with the label env=production, databases and claims cannot be deleted, and their
# storage can only grow. A database's version can only increase, by at most one major version. Only
# their controllers can remove their finalizers. The claims' PersistentVolumes, the namespace, its
# label and the databases' CRD are protected too. Other namespaces are not affected.
#
# In a Helm chart, give databases and claims the annotation helm.sh/resource-policy: keep. Without
# it, helm uninstall is denied halfway, and leaves the release in the state "uninstalling".
#
# Members of the group sre can override these rules for four hours, by breaking the glass:
#   kubectl annotate --overwrite KIND NAME example.com/break-glass=REASON \
#     example.com/break-glass-opened=$(date -u +%FT%TZ)
# To retire a namespace, break the glass on it, remove its label, and then delete it.
#
# Database is a placeholder. Use your operator's group, kind, fields, finalizers, account and CRD.
rules:
  - name: production-databases
    apiGroups: [example.com]
    kinds: [Database]
    when: &in-production
      - object: {apiVersion: v1, kind: Namespace, name: {path: metadata.namespace}}
        path: metadata.labels.env
        in: [production]
    denyDelete: true
    createOnly:
      - {path: spec.storage, compare: quantity, allow: [increase]}
      - {path: spec.image, compare: imageVersion, allow: [increase], maxStep: major}
    message: &remedy In production, only sre may do this, by breaking the glass.
  - name: production-claims
    apiGroups: [""]
    kinds: [PersistentVolumeClaim]
    when: *in-production
    denyDelete: true
    createOnly:
      - {path: spec.resources.requests.storage, compare: quantity, allow: [increase]}
    message: *remedy
  # A volume has no namespace, so these two rules read the label of its claim's namespace. Anyone
  # who may write volumes can learn that label from the verdict, which lint reports as open-lookup.
  - name: production-volumes
    apiGroups: [""]
    kinds: [PersistentVolume]
    when:
      - &claimed-in-production
        object: {apiVersion: v1, kind: Namespace, name: {path: spec.claimRef.namespace, from: stored}}
        path: metadata.labels.env
        in: [production]
      # Once the claim is gone, the provisioner deletes a volume whose reclaim policy is Delete.
      - {path: status.phase, notIn: [Released, Failed]}
    denyDelete: true
    # If claimRef changed, Kubernetes would treat the claim as deleted, and reclaim the volume.
    createOnly:
      - spec.claimRef.namespace
      - spec.claimRef.name
      - {path: spec.claimRef.uid, allow: [set]}
    message: *remedy
    exceptions:
      # The binder removes a volume's claimRef if the claim was bound to another volume.
      - &binder
        name: binder
        users:
          - system:serviceaccount:kube-system:persistent-volume-binder
          - system:kube-controller-manager
        action: allow
      # Velero rebinds a volume that it has restored, and then restores its reclaim policy.
      - &velero
        name: velero
        users: ["system:serviceaccount:velero:velero", "system:serviceaccount:velero:velero-server"]
        action: warn
  # A retained volume keeps its data after the claim is gone, so it stays protected.
  - name: retained-volumes
    apiGroups: [""]
    kinds: [PersistentVolume]
    when:
      - *claimed-in-production
      - {path: spec.persistentVolumeReclaimPolicy, in: [Retain]}
    denyDelete: true
    createOnly: [spec.persistentVolumeReclaimPolicy, spec.claimRef.namespace]
    message: *remedy
    exceptions:
      - *binder
      - *velero
  # Finalizers have their own rules, so that a controller's exception covers nothing else.
  - name: database-finalizers
    apiGroups: [example.com]
    kinds: [Database]
    when: *in-production
    createOnly:
      - {path: "metadata.finalizers[=example.com/*]", allow: [add]}
    message: The operator removes it when it has cleaned up.
    exceptions:
      - name: operator
        users: ["system:serviceaccount:database-system:operator"]
        action: allow
  - name: claim-finalizers
    apiGroups: [""]
    kinds: [PersistentVolumeClaim]
    when: *in-production
    createOnly:
      - {path: "metadata.finalizers[=kubernetes.io/pvc-protection]", allow: [add]}
    message: Kubernetes removes it when no Pod uses the claim.
    exceptions:
      - name: controller
        # The second user is for a controller manager without --use-service-account-credentials.
        users:
          - system:serviceaccount:kube-system:pvc-protection-controller
          - system:kube-controller-manager
        action: allow
  - name: production-namespaces
    apiGroups: [""]
    kinds: [Namespace]
    when: [{path: metadata.labels.env, in: [production]}]
    denyDelete: true
    createOnly: [metadata.labels.env]
    message: *remedy
  # Deleting the CRD would delete the databases in every namespace, without any admission request.
  - name: database-crd
    apiGroups: [apiextensions.k8s.io]
    kinds: [CustomResourceDefinition]
    names: [databases.example.com]
    denyDelete: true
    message: Every database would go with it, also those in production.
exceptions:
  - name: break-glass
    groups: [sre]
    annotations: {example.com/break-glass: "*"}
    during: [{fromAnnotation: example.com/break-glass-opened, for: 4h}]
    action: warn

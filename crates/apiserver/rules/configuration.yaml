# What the API server refuses to change in configuration, access and quotas.
rules:
  # Nodes stop watching a ConfigMap that is marked as immutable.
  - name: immutable-config-map
    apiGroups: [""]
    kinds: [ConfigMap]
    when: [{path: immutable, in: [true]}]
    createOnly: [immutable, data, binaryData]
    message: Give the new ConfigMap another name. Or delete this one, apply it again, and restart its Pods.

  # Nodes stop watching a Secret that is marked as immutable.
  - name: immutable-secret
    apiGroups: [""]
    kinds: [Secret]
    when: [{path: immutable, in: [true]}]
    createOnly: [immutable, data]
    message: Give the new Secret another name. Or delete this one, apply it again, and restart its Pods.

  # The type says which keys a Secret must have.
  - name: secret-type
    apiGroups: [""]
    kinds: [Secret]
    createOnly: [type]
    message: Delete the Secret and apply it again.

  # Whoever may edit a binding's subjects must not be able to give them another role.
  - name: binding-role
    apiGroups: [rbac.authorization.k8s.io]
    kinds: [RoleBinding, ClusterRoleBinding]
    createOnly: [roleRef]
    message: Give the new binding another name, or let kubectl auth reconcile replace this one.

  # A quota's usage was counted for these scopes.
  - name: quota-scopes
    apiGroups: [""]
    kinds: [ResourceQuota]
    createOnly: ["spec.scopes[=*]"]
    message: Delete the ResourceQuota and apply it again.

  # A bundle's name starts with that of its signer.
  - name: trust-bundle-signer
    apiGroups: [certificates.k8s.io]
    kinds: [ClusterTrustBundle]
    createOnly: [spec.signerName]
    message: Create another ClusterTrustBundle.

  # What was signed must be what was asked for.
  - name: pod-certificate-request
    apiGroups: [certificates.k8s.io]
    kinds: [PodCertificateRequest]
    createOnly: [spec]
    message: Create another PodCertificateRequest.

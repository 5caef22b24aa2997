# Pulumi can copy live values into its apply, and so become the owner of fields that it was told to
# ignore. These settings revert that takeover, and admit the intended patch. To deny the patch
# instead, delete the "action: revert" lines, and run manifest again.
rules:
  - name: kube-proxy
    apiGroups: [apps]
    kinds: [DaemonSet]
    namespaces: [kube-system]
    names: [kube-proxy]
    ownership:
      - path: spec
        # The names have a random suffix with server-side apply, and can end in .exe on Windows.
        takenBy: &pulumi ["pulumi-kubernetes*", "pulumi-resource-kubernetes*"]
    mutable: ["spec.template.spec.containers[name=*].image"]
    action: revert
    message: Patch only the image.
  - name: released-images
    apiGroups: [apps]
    kinds: [DaemonSet, Deployment, StatefulSet]
    ownership:
      - path: spec.template.spec.containers[name=*].image
        # Your release pipeline's field manager.
        ownedBy: [release-pipeline]
        takenBy: *pulumi
    action: revert
    message: The release pipeline sets images.

# yaml-language-server: $schema=../../test.schema.json
policy: ../settings/tanzu-bootstrap-required.yaml
cases:
  - name: all that it refers to exists
    objects: [objects/bootstrap-references.yaml]
    create: objects/bootstrap.yaml
    expect: allow

  - name: Velero can restore it before its references
    user: system:serviceaccount:velero:velero
    create: objects/bootstrap.yaml
    expect: {verdict: warn, exception: restore}

  - name: nobody else can, even with Velero's label
    user: ann
    create: objects/bootstrap.yaml
    expect: {verdict: deny, rule: bootstrap, path: spec.cni.refName}

  - name: a new reference must exist too
    stored: objects/bootstrap.yaml
    mergePatch: {spec: {cni: {valuesFrom: {secretRef: missing}}}}
    expect: {verdict: deny, path: spec.cni.valuesFrom.secretRef}

  - name: every kind of provider that Tanzu has is found
    objects: [objects/bootstrap-providers.yaml]
    create: objects/bootstrap-with-providers.yaml
    expect: allow

  - name: a provider that is missing is named with its kind
    stored: objects/bootstrap.yaml
    mergePatch: &missing-provider
      spec:
        csi:
          valuesFrom:
            providerRef: {apiGroup: csi.tanzu.vmware.com, kind: AzureDiskCSIConfig, name: typo}
    expect: {verdict: deny, rule: bootstrap, message: AzureDiskCSIConfig "typo" not found}

  - name: a provider of a kind that is not listed only gets a warning
    stored: objects/bootstrap.yaml
    objects: [objects/bootstrap-providers.yaml]
    mergePatch:
      spec:
        additionalPackages:
          - valuesFrom:
              providerRef: {apiGroup: cni.tanzu.vmware.com, kind: CalicoConfig, name: dev}
          - valuesFrom:
              providerRef: {apiGroup: example.com, kind: BackupConfig, name: dev}
    expect: {verdict: warn, rule: bootstrap, message: its kind "BackupConfig"}

  - name: inline values refer to nothing
    stored: objects/bootstrap.yaml
    mergePatch: {spec: {kapp: {valuesFrom: {inline: {kind: Deployment, name: kapp-controller}}}}}
    expect: allow

  - name: a ClusterBootstrap that is being deleted is not checked
    stored: objects/bootstrap.yaml
    storedWith: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z", finalizers: [tkg.tanzu.vmware.com/addon]}}
    mergePatch: *missing-provider
    expect: {verdict: allow, exception: terminating}

  - name: the addons manager, a typed Go client, adopts one whose references are not restored yet
    user: system:serviceaccount:tkg-system:tanzu-addons-manager-sa
    stored: objects/bootstrap.yaml
    mergePatch:
      metadata:
        ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: dev, uid: 4f2a}]
      spec: {paused: false, kapp: {refName: "", valuesFrom: {}}}
    expect: allow

# The objects that a ClusterBootstrap refers to must exist, except during a Velero restore. Apply
# either this or tanzu-bootstrap.yaml.
#
# The generated role lets policy-server read every Secret. field-guard only checks that one exists.
rules:
  - name: bootstrap
    apiGroups: [run.tanzu.vmware.com]
    apiVersions: [v1alpha3]
    kinds: [ClusterBootstrap]
    # spec.* covers cni, kapp, cpi, csi and every item of additionalPackages.
    references:
      - path: spec.*.valuesFrom.providerRef
        required: true
        # Tanzu accepts a provider of any kind, but a policy can look up only the kinds that it lists.
        otherKinds: warn
        targets:
          - {apiVersion: cni.tanzu.vmware.com/v1alpha1, kind: AntreaConfig}
          - {apiVersion: cni.tanzu.vmware.com/v1alpha1, kind: CalicoConfig}
          - {apiVersion: cpi.tanzu.vmware.com/v1alpha1, kind: KubevipCPIConfig}
          - {apiVersion: cpi.tanzu.vmware.com/v1alpha1, kind: OracleCPIConfig}
          - {apiVersion: cpi.tanzu.vmware.com/v1alpha1, kind: VSphereCPIConfig}
          - {apiVersion: csi.tanzu.vmware.com/v1alpha1, kind: AwsEbsCSIConfig}
          - {apiVersion: csi.tanzu.vmware.com/v1alpha1, kind: AzureDiskCSIConfig}
          - {apiVersion: csi.tanzu.vmware.com/v1alpha1, kind: AzureFileCSIConfig}
          - {apiVersion: csi.tanzu.vmware.com/v1alpha1, kind: VSphereCSIConfig}
          - {apiVersion: run.tanzu.vmware.com/v1alpha3, kind: KappControllerConfig}
      - path: spec.*.valuesFrom.secretRef
        required: true
        targets: [{apiVersion: v1, kind: Secret}]
      - path: spec.*.refName
        required: true
        # The addons manager's --addon-namespace.
        namespace: tkg-system
        targets: [{apiVersion: data.packaging.carvel.dev/v1alpha1, kind: Package}]
    message: Create it first.
    exceptions:
      # Anyone can set the label, and it stays on the object, so the user must match too.
      # clusterctl move sets no label, so add a separate exception for the user who runs it.
      - name: restore
        # Velero's installer and its Helm chart use different service account names.
        users: ["system:serviceaccount:velero:velero", "system:serviceaccount:velero:velero-server"]
        labels: {velero.io/restore-name: "*"}
        action: warn
      # Tanzu's own webhook does not check a ClusterBootstrap that is being deleted.
      - {name: terminating, terminating: true, action: allow}

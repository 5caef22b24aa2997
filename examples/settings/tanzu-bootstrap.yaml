# A ClusterBootstrap can refer to any kind, so a restore cannot always create the referenced objects
# first. Here a missing one only causes a warning. Apply either this or
# tanzu-bootstrap-required.yaml.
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
        targets: [{apiVersion: v1, kind: Secret}]
      - path: spec.*.refName
        # The addons manager's --addon-namespace.
        namespace: tkg-system
        targets: [{apiVersion: data.packaging.carvel.dev/v1alpha1, kind: Package}]

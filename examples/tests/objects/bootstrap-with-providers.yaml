# A ClusterBootstrap that refers to every object in bootstrap-providers.yaml.
apiVersion: run.tanzu.vmware.com/v1alpha3
kind: ClusterBootstrap
metadata: {name: all-providers, namespace: clusters}
spec:
  additionalPackages:
    - valuesFrom:
        providerRef: {apiGroup: cni.tanzu.vmware.com, kind: CalicoConfig, name: dev}
    - valuesFrom:
        providerRef: {apiGroup: cpi.tanzu.vmware.com, kind: KubevipCPIConfig, name: dev}
    - valuesFrom:
        providerRef: {apiGroup: cpi.tanzu.vmware.com, kind: OracleCPIConfig, name: dev}
    - valuesFrom:
        providerRef: {apiGroup: cpi.tanzu.vmware.com, kind: VSphereCPIConfig, name: dev}
    - valuesFrom:
        providerRef: {apiGroup: csi.tanzu.vmware.com, kind: AwsEbsCSIConfig, name: dev}
    - valuesFrom:
        providerRef: {apiGroup: csi.tanzu.vmware.com, kind: AzureDiskCSIConfig, name: dev}
    - valuesFrom:
        providerRef: {apiGroup: csi.tanzu.vmware.com, kind: AzureFileCSIConfig, name: dev}
    - valuesFrom:
        providerRef: {apiGroup: csi.tanzu.vmware.com, kind: VSphereCSIConfig, name: dev}
    - valuesFrom:
        providerRef: {apiGroup: run.tanzu.vmware.com, kind: KappControllerConfig, name: dev}

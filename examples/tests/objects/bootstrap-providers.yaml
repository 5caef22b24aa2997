# One object of each of Tanzu's other provider kinds.
apiVersion: cni.tanzu.vmware.com/v1alpha1
kind: CalicoConfig
metadata: {name: dev, namespace: clusters}
---
apiVersion: cpi.tanzu.vmware.com/v1alpha1
kind: KubevipCPIConfig
metadata: {name: dev, namespace: clusters}
---
apiVersion: cpi.tanzu.vmware.com/v1alpha1
kind: OracleCPIConfig
metadata: {name: dev, namespace: clusters}
---
apiVersion: cpi.tanzu.vmware.com/v1alpha1
kind: VSphereCPIConfig
metadata: {name: dev, namespace: clusters}
---
apiVersion: csi.tanzu.vmware.com/v1alpha1
kind: AwsEbsCSIConfig
metadata: {name: dev, namespace: clusters}
---
apiVersion: csi.tanzu.vmware.com/v1alpha1
kind: AzureDiskCSIConfig
metadata: {name: dev, namespace: clusters}
---
apiVersion: csi.tanzu.vmware.com/v1alpha1
kind: AzureFileCSIConfig
metadata: {name: dev, namespace: clusters}
---
apiVersion: csi.tanzu.vmware.com/v1alpha1
kind: VSphereCSIConfig
metadata: {name: dev, namespace: clusters}
---
apiVersion: run.tanzu.vmware.com/v1alpha3
kind: KappControllerConfig
metadata: {name: dev, namespace: clusters}

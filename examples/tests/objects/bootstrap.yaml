apiVersion: run.tanzu.vmware.com/v1alpha3
kind: ClusterBootstrap
metadata:
  name: dev
  namespace: clusters
  labels: {velero.io/restore-name: nightly}
spec:
  cni:
    refName: antrea.tanzu.vmware.com.1.7.2
    valuesFrom:
      providerRef: {apiGroup: cni.tanzu.vmware.com, kind: AntreaConfig, name: dev}

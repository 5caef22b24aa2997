# The objects that bootstrap.yaml refers to.
apiVersion: cni.tanzu.vmware.com/v1alpha1
kind: AntreaConfig
metadata: {name: dev, namespace: clusters}
---
apiVersion: data.packaging.carvel.dev/v1alpha1
kind: Package
metadata: {name: antrea.tanzu.vmware.com.1.7.2, namespace: tkg-system}

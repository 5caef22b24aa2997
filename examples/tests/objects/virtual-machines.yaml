apiVersion: vmoperator.vmware.com/v1alpha1
kind: VirtualMachine
metadata: {name: older, namespace: clusters}
spec: {imageName: vmi-0a1b2c, className: small, powerState: poweredOn, minHardwareVersion: 17}
---
apiVersion: vmoperator.vmware.com/v1alpha3
kind: VirtualMachine
metadata: {name: newer, namespace: clusters}
spec: {imageName: vmi-0a1b2c, className: small, powerState: PoweredOn, minHardwareVersion: 17}
---
apiVersion: vmware.infrastructure.cluster.x-k8s.io/v1beta1
kind: VSphereMachine
metadata: {name: worker-1, namespace: clusters}
spec: {imageName: ubuntu-22.04, className: small}

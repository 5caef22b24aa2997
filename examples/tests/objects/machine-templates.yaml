apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: CloudscaleMachineTemplate
metadata: {name: workers, namespace: clusters}
spec:
  template:
    spec: {flavor: flex-8-4}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: CloudscaleMachine
metadata: {name: worker-1, namespace: clusters}
spec: {flavor: flex-8-4}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: workers, namespace: clusters}
spec:
  template:
    spec: {instanceType: m5.large}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata: {name: workers, namespace: clusters}
spec:
  template:
    spec: {vmSize: Standard_D2s_v3}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata: {name: workers, namespace: clusters}
spec:
  template:
    spec:
      flavor: m1.large
      ports: [{nameSuffix: primary}]

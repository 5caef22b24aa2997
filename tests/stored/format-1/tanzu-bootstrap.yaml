# A ClusterBootstrap may refer to any kind, so no restore order can be right. A missing reference is
# only a warning here. Apply this or tanzu-bootstrap-required.yaml, not both.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: tanzu-bootstrap
spec:
  module: registry://registry.example.com/field-guard:v0.1.0 # replace with your copy's address
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
    - apiGroups: [run.tanzu.vmware.com]
      apiVersions: [v1alpha3]
      resources: [clusterbootstraps]
      operations: [CREATE, UPDATE]
  contextAwareResources:
    - {apiVersion: cni.tanzu.vmware.com/v1alpha1, kind: AntreaConfig}
    - {apiVersion: cni.tanzu.vmware.com/v1alpha1, kind: CalicoConfig}
    - {apiVersion: cpi.tanzu.vmware.com/v1alpha1, kind: VSphereCPIConfig}
    - {apiVersion: csi.tanzu.vmware.com/v1alpha1, kind: VSphereCSIConfig}
    - {apiVersion: run.tanzu.vmware.com/v1alpha3, kind: KappControllerConfig}
    - {apiVersion: v1, kind: Secret}
    - {apiVersion: data.packaging.carvel.dev/v1alpha1, kind: Package}
  settings:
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
              - {apiVersion: cpi.tanzu.vmware.com/v1alpha1, kind: VSphereCPIConfig}
              - {apiVersion: csi.tanzu.vmware.com/v1alpha1, kind: VSphereCSIConfig}
              - {apiVersion: run.tanzu.vmware.com/v1alpha3, kind: KappControllerConfig}
          - path: spec.*.valuesFrom.secretRef
            targets: [{apiVersion: v1, kind: Secret}]
          - path: spec.*.refName
            namespace: tkg-system
            targets: [{apiVersion: data.packaging.carvel.dev/v1alpha1, kind: Package}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: field-guard-tanzu-bootstrap
rules:
  - {apiGroups: [cni.tanzu.vmware.com], resources: [antreaconfigs, calicoconfigs], verbs: [get]}
  - {apiGroups: [cpi.tanzu.vmware.com], resources: [vspherecpiconfigs], verbs: [get]}
  - {apiGroups: [csi.tanzu.vmware.com], resources: [vspherecsiconfigs], verbs: [get]}
  - {apiGroups: [run.tanzu.vmware.com], resources: [kappcontrollerconfigs], verbs: [get]}
  - {apiGroups: [data.packaging.carvel.dev], resources: [packages], verbs: [get]}
  # This lets policy-server read every Secret. field-guard only asks whether one exists.
  - {apiGroups: [""], resources: [secrets], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: field-guard-tanzu-bootstrap
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: field-guard-tanzu-bootstrap}
subjects:
  - {kind: ServiceAccount, name: policy-server, namespace: kubewarden}

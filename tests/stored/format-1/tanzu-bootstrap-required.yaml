# A ClusterBootstrap's references must exist, except during a Velero restore.
# Apply this or tanzu-bootstrap.yaml, not both.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: tanzu-bootstrap-required
spec:
  module: registry://registry.example.com/field-guard:v0.1.0 # replace with your copy's address
  mutating: false
  backgroundAudit: true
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
            required: true
            targets:
              - {apiVersion: cni.tanzu.vmware.com/v1alpha1, kind: AntreaConfig}
              - {apiVersion: cni.tanzu.vmware.com/v1alpha1, kind: CalicoConfig}
              - {apiVersion: cpi.tanzu.vmware.com/v1alpha1, kind: VSphereCPIConfig}
              - {apiVersion: csi.tanzu.vmware.com/v1alpha1, kind: VSphereCSIConfig}
              - {apiVersion: run.tanzu.vmware.com/v1alpha3, kind: KappControllerConfig}
          - path: spec.*.valuesFrom.secretRef
            required: true
            targets: [{apiVersion: v1, kind: Secret}]
          - path: spec.*.refName
            required: true
            namespace: tkg-system
            targets: [{apiVersion: data.packaging.carvel.dev/v1alpha1, kind: Package}]
        message: Create it first.
        exceptions:
          # The label stays on the object and anyone can set it, so the user must match too.
          # clusterctl move leaves no marker: give the user that runs it an exception of its own.
          - name: restore
            users: ["system:serviceaccount:velero:velero"]
            labels: {velero.io/restore-name: "*"}
            action: warn
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: field-guard-tanzu-bootstrap-required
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
  name: field-guard-tanzu-bootstrap-required
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: field-guard-tanzu-bootstrap-required}
subjects:
  - {kind: ServiceAccount, name: policy-server, namespace: kubewarden}

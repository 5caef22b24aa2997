# The objects that a ClusterBootstrap refers to must exist, except during a Velero restore. Apply
# either this or tanzu-bootstrap.yaml.
#
# The generated role lets policy-server read every Secret. field-guard only checks that one exists.
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/tanzu-bootstrap-required.yaml \
#     --name tanzu-bootstrap-required --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: tanzu-bootstrap-required-validate-v1alpha3
  labels:
    field-guard/installation: tanzu-bootstrap-required
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: true
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - run.tanzu.vmware.com
    apiVersions:
    - v1alpha3
    resources:
    - clusterbootstraps
    operations:
    - CREATE
    - UPDATE
  contextAwareResources:
  - apiVersion: cni.tanzu.vmware.com/v1alpha1
    kind: AntreaConfig
  - apiVersion: cni.tanzu.vmware.com/v1alpha1
    kind: CalicoConfig
  - apiVersion: cpi.tanzu.vmware.com/v1alpha1
    kind: KubevipCPIConfig
  - apiVersion: cpi.tanzu.vmware.com/v1alpha1
    kind: OracleCPIConfig
  - apiVersion: cpi.tanzu.vmware.com/v1alpha1
    kind: VSphereCPIConfig
  - apiVersion: csi.tanzu.vmware.com/v1alpha1
    kind: AwsEbsCSIConfig
  - apiVersion: csi.tanzu.vmware.com/v1alpha1
    kind: AzureDiskCSIConfig
  - apiVersion: csi.tanzu.vmware.com/v1alpha1
    kind: AzureFileCSIConfig
  - apiVersion: csi.tanzu.vmware.com/v1alpha1
    kind: VSphereCSIConfig
  - apiVersion: data.packaging.carvel.dev/v1alpha1
    kind: Package
  - apiVersion: run.tanzu.vmware.com/v1alpha3
    kind: KappControllerConfig
  - apiVersion: v1
    kind: Secret
  settings:
    rules:
    - name: bootstrap
      apiGroups:
      - run.tanzu.vmware.com
      apiVersions:
      - v1alpha3
      kinds:
      - ClusterBootstrap
      references:
      - path: spec.*.valuesFrom.providerRef
        required: true
        otherKinds: warn
        targets:
        - apiVersion: cni.tanzu.vmware.com/v1alpha1
          kind: AntreaConfig
        - apiVersion: cni.tanzu.vmware.com/v1alpha1
          kind: CalicoConfig
        - apiVersion: cpi.tanzu.vmware.com/v1alpha1
          kind: KubevipCPIConfig
        - apiVersion: cpi.tanzu.vmware.com/v1alpha1
          kind: OracleCPIConfig
        - apiVersion: cpi.tanzu.vmware.com/v1alpha1
          kind: VSphereCPIConfig
        - apiVersion: csi.tanzu.vmware.com/v1alpha1
          kind: AwsEbsCSIConfig
        - apiVersion: csi.tanzu.vmware.com/v1alpha1
          kind: AzureDiskCSIConfig
        - apiVersion: csi.tanzu.vmware.com/v1alpha1
          kind: AzureFileCSIConfig
        - apiVersion: csi.tanzu.vmware.com/v1alpha1
          kind: VSphereCSIConfig
        - apiVersion: run.tanzu.vmware.com/v1alpha3
          kind: KappControllerConfig
      - path: spec.*.valuesFrom.secretRef
        required: true
        targets:
        - apiVersion: v1
          kind: Secret
      - path: spec.*.refName
        required: true
        namespace: tkg-system
        targets:
        - apiVersion: data.packaging.carvel.dev/v1alpha1
          kind: Package
      message: Create it first.
      exceptions:
      - name: restore
        users:
        - system:serviceaccount:velero:velero
        - system:serviceaccount:velero:velero-server
        labels:
          velero.io/restore-name: "*"
        action: warn
      - name: terminating
        terminating: true
        action: allow
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "ClusterBootstrap"
      && request.kind.group == "run.tanzu.vmware.com"
      && request.kind.version == "v1alpha3"
      && (
        (
          request.operation == "CREATE"
          && [object.?spec.orValue(null)].exists(it,
            type(it) == list
            ? (
              size(it) > 64
              || it.exists(item,
                type(item) == list
                || type(item.?valuesFrom.orValue(null)) == list
                || item.?refName.orValue(null) != null
                || item.?valuesFrom.?providerRef.orValue(null) != null
                || item.?valuesFrom.?secretRef.orValue(null) != null
              )
            )
            : (
              type(it) == map
              && (
                size(it) > 64
                || it.exists(key,
                  [it[key]].exists(item,
                    type(item) == list
                    || type(item.?valuesFrom.orValue(null)) == list
                    || item.?refName.orValue(null) != null
                    || item.?valuesFrom.?providerRef.orValue(null) != null
                    || item.?valuesFrom.?secretRef.orValue(null) != null
                  )
                )
              )
            )
          )
        )
        || (
          request.operation == "UPDATE"
          && [oldObject.?spec.orValue(null)].exists(old,
          [object.?spec.orValue(null)].exists(new,
            [old, new].all(side, type(side) == list && size(side) <= 64)
            ? [[old, new].map(side,
              side.map(it,
                type(it) == list ? dyn({"": it})
                : [
                  it.?refName.orValue(null),
                  type(it.?valuesFrom.orValue(null)) == list
                  ? dyn({"valuesFrom": it.?valuesFrom.orValue(null)})
                  : [it.?valuesFrom.?providerRef.orValue(null), it.?valuesFrom.?secretRef.orValue(null)]
                ]
              )
            )].exists(both,
              both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
            : [old, new].all(side, side == null || (type(side) == map && size(side) <= 64))
            ? [old, new].exists(side,
              side != null
              && side.exists(key,
                [dyn(old[?key].orValue(null))].exists(old,
                [dyn(new[?key].orValue(null))].exists(new,
                [[old, new].map(it,
                  type(it) == list ? dyn({"": it})
                  : [
                    it.?refName.orValue(null),
                    type(it.?valuesFrom.orValue(null)) == list
                    ? dyn({"valuesFrom": it.?valuesFrom.orValue(null)})
                    : [it.?valuesFrom.?providerRef.orValue(null), it.?valuesFrom.?secretRef.orValue(null)]
                  ]
                )].exists(both,
                  both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                )))
              )
            )
            : ([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
          ))
        )
      )
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    field-guard/installation: tanzu-bootstrap-required
  name: tanzu-bootstrap-required-lookups
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
- apiGroups:
  - cni.tanzu.vmware.com
  resources:
  - antreaconfigs
  - calicoconfigs
  verbs:
  - get
- apiGroups:
  - cpi.tanzu.vmware.com
  resources:
  - kubevipcpiconfigs
  - oraclecpiconfigs
  - vspherecpiconfigs
  verbs:
  - get
- apiGroups:
  - csi.tanzu.vmware.com
  resources:
  - awsebscsiconfigs
  - azurediskcsiconfigs
  - azurefilecsiconfigs
  - vspherecsiconfigs
  verbs:
  - get
- apiGroups:
  - data.packaging.carvel.dev
  resources:
  - packages
  verbs:
  - get
- apiGroups:
  - run.tanzu.vmware.com
  resources:
  - kappcontrollerconfigs
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    field-guard/installation: tanzu-bootstrap-required
  name: tanzu-bootstrap-required-lookups
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tanzu-bootstrap-required-lookups
subjects:
- kind: ServiceAccount
  name: policy-server
  namespace: kubewarden

# A ClusterBootstrap can refer to any kind, so a restore cannot always create the referenced objects
# first. Here a missing one only causes a warning. Apply either this or
# tanzu-bootstrap-required.yaml.
#
# The generated role lets policy-server read every Secret. field-guard only checks that one exists.
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/tanzu-bootstrap.yaml \
#     --name tanzu-bootstrap --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: tanzu-bootstrap-validate-v1alpha3
  labels:
    field-guard/installation: tanzu-bootstrap
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: false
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
        targets:
        - apiVersion: v1
          kind: Secret
      - path: spec.*.refName
        namespace: tkg-system
        targets:
        - apiVersion: data.packaging.carvel.dev/v1alpha1
          kind: Package
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "ClusterBootstrap"
      && request.kind.group == "run.tanzu.vmware.com"
      && request.kind.version == "v1alpha3"
      && (
        (
          request.operation == "CREATE"
          && (
            type(object.?spec.orValue(null)) == list
            ? (
              size(object.?spec.orValue(null)) > 64
              || object.?spec.orValue(null).exists(item1,
                type(item1) == list
                || item1.?refName.orValue(null) != null
                || type(item1.?valuesFrom.orValue(null)) == list
                || item1.?valuesFrom.?providerRef.orValue(null) != null
                || item1.?valuesFrom.?secretRef.orValue(null) != null
              )
            )
            : (
              type(object.?spec.orValue(null)) == map
              && (
                size(object.?spec.orValue(null)) > 64
                || object.?spec.orValue(null).exists(key1,
                  type(dyn(object.?spec[?key1].orValue(null))) == list
                  || dyn(object.?spec[?key1].?refName.orValue(null)) != null
                  || type(dyn(object.?spec[?key1].?valuesFrom.orValue(null))) == list
                  || dyn(object.?spec[?key1].?valuesFrom.?providerRef.orValue(null)) != null
                  || dyn(object.?spec[?key1].?valuesFrom.?secretRef.orValue(null)) != null
                )
              )
            )
          )
        )
        || (
          request.operation == "UPDATE"
          && (
            (
              type(oldObject.?spec.orValue(null)) == list
              || type(object.?spec.orValue(null)) == list
            )
            ? (
              [[oldObject.?spec.orValue(null), object.?spec.orValue(null)]].exists(both,
                [both[0]] != [both[1]]
                || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
              && (
                type(oldObject.?spec.orValue(null)) != list
                || type(object.?spec.orValue(null)) != list
                || [size(object.?spec.orValue(null))].exists(length1,
                  length1 != size(oldObject.?spec.orValue(null))
                  || length1 > 16
                  || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].exists(i1,
                    i1 < length1
                    && [[dyn(oldObject.?spec[?i1].orValue(null)), dyn(object.?spec[?i1].orValue(null))]].exists(both,
                      [both[0]] != [both[1]]
                      || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                    )
                    && (
                      type(dyn(oldObject.?spec[?i1].orValue(null))) != map
                      || type(dyn(object.?spec[?i1].orValue(null))) != map
                      || [[dyn(oldObject.?spec[?i1].?refName.orValue(null)), dyn(object.?spec[?i1].?refName.orValue(null))]].exists(both,
                        [both[0]] != [both[1]]
                        || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                      )
                      || (
                        (
                          type(dyn(oldObject.?spec[?i1].?valuesFrom.orValue(null))) == list
                          || type(dyn(object.?spec[?i1].?valuesFrom.orValue(null))) == list
                        )
                        ? [[dyn(oldObject.?spec[?i1].?valuesFrom.orValue(null)), dyn(object.?spec[?i1].?valuesFrom.orValue(null))]].exists(both,
                          [both[0]] != [both[1]]
                          || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                        )
                        : ["providerRef", "secretRef"].exists(key3,
                          [[dyn(oldObject.?spec[?i1].?valuesFrom[?key3].orValue(null)), dyn(object.?spec[?i1].?valuesFrom[?key3].orValue(null))]].exists(both,
                            [both[0]] != [both[1]]
                            || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                          )
                        )
                      )
                    )
                  )
                )
              )
            )
            : (
              [[oldObject.?spec.orValue(null), object.?spec.orValue(null)]].exists(both,
                [both[0]] != [both[1]]
                || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
              && [oldObject.?spec.orValue(null), object.?spec.orValue(null)].exists(map1,
                type(map1) == map
                && (
                  size(map1) > 64
                  || map1.exists(key1,
                    (
                      type(dyn(oldObject.?spec[?key1].orValue(null))) == list
                      || type(dyn(object.?spec[?key1].orValue(null))) == list
                    )
                    ? [[dyn(oldObject.?spec[?key1].orValue(null)), dyn(object.?spec[?key1].orValue(null))]].exists(both,
                      [both[0]] != [both[1]]
                      || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                    )
                    : (
                      [[dyn(oldObject.?spec[?key1].?refName.orValue(null)), dyn(object.?spec[?key1].?refName.orValue(null))]].exists(both,
                        [both[0]] != [both[1]]
                        || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                      )
                      || (
                        (
                          type(dyn(oldObject.?spec[?key1].?valuesFrom.orValue(null))) == list
                          || type(dyn(object.?spec[?key1].?valuesFrom.orValue(null))) == list
                        )
                        ? [[dyn(oldObject.?spec[?key1].?valuesFrom.orValue(null)), dyn(object.?spec[?key1].?valuesFrom.orValue(null))]].exists(both,
                          [both[0]] != [both[1]]
                          || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                        )
                        : ["providerRef", "secretRef"].exists(key3,
                          [[dyn(oldObject.?spec[?key1].?valuesFrom[?key3].orValue(null)), dyn(object.?spec[?key1].?valuesFrom[?key3].orValue(null))]].exists(both,
                            [both[0]] != [both[1]]
                            || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                          )
                        )
                      )
                    )
                  )
                )
              )
            )
          )
        )
      )
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    field-guard/installation: tanzu-bootstrap
  name: tanzu-bootstrap-lookups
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
    field-guard/installation: tanzu-bootstrap
  name: tanzu-bootstrap-lookups
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tanzu-bootstrap-lookups
subjects:
- kind: ServiceAccount
  name: policy-server
  namespace: kubewarden

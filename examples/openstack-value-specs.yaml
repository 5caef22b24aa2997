# A port's valueSpecs pass any key to Neutron. These settings deny keys that the provider always
# sends, that gophercloud bans, or that conflict with a field that is set. An existing conflict may
# stay, and controllers and restores may copy it to new objects, with a warning.
#
# To audit existing objects, let the audit scanner's service account list these kinds.
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/openstack-value-specs.yaml \
#     --name openstack-value-specs --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: openstack-value-specs-validate-v1alpha1
  labels:
    field-guard/installation: openstack-value-specs
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: true
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - infrastructure.cluster.x-k8s.io
    apiVersions:
    - v1alpha1
    resources:
    - openstackservers
    operations:
    - CREATE
    - UPDATE
  settings:
    rules:
    - name: value-specs-servers
      apiGroups:
      - infrastructure.cluster.x-k8s.io
      apiVersions:
      - v1alpha1
      kinds:
      - OpenStackServer
      escapeHatches:
      - path: spec.ports[*].valueSpecs
        keyField: key
        reserved:
        - name
        - network_id
        - description
        - shared
        - tenant_id
        shadows:
          admin_state_up: adminStateUp
          allowed_address_pairs: allowedAddressPairs
          "binding:host_id": hostID
          "binding:profile": profile
          "binding:vnic_type": vnicType
          fixed_ips: fixedIPs
          mac_address: macAddress
          port_security_enabled: "[\"*ablePortSecurity\"]"
          propagate_uplink_status: propagateUplinkStatus
          security_groups: securityGroups
      message: Use the port's own fields instead.
    exceptions:
    - name: controllers
      users:
      - system:serviceaccount:capi-system:capi-manager
      - system:serviceaccount:capi-kubeadm-control-plane-system:capi-kubeadm-control-plane-manager
      - system:serviceaccount:capo-system:capo-manager
      action: warn
    - name: clones
      users:
      - system:serviceaccount:*
      annotations:
        cluster.x-k8s.io/cloned-from-name: "*"
      action: warn
    - name: restore
      users:
      - system:serviceaccount:velero:velero
      - system:serviceaccount:velero:velero-server
      labels:
        velero.io/restore-name: "*"
      action: warn
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "OpenStackServer"
      && request.kind.group == "infrastructure.cluster.x-k8s.io"
      && request.kind.version == "v1alpha1"
      && (
        (
          request.operation == "CREATE"
          && (
            type(object.?spec.orValue(null)) == list
            || object.?spec.?ports.orValue(null) != null
          )
        )
        || (
          request.operation == "UPDATE"
          && (
            (
              type(oldObject.?spec.orValue(null)) == list
              || type(object.?spec.orValue(null)) == list
            )
            ? [[oldObject.?spec.orValue(null), object.?spec.orValue(null)]].exists(both,
              [both[0]] != [both[1]] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
            : [[oldObject.?spec.?ports.orValue(null), object.?spec.?ports.orValue(null)]].exists(both,
              [both[0]] != [both[1]] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
          )
        )
      )
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: openstack-value-specs-validate-v1beta1
  labels:
    field-guard/installation: openstack-value-specs
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - infrastructure.cluster.x-k8s.io
    apiVersions:
    - v1beta1
    resources:
    - openstackclusters
    - openstackclustertemplates
    - openstackmachines
    - openstackmachinetemplates
    operations:
    - CREATE
    - UPDATE
  settings:
    rules:
    - name: value-specs
      apiGroups:
      - infrastructure.cluster.x-k8s.io
      apiVersions:
      - v1beta1
      kinds:
      - OpenStackCluster
      - OpenStackClusterTemplate
      - OpenStackMachine
      - OpenStackMachineTemplate
      escapeHatches:
      - path:
        - spec.ports[*].valueSpecs
        - spec.template.spec.ports[*].valueSpecs
        - spec.bastion.spec.ports[*].valueSpecs
        - spec.template.spec.bastion.spec.ports[*].valueSpecs
        keyField: key
        reserved:
        - name
        - network_id
        - description
        - shared
        - tenant_id
        shadows:
          admin_state_up: adminStateUp
          allowed_address_pairs: allowedAddressPairs
          "binding:host_id": hostID
          "binding:profile": profile
          "binding:vnic_type": vnicType
          fixed_ips: fixedIPs
          mac_address: macAddress
          port_security_enabled: disablePortSecurity
          propagate_uplink_status: propagateUplinkStatus
          security_groups: securityGroups
      message: Use the port's own fields instead.
    exceptions:
    - name: controllers
      users:
      - system:serviceaccount:capi-system:capi-manager
      - system:serviceaccount:capi-kubeadm-control-plane-system:capi-kubeadm-control-plane-manager
      - system:serviceaccount:capo-system:capo-manager
      action: warn
    - name: clones
      users:
      - system:serviceaccount:*
      annotations:
        cluster.x-k8s.io/cloned-from-name: "*"
      action: warn
    - name: restore
      users:
      - system:serviceaccount:velero:velero
      - system:serviceaccount:velero:velero-server
      labels:
        velero.io/restore-name: "*"
      action: warn
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind in ["OpenStackCluster", "OpenStackClusterTemplate", "OpenStackMachine", "OpenStackMachineTemplate"]
      && request.kind.group == "infrastructure.cluster.x-k8s.io"
      && request.kind.version == "v1beta1"
      && (
        (
          request.operation == "CREATE"
          && (
            type(object.?spec.orValue(null)) == list
            || type(object.?spec.?bastion.orValue(null)) == list
            || type(object.?spec.?bastion.?spec.orValue(null)) == list
            || (
              type(object.?spec.?bastion.?spec.?ports.orValue(null)) == list
              ? (
                size(object.?spec.?bastion.?spec.?ports.orValue(null)) > 64
                || object.?spec.?bastion.?spec.?ports.orValue(null).exists(item4,
                  type(item4) == list || item4.?valueSpecs.orValue(null) != null
                )
              )
              : (
                type(object.?spec.?bastion.?spec.?ports.orValue(null)) == map
                && (
                  size(object.?spec.?bastion.?spec.?ports.orValue(null)) > 64
                  || object.?spec.?bastion.?spec.?ports.orValue(null).exists(key4,
                    type(dyn(object.?spec.?bastion.?spec.?ports[?key4].orValue(null))) == list
                    || dyn(object.?spec.?bastion.?spec.?ports[?key4].?valueSpecs.orValue(null)) != null
                  )
                )
              )
            )
            || (
              type(object.?spec.?ports.orValue(null)) == list
              ? (
                size(object.?spec.?ports.orValue(null)) > 64
                || object.?spec.?ports.orValue(null).exists(item2,
                  type(item2) == list || item2.?valueSpecs.orValue(null) != null
                )
              )
              : (
                type(object.?spec.?ports.orValue(null)) == map
                && (
                  size(object.?spec.?ports.orValue(null)) > 64
                  || object.?spec.?ports.orValue(null).exists(key2,
                    type(dyn(object.?spec.?ports[?key2].orValue(null))) == list
                    || dyn(object.?spec.?ports[?key2].?valueSpecs.orValue(null)) != null
                  )
                )
              )
            )
            || type(object.?spec.?template.orValue(null)) == list
            || type(object.?spec.?template.?spec.orValue(null)) == list
            || type(object.?spec.?template.?spec.?bastion.orValue(null)) == list
            || type(object.?spec.?template.?spec.?bastion.?spec.orValue(null)) == list
            || (
              type(object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) == list
              ? (
                size(object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) > 64
                || object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null).exists(item6,
                  type(item6) == list || item6.?valueSpecs.orValue(null) != null
                )
              )
              : (
                type(object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) == map
                && (
                  size(object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) > 64
                  || object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null).exists(key6,
                    type(dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?key6].orValue(null))) == list
                    || dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?key6].?valueSpecs.orValue(null)) != null
                  )
                )
              )
            )
            || (
              type(object.?spec.?template.?spec.?ports.orValue(null)) == list
              ? (
                size(object.?spec.?template.?spec.?ports.orValue(null)) > 64
                || object.?spec.?template.?spec.?ports.orValue(null).exists(item4,
                  type(item4) == list || item4.?valueSpecs.orValue(null) != null
                )
              )
              : (
                type(object.?spec.?template.?spec.?ports.orValue(null)) == map
                && (
                  size(object.?spec.?template.?spec.?ports.orValue(null)) > 64
                  || object.?spec.?template.?spec.?ports.orValue(null).exists(key4,
                    type(dyn(object.?spec.?template.?spec.?ports[?key4].orValue(null))) == list
                    || dyn(object.?spec.?template.?spec.?ports[?key4].?valueSpecs.orValue(null)) != null
                  )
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
            ? [[oldObject.?spec.orValue(null), object.?spec.orValue(null)]].exists(both,
              [both[0]] != [both[1]] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
            : (
              (
                (
                  type(oldObject.?spec.?bastion.orValue(null)) == list
                  || type(object.?spec.?bastion.orValue(null)) == list
                )
                ? [[oldObject.?spec.?bastion.orValue(null), object.?spec.?bastion.orValue(null)]].exists(both,
                  [both[0]] != [both[1]]
                  || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                )
                : (
                  (
                    type(oldObject.?spec.?bastion.?spec.orValue(null)) == list
                    || type(object.?spec.?bastion.?spec.orValue(null)) == list
                  )
                  ? [[oldObject.?spec.?bastion.?spec.orValue(null), object.?spec.?bastion.?spec.orValue(null)]].exists(both,
                    [both[0]] != [both[1]]
                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                  )
                  : (
                    (
                      type(oldObject.?spec.?bastion.?spec.?ports.orValue(null)) == list
                      || type(object.?spec.?bastion.?spec.?ports.orValue(null)) == list
                    )
                    ? (
                      [[oldObject.?spec.?bastion.?spec.?ports.orValue(null), object.?spec.?bastion.?spec.?ports.orValue(null)]].exists(both,
                        [both[0]] != [both[1]]
                        || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                      )
                      && (
                        type(oldObject.?spec.?bastion.?spec.?ports.orValue(null)) != list
                        || type(object.?spec.?bastion.?spec.?ports.orValue(null)) != list
                        || [size(object.?spec.?bastion.?spec.?ports.orValue(null))].exists(length4,
                          length4 != size(oldObject.?spec.?bastion.?spec.?ports.orValue(null))
                          || length4 > 16
                          || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].exists(i4,
                            i4 < length4
                            && [[dyn(oldObject.?spec.?bastion.?spec.?ports[?i4].orValue(null)), dyn(object.?spec.?bastion.?spec.?ports[?i4].orValue(null))]].exists(both,
                              [both[0]] != [both[1]]
                              || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                            )
                            && (
                              type(dyn(oldObject.?spec.?bastion.?spec.?ports[?i4].orValue(null))) != map
                              || type(dyn(object.?spec.?bastion.?spec.?ports[?i4].orValue(null))) != map
                              || ["adminStateUp", "allowedAddressPairs", "disablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key5,
                                [[dyn(oldObject.?spec.?bastion.?spec.?ports[?i4][?key5].orValue(null)), dyn(object.?spec.?bastion.?spec.?ports[?i4][?key5].orValue(null))]].exists(both,
                                  [both[0]] != [both[1]]
                                  || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                                )
                              )
                            )
                          )
                        )
                      )
                    )
                    : (
                      [[oldObject.?spec.?bastion.?spec.?ports.orValue(null), object.?spec.?bastion.?spec.?ports.orValue(null)]].exists(both,
                        [both[0]] != [both[1]]
                        || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                      )
                      && [oldObject.?spec.?bastion.?spec.?ports.orValue(null), object.?spec.?bastion.?spec.?ports.orValue(null)].exists(map4,
                        type(map4) == map
                        && (
                          size(map4) > 64
                          || map4.exists(key4,
                            (
                              type(dyn(oldObject.?spec.?bastion.?spec.?ports[?key4].orValue(null))) == list
                              || type(dyn(object.?spec.?bastion.?spec.?ports[?key4].orValue(null))) == list
                            )
                            ? [[dyn(oldObject.?spec.?bastion.?spec.?ports[?key4].orValue(null)), dyn(object.?spec.?bastion.?spec.?ports[?key4].orValue(null))]].exists(both,
                              [both[0]] != [both[1]]
                              || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                            )
                            : ["adminStateUp", "allowedAddressPairs", "disablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key5,
                              [[dyn(oldObject.?spec.?bastion.?spec.?ports[?key4][?key5].orValue(null)), dyn(object.?spec.?bastion.?spec.?ports[?key4][?key5].orValue(null))]].exists(both,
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
              || (
                (
                  type(oldObject.?spec.?ports.orValue(null)) == list
                  || type(object.?spec.?ports.orValue(null)) == list
                )
                ? (
                  [[oldObject.?spec.?ports.orValue(null), object.?spec.?ports.orValue(null)]].exists(both,
                    [both[0]] != [both[1]]
                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                  )
                  && (
                    type(oldObject.?spec.?ports.orValue(null)) != list
                    || type(object.?spec.?ports.orValue(null)) != list
                    || [size(object.?spec.?ports.orValue(null))].exists(length2,
                      length2 != size(oldObject.?spec.?ports.orValue(null))
                      || length2 > 16
                      || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].exists(i2,
                        i2 < length2
                        && [[dyn(oldObject.?spec.?ports[?i2].orValue(null)), dyn(object.?spec.?ports[?i2].orValue(null))]].exists(both,
                          [both[0]] != [both[1]]
                          || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                        )
                        && (
                          type(dyn(oldObject.?spec.?ports[?i2].orValue(null))) != map
                          || type(dyn(object.?spec.?ports[?i2].orValue(null))) != map
                          || ["adminStateUp", "allowedAddressPairs", "disablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key3,
                            [[dyn(oldObject.?spec.?ports[?i2][?key3].orValue(null)), dyn(object.?spec.?ports[?i2][?key3].orValue(null))]].exists(both,
                              [both[0]] != [both[1]]
                              || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                            )
                          )
                        )
                      )
                    )
                  )
                )
                : (
                  [[oldObject.?spec.?ports.orValue(null), object.?spec.?ports.orValue(null)]].exists(both,
                    [both[0]] != [both[1]]
                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                  )
                  && [oldObject.?spec.?ports.orValue(null), object.?spec.?ports.orValue(null)].exists(map2,
                    type(map2) == map
                    && (
                      size(map2) > 64
                      || map2.exists(key2,
                        (
                          type(dyn(oldObject.?spec.?ports[?key2].orValue(null))) == list
                          || type(dyn(object.?spec.?ports[?key2].orValue(null))) == list
                        )
                        ? [[dyn(oldObject.?spec.?ports[?key2].orValue(null)), dyn(object.?spec.?ports[?key2].orValue(null))]].exists(both,
                          [both[0]] != [both[1]]
                          || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                        )
                        : ["adminStateUp", "allowedAddressPairs", "disablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key3,
                          [[dyn(oldObject.?spec.?ports[?key2][?key3].orValue(null)), dyn(object.?spec.?ports[?key2][?key3].orValue(null))]].exists(both,
                            [both[0]] != [both[1]]
                            || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                          )
                        )
                      )
                    )
                  )
                )
              )
              || (
                (
                  type(oldObject.?spec.?template.orValue(null)) == list
                  || type(object.?spec.?template.orValue(null)) == list
                )
                ? [[oldObject.?spec.?template.orValue(null), object.?spec.?template.orValue(null)]].exists(both,
                  [both[0]] != [both[1]]
                  || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                )
                : (
                  (
                    type(oldObject.?spec.?template.?spec.orValue(null)) == list
                    || type(object.?spec.?template.?spec.orValue(null)) == list
                  )
                  ? [[oldObject.?spec.?template.?spec.orValue(null), object.?spec.?template.?spec.orValue(null)]].exists(both,
                    [both[0]] != [both[1]]
                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                  )
                  : (
                    (
                      (
                        type(oldObject.?spec.?template.?spec.?bastion.orValue(null)) == list
                        || type(object.?spec.?template.?spec.?bastion.orValue(null)) == list
                      )
                      ? [[oldObject.?spec.?template.?spec.?bastion.orValue(null), object.?spec.?template.?spec.?bastion.orValue(null)]].exists(both,
                        [both[0]] != [both[1]]
                        || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                      )
                      : (
                        (
                          type(oldObject.?spec.?template.?spec.?bastion.?spec.orValue(null)) == list
                          || type(object.?spec.?template.?spec.?bastion.?spec.orValue(null)) == list
                        )
                        ? [[oldObject.?spec.?template.?spec.?bastion.?spec.orValue(null), object.?spec.?template.?spec.?bastion.?spec.orValue(null)]].exists(both,
                          [both[0]] != [both[1]]
                          || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                        )
                        : (
                          (
                            type(oldObject.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) == list
                            || type(object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) == list
                          )
                          ? (
                            [[oldObject.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null), object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)]].exists(both,
                              [both[0]] != [both[1]]
                              || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                            )
                            && (
                              type(oldObject.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) != list
                              || type(object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) != list
                              || [size(object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null))].exists(length6,
                                length6 != size(oldObject.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null))
                                || length6 > 16
                                || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].exists(i6,
                                  i6 < length6
                                  && [[dyn(oldObject.?spec.?template.?spec.?bastion.?spec.?ports[?i6].orValue(null)), dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?i6].orValue(null))]].exists(both,
                                    [both[0]] != [both[1]]
                                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                                  )
                                  && (
                                    type(dyn(oldObject.?spec.?template.?spec.?bastion.?spec.?ports[?i6].orValue(null))) != map
                                    || type(dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?i6].orValue(null))) != map
                                    || ["adminStateUp", "allowedAddressPairs", "disablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key7,
                                      [[dyn(oldObject.?spec.?template.?spec.?bastion.?spec.?ports[?i6][?key7].orValue(null)), dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?i6][?key7].orValue(null))]].exists(both,
                                        [both[0]] != [both[1]]
                                        || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                                      )
                                    )
                                  )
                                )
                              )
                            )
                          )
                          : (
                            [[oldObject.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null), object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)]].exists(both,
                              [both[0]] != [both[1]]
                              || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                            )
                            && [oldObject.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null), object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)].exists(map6,
                              type(map6) == map
                              && (
                                size(map6) > 64
                                || map6.exists(key6,
                                  (
                                    type(dyn(oldObject.?spec.?template.?spec.?bastion.?spec.?ports[?key6].orValue(null))) == list
                                    || type(dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?key6].orValue(null))) == list
                                  )
                                  ? [[dyn(oldObject.?spec.?template.?spec.?bastion.?spec.?ports[?key6].orValue(null)), dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?key6].orValue(null))]].exists(both,
                                    [both[0]] != [both[1]]
                                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                                  )
                                  : ["adminStateUp", "allowedAddressPairs", "disablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key7,
                                    [[dyn(oldObject.?spec.?template.?spec.?bastion.?spec.?ports[?key6][?key7].orValue(null)), dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?key6][?key7].orValue(null))]].exists(both,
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
                    || (
                      (
                        type(oldObject.?spec.?template.?spec.?ports.orValue(null)) == list
                        || type(object.?spec.?template.?spec.?ports.orValue(null)) == list
                      )
                      ? (
                        [[oldObject.?spec.?template.?spec.?ports.orValue(null), object.?spec.?template.?spec.?ports.orValue(null)]].exists(both,
                          [both[0]] != [both[1]]
                          || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                        )
                        && (
                          type(oldObject.?spec.?template.?spec.?ports.orValue(null)) != list
                          || type(object.?spec.?template.?spec.?ports.orValue(null)) != list
                          || [size(object.?spec.?template.?spec.?ports.orValue(null))].exists(length4,
                            length4 != size(oldObject.?spec.?template.?spec.?ports.orValue(null))
                            || length4 > 16
                            || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].exists(i4,
                              i4 < length4
                              && [[dyn(oldObject.?spec.?template.?spec.?ports[?i4].orValue(null)), dyn(object.?spec.?template.?spec.?ports[?i4].orValue(null))]].exists(both,
                                [both[0]] != [both[1]]
                                || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                              )
                              && (
                                type(dyn(oldObject.?spec.?template.?spec.?ports[?i4].orValue(null))) != map
                                || type(dyn(object.?spec.?template.?spec.?ports[?i4].orValue(null))) != map
                                || ["adminStateUp", "allowedAddressPairs", "disablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key5,
                                  [[dyn(oldObject.?spec.?template.?spec.?ports[?i4][?key5].orValue(null)), dyn(object.?spec.?template.?spec.?ports[?i4][?key5].orValue(null))]].exists(both,
                                    [both[0]] != [both[1]]
                                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                                  )
                                )
                              )
                            )
                          )
                        )
                      )
                      : (
                        [[oldObject.?spec.?template.?spec.?ports.orValue(null), object.?spec.?template.?spec.?ports.orValue(null)]].exists(both,
                          [both[0]] != [both[1]]
                          || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                        )
                        && [oldObject.?spec.?template.?spec.?ports.orValue(null), object.?spec.?template.?spec.?ports.orValue(null)].exists(map4,
                          type(map4) == map
                          && (
                            size(map4) > 64
                            || map4.exists(key4,
                              (
                                type(dyn(oldObject.?spec.?template.?spec.?ports[?key4].orValue(null))) == list
                                || type(dyn(object.?spec.?template.?spec.?ports[?key4].orValue(null))) == list
                              )
                              ? [[dyn(oldObject.?spec.?template.?spec.?ports[?key4].orValue(null)), dyn(object.?spec.?template.?spec.?ports[?key4].orValue(null))]].exists(both,
                                [both[0]] != [both[1]]
                                || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                              )
                              : ["adminStateUp", "allowedAddressPairs", "disablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key5,
                                [[dyn(oldObject.?spec.?template.?spec.?ports[?key4][?key5].orValue(null)), dyn(object.?spec.?template.?spec.?ports[?key4][?key5].orValue(null))]].exists(both,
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
          )
        )
      )
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: openstack-value-specs-validate-v1beta2
  labels:
    field-guard/installation: openstack-value-specs
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: true
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - infrastructure.cluster.x-k8s.io
    apiVersions:
    - v1beta2
    resources:
    - openstackclusters
    - openstackclustertemplates
    - openstackmachines
    - openstackmachinetemplates
    operations:
    - CREATE
    - UPDATE
  settings:
    rules:
    - name: value-specs-v1beta2
      apiGroups:
      - infrastructure.cluster.x-k8s.io
      apiVersions:
      - v1beta2
      kinds:
      - OpenStackCluster
      - OpenStackClusterTemplate
      - OpenStackMachine
      - OpenStackMachineTemplate
      escapeHatches:
      - path:
        - spec.ports[*].valueSpecs
        - spec.template.spec.ports[*].valueSpecs
        - spec.bastion.spec.ports[*].valueSpecs
        - spec.template.spec.bastion.spec.ports[*].valueSpecs
        keyField: key
        reserved:
        - name
        - network_id
        - description
        - shared
        - tenant_id
        shadows:
          admin_state_up: adminStateUp
          allowed_address_pairs: allowedAddressPairs
          "binding:host_id": hostID
          "binding:profile": profile
          "binding:vnic_type": vnicType
          fixed_ips: fixedIPs
          mac_address: macAddress
          port_security_enabled: enablePortSecurity
          propagate_uplink_status: propagateUplinkStatus
          security_groups: securityGroups
      message: Use the port's own fields instead.
    exceptions:
    - name: controllers
      users:
      - system:serviceaccount:capi-system:capi-manager
      - system:serviceaccount:capi-kubeadm-control-plane-system:capi-kubeadm-control-plane-manager
      - system:serviceaccount:capo-system:capo-manager
      action: warn
    - name: clones
      users:
      - system:serviceaccount:*
      annotations:
        cluster.x-k8s.io/cloned-from-name: "*"
      action: warn
    - name: restore
      users:
      - system:serviceaccount:velero:velero
      - system:serviceaccount:velero:velero-server
      labels:
        velero.io/restore-name: "*"
      action: warn
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind in ["OpenStackCluster", "OpenStackClusterTemplate", "OpenStackMachine", "OpenStackMachineTemplate"]
      && request.kind.group == "infrastructure.cluster.x-k8s.io"
      && request.kind.version == "v1beta2"
      && (
        (
          request.operation == "CREATE"
          && (
            type(object.?spec.orValue(null)) == list
            || type(object.?spec.?bastion.orValue(null)) == list
            || type(object.?spec.?bastion.?spec.orValue(null)) == list
            || (
              type(object.?spec.?bastion.?spec.?ports.orValue(null)) == list
              ? (
                size(object.?spec.?bastion.?spec.?ports.orValue(null)) > 64
                || object.?spec.?bastion.?spec.?ports.orValue(null).exists(item4,
                  type(item4) == list || item4.?valueSpecs.orValue(null) != null
                )
              )
              : (
                type(object.?spec.?bastion.?spec.?ports.orValue(null)) == map
                && (
                  size(object.?spec.?bastion.?spec.?ports.orValue(null)) > 64
                  || object.?spec.?bastion.?spec.?ports.orValue(null).exists(key4,
                    type(dyn(object.?spec.?bastion.?spec.?ports[?key4].orValue(null))) == list
                    || dyn(object.?spec.?bastion.?spec.?ports[?key4].?valueSpecs.orValue(null)) != null
                  )
                )
              )
            )
            || (
              type(object.?spec.?ports.orValue(null)) == list
              ? (
                size(object.?spec.?ports.orValue(null)) > 64
                || object.?spec.?ports.orValue(null).exists(item2,
                  type(item2) == list || item2.?valueSpecs.orValue(null) != null
                )
              )
              : (
                type(object.?spec.?ports.orValue(null)) == map
                && (
                  size(object.?spec.?ports.orValue(null)) > 64
                  || object.?spec.?ports.orValue(null).exists(key2,
                    type(dyn(object.?spec.?ports[?key2].orValue(null))) == list
                    || dyn(object.?spec.?ports[?key2].?valueSpecs.orValue(null)) != null
                  )
                )
              )
            )
            || type(object.?spec.?template.orValue(null)) == list
            || type(object.?spec.?template.?spec.orValue(null)) == list
            || type(object.?spec.?template.?spec.?bastion.orValue(null)) == list
            || type(object.?spec.?template.?spec.?bastion.?spec.orValue(null)) == list
            || (
              type(object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) == list
              ? (
                size(object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) > 64
                || object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null).exists(item6,
                  type(item6) == list || item6.?valueSpecs.orValue(null) != null
                )
              )
              : (
                type(object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) == map
                && (
                  size(object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) > 64
                  || object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null).exists(key6,
                    type(dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?key6].orValue(null))) == list
                    || dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?key6].?valueSpecs.orValue(null)) != null
                  )
                )
              )
            )
            || (
              type(object.?spec.?template.?spec.?ports.orValue(null)) == list
              ? (
                size(object.?spec.?template.?spec.?ports.orValue(null)) > 64
                || object.?spec.?template.?spec.?ports.orValue(null).exists(item4,
                  type(item4) == list || item4.?valueSpecs.orValue(null) != null
                )
              )
              : (
                type(object.?spec.?template.?spec.?ports.orValue(null)) == map
                && (
                  size(object.?spec.?template.?spec.?ports.orValue(null)) > 64
                  || object.?spec.?template.?spec.?ports.orValue(null).exists(key4,
                    type(dyn(object.?spec.?template.?spec.?ports[?key4].orValue(null))) == list
                    || dyn(object.?spec.?template.?spec.?ports[?key4].?valueSpecs.orValue(null)) != null
                  )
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
            ? [[oldObject.?spec.orValue(null), object.?spec.orValue(null)]].exists(both,
              [both[0]] != [both[1]] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
            : (
              (
                (
                  type(oldObject.?spec.?bastion.orValue(null)) == list
                  || type(object.?spec.?bastion.orValue(null)) == list
                )
                ? [[oldObject.?spec.?bastion.orValue(null), object.?spec.?bastion.orValue(null)]].exists(both,
                  [both[0]] != [both[1]]
                  || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                )
                : (
                  (
                    type(oldObject.?spec.?bastion.?spec.orValue(null)) == list
                    || type(object.?spec.?bastion.?spec.orValue(null)) == list
                  )
                  ? [[oldObject.?spec.?bastion.?spec.orValue(null), object.?spec.?bastion.?spec.orValue(null)]].exists(both,
                    [both[0]] != [both[1]]
                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                  )
                  : (
                    (
                      type(oldObject.?spec.?bastion.?spec.?ports.orValue(null)) == list
                      || type(object.?spec.?bastion.?spec.?ports.orValue(null)) == list
                    )
                    ? (
                      [[oldObject.?spec.?bastion.?spec.?ports.orValue(null), object.?spec.?bastion.?spec.?ports.orValue(null)]].exists(both,
                        [both[0]] != [both[1]]
                        || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                      )
                      && (
                        type(oldObject.?spec.?bastion.?spec.?ports.orValue(null)) != list
                        || type(object.?spec.?bastion.?spec.?ports.orValue(null)) != list
                        || [size(object.?spec.?bastion.?spec.?ports.orValue(null))].exists(length4,
                          length4 != size(oldObject.?spec.?bastion.?spec.?ports.orValue(null))
                          || length4 > 16
                          || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].exists(i4,
                            i4 < length4
                            && [[dyn(oldObject.?spec.?bastion.?spec.?ports[?i4].orValue(null)), dyn(object.?spec.?bastion.?spec.?ports[?i4].orValue(null))]].exists(both,
                              [both[0]] != [both[1]]
                              || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                            )
                            && (
                              type(dyn(oldObject.?spec.?bastion.?spec.?ports[?i4].orValue(null))) != map
                              || type(dyn(object.?spec.?bastion.?spec.?ports[?i4].orValue(null))) != map
                              || ["adminStateUp", "allowedAddressPairs", "enablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key5,
                                [[dyn(oldObject.?spec.?bastion.?spec.?ports[?i4][?key5].orValue(null)), dyn(object.?spec.?bastion.?spec.?ports[?i4][?key5].orValue(null))]].exists(both,
                                  [both[0]] != [both[1]]
                                  || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                                )
                              )
                            )
                          )
                        )
                      )
                    )
                    : (
                      [[oldObject.?spec.?bastion.?spec.?ports.orValue(null), object.?spec.?bastion.?spec.?ports.orValue(null)]].exists(both,
                        [both[0]] != [both[1]]
                        || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                      )
                      && [oldObject.?spec.?bastion.?spec.?ports.orValue(null), object.?spec.?bastion.?spec.?ports.orValue(null)].exists(map4,
                        type(map4) == map
                        && (
                          size(map4) > 64
                          || map4.exists(key4,
                            (
                              type(dyn(oldObject.?spec.?bastion.?spec.?ports[?key4].orValue(null))) == list
                              || type(dyn(object.?spec.?bastion.?spec.?ports[?key4].orValue(null))) == list
                            )
                            ? [[dyn(oldObject.?spec.?bastion.?spec.?ports[?key4].orValue(null)), dyn(object.?spec.?bastion.?spec.?ports[?key4].orValue(null))]].exists(both,
                              [both[0]] != [both[1]]
                              || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                            )
                            : ["adminStateUp", "allowedAddressPairs", "enablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key5,
                              [[dyn(oldObject.?spec.?bastion.?spec.?ports[?key4][?key5].orValue(null)), dyn(object.?spec.?bastion.?spec.?ports[?key4][?key5].orValue(null))]].exists(both,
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
              || (
                (
                  type(oldObject.?spec.?ports.orValue(null)) == list
                  || type(object.?spec.?ports.orValue(null)) == list
                )
                ? (
                  [[oldObject.?spec.?ports.orValue(null), object.?spec.?ports.orValue(null)]].exists(both,
                    [both[0]] != [both[1]]
                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                  )
                  && (
                    type(oldObject.?spec.?ports.orValue(null)) != list
                    || type(object.?spec.?ports.orValue(null)) != list
                    || [size(object.?spec.?ports.orValue(null))].exists(length2,
                      length2 != size(oldObject.?spec.?ports.orValue(null))
                      || length2 > 16
                      || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].exists(i2,
                        i2 < length2
                        && [[dyn(oldObject.?spec.?ports[?i2].orValue(null)), dyn(object.?spec.?ports[?i2].orValue(null))]].exists(both,
                          [both[0]] != [both[1]]
                          || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                        )
                        && (
                          type(dyn(oldObject.?spec.?ports[?i2].orValue(null))) != map
                          || type(dyn(object.?spec.?ports[?i2].orValue(null))) != map
                          || ["adminStateUp", "allowedAddressPairs", "enablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key3,
                            [[dyn(oldObject.?spec.?ports[?i2][?key3].orValue(null)), dyn(object.?spec.?ports[?i2][?key3].orValue(null))]].exists(both,
                              [both[0]] != [both[1]]
                              || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                            )
                          )
                        )
                      )
                    )
                  )
                )
                : (
                  [[oldObject.?spec.?ports.orValue(null), object.?spec.?ports.orValue(null)]].exists(both,
                    [both[0]] != [both[1]]
                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                  )
                  && [oldObject.?spec.?ports.orValue(null), object.?spec.?ports.orValue(null)].exists(map2,
                    type(map2) == map
                    && (
                      size(map2) > 64
                      || map2.exists(key2,
                        (
                          type(dyn(oldObject.?spec.?ports[?key2].orValue(null))) == list
                          || type(dyn(object.?spec.?ports[?key2].orValue(null))) == list
                        )
                        ? [[dyn(oldObject.?spec.?ports[?key2].orValue(null)), dyn(object.?spec.?ports[?key2].orValue(null))]].exists(both,
                          [both[0]] != [both[1]]
                          || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                        )
                        : ["adminStateUp", "allowedAddressPairs", "enablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key3,
                          [[dyn(oldObject.?spec.?ports[?key2][?key3].orValue(null)), dyn(object.?spec.?ports[?key2][?key3].orValue(null))]].exists(both,
                            [both[0]] != [both[1]]
                            || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                          )
                        )
                      )
                    )
                  )
                )
              )
              || (
                (
                  type(oldObject.?spec.?template.orValue(null)) == list
                  || type(object.?spec.?template.orValue(null)) == list
                )
                ? [[oldObject.?spec.?template.orValue(null), object.?spec.?template.orValue(null)]].exists(both,
                  [both[0]] != [both[1]]
                  || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                )
                : (
                  (
                    type(oldObject.?spec.?template.?spec.orValue(null)) == list
                    || type(object.?spec.?template.?spec.orValue(null)) == list
                  )
                  ? [[oldObject.?spec.?template.?spec.orValue(null), object.?spec.?template.?spec.orValue(null)]].exists(both,
                    [both[0]] != [both[1]]
                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                  )
                  : (
                    (
                      (
                        type(oldObject.?spec.?template.?spec.?bastion.orValue(null)) == list
                        || type(object.?spec.?template.?spec.?bastion.orValue(null)) == list
                      )
                      ? [[oldObject.?spec.?template.?spec.?bastion.orValue(null), object.?spec.?template.?spec.?bastion.orValue(null)]].exists(both,
                        [both[0]] != [both[1]]
                        || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                      )
                      : (
                        (
                          type(oldObject.?spec.?template.?spec.?bastion.?spec.orValue(null)) == list
                          || type(object.?spec.?template.?spec.?bastion.?spec.orValue(null)) == list
                        )
                        ? [[oldObject.?spec.?template.?spec.?bastion.?spec.orValue(null), object.?spec.?template.?spec.?bastion.?spec.orValue(null)]].exists(both,
                          [both[0]] != [both[1]]
                          || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                        )
                        : (
                          (
                            type(oldObject.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) == list
                            || type(object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) == list
                          )
                          ? (
                            [[oldObject.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null), object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)]].exists(both,
                              [both[0]] != [both[1]]
                              || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                            )
                            && (
                              type(oldObject.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) != list
                              || type(object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)) != list
                              || [size(object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null))].exists(length6,
                                length6 != size(oldObject.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null))
                                || length6 > 16
                                || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].exists(i6,
                                  i6 < length6
                                  && [[dyn(oldObject.?spec.?template.?spec.?bastion.?spec.?ports[?i6].orValue(null)), dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?i6].orValue(null))]].exists(both,
                                    [both[0]] != [both[1]]
                                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                                  )
                                  && (
                                    type(dyn(oldObject.?spec.?template.?spec.?bastion.?spec.?ports[?i6].orValue(null))) != map
                                    || type(dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?i6].orValue(null))) != map
                                    || ["adminStateUp", "allowedAddressPairs", "enablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key7,
                                      [[dyn(oldObject.?spec.?template.?spec.?bastion.?spec.?ports[?i6][?key7].orValue(null)), dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?i6][?key7].orValue(null))]].exists(both,
                                        [both[0]] != [both[1]]
                                        || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                                      )
                                    )
                                  )
                                )
                              )
                            )
                          )
                          : (
                            [[oldObject.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null), object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)]].exists(both,
                              [both[0]] != [both[1]]
                              || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                            )
                            && [oldObject.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null), object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)].exists(map6,
                              type(map6) == map
                              && (
                                size(map6) > 64
                                || map6.exists(key6,
                                  (
                                    type(dyn(oldObject.?spec.?template.?spec.?bastion.?spec.?ports[?key6].orValue(null))) == list
                                    || type(dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?key6].orValue(null))) == list
                                  )
                                  ? [[dyn(oldObject.?spec.?template.?spec.?bastion.?spec.?ports[?key6].orValue(null)), dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?key6].orValue(null))]].exists(both,
                                    [both[0]] != [both[1]]
                                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                                  )
                                  : ["adminStateUp", "allowedAddressPairs", "enablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key7,
                                    [[dyn(oldObject.?spec.?template.?spec.?bastion.?spec.?ports[?key6][?key7].orValue(null)), dyn(object.?spec.?template.?spec.?bastion.?spec.?ports[?key6][?key7].orValue(null))]].exists(both,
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
                    || (
                      (
                        type(oldObject.?spec.?template.?spec.?ports.orValue(null)) == list
                        || type(object.?spec.?template.?spec.?ports.orValue(null)) == list
                      )
                      ? (
                        [[oldObject.?spec.?template.?spec.?ports.orValue(null), object.?spec.?template.?spec.?ports.orValue(null)]].exists(both,
                          [both[0]] != [both[1]]
                          || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                        )
                        && (
                          type(oldObject.?spec.?template.?spec.?ports.orValue(null)) != list
                          || type(object.?spec.?template.?spec.?ports.orValue(null)) != list
                          || [size(object.?spec.?template.?spec.?ports.orValue(null))].exists(length4,
                            length4 != size(oldObject.?spec.?template.?spec.?ports.orValue(null))
                            || length4 > 16
                            || [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].exists(i4,
                              i4 < length4
                              && [[dyn(oldObject.?spec.?template.?spec.?ports[?i4].orValue(null)), dyn(object.?spec.?template.?spec.?ports[?i4].orValue(null))]].exists(both,
                                [both[0]] != [both[1]]
                                || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                              )
                              && (
                                type(dyn(oldObject.?spec.?template.?spec.?ports[?i4].orValue(null))) != map
                                || type(dyn(object.?spec.?template.?spec.?ports[?i4].orValue(null))) != map
                                || ["adminStateUp", "allowedAddressPairs", "enablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key5,
                                  [[dyn(oldObject.?spec.?template.?spec.?ports[?i4][?key5].orValue(null)), dyn(object.?spec.?template.?spec.?ports[?i4][?key5].orValue(null))]].exists(both,
                                    [both[0]] != [both[1]]
                                    || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                                  )
                                )
                              )
                            )
                          )
                        )
                      )
                      : (
                        [[oldObject.?spec.?template.?spec.?ports.orValue(null), object.?spec.?template.?spec.?ports.orValue(null)]].exists(both,
                          [both[0]] != [both[1]]
                          || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                        )
                        && [oldObject.?spec.?template.?spec.?ports.orValue(null), object.?spec.?template.?spec.?ports.orValue(null)].exists(map4,
                          type(map4) == map
                          && (
                            size(map4) > 64
                            || map4.exists(key4,
                              (
                                type(dyn(oldObject.?spec.?template.?spec.?ports[?key4].orValue(null))) == list
                                || type(dyn(object.?spec.?template.?spec.?ports[?key4].orValue(null))) == list
                              )
                              ? [[dyn(oldObject.?spec.?template.?spec.?ports[?key4].orValue(null)), dyn(object.?spec.?template.?spec.?ports[?key4].orValue(null))]].exists(both,
                                [both[0]] != [both[1]]
                                || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                              )
                              : ["adminStateUp", "allowedAddressPairs", "enablePortSecurity", "fixedIPs", "hostID", "macAddress", "profile", "propagateUplinkStatus", "securityGroups", "valueSpecs", "vnicType"].exists(key5,
                                [[dyn(oldObject.?spec.?template.?spec.?ports[?key4][?key5].orValue(null)), dyn(object.?spec.?template.?spec.?ports[?key4][?key5].orValue(null))]].exists(both,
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
          )
        )
      )

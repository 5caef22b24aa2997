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
          && (type(object.?spec.orValue(null)) == list || object.?spec.?ports.orValue(null) != null)
        )
        || (
          request.operation == "UPDATE"
          && [[oldObject, object].map(it,
            type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
            : [it.?spec.?ports.orValue(null)]
          )].exists(both,
            both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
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
            || type(object.?spec.?template.orValue(null)) == list
            || type(object.?spec.?template.?spec.orValue(null)) == list
            || type(object.?spec.?template.?spec.?bastion.orValue(null)) == list
            || type(object.?spec.?template.?spec.?bastion.?spec.orValue(null)) == list
            || [
              object.?spec.?bastion.?spec.?ports.orValue(null), object.?spec.?ports.orValue(null),
              object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null),
              object.?spec.?template.?spec.?ports.orValue(null)
            ].exists(it,
              type(it) == list
              ? (
                size(it) > 64
                || it.exists(item, type(item) == list || item.?valueSpecs.orValue(null) != null)
              )
              : (
                type(it) == map
                && (
                  size(it) > 64
                  || it.exists(key,
                    [it[key]].exists(item,
                      type(item) == list || item.?valueSpecs.orValue(null) != null
                    )
                  )
                )
              )
            )
          )
        )
        || (
          request.operation == "UPDATE"
          && (
            [oldObject, object].exists(it,
              type(it.?spec.orValue(null)) == list
              || type(it.?spec.?bastion.orValue(null)) == list
              || type(it.?spec.?bastion.?spec.orValue(null)) == list
              || type(it.?spec.?template.orValue(null)) == list
              || type(it.?spec.?template.?spec.orValue(null)) == list
              || type(it.?spec.?template.?spec.?bastion.orValue(null)) == list
              || type(it.?spec.?template.?spec.?bastion.?spec.orValue(null)) == list
            )
            ? [[oldObject, object].map(it,
              type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
              : [
                type(it.?spec.?bastion.orValue(null)) == list
                ? dyn({"spec.bastion": it.?spec.?bastion.orValue(null)})
                : type(it.?spec.?bastion.?spec.orValue(null)) == list
                ? dyn({"spec.bastion.spec": it.?spec.?bastion.?spec.orValue(null)})
                : [it.?spec.?bastion.?spec.?ports.orValue(null)],
                it.?spec.?ports.orValue(null),
                type(it.?spec.?template.orValue(null)) == list
                ? dyn({"spec.template": it.?spec.?template.orValue(null)})
                : type(it.?spec.?template.?spec.orValue(null)) == list
                ? dyn({"spec.template.spec": it.?spec.?template.?spec.orValue(null)})
                : [
                  type(it.?spec.?template.?spec.?bastion.orValue(null)) == list
                  ? dyn({"spec.template.spec.bastion": it.?spec.?template.?spec.?bastion.orValue(null)})
                  : type(it.?spec.?template.?spec.?bastion.?spec.orValue(null)) == list
                  ? dyn({"spec.template.spec.bastion.spec": it.?spec.?template.?spec.?bastion.?spec.orValue(null)})
                  : [it.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)],
                  it.?spec.?template.?spec.?ports.orValue(null)
                ]
              ]
            )].exists(both,
              both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
            : [
              [oldObject, object].map(it, it.?spec.?bastion.?spec.?ports.orValue(null)),
              [oldObject, object].map(it, it.?spec.?ports.orValue(null)),
              [oldObject, object].map(it, it.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)),
              [oldObject, object].map(it, it.?spec.?template.?spec.?ports.orValue(null))
            ].exists(both,
              [both[0]].exists(old,
              [both[1]].exists(new,
                [old, new].all(side, type(side) == list && size(side) <= 64)
                ? [[old, new].map(side,
                  side.map(it,
                    type(it) == list ? dyn({"": it})
                    : [
                      it.?adminStateUp.orValue(null), it.?allowedAddressPairs.orValue(null),
                      it.?disablePortSecurity.orValue(null), it.?fixedIPs.orValue(null),
                      it.?hostID.orValue(null), it.?macAddress.orValue(null), it.?profile.orValue(null),
                      it.?propagateUplinkStatus.orValue(null), it.?securityGroups.orValue(null),
                      it.?valueSpecs.orValue(null), it.?vnicType.orValue(null)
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
                        it.?adminStateUp.orValue(null), it.?allowedAddressPairs.orValue(null),
                        it.?disablePortSecurity.orValue(null), it.?fixedIPs.orValue(null),
                        it.?hostID.orValue(null), it.?macAddress.orValue(null),
                        it.?profile.orValue(null), it.?propagateUplinkStatus.orValue(null),
                        it.?securityGroups.orValue(null), it.?valueSpecs.orValue(null),
                        it.?vnicType.orValue(null)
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
            || type(object.?spec.?template.orValue(null)) == list
            || type(object.?spec.?template.?spec.orValue(null)) == list
            || type(object.?spec.?template.?spec.?bastion.orValue(null)) == list
            || type(object.?spec.?template.?spec.?bastion.?spec.orValue(null)) == list
            || [
              object.?spec.?bastion.?spec.?ports.orValue(null), object.?spec.?ports.orValue(null),
              object.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null),
              object.?spec.?template.?spec.?ports.orValue(null)
            ].exists(it,
              type(it) == list
              ? (
                size(it) > 64
                || it.exists(item, type(item) == list || item.?valueSpecs.orValue(null) != null)
              )
              : (
                type(it) == map
                && (
                  size(it) > 64
                  || it.exists(key,
                    [it[key]].exists(item,
                      type(item) == list || item.?valueSpecs.orValue(null) != null
                    )
                  )
                )
              )
            )
          )
        )
        || (
          request.operation == "UPDATE"
          && (
            [oldObject, object].exists(it,
              type(it.?spec.orValue(null)) == list
              || type(it.?spec.?bastion.orValue(null)) == list
              || type(it.?spec.?bastion.?spec.orValue(null)) == list
              || type(it.?spec.?template.orValue(null)) == list
              || type(it.?spec.?template.?spec.orValue(null)) == list
              || type(it.?spec.?template.?spec.?bastion.orValue(null)) == list
              || type(it.?spec.?template.?spec.?bastion.?spec.orValue(null)) == list
            )
            ? [[oldObject, object].map(it,
              type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
              : [
                type(it.?spec.?bastion.orValue(null)) == list
                ? dyn({"spec.bastion": it.?spec.?bastion.orValue(null)})
                : type(it.?spec.?bastion.?spec.orValue(null)) == list
                ? dyn({"spec.bastion.spec": it.?spec.?bastion.?spec.orValue(null)})
                : [it.?spec.?bastion.?spec.?ports.orValue(null)],
                it.?spec.?ports.orValue(null),
                type(it.?spec.?template.orValue(null)) == list
                ? dyn({"spec.template": it.?spec.?template.orValue(null)})
                : type(it.?spec.?template.?spec.orValue(null)) == list
                ? dyn({"spec.template.spec": it.?spec.?template.?spec.orValue(null)})
                : [
                  type(it.?spec.?template.?spec.?bastion.orValue(null)) == list
                  ? dyn({"spec.template.spec.bastion": it.?spec.?template.?spec.?bastion.orValue(null)})
                  : type(it.?spec.?template.?spec.?bastion.?spec.orValue(null)) == list
                  ? dyn({"spec.template.spec.bastion.spec": it.?spec.?template.?spec.?bastion.?spec.orValue(null)})
                  : [it.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)],
                  it.?spec.?template.?spec.?ports.orValue(null)
                ]
              ]
            )].exists(both,
              both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
            : [
              [oldObject, object].map(it, it.?spec.?bastion.?spec.?ports.orValue(null)),
              [oldObject, object].map(it, it.?spec.?ports.orValue(null)),
              [oldObject, object].map(it, it.?spec.?template.?spec.?bastion.?spec.?ports.orValue(null)),
              [oldObject, object].map(it, it.?spec.?template.?spec.?ports.orValue(null))
            ].exists(both,
              [both[0]].exists(old,
              [both[1]].exists(new,
                [old, new].all(side, type(side) == list && size(side) <= 64)
                ? [[old, new].map(side,
                  side.map(it,
                    type(it) == list ? dyn({"": it})
                    : [
                      it.?adminStateUp.orValue(null), it.?allowedAddressPairs.orValue(null),
                      it.?enablePortSecurity.orValue(null), it.?fixedIPs.orValue(null),
                      it.?hostID.orValue(null), it.?macAddress.orValue(null), it.?profile.orValue(null),
                      it.?propagateUplinkStatus.orValue(null), it.?securityGroups.orValue(null),
                      it.?valueSpecs.orValue(null), it.?vnicType.orValue(null)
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
                        it.?adminStateUp.orValue(null), it.?allowedAddressPairs.orValue(null),
                        it.?enablePortSecurity.orValue(null), it.?fixedIPs.orValue(null),
                        it.?hostID.orValue(null), it.?macAddress.orValue(null),
                        it.?profile.orValue(null), it.?propagateUplinkStatus.orValue(null),
                        it.?securityGroups.orValue(null), it.?valueSpecs.orValue(null),
                        it.?vnicType.orValue(null)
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
        )
      )

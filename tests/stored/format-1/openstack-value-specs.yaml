# A port's valueSpecs pass any key to Neutron. Keys that the provider always sends, that gophercloud
# bans, or that fight a field which is set, are refused. A clash that an object already has may stay.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: openstack-value-specs
spec:
  module: registry://registry.example.com/field-guard:v0.1.0 # replace with your copy's address
  mutating: false
  backgroundAudit: true
  matchPolicy: Equivalent
  rules:
    - apiGroups: [infrastructure.cluster.x-k8s.io]
      apiVersions: [v1alpha1, v1beta1, v1beta2]
      resources:
        - openstackclusters
        - openstackclustertemplates
        - openstackmachines
        - openstackmachinetemplates
        - openstackservers
      operations: [CREATE, UPDATE]
  settings:
    rules:
      - name: value-specs
        apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: [v1alpha1, v1beta1]
        kinds: &kinds
          - OpenStackCluster
          - OpenStackClusterTemplate
          - OpenStackMachine
          - OpenStackMachineTemplate
          - OpenStackServer
        escapeHatches:
          - path: &hatches
              - spec.ports[*].valueSpecs # OpenStackMachine, OpenStackServer
              - spec.template.spec.ports[*].valueSpecs # OpenStackMachineTemplate
              - spec.bastion.spec.ports[*].valueSpecs # OpenStackCluster
              - spec.template.spec.bastion.spec.ports[*].valueSpecs # OpenStackClusterTemplate
            keyField: key
            reserved: &reserved [name, network_id, description, shared, tenant_id]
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
        message: &remedy Use the port's own fields instead.
      # The same, but for the name of one field.
      - name: value-specs-v1beta2
        apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: [v1beta2]
        kinds: *kinds
        escapeHatches:
          - path: *hatches
            keyField: key
            reserved: *reserved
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
        message: *remedy

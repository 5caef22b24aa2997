# A port's valueSpecs pass any key to Neutron. These settings deny keys that the provider always
# sends, that gophercloud bans, or that conflict with a field that is set. An existing conflict may
# stay, and controllers and restores may copy it to new objects, with a warning.
#
# To audit existing objects, let the audit scanner's service account list these kinds.
rules:
  - name: value-specs
    apiGroups: [infrastructure.cluster.x-k8s.io]
    apiVersions: [v1beta1]
    kinds: &kinds
      - OpenStackCluster
      - OpenStackClusterTemplate
      - OpenStackMachine
      - OpenStackMachineTemplate
    escapeHatches:
      - path: &hatches
          - spec.ports[*].valueSpecs # OpenStackMachine
          - spec.template.spec.ports[*].valueSpecs # OpenStackMachineTemplate
          - spec.bastion.spec.ports[*].valueSpecs # OpenStackCluster
          - spec.template.spec.bastion.spec.ports[*].valueSpecs # OpenStackClusterTemplate
        keyField: key
        reserved: &reserved [name, network_id, description, shared, tenant_id]
        shadows: &shadows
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
  # The same rule for v1beta2, in which one field has a different name.
  - name: value-specs-v1beta2
    apiGroups: [infrastructure.cluster.x-k8s.io]
    apiVersions: [v1beta2]
    kinds: *kinds
    escapeHatches:
      - path: *hatches
        keyField: key
        reserved: *reserved
        shadows:
          <<: *shadows
          port_security_enabled: enablePortSecurity
    message: *remedy
  - name: value-specs-servers
    apiGroups: [infrastructure.cluster.x-k8s.io]
    apiVersions: [v1alpha1]
    kinds: [OpenStackServer]
    escapeHatches:
      - path: spec.ports[*].valueSpecs
        keyField: key
        reserved: *reserved
        shadows:
          <<: *shadows
          # The field was renamed within this kind's only version. The glob matches both names.
          port_security_enabled: '["*ablePortSecurity"]'
    message: *remedy
exceptions:
  # Cluster API copies templates into machines, and the provider copies machines and bastions into
  # servers. Denying that would block a scale-up because of a template that nobody can edit.
  - name: controllers
    users:
      - system:serviceaccount:capi-system:capi-manager
      - system:serviceaccount:capi-kubeadm-control-plane-system:capi-kubeadm-control-plane-manager
      - system:serviceaccount:capo-system:capo-manager
    action: warn
  # Other control plane providers also clone templates, with their own service accounts.
  - name: clones
    users: ["system:serviceaccount:*"]
    annotations: {cluster.x-k8s.io/cloned-from-name: "*"}
    action: warn
  # clusterctl move sets no label, so add a separate exception for the user who runs it.
  - name: restore
    users: ["system:serviceaccount:velero:velero", "system:serviceaccount:velero:velero-server"]
    labels: {velero.io/restore-name: "*"}
    action: warn

# Some releases of the OpenStack provider accept valueSpecs, but never send them to Neutron. These
# settings warn anyone who sets the field.
rules:
  - name: value-specs-ignored
    apiGroups: [infrastructure.cluster.x-k8s.io]
    kinds:
      - OpenStackCluster
      - OpenStackClusterTemplate
      - OpenStackMachine
      - OpenStackMachineTemplate
      - OpenStackServer
    forbidden:
      - spec.ports[*].valueSpecs # OpenStackMachine, OpenStackServer
      - spec.template.spec.ports[*].valueSpecs # OpenStackMachineTemplate
      - spec.bastion.spec.ports[*].valueSpecs # OpenStackCluster
      - spec.template.spec.bastion.spec.ports[*].valueSpecs # OpenStackClusterTemplate
    action: warn
    message: The installed provider ignores valueSpecs.

# For a release of the OpenStack provider that accepts valueSpecs but never sends them:
# whoever sets them is told so.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: openstack-value-specs-ignored
spec:
  module: registry://registry.example.com/field-guard:v0.1.0 # replace with your copy's address
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
    - apiGroups: [infrastructure.cluster.x-k8s.io]
      apiVersions: ["*"]
      resources:
        - openstackclusters
        - openstackclustertemplates
        - openstackmachines
        - openstackmachinetemplates
        - openstackservers
      operations: [CREATE, UPDATE]
  settings:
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

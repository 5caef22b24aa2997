# Some releases of the OpenStack provider accept valueSpecs, but never send them to Neutron. These
# settings warn anyone who sets the field.
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/openstack-value-specs-ignored.yaml \
#     --name openstack-value-specs-ignored --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: openstack-value-specs-ignored-validate-any
  labels:
    field-guard/installation: openstack-value-specs-ignored
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - infrastructure.cluster.x-k8s.io
    apiVersions:
    - "*"
    resources:
    - openstackclusters
    - openstackclustertemplates
    - openstackmachines
    - openstackmachinetemplates
    - openstackservers
    operations:
    - CREATE
    - UPDATE
  settings:
    rules:
    - name: value-specs-ignored
      apiGroups:
      - infrastructure.cluster.x-k8s.io
      kinds:
      - OpenStackCluster
      - OpenStackClusterTemplate
      - OpenStackMachine
      - OpenStackMachineTemplate
      - OpenStackServer
      forbidden:
      - spec.ports[*].valueSpecs
      - spec.template.spec.ports[*].valueSpecs
      - spec.bastion.spec.ports[*].valueSpecs
      - spec.template.spec.bastion.spec.ports[*].valueSpecs
      action: warn
      message: The installed provider ignores valueSpecs.
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind in ["OpenStackCluster", "OpenStackClusterTemplate", "OpenStackMachine", "OpenStackMachineTemplate", "OpenStackServer"]
      && request.kind.group == "infrastructure.cluster.x-k8s.io"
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
                  side.map(it, type(it) == list ? dyn({"": it}) : [it.?valueSpecs.orValue(null)])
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
                      type(it) == list ? dyn({"": it}) : [it.?valueSpecs.orValue(null)]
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

# What may change in an AWSCluster of Cluster API's AWS provider. These rules replace the checks in its
# ValidateUpdate that compare the old object with the new one. Its defaulting, and its validation of
# tags, the bastion, the S3 bucket and the garbage collector's annotation, have to stay in the webhook.
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/aws-cluster.yaml \
#     --name aws-cluster --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: aws-cluster-validate-v1beta2
  labels:
    field-guard/installation: aws-cluster
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - infrastructure.cluster.x-k8s.io
    apiVersions:
    - v1beta2
    resources:
    - awsclusters
    operations:
    - UPDATE
  settings:
    rules:
    - name: aws-cluster
      apiGroups:
      - infrastructure.cluster.x-k8s.io
      apiVersions:
      - v1beta2
      kinds:
      - AWSCluster
      createOnly:
      - path: spec.region
        zeroIsUnset: true
      - path:
        - spec.controlPlaneEndpoint
        - spec.network.vpc.id
        zeroIsUnset: true
        allow:
        - set
      - path:
        - spec.identityRef
        - metadata.annotations["cluster.x-k8s.io/managed-by"]
        allow:
        - set
        - change
      message: Create another cluster instead.
    - name: aws-load-balancers
      apiGroups:
      - infrastructure.cluster.x-k8s.io
      apiVersions:
      - v1beta2
      kinds:
      - AWSCluster
      createOnly:
      - path:
        - spec.*LoadBalancer.name
        - spec.*LoadBalancer.targetGroupIPType
        allow:
        - add
      - spec.*LoadBalancer.scheme
      - path: spec.*LoadBalancer.scheme
        allow:
        - add
        when:
        - item: scheme
          in:
          - internet-facing
      - path: spec.*LoadBalancer.healthCheckProtocol
        allow:
        - add
        when:
        - item: loadBalancerType
          notIn:
          - classic
      - path: spec.*LoadBalancer.loadBalancerType
        allow:
        - add
        when:
        - item: loadBalancerType
          in:
          - disabled
      - path: spec.*LoadBalancer.loadBalancerType
        allow:
        - add
        when:
        - item: loadBalancerType
          from: incoming
          in:
          - disabled
      message: The load balancer exists in AWS, and cannot be changed there.
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind == "AWSCluster"
      && request.kind.group == "infrastructure.cluster.x-k8s.io"
      && request.kind.version == "v1beta2"
      && (
        (
          request.operation == "UPDATE"
          && (
            [[oldObject, object].map(it,
              type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
              : [it.?spec.?region.orValue(null)]
            )].exists(both,
              both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
            )
            || (
              [[oldObject, object].map(it,
                type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
                : [it.?spec.?controlPlaneEndpoint.orValue(null)]
              )].exists(both,
                both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
              && !(
                ![oldObject, object].exists(it, type(it.?spec.orValue(null)) == list)
                && [oldObject.?spec.?controlPlaneEndpoint.orValue(null)].exists(old,
                [object.?spec.?controlPlaneEndpoint.orValue(null)].exists(new,
                  old in [dyn(null), dyn([]), dyn(""), dyn(0), dyn(false)]
                  || ("" == old && type(new) == string)
                ))
              )
            )
            || (
              [[oldObject, object].map(it,
                type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
                : type(it.?spec.?network.orValue(null)) == list
                ? dyn({"spec.network": it.?spec.?network.orValue(null)})
                : type(it.?spec.?network.?vpc.orValue(null)) == list
                ? dyn({"spec.network.vpc": it.?spec.?network.?vpc.orValue(null)})
                : [it.?spec.?network.?vpc.?id.orValue(null)]
              )].exists(both,
                both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
              && !(
                ![oldObject, object].exists(it,
                  type(it.?spec.orValue(null)) == list
                  || type(it.?spec.?network.orValue(null)) == list
                  || type(it.?spec.?network.?vpc.orValue(null)) == list
                )
                && [oldObject.?spec.?network.?vpc.?id.orValue(null)].exists(old,
                [object.?spec.?network.?vpc.?id.orValue(null)].exists(new,
                  old in [dyn(null), dyn([]), dyn(""), dyn(0), dyn(false)]
                  || ("" == old && type(new) == string)
                ))
              )
            )
            || (
              [[oldObject, object].map(it,
                type(it.?spec.orValue(null)) == list ? dyn({"spec": it.?spec.orValue(null)})
                : [it.?spec.?identityRef.orValue(null)]
              )].exists(both,
                both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
              )
              && !(
                ![oldObject, object].exists(it, type(it.?spec.orValue(null)) == list)
                && [oldObject.?spec.?identityRef.orValue(null)].exists(old,
                [object.?spec.?identityRef.orValue(null)].exists(new,
                  old in [dyn(null), dyn([])]
                  || ("" == old && type(new) == string)
                  || [old, new].all(side, side != null && type(side) != list && type(side) != map)
                ))
              )
            )
            || (
              [oldObject.?metadata.?annotations[?"cluster.x-k8s.io/managed-by"]] != [object.?metadata.?annotations[?"cluster.x-k8s.io/managed-by"]]
              && ![dyn(oldObject.?metadata.?annotations[?"cluster.x-k8s.io/managed-by"].orValue(null))].exists(old,
              [dyn(object.?metadata.?annotations[?"cluster.x-k8s.io/managed-by"].orValue(null))].exists(new,
                old == null || ("" == old && new != null) || [old, new].all(side, side != null)
              ))
            )
          )
        )
        || (
          request.operation == "UPDATE"
          && (
            [oldObject.?spec.orValue(null)].exists(old,
            [object.?spec.orValue(null)].exists(new,
              [old, new].all(side, side == null || (type(side) == map && size(side) <= 64))
              ? [old, new].exists(side,
                side != null
                && side.exists(key,
                  (size(key) > 320 || key.endsWith("LoadBalancer"))
                  && [dyn(old[?key].orValue(null))].exists(old,
                  [dyn(new[?key].orValue(null))].exists(new,
                  [[old, new].map(it, type(it) == list ? dyn({"": it}) : [it.?scheme.orValue(null)])].exists(both,
                    both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                  )))
                )
              )
              : ([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
            ))
            || (
              [oldObject.?spec.orValue(null)].exists(old,
              [object.?spec.orValue(null)].exists(new,
                [old, new].all(side, side == null || (type(side) == map && size(side) <= 64))
                ? [old, new].exists(side,
                  side != null
                  && side.exists(key,
                    (size(key) > 320 || key.endsWith("LoadBalancer"))
                    && [dyn(old[?key].orValue(null))].exists(old,
                    [dyn(new[?key].orValue(null))].exists(new,
                    [[old, new].map(it, type(it) == list ? dyn({"": it}) : [it.?name.orValue(null)])].exists(both,
                      both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                    )))
                  )
                )
                : ([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
              ))
              && ![oldObject.?spec.orValue({})].exists(old,
              [object.?spec.orValue({})].exists(new,
                [old, new].all(side, type(side) == map && size(side) <= 64)
                && [old, new].all(side,
                  side.all(key,
                    !(size(key) > 320 || key.endsWith("LoadBalancer"))
                    || [dyn(old[?key].orValue(null))].exists(old,
                    [dyn(new[?key].orValue(null))].exists(new,
                      old == null
                      || (
                        type(old) == map
                        && type(new) == map
                        && [old.?name.orValue(null)].exists(old,
                        [new.?name.orValue(null)].exists(new,
                          !([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
                        ))
                      )
                      || !([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
                    ))
                  )
                )
              ))
            )
            || (
              [oldObject.?spec.orValue(null)].exists(old,
              [object.?spec.orValue(null)].exists(new,
                [old, new].all(side, side == null || (type(side) == map && size(side) <= 64))
                ? [old, new].exists(side,
                  side != null
                  && side.exists(key,
                    (size(key) > 320 || key.endsWith("LoadBalancer"))
                    && [dyn(old[?key].orValue(null))].exists(old,
                    [dyn(new[?key].orValue(null))].exists(new,
                    [[old, new].map(it,
                      type(it) == list ? dyn({"": it}) : [it.?targetGroupIPType.orValue(null)]
                    )].exists(both,
                      both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                    )))
                  )
                )
                : ([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
              ))
              && ![oldObject.?spec.orValue({})].exists(old,
              [object.?spec.orValue({})].exists(new,
                [old, new].all(side, type(side) == map && size(side) <= 64)
                && [old, new].all(side,
                  side.all(key,
                    !(size(key) > 320 || key.endsWith("LoadBalancer"))
                    || [dyn(old[?key].orValue(null))].exists(old,
                    [dyn(new[?key].orValue(null))].exists(new,
                      old == null
                      || (
                        type(old) == map
                        && type(new) == map
                        && [old.?targetGroupIPType.orValue(null)].exists(old,
                        [new.?targetGroupIPType.orValue(null)].exists(new,
                          !([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
                        ))
                      )
                      || !([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
                    ))
                  )
                )
              ))
            )
            || (
              [oldObject.?spec.orValue(null)].exists(old,
              [object.?spec.orValue(null)].exists(new,
                [old, new].all(side, side == null || (type(side) == map && size(side) <= 64))
                ? [old, new].exists(side,
                  side != null
                  && side.exists(key,
                    (size(key) > 320 || key.endsWith("LoadBalancer"))
                    && [dyn(old[?key].orValue(null))].exists(old,
                    [dyn(new[?key].orValue(null))].exists(new,
                    [[old, new].map(it,
                      type(it) == list ? dyn({"": it}) : [it.?healthCheckProtocol.orValue(null)]
                    )].exists(both,
                      both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                    )))
                  )
                )
                : ([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
              ))
              && ![oldObject.?spec.orValue({})].exists(old,
              [object.?spec.orValue({})].exists(new,
                [old, new].all(side, type(side) == map && size(side) <= 64)
                && [old, new].all(side,
                  side.all(key,
                    !(size(key) > 320 || key.endsWith("LoadBalancer"))
                    || [dyn(old[?key].orValue(null))].exists(old,
                    [dyn(new[?key].orValue(null))].exists(new,
                      old == null
                      || (
                        type(old) == map
                        && type(new) == map
                        && [old.?healthCheckProtocol.orValue(null)].exists(old,
                        [new.?healthCheckProtocol.orValue(null)].exists(new,
                          !([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
                        ))
                      )
                      || !([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
                    ))
                  )
                )
              ))
            )
            || (
              [oldObject.?spec.orValue(null)].exists(old,
              [object.?spec.orValue(null)].exists(new,
                [old, new].all(side, side == null || (type(side) == map && size(side) <= 64))
                ? [old, new].exists(side,
                  side != null
                  && side.exists(key,
                    (size(key) > 320 || key.endsWith("LoadBalancer"))
                    && [dyn(old[?key].orValue(null))].exists(old,
                    [dyn(new[?key].orValue(null))].exists(new,
                    [[old, new].map(it,
                      type(it) == list ? dyn({"": it}) : [it.?loadBalancerType.orValue(null)]
                    )].exists(both,
                      both[0] != both[1] || ["%s".format([both[0]])] != ["%s".format([both[1]])]
                    )))
                  )
                )
                : ([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
              ))
              && ![oldObject.?spec.orValue({})].exists(old,
              [object.?spec.orValue({})].exists(new,
                [old, new].all(side, type(side) == map && size(side) <= 64)
                && [old, new].all(side,
                  side.all(key,
                    !(size(key) > 320 || key.endsWith("LoadBalancer"))
                    || [dyn(old[?key].orValue(null))].exists(old,
                    [dyn(new[?key].orValue(null))].exists(new,
                      old == null
                      || (
                        type(old) == map
                        && type(new) == map
                        && [old.?loadBalancerType.orValue(null)].exists(old,
                        [new.?loadBalancerType.orValue(null)].exists(new,
                          !([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
                        ))
                      )
                      || !([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
                    ))
                  )
                )
              ))
            )
          )
        )
      )

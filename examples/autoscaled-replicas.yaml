# Once the HorizontalPodAutoscaler has scaled a workload, a manifest that still has spec.replicas
# cannot reset the replica count with a client-side or forced apply.
#
# A server-side apply without force, which is Helm 4's default, fails on the conflict before any
# policy is called. kubectl scale still works, and owns the count until the autoscaler next changes
# it. lint reports that as open-scale.
#
# Keep the action revert. With deny, removing spec.replicas from the manifest would be denied too,
# because a client-side apply then resets the count to 1.
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/autoscaled-replicas.yaml \
#     --name autoscaled-replicas --ignore open-scale --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: autoscaled-replicas-revert-any
  labels:
    field-guard/installation: autoscaled-replicas
  annotations:
    field-guard/ignore: open-scale
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: true
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - apps
    apiVersions:
    - "*"
    resources:
    - deployments
    - statefulsets
    operations:
    - UPDATE
  settings:
    role: revert
    rules:
    - name: autoscaled-replicas
      apiGroups:
      - apps
      kinds:
      - Deployment
      - StatefulSet
      ownership:
      - path: spec.replicas
        ownedBy:
        - kube-controller-manager
        - k3s
      action: revert
      message: Take spec.replicas out of the manifest.
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind in ["Deployment", "StatefulSet"]
      && request.kind.group == "apps"
      && request.operation == "UPDATE"
      && (
        type(oldObject.?metadata.orValue(null)) == list
        || type(object.?metadata.orValue(null)) == list
        || (
          [oldObject.?metadata.?managedFields.orValue(null)] != [object.?metadata.?managedFields.orValue(null)]
          && [oldObject.?metadata.?managedFields.orValue(null)].exists(before,
            [object.?metadata.?managedFields.orValue(null)].exists(after,
              type(before) != list
              || type(after) != list
              || size(after) == 0
              || size(before) > 16
              || size(after) > 16
              || (before + after).exists(entry,
                type(entry) != map
                || [entry.?manager, entry.?operation, entry.?subresource, entry.?apiVersion].exists(it,
                  type(it.orValue("")) != string
                )
                || !has(entry.fieldsV1)
                || (
                  entry.?fieldsV1.hasValue()
                  && [dyn(entry.?fieldsV1.value())].exists(set,
                    type(set) != map
                    || size(set) == 0
                    || size(set) > 32
                    || set.exists(name,
                      type(set[name]) != map
                      || (name != "." && (name < "f:" || name >= "f;"))
                    )
                  )
                )
                || (
                  entry.?fieldsV1[?"f:spec"].hasValue()
                  && [dyn(entry.?fieldsV1[?"f:spec"].value())].exists(set,
                    type(set) != map
                    || size(set) == 0
                    || size(set) > 32
                    || set.exists(name,
                      type(set[name]) != map
                      || (name != "." && (name < "f:" || name >= "f;"))
                    )
                  )
                )
              )
              || after.exists(taker,
                taker.?fieldsV1[?"f:spec"][?"f:replicas"].hasValue()
                && before.exists(owner,
                  [owner.?manager] != [taker.?manager]
                  && owner.?manager.orValue("") in ["kube-controller-manager", "k3s"]
                  && owner.?fieldsV1[?"f:spec"][?"f:replicas"].hasValue()
                )
                && !(
                  before.exists(stored,
                    [stored.?manager, stored.?operation, stored.?subresource, stored.?apiVersion, stored.?fieldsV1[?"f:spec"][?"f:replicas"]] == [taker.?manager, taker.?operation, taker.?subresource, taker.?apiVersion, taker.?fieldsV1[?"f:spec"][?"f:replicas"]]
                  )
                )
              )
              || before.exists(owner,
                owner.?manager.orValue("") in ["kube-controller-manager", "k3s"]
                && owner.?fieldsV1[?"f:spec"][?"f:replicas"].hasValue()
                && !(
                  after.exists(kept,
                    [kept.?manager, kept.?operation, kept.?subresource, kept.?apiVersion] == [owner.?manager, owner.?operation, owner.?subresource, owner.?apiVersion]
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
  name: autoscaled-replicas-validate-any
  labels:
    field-guard/installation: autoscaled-replicas
  annotations:
    field-guard/ignore: open-scale
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - apps
    apiVersions:
    - "*"
    resources:
    - deployments
    - statefulsets
    operations:
    - UPDATE
  settings:
    role: validate
    rules:
    - name: autoscaled-replicas
      apiGroups:
      - apps
      kinds:
      - Deployment
      - StatefulSet
      ownership:
      - path: spec.replicas
        ownedBy:
        - kube-controller-manager
        - k3s
      action: revert
      message: Take spec.replicas out of the manifest.
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind in ["Deployment", "StatefulSet"]
      && request.kind.group == "apps"
      && request.operation == "UPDATE"
      && (
        type(oldObject.?metadata.orValue(null)) == list
        || type(object.?metadata.orValue(null)) == list
        || (
          [oldObject.?metadata.?managedFields.orValue(null)] != [object.?metadata.?managedFields.orValue(null)]
          && [oldObject.?metadata.?managedFields.orValue(null)].exists(before,
            [object.?metadata.?managedFields.orValue(null)].exists(after,
              type(before) != list
              || type(after) != list
              || size(after) == 0
              || size(before) > 16
              || size(after) > 16
              || (before + after).exists(entry,
                type(entry) != map
                || [entry.?manager, entry.?operation, entry.?subresource, entry.?apiVersion].exists(it,
                  type(it.orValue("")) != string
                )
                || !has(entry.fieldsV1)
                || (
                  entry.?fieldsV1.hasValue()
                  && [dyn(entry.?fieldsV1.value())].exists(set,
                    type(set) != map
                    || size(set) == 0
                    || size(set) > 32
                    || set.exists(name,
                      type(set[name]) != map
                      || (name != "." && (name < "f:" || name >= "f;"))
                    )
                  )
                )
                || (
                  entry.?fieldsV1[?"f:spec"].hasValue()
                  && [dyn(entry.?fieldsV1[?"f:spec"].value())].exists(set,
                    type(set) != map
                    || size(set) == 0
                    || size(set) > 32
                    || set.exists(name,
                      type(set[name]) != map
                      || (name != "." && (name < "f:" || name >= "f;"))
                    )
                  )
                )
              )
              || after.exists(taker,
                taker.?fieldsV1[?"f:spec"][?"f:replicas"].hasValue()
                && before.exists(owner,
                  [owner.?manager] != [taker.?manager]
                  && owner.?manager.orValue("") in ["kube-controller-manager", "k3s"]
                  && owner.?fieldsV1[?"f:spec"][?"f:replicas"].hasValue()
                )
                && !(
                  before.exists(stored,
                    [stored.?manager, stored.?operation, stored.?subresource, stored.?apiVersion, stored.?fieldsV1[?"f:spec"][?"f:replicas"]] == [taker.?manager, taker.?operation, taker.?subresource, taker.?apiVersion, taker.?fieldsV1[?"f:spec"][?"f:replicas"]]
                  )
                )
              )
              || before.exists(owner,
                owner.?manager.orValue("") in ["kube-controller-manager", "k3s"]
                && owner.?fieldsV1[?"f:spec"][?"f:replicas"].hasValue()
                && !(
                  after.exists(kept,
                    [kept.?manager, kept.?operation, kept.?subresource, kept.?apiVersion] == [owner.?manager, owner.?operation, owner.?subresource, owner.?apiVersion]
                  )
                )
              )
            )
          )
        )
      )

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
      && [oldObject.?metadata.?managedFields.orValue([])].exists(before,
      [object.?metadata.?managedFields.orValue([])].exists(after,
        [before] != [after]
        && (
          [before, after].exists(entries, entries == null || size(entries) == 0 || size(entries) > 16)
          || (before + after).exists(entry,
            entry.?fieldsV1.orValue(null) == null
            || type(entry.?fieldsV1.orValue(null)) == list
            || [entry.?fieldsV1.orValue(null), dyn(entry.?fieldsV1[?"f:spec"].orValue(null))].exists(set,
              set != null
              && (
                type(set) != map
                || size(set) == 0
                || size(set) > 32
                || set.exists(key,
                  type(set[key]) != map || (key != "." && (key < "f:" || key >= "f;"))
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
            && !before.exists(stored,
              [stored.?manager, stored.?operation, stored.?subresource, stored.?apiVersion, stored.?fieldsV1[?"f:spec"][?"f:replicas"]] == [taker.?manager, taker.?operation, taker.?subresource, taker.?apiVersion, taker.?fieldsV1[?"f:spec"][?"f:replicas"]]
            )
          )
          || before.exists(owner,
            owner.?manager.orValue("") in ["kube-controller-manager", "k3s"]
            && owner.?fieldsV1[?"f:spec"][?"f:replicas"].hasValue()
            && !after.exists(kept,
              [kept.?manager, kept.?operation, kept.?subresource, kept.?apiVersion] == [owner.?manager, owner.?operation, owner.?subresource, owner.?apiVersion]
            )
          )
        )
      ))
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
      && [oldObject.?metadata.?managedFields.orValue([])].exists(before,
      [object.?metadata.?managedFields.orValue([])].exists(after,
        [before] != [after]
        && (
          [before, after].exists(entries, entries == null || size(entries) == 0 || size(entries) > 16)
          || (before + after).exists(entry,
            entry.?fieldsV1.orValue(null) == null
            || type(entry.?fieldsV1.orValue(null)) == list
            || [entry.?fieldsV1.orValue(null), dyn(entry.?fieldsV1[?"f:spec"].orValue(null))].exists(set,
              set != null
              && (
                type(set) != map
                || size(set) == 0
                || size(set) > 32
                || set.exists(key,
                  type(set[key]) != map || (key != "." && (key < "f:" || key >= "f;"))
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
            && !before.exists(stored,
              [stored.?manager, stored.?operation, stored.?subresource, stored.?apiVersion, stored.?fieldsV1[?"f:spec"][?"f:replicas"]] == [taker.?manager, taker.?operation, taker.?subresource, taker.?apiVersion, taker.?fieldsV1[?"f:spec"][?"f:replicas"]]
            )
          )
          || before.exists(owner,
            owner.?manager.orValue("") in ["kube-controller-manager", "k3s"]
            && owner.?fieldsV1[?"f:spec"][?"f:replicas"].hasValue()
            && !after.exists(kept,
              [kept.?manager, kept.?operation, kept.?subresource, kept.?apiVersion] == [owner.?manager, owner.?operation, owner.?subresource, owner.?apiVersion]
            )
          )
        )
      ))

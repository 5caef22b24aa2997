# Pulumi can copy live values into its apply, and so become the owner of fields that it was told to
# ignore. These settings revert that takeover, and admit the intended patch. To deny the patch
# instead, delete the "action: revert" lines, and run manifest again.
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/pulumi-ownership.yaml \
#     --name pulumi-ownership --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pulumi-ownership-revert-any
  labels:
    field-guard/installation: pulumi-ownership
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
    - daemonsets
    - deployments
    - statefulsets
    operations:
    - UPDATE
  settings:
    role: revert
    rules:
    - name: kube-proxy
      apiGroups:
      - apps
      kinds:
      - DaemonSet
      namespaces:
      - kube-system
      names:
      - kube-proxy
      ownership:
      - path: spec
        takenBy:
        - pulumi-kubernetes*
        - pulumi-resource-kubernetes*
      mutable:
      - spec.template.spec.containers[name=*].image
      action: revert
      message: Patch only the image.
    - name: released-images
      apiGroups:
      - apps
      kinds:
      - DaemonSet
      - Deployment
      - StatefulSet
      ownership:
      - path: spec.template.spec.containers[name=*].image
        ownedBy:
        - release-pipeline
        takenBy:
        - pulumi-kubernetes*
        - pulumi-resource-kubernetes*
      action: revert
      message: The release pipeline sets images.
  matchConditions:
  - name: field-guard/filter
    expression: |-
      [(object == null ? oldObject : object).?metadata.?name.orValue("")].exists(name,
        name == null
        || (
          request.kind.kind == "DaemonSet"
          && request.kind.group == "apps"
          && request.?namespace.orValue("") == "kube-system"
          && name in ["", "kube-proxy"]
          && request.operation == "UPDATE"
          && [oldObject.?metadata.?managedFields.orValue([])].exists(before,
          [object.?metadata.?managedFields.orValue([])].exists(after,
            [before] != [after]
            && (
              [before, after].exists(entries,
                entries == null || size(entries) == 0 || size(entries) > 16
              )
              || (before + after).exists(entry,
                entry.?fieldsV1.orValue(null) == null
                || [entry.?fieldsV1.orValue(null)].exists(set,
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
                (
                  size(taker.?manager.orValue("")) > 320
                  || taker.?manager.orValue("").startsWith("pulumi-kubernetes")
                  || taker.?manager.orValue("").startsWith("pulumi-resource-kubernetes")
                )
                && taker.?fieldsV1[?"f:spec"].hasValue()
                && before.exists(owner,
                  [owner.?manager] != [taker.?manager] && owner.?fieldsV1[?"f:spec"].hasValue()
                )
                && !before.exists(stored,
                  [stored.?manager, stored.?operation, stored.?subresource, stored.?apiVersion, stored.?fieldsV1[?"f:spec"]] == [taker.?manager, taker.?operation, taker.?subresource, taker.?apiVersion, taker.?fieldsV1[?"f:spec"]]
                )
              )
              || (
                (
                  size(request.?options.?fieldManager.orValue("")) > 320
                  || request.?options.?fieldManager.orValue("").startsWith("pulumi-kubernetes")
                  || request.?options.?fieldManager.orValue("").startsWith("pulumi-resource-kubernetes")
                )
                && before.exists(owner,
                  owner.?fieldsV1[?"f:spec"].hasValue()
                  && !after.exists(kept,
                    [kept.?manager, kept.?operation, kept.?subresource, kept.?apiVersion] == [owner.?manager, owner.?operation, owner.?subresource, owner.?apiVersion]
                  )
                )
              )
            )
          ))
        )
        || (
          request.kind.kind in ["DaemonSet", "Deployment", "StatefulSet"]
          && request.kind.group == "apps"
          && request.operation == "UPDATE"
          && [oldObject.?metadata.?managedFields.orValue([])].exists(before,
          [object.?metadata.?managedFields.orValue([])].exists(after,
            [before] != [after]
            && (
              [before, after].exists(entries,
                entries == null || size(entries) == 0 || size(entries) > 16
              )
              || (before + after).exists(entry,
                entry.?fieldsV1.orValue(null) == null
                || type(entry.?fieldsV1.orValue(null)) == list
                || type(dyn(entry.?fieldsV1[?"f:spec"].orValue(null))) == list
                || type(dyn(entry.?fieldsV1[?"f:spec"][?"f:template"].orValue(null))) == list
                || [
                  entry.?fieldsV1.orValue(null), dyn(entry.?fieldsV1[?"f:spec"].orValue(null)),
                  dyn(entry.?fieldsV1[?"f:spec"][?"f:template"].orValue(null)),
                  dyn(entry.?fieldsV1[?"f:spec"][?"f:template"][?"f:spec"].orValue(null))
                ].exists(set,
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
                (
                  size(taker.?manager.orValue("")) > 320
                  || taker.?manager.orValue("").startsWith("pulumi-kubernetes")
                  || taker.?manager.orValue("").startsWith("pulumi-resource-kubernetes")
                )
                && taker.?fieldsV1[?"f:spec"][?"f:template"][?"f:spec"][?"f:containers"].hasValue()
                && before.exists(owner,
                  [owner.?manager] != [taker.?manager]
                  && owner.?manager.orValue("") == "release-pipeline"
                  && owner.?fieldsV1[?"f:spec"][?"f:template"][?"f:spec"][?"f:containers"].hasValue()
                )
                && !before.exists(stored,
                  [stored.?manager, stored.?operation, stored.?subresource, stored.?apiVersion, stored.?fieldsV1[?"f:spec"][?"f:template"][?"f:spec"][?"f:containers"]] == [taker.?manager, taker.?operation, taker.?subresource, taker.?apiVersion, taker.?fieldsV1[?"f:spec"][?"f:template"][?"f:spec"][?"f:containers"]]
                )
              )
              || (
                (
                  size(request.?options.?fieldManager.orValue("")) > 320
                  || request.?options.?fieldManager.orValue("").startsWith("pulumi-kubernetes")
                  || request.?options.?fieldManager.orValue("").startsWith("pulumi-resource-kubernetes")
                )
                && before.exists(owner,
                  owner.?manager.orValue("") == "release-pipeline"
                  && owner.?fieldsV1[?"f:spec"][?"f:template"][?"f:spec"][?"f:containers"].hasValue()
                  && !after.exists(kept,
                    [kept.?manager, kept.?operation, kept.?subresource, kept.?apiVersion] == [owner.?manager, owner.?operation, owner.?subresource, owner.?apiVersion]
                  )
                )
              )
            )
          ))
        )
      )
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: pulumi-ownership-validate-any
  labels:
    field-guard/installation: pulumi-ownership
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
    - daemonsets
    - deployments
    - statefulsets
    operations:
    - UPDATE
  settings:
    role: validate
    rules:
    - name: kube-proxy
      apiGroups:
      - apps
      kinds:
      - DaemonSet
      namespaces:
      - kube-system
      names:
      - kube-proxy
      ownership:
      - path: spec
        takenBy:
        - pulumi-kubernetes*
        - pulumi-resource-kubernetes*
      mutable:
      - spec.template.spec.containers[name=*].image
      action: revert
      message: Patch only the image.
    - name: released-images
      apiGroups:
      - apps
      kinds:
      - DaemonSet
      - Deployment
      - StatefulSet
      ownership:
      - path: spec.template.spec.containers[name=*].image
        ownedBy:
        - release-pipeline
        takenBy:
        - pulumi-kubernetes*
        - pulumi-resource-kubernetes*
      action: revert
      message: The release pipeline sets images.
  matchConditions:
  - name: field-guard/filter
    expression: |-
      [(object == null ? oldObject : object).?metadata.?name.orValue("")].exists(name,
        name == null
        || (
          request.kind.kind == "DaemonSet"
          && request.kind.group == "apps"
          && request.?namespace.orValue("") == "kube-system"
          && name in ["", "kube-proxy"]
          && request.operation == "UPDATE"
          && [oldObject.?metadata.?managedFields.orValue([])].exists(before,
          [object.?metadata.?managedFields.orValue([])].exists(after,
            [before] != [after]
            && (
              [before, after].exists(entries,
                entries == null || size(entries) == 0 || size(entries) > 16
              )
              || (before + after).exists(entry,
                entry.?fieldsV1.orValue(null) == null
                || [entry.?fieldsV1.orValue(null)].exists(set,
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
                (
                  size(taker.?manager.orValue("")) > 320
                  || taker.?manager.orValue("").startsWith("pulumi-kubernetes")
                  || taker.?manager.orValue("").startsWith("pulumi-resource-kubernetes")
                )
                && taker.?fieldsV1[?"f:spec"].hasValue()
                && before.exists(owner,
                  [owner.?manager] != [taker.?manager] && owner.?fieldsV1[?"f:spec"].hasValue()
                )
                && !before.exists(stored,
                  [stored.?manager, stored.?operation, stored.?subresource, stored.?apiVersion, stored.?fieldsV1[?"f:spec"]] == [taker.?manager, taker.?operation, taker.?subresource, taker.?apiVersion, taker.?fieldsV1[?"f:spec"]]
                )
              )
              || (
                (
                  size(request.?options.?fieldManager.orValue("")) > 320
                  || request.?options.?fieldManager.orValue("").startsWith("pulumi-kubernetes")
                  || request.?options.?fieldManager.orValue("").startsWith("pulumi-resource-kubernetes")
                )
                && before.exists(owner,
                  owner.?fieldsV1[?"f:spec"].hasValue()
                  && !after.exists(kept,
                    [kept.?manager, kept.?operation, kept.?subresource, kept.?apiVersion] == [owner.?manager, owner.?operation, owner.?subresource, owner.?apiVersion]
                  )
                )
              )
            )
          ))
        )
        || (
          request.kind.kind in ["DaemonSet", "Deployment", "StatefulSet"]
          && request.kind.group == "apps"
          && request.operation == "UPDATE"
          && [oldObject.?metadata.?managedFields.orValue([])].exists(before,
          [object.?metadata.?managedFields.orValue([])].exists(after,
            [before] != [after]
            && (
              [before, after].exists(entries,
                entries == null || size(entries) == 0 || size(entries) > 16
              )
              || (before + after).exists(entry,
                entry.?fieldsV1.orValue(null) == null
                || type(entry.?fieldsV1.orValue(null)) == list
                || type(dyn(entry.?fieldsV1[?"f:spec"].orValue(null))) == list
                || type(dyn(entry.?fieldsV1[?"f:spec"][?"f:template"].orValue(null))) == list
                || [
                  entry.?fieldsV1.orValue(null), dyn(entry.?fieldsV1[?"f:spec"].orValue(null)),
                  dyn(entry.?fieldsV1[?"f:spec"][?"f:template"].orValue(null)),
                  dyn(entry.?fieldsV1[?"f:spec"][?"f:template"][?"f:spec"].orValue(null))
                ].exists(set,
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
                (
                  size(taker.?manager.orValue("")) > 320
                  || taker.?manager.orValue("").startsWith("pulumi-kubernetes")
                  || taker.?manager.orValue("").startsWith("pulumi-resource-kubernetes")
                )
                && taker.?fieldsV1[?"f:spec"][?"f:template"][?"f:spec"][?"f:containers"].hasValue()
                && before.exists(owner,
                  [owner.?manager] != [taker.?manager]
                  && owner.?manager.orValue("") == "release-pipeline"
                  && owner.?fieldsV1[?"f:spec"][?"f:template"][?"f:spec"][?"f:containers"].hasValue()
                )
                && !before.exists(stored,
                  [stored.?manager, stored.?operation, stored.?subresource, stored.?apiVersion, stored.?fieldsV1[?"f:spec"][?"f:template"][?"f:spec"][?"f:containers"]] == [taker.?manager, taker.?operation, taker.?subresource, taker.?apiVersion, taker.?fieldsV1[?"f:spec"][?"f:template"][?"f:spec"][?"f:containers"]]
                )
              )
              || (
                (
                  size(request.?options.?fieldManager.orValue("")) > 320
                  || request.?options.?fieldManager.orValue("").startsWith("pulumi-kubernetes")
                  || request.?options.?fieldManager.orValue("").startsWith("pulumi-resource-kubernetes")
                )
                && before.exists(owner,
                  owner.?manager.orValue("") == "release-pipeline"
                  && owner.?fieldsV1[?"f:spec"][?"f:template"][?"f:spec"][?"f:containers"].hasValue()
                  && !after.exists(kept,
                    [kept.?manager, kept.?operation, kept.?subresource, kept.?apiVersion] == [owner.?manager, owner.?operation, owner.?subresource, owner.?apiVersion]
                  )
                )
              )
            )
          ))
        )
      )

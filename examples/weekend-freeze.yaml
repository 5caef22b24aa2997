# From Friday 18:00 until Monday 06:00, nothing is rolled out or deleted in the namespaces prod-*.
# Workloads can still be scaled and restarted, and a dry-run only gets a warning.
#
# The times are in UTC+1. There are no named time zones, so change utcOffset when the clocks change.
#
# Members of the group sre can override the freeze for four hours, by breaking the glass:
#   kubectl annotate --overwrite KIND NAME example.com/break-glass=REASON \
#     example.com/break-glass-opened=$(date -u +%FT%TZ)
#
# Generated. To change it, edit the settings and run this with your own module's address:
#   field-guard manifest settings/weekend-freeze.yaml \
#     --name weekend-freeze --module registry://registry.example.com/field-guard:v0.1.0
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: weekend-freeze-validate-any-namespaces
  labels:
    field-guard/installation: weekend-freeze
spec:
  module: registry://registry.example.com/field-guard:v0.1.0
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - "*"
    resources:
    - namespaces
    operations:
    - DELETE
  settings:
    rules:
    - name: weekend-namespaces
      apiGroups:
      - ""
      kinds:
      - Namespace
      namespaces:
      - prod-*
      during:
      - days:
        - Fri
        from: "18:00"
        utcOffset: +01:00
      - days:
        - Sat
        - Sun
        utcOffset: +01:00
      - days:
        - Mon
        until: 06:00
        utcOffset: +01:00
      denyDelete: true
      message: Production is frozen from Friday 18:00 until Monday 06:00 (UTC+1).
    exceptions:
    - name: dry-run
      dryRun: true
      action: warn
    - name: break-glass
      groups:
      - sre
      annotations:
        example.com/break-glass: "*"
      during:
      - fromAnnotation: example.com/break-glass-opened
        for: 4h
      action: warn
  matchConditions:
  - name: field-guard/filter
    expression: |-
      [(object == null ? oldObject : object).?metadata.?name.orValue("")].exists(name,
        name == null
        || (
          request.kind.kind == "Namespace"
          && request.kind.group == ""
          && (
            (request.kind.kind == "Namespace" && request.kind.group == "")
            ? (size(name) > 320 || name == "" || name.startsWith("prod-"))
            : request.?namespace.orValue("").startsWith("prod-")
          )
          && request.operation == "DELETE"
          && oldObject.?metadata.?deletionTimestamp.orValue(null) == null
        )
      )
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: weekend-freeze-validate-any
  labels:
    field-guard/installation: weekend-freeze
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
    - DELETE
  settings:
    rules:
    - name: weekend-workloads
      apiGroups:
      - apps
      kinds:
      - Deployment
      - StatefulSet
      - DaemonSet
      namespaces:
      - prod-*
      during:
      - days:
        - Fri
        from: "18:00"
        utcOffset: +01:00
      - days:
        - Sat
        - Sun
        utcOffset: +01:00
      - days:
        - Mon
        until: 06:00
        utcOffset: +01:00
      createOnly:
      - spec.template
      mutable:
      - spec.template.metadata.annotations["kubectl.kubernetes.io/restartedAt"]
      denyDelete: true
      message: Production is frozen from Friday 18:00 until Monday 06:00 (UTC+1).
    exceptions:
    - name: dry-run
      dryRun: true
      action: warn
    - name: break-glass
      groups:
      - sre
      annotations:
        example.com/break-glass: "*"
      during:
      - fromAnnotation: example.com/break-glass-opened
        for: 4h
      action: warn
  matchConditions:
  - name: field-guard/filter
    expression: |-
      request.kind.kind in ["Deployment", "StatefulSet", "DaemonSet"]
      && request.kind.group == "apps"
      && request.?namespace.orValue("").startsWith("prod-")
      && (
        (
          request.operation == "UPDATE"
          && [oldObject.?spec.?template.orValue(null)].exists(old,
          [object.?spec.?template.orValue(null)].exists(new,
            ([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
            && (
              [old.?metadata.orValue(null)].exists(old,
              [new.?metadata.orValue(null)].exists(new,
                ([old] != [new] || ["%s".format([old])] != ["%s".format([new])])
                && (
                  [old.?annotations.orValue(null)].exists(old,
                  [new.?annotations.orValue(null)].exists(new,
                    [old] != [new]
                    && (
                      ![old, new].all(side, side == null || size(side) <= 64)
                      || [old, new].exists(side,
                        side != null
                        && side.exists(key,
                          key != "kubectl.kubernetes.io/restartedAt"
                          && [dyn(old[?key].orValue(null))].exists(old,
                          [dyn(new[?key].orValue(null))].exists(new,
                            [old] != [new]
                          ))
                        )
                      )
                    )
                  ))
                  || [old, new].exists(side,
                    side != null
                    && side.exists(key,
                      key != "annotations"
                      && [dyn(old[?key].orValue(null))].exists(old,
                      [dyn(new[?key].orValue(null))].exists(new,
                        [old] != [new] || ["%s".format([old])] != ["%s".format([new])]
                      ))
                    )
                  )
                )
              ))
              || [old, new].exists(side,
                side != null
                && side.exists(key,
                  key != "metadata"
                  && [dyn(old[?key].orValue(null))].exists(old,
                  [dyn(new[?key].orValue(null))].exists(new,
                    [old] != [new] || ["%s".format([old])] != ["%s".format([new])]
                  ))
                )
              )
            )
          ))
        )
        || (request.operation == "DELETE" && oldObject.?metadata.?deletionTimestamp.orValue(null) == null)
      )

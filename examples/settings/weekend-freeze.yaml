# From Friday 18:00 until Monday 06:00, nothing is rolled out or deleted in the namespaces prod-*.
# Workloads can still be scaled and restarted, and a dry-run only gets a warning.
#
# The times are in UTC+1. There are no named time zones, so change utcOffset when the clocks change.
#
# Members of the group sre can override the freeze for four hours, by breaking the glass:
#   kubectl annotate --overwrite KIND NAME example.com/break-glass=REASON \
#     example.com/break-glass-opened=$(date -u +%FT%TZ)
rules:
  - name: weekend-workloads
    apiGroups: [apps]
    kinds: [Deployment, StatefulSet, DaemonSet]
    namespaces: &production ["prod-*"]
    during: &weekend
      - {days: [Fri], from: "18:00", utcOffset: "+01:00"}
      - {days: [Sat, Sun], utcOffset: "+01:00"}
      - {days: [Mon], until: "06:00", utcOffset: "+01:00"}
    createOnly: [spec.template]
    mutable: ['spec.template.metadata.annotations["kubectl.kubernetes.io/restartedAt"]']
    denyDelete: true
    message: &remedy Production is frozen from Friday 18:00 until Monday 06:00 (UTC+1).
  # Otherwise everything but the workloads would be deleted, and the Namespace would be stuck.
  - name: weekend-namespaces
    apiGroups: [""]
    kinds: [Namespace]
    namespaces: *production
    during: *weekend
    denyDelete: true
    message: *remedy
exceptions:
  # Diffs and previews keep working, and say what would be denied.
  - name: dry-run
    dryRun: true
    action: warn
  - name: break-glass
    groups: [sre]
    annotations: {example.com/break-glass: "*"}
    during: [{fromAnnotation: example.com/break-glass-opened, for: 4h}]
    action: warn

# A Namespace's owner and cost-centre labels can be set once, and then cannot change. Members of the
# group sre can override that for four hours, by breaking the glass, which the audit log records:
#   kubectl annotate --overwrite namespace NAME example.com/break-glass=REASON \
#     example.com/break-glass-opened=$(date -u +%FT%TZ)
rules:
  - name: frozen-labels
    apiGroups: [""]
    kinds: [Namespace]
    createOnly:
      - path:
          - metadata.labels["example.com/owner"]
          - metadata.labels["example.com/cost-centre"]
        allow: [set]
    message: Ask the platform team to move the namespace.
    exceptions:
      - name: break-glass
        groups: [sre]
        annotations: {example.com/break-glass: "*"}
        during: [{fromAnnotation: example.com/break-glass-opened, for: 4h}]
        action: warn

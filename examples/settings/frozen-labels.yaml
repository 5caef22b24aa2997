# A Namespace's owner and cost-centre labels can be set once, and then cannot change. Members of the
# group sre can override that with a break-glass annotation, which the audit log records.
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
        action: warn

# A Namespace's owner and cost centre can be labelled once, and then stay. Members of the group sre
# can break the glass with an annotation, which the audit log records.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: frozen-labels
spec:
  module: registry://registry.example.com/field-guard:v0.1.0 # replace with your copy's address
  mutating: false
  backgroundAudit: false
  matchPolicy: Equivalent
  rules:
    # A Namespace's labels can be written through its subresources too.
    - apiGroups: [""]
      apiVersions: ["*"]
      resources: [namespaces, namespaces/finalize, namespaces/status]
      operations: [UPDATE]
  settings:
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

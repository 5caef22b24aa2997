# v1alpha1 is not served. Only v1 has spec.zone, and only v1beta1 lacks the status subresource.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig: {service: {namespace: widgets, name: converter}}
  versions:
    - name: v1alpha1
      served: false
      storage: false
      schema: &older
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {size: {type: integer}, region: {type: string}}}
            status: &status {type: object, properties: {id: {type: string}}}
    - {name: v1beta1, served: true, storage: false, schema: *older}
    - name: v1
      served: true
      storage: true
      subresources: {status: {}, scale: {specReplicasPath: .spec.size}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {size: {type: integer}, zone: {type: string}}}
            status: *status

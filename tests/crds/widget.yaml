apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}
                disk: {type: string}
                zones: {type: array, items: {type: string}}
                parts:
                  type: array
                  items:
                    type: object
                    properties: {id: {type: string}, colour: {type: string}}
                options: {type: object, additionalProperties: {type: string}}
            status:
              type: object
              properties: {address: {type: string}, phase: {type: string}, size: {type: integer}}

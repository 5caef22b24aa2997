# A kind with every sort of list and map that an apply treats differently.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sprockets.apply.example.com}
spec:
  group: apply.example.com
  scope: Namespaced
  names: {kind: Sprocket, plural: sprockets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}
                tier: {type: string, default: basic}
                comment: {type: string, nullable: true}
                limits:
                  type: object
                  default: {cpu: 1}
                  properties: {cpu: {type: integer}, memory: {type: integer, default: 1}}
                backup:
                  type: object
                  properties: {schedule: {type: string}, keep: {type: integer, default: 3}}
                granularMap: {type: object, additionalProperties: {type: string}}
                mapOfStructs:
                  type: object
                  additionalProperties:
                    type: object
                    properties: {size: {type: integer}, zone: {type: string}}
                atomicMap: {type: object, x-kubernetes-map-type: atomic, additionalProperties: {type: string}}
                atomicStruct:
                  type: object
                  x-kubernetes-map-type: atomic
                  properties: {name: {type: string}, kind: {type: string, default: ConfigMap}}
                atomicList:
                  type: array
                  items:
                    type: object
                    properties: {name: {type: string}, weight: {type: integer, default: 1}}
                set: {type: array, x-kubernetes-list-type: set, items: {type: string}}
                ports:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [port, protocol]
                  items:
                    type: object
                    required: [port]
                    properties:
                      port: {type: integer}
                      protocol: {type: string, default: TCP}
                      name: {type: string}
                      hosts: {type: array, x-kubernetes-list-type: set, items: {type: string}}
                freeForm: {type: object, x-kubernetes-preserve-unknown-fields: true}
                embedded:
                  type: object
                  x-kubernetes-embedded-resource: true
                  x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              properties:
                phase: {type: string}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type]
                    properties: {type: {type: string}, status: {type: string}}

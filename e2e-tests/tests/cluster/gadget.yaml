# A kind with two served versions, after one that is no longer served and has no status subresource.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gadgets.versions.example.com
spec:
  group: versions.example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
    - name: v1alpha1
      served: false
      storage: false
      schema: &schema
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties: {disk: {type: string}, zone: {type: string}, note: {type: string}}
            status:
              type: object
              properties: {id: {type: string}}
    - name: v1beta1
      served: true
      storage: false
      subresources: {status: {}}
      schema: *schema
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema: *schema

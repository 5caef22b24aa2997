# Just enough of the operators' kinds for the tests. These are not the upstream CRDs: with no conversion
# webhook, every version of a kind has the fields of all of them.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: virtualmachines.vmoperator.vmware.com
spec:
  group: vmoperator.vmware.com
  scope: Namespaced
  names: {kind: VirtualMachine, plural: virtualmachines}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema: &virtual-machine
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                affinity: {type: object, x-kubernetes-preserve-unknown-fields: true}
                biosUUID: {type: string}
                className: {type: string}
                image: {type: object, properties: {kind: {type: string}, name: {type: string}}}
                imageName: {type: string}
                instanceUUID: {type: string}
                minHardwareVersion: {type: integer}
                powerState: {type: string}
                reserved: {type: object, properties: {resourcePolicyName: {type: string}}}
                resourcePolicyName: {type: string}
                storageClass: {type: string}
    - {name: v1alpha3, served: true, storage: false, schema: *virtual-machine}
    - {name: v1alpha4, served: true, storage: false, schema: *virtual-machine}
    - {name: v1alpha5, served: true, storage: false, schema: *virtual-machine}
    - {name: v1alpha6, served: true, storage: false, schema: *virtual-machine}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterbootstraps.run.tanzu.vmware.com
spec:
  group: run.tanzu.vmware.com
  scope: Namespaced
  names: {kind: ClusterBootstrap, plural: clusterbootstraps}
  versions:
    - name: v1alpha3
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                cni: &slot
                  type: object
                  properties:
                    refName: {type: string}
                    valuesFrom:
                      type: object
                      properties:
                        secretRef: {type: string}
                        providerRef:
                          type: object
                          properties: {apiGroup: {type: string}, kind: {type: string}, name: {type: string}}
                cpi: *slot
                csi: *slot
                kapp: *slot
                additionalPackages: {type: array, items: *slot}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kappcontrollerconfigs.run.tanzu.vmware.com
spec:
  group: run.tanzu.vmware.com
  scope: Namespaced
  names: {kind: KappControllerConfig, plural: kappcontrollerconfigs}
  versions:
    - name: v1alpha3
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackmachines.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: OpenStackMachine, plural: openstackmachines}
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema: &openstack-machine
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                flavor: {type: string}
                ports:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      macAddress: {type: string}
                      valueSpecs:
                        type: array
                        items:
                          type: object
                          properties: {name: {type: string}, key: {type: string}, value: {type: string}}
    - {name: v1beta2, served: true, storage: false, schema: *openstack-machine}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cloudscalemachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: CloudscaleMachineTemplate, plural: cloudscalemachinetemplates}
  versions:
    - name: v1beta2
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                template:
                  type: object
                  properties:
                    spec:
                      type: object
                      properties:
                        flavor: {type: string}
                        image: {type: string}
                        tags: {type: object, additionalProperties: {type: string}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackservers.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: OpenStackServer, plural: openstackservers}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                ports:
                  type: array
                  items:
                    type: object
                    # Like any one release, it has only one of the two names for port security.
                    properties:
                      adminStateUp: {type: boolean}
                      allowedAddressPairs: &list {type: array, items: {type: object}}
                      enablePortSecurity: {type: boolean}
                      fixedIPs: *list
                      hostID: {type: string}
                      macAddress: {type: string}
                      profile: {type: object}
                      propagateUplinkStatus: {type: boolean}
                      securityGroups: *list
                      vnicType: {type: string}
                      valueSpecs:
                        type: array
                        items:
                          type: object
                          properties: {name: {type: string}, key: {type: string}, value: {type: string}}

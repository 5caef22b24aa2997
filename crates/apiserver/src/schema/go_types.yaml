# What Kubernetes' Go types say about their fields, and k8s-openapi's schemas do not.
#
# An entry is named by the end of a type's full name, and a type gets every entry that matches.
# Unless it is listed, a field that the schema requires is always encoded. Any other is omitted when
# it is empty or, if it is a struct, a quantity or an int-or-string, is a pointer.
#
#   pointers       keep false, 0, "" and {}, and are omitted only when they are unset
#   alwaysEncoded  get their zero value when they are unset
#   omitEmpty      are omitted when they are empty, although the schema requires them
#   defaults       replace an unset value, and an empty one unless the field is a pointer. Defaults
#                  that depend on other fields are in storage/builtin/defaults.
#   mergeKeys      identify a list's items in any apply; [] is a set. A strategic merge patch uses
#                  only the first key. Lists inside an atomic list are left out.
#   listKeys       the same, for a list that only a server-side apply merges. Other lists are atomic.
#   retainKeys     lose the fields that a strategic merge patch does not name; for a list, its items do
#   replace        are replaced by a strategic merge patch
#   atomic         are owned as a whole, like every label selector; for a list, its items are

APIService:
  alwaysEncoded: [spec]
APIServiceStatus:
  mergeKeys: {conditions: [type]}
AllocatedDeviceStatus:
  listKeys: {conditions: [type]}
AllocationResult:
  atomic: [nodeSelector]
AppArmorProfile:
  pointers: [localhostProfile]
AzureDiskVolumeSource:
  pointers: [cachingMode, fsType, kind, readOnly]
  defaults: {cachingMode: ReadWrite, fsType: ext4, kind: Shared, readOnly: false}
AzureFilePersistentVolumeSource:
  pointers: [secretNamespace]
BasicDevice:
  pointers: [allNodes, allowMultipleAllocations, bindsToNode, nodeName]
  atomic: [nodeSelector]
Binding:
  atomic: [target]
CSIDriverSpec:
  pointers: [attachRequired, fsGroupPolicy, nodeAllocatableUpdatePeriodSeconds, podInfoOnMount,
    preventPodSchedulingIfMissing, requiresRepublish, seLinuxMount, serviceAccountTokenInSecrets,
    storageCapacity]
  defaults:
    attachRequired: true
    fsGroupPolicy: ReadWriteOnceWithFSType
    podInfoOnMount: false
    requiresRepublish: false
    seLinuxMount: false
    storageCapacity: false
    volumeLifecycleModes: [Persistent]
  listKeys: {volumeLifecycleModes: []}
CSINodeSpec:
  mergeKeys: {drivers: [name]}
CSIPersistentVolumeSource:
  atomic: [controllerExpandSecretRef, controllerPublishSecretRef, nodeExpandSecretRef,
    nodePublishSecretRef, nodeStageSecretRef]
CSIVolumeSource:
  pointers: [fsType, readOnly]
  atomic: [nodePublishSecretRef]
CapacityRequestPolicyRange:
  pointers: [min]
CephFSPersistentVolumeSource:
  atomic: [secretRef]
CephFSVolumeSource:
  atomic: [secretRef]
CertificateSigningRequestSpec:
  pointers: [expirationSeconds]
CertificateSigningRequestStatus:
  listKeys: {conditions: [type]}
CinderPersistentVolumeSource:
  atomic: [secretRef]
CinderVolumeSource:
  atomic: [secretRef]
ClientIPConfig:
  pointers: [timeoutSeconds]
ClusterRoleBinding:
  atomic: [roleRef]
ClusterTrustBundleProjection:
  pointers: [name, optional, signerName]
ConfigMap:
  pointers: [immutable]
ConfigMapEnvSource:
  pointers: [optional]
  omitEmpty: [name]
ConfigMapKeySelector:
  pointers: [optional]
  omitEmpty: [name]
ConfigMapProjection:
  pointers: [optional]
  omitEmpty: [name]
ConfigMapVolumeSource:
  pointers: [defaultMode, optional]
  omitEmpty: [name]
  defaults: {defaultMode: 420}
Container:
  pointers: [restartPolicy]
  alwaysEncoded: [resources]
  defaults: {terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
  mergeKeys:
    env: [name]
    ports: [containerPort, protocol]
    volumeDevices: [devicePath]
    volumeMounts: [mountPath]
ContainerPort:
  defaults: {protocol: TCP}
ContainerRestartRule:
  omitEmpty: [action]
ContainerRestartRuleOnExitCodes:
  omitEmpty: [operator]
CronJobSpec:
  pointers: [failedJobsHistoryLimit, startingDeadlineSeconds, successfulJobsHistoryLimit, suspend,
    timeZone]
  defaults:
    concurrencyPolicy: Allow
    failedJobsHistoryLimit: 1
    successfulJobsHistoryLimit: 3
    suspend: false
CustomResourceDefinitionSpec:
  defaults: {conversion: {strategy: None}}
CustomResourceDefinitionStatus:
  listKeys: {conditions: [type]}
CustomResourceDefinitionVersion:
  pointers: [deprecationWarning]
CustomResourceSubresourceScale:
  pointers: [labelSelectorPath]
DaemonSet:
  alwaysEncoded: [spec]
DaemonSetSpec:
  pointers: [revisionHistoryLimit, selector]
  alwaysEncoded: [updateStrategy]
  defaults: {revisionHistoryLimit: 10}
DaemonSetStatus:
  mergeKeys: {conditions: [type]}
DaemonSetUpdateStrategy:
  defaults: {type: RollingUpdate}
Deployment:
  alwaysEncoded: [spec]
DeploymentSpec:
  pointers: [progressDeadlineSeconds, replicas, revisionHistoryLimit, selector]
  alwaysEncoded: [strategy]
  defaults: {progressDeadlineSeconds: 600, replicas: 1, revisionHistoryLimit: 10}
  retainKeys: [strategy]
DeploymentStatus:
  mergeKeys: {conditions: [type]}
DeploymentStrategy:
  defaults: {type: RollingUpdate}
Device:
  pointers: [allNodes, allowMultipleAllocations, bindsToNode, nodeName]
  atomic: [nodeSelector]
DeviceAttribute:
  pointers: [bool, int, string, version]
DeviceClassSpec:
  pointers: [extendedResourceName]
DeviceConstraint:
  pointers: [distinctAttribute, matchAttribute]
DeviceRequest:
  pointers: [adminAccess]
  alwaysEncoded: [deviceClassName]
DeviceTaintSelector:
  pointers: [device, driver, pool]
DeviceToleration:
  pointers: [tolerationSeconds]
  defaults: {operator: Equal}
DownwardAPIVolumeFile:
  pointers: [mode]
  atomic: [fieldRef, resourceFieldRef]
DownwardAPIVolumeSource:
  pointers: [defaultMode]
  defaults: {defaultMode: 420}
Endpoint:
  pointers: [hostname, nodeName, zone]
  alwaysEncoded: [conditions]
  atomic: [targetRef]
EndpointAddress:
  pointers: [nodeName]
  atomic: [targetRef]
EndpointConditions:
  pointers: [ready, serving, terminating]
EndpointPort:
  pointers: [appProtocol]
  defaults: {protocol: TCP}
discovery.v1.EndpointPort:
  pointers: [name, port, protocol]
  defaults: {name: ""}
EnvVarSource:
  atomic: [configMapKeyRef, fieldRef, fileKeyRef, resourceFieldRef, secretKeyRef]
EphemeralContainer:
  pointers: [restartPolicy]
  alwaysEncoded: [resources]
  defaults: {terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
  mergeKeys:
    env: [name]
    ports: [containerPort, protocol]
    volumeDevices: [devicePath]
    volumeMounts: [mountPath]
Event:
  alwaysEncoded: [deprecatedSource, regarding, reportingComponent, source]
  atomic: [involvedObject, regarding, related]
core.v1.Event:
  alwaysEncoded: [reportingInstance]
ExactDeviceRequest:
  pointers: [adminAccess]
ExemptPriorityLevelConfiguration:
  pointers: [lendablePercent, nominalConcurrencyShares]
  defaults: {lendablePercent: 0, nominalConcurrencyShares: 0}
FCVolumeSource:
  pointers: [lun]
FileKeySelector:
  pointers: [optional]
  defaults: {optional: false}
FlexPersistentVolumeSource:
  atomic: [secretRef]
FlexVolumeSource:
  atomic: [secretRef]
FlowSchema:
  alwaysEncoded: [spec]
FlowSchemaSpec:
  alwaysEncoded: [matchingPrecedence]
  defaults: {matchingPrecedence: 1000}
FlowSchemaStatus:
  mergeKeys: {conditions: [type]}
GRPCAction:
  pointers: [service]
  defaults: {service: ""}
GlusterfsPersistentVolumeSource:
  pointers: [endpointsNamespace]
HPAScalingRules:
  pointers: [selectPolicy, stabilizationWindowSeconds]
HTTPGetAction:
  defaults: {path: /, scheme: HTTP}
HTTPIngressPath:
  pointers: [pathType]
HorizontalPodAutoscalerSpec:
  pointers: [minReplicas, targetCPUUtilizationPercentage]
  defaults: {minReplicas: 1}
autoscaling.v1.HorizontalPodAutoscalerSpec:
  atomic: [scaleTargetRef]
autoscaling.v2.HorizontalPodAutoscalerSpec:
  defaults:
    metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
autoscaling.v2.HorizontalPodAutoscalerStatus:
  mergeKeys: {conditions: [type]}
HostPathVolumeSource:
  pointers: [type]
  defaults: {type: ""}
IPAddressSpec:
  pointers: [parentRef]
ISCSIPersistentVolumeSource:
  pointers: [initiatorName]
  defaults: {iscsiInterface: default}
  atomic: [secretRef]
ISCSIVolumeSource:
  pointers: [initiatorName]
  defaults: {iscsiInterface: default}
  atomic: [secretRef]
Ingress:
  alwaysEncoded: [spec]
IngressBackend:
  atomic: [resource]
IngressClass:
  alwaysEncoded: [spec]
IngressClassParametersReference:
  pointers: [apiGroup, namespace, scope]
  defaults: {scope: Cluster}
IngressServiceBackend:
  alwaysEncoded: [port]
  atomic: [port]
IngressSpec:
  pointers: [ingressClassName]
JSONSchemaProps:
  pointers: [$ref, maxItems, maxLength, maxProperties, maximum, minItems, minLength, minProperties,
    minimum, multipleOf, x-kubernetes-list-type, x-kubernetes-map-type,
    x-kubernetes-preserve-unknown-fields]
Job:
  alwaysEncoded: [spec]
JobSpec:
  pointers: [activeDeadlineSeconds, backoffLimit, backoffLimitPerIndex, completionMode, completions,
    managedBy, manualSelector, maxFailedIndexes, parallelism, podReplacementPolicy, suspend,
    ttlSecondsAfterFinished]
JobTemplateSpec:
  alwaysEncoded: [metadata, spec]
KeyToPath:
  pointers: [mode]
Lease:
  alwaysEncoded: [spec]
LeaseCandidateSpec:
  omitEmpty: [strategy]
LeaseSpec:
  pointers: [holderIdentity, leaseDurationSeconds, leaseTransitions, preferredHolder, strategy]
Lifecycle:
  pointers: [stopSignal]
LimitRange:
  alwaysEncoded: [spec]
LimitedPriorityLevelConfiguration:
  pointers: [borrowingLimitPercent, lendablePercent, nominalConcurrencyShares]
  alwaysEncoded: [limitResponse]
  defaults: {lendablePercent: 0, nominalConcurrencyShares: 30}
LocalObjectReference:
  omitEmpty: [name]
LocalVolumeSource:
  pointers: [fsType]
MatchResources:
  pointers: [matchPolicy]
  defaults: {matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}}
MetricTarget:
  pointers: [averageUtilization]
MutatingAdmissionPolicy:
  alwaysEncoded: [spec]
MutatingAdmissionPolicyBinding:
  alwaysEncoded: [spec]
MutatingAdmissionPolicyBindingSpec:
  atomic: [matchResources, paramRef]
MutatingAdmissionPolicySpec:
  pointers: [failurePolicy]
  defaults: {failurePolicy: Fail}
  mergeKeys: {matchConditions: [name]}
  atomic: [matchConstraints, paramKind]
MutatingWebhook:
  pointers: [failurePolicy, matchPolicy, reinvocationPolicy, sideEffects, timeoutSeconds]
  defaults:
    failurePolicy: Fail
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    reinvocationPolicy: Never
    timeoutSeconds: 10
  mergeKeys: {matchConditions: [name]}
MutatingWebhookConfiguration:
  mergeKeys: {webhooks: [name]}
NamedRuleWithOperations:
  pointers: [scope]
  defaults: {scope: "*"}
Namespace:
  alwaysEncoded: [spec]
NamespaceStatus:
  mergeKeys: {conditions: [type]}
NetworkPolicy:
  alwaysEncoded: [spec]
NetworkPolicyPort:
  pointers: [endPort, protocol]
  defaults: {protocol: TCP}
NetworkPolicySpec:
  alwaysEncoded: [podSelector]
Node:
  alwaysEncoded: [spec]
NodeAffinity:
  atomic: [requiredDuringSchedulingIgnoredDuringExecution]
NodeAllocatableResourceMapping:
  pointers: [capacityKey]
NodeSpec:
  mergeKeys: {podCIDRs: []}
NodeStatus:
  mergeKeys: {addresses: [type], conditions: [type]}
ObjectFieldSelector:
  defaults: {apiVersion: v1}
ObjectMeta:
  pointers: [deletionGracePeriodSeconds]
  mergeKeys: {finalizers: [], ownerReferences: [uid]}
  atomic: [ownerReferences]
OwnerReference:
  pointers: [blockOwnerDeletion, controller]
ParamRef:
  pointers: [parameterNotFoundAction]
ParentReference:
  omitEmpty: [name, resource]
PersistentVolume:
  alwaysEncoded: [spec]
PersistentVolumeClaim:
  alwaysEncoded: [spec]
PersistentVolumeClaimSpec:
  pointers: [storageClassName, volumeAttributesClassName, volumeMode]
  alwaysEncoded: [resources]
  defaults: {volumeMode: Filesystem}
  atomic: [dataSource]
PersistentVolumeClaimStatus:
  mergeKeys: {conditions: [type]}
PersistentVolumeClaimTemplate:
  alwaysEncoded: [metadata]
PersistentVolumeSpec:
  pointers: [volumeAttributesClassName, volumeMode]
Pod:
  alwaysEncoded: [spec]
PodCertificateProjection:
  pointers: [maxExpirationSeconds]
  omitEmpty: [keyType, signerName]
PodCertificateRequestSpec:
  pointers: [maxExpirationSeconds]
  defaults: {maxExpirationSeconds: 86400}
PodDNSConfigOption:
  pointers: [value]
PodDisruptionBudget:
  alwaysEncoded: [spec]
PodDisruptionBudgetSpec:
  pointers: [unhealthyPodEvictionPolicy]
  replace: [selector]
PodDisruptionBudgetStatus:
  mergeKeys: {conditions: [type]}
PodFailurePolicyOnExitCodesRequirement:
  pointers: [containerName]
PodFailurePolicyOnPodConditionsPattern:
  alwaysEncoded: [status]
  defaults: {status: "True"}
PodGroupResourceClaim:
  pointers: [resourceClaimName, resourceClaimTemplateName]
PodGroupSpec:
  pointers: [disruptionMode, priority]
  defaults: {disruptionMode: Pod}
  mergeKeys: {resourceClaims: [name]}
  retainKeys: [resourceClaims]
PodGroupTemplate:
  pointers: [disruptionMode, priority]
  mergeKeys: {resourceClaims: [name]}
  retainKeys: [resourceClaims]
PodResourceClaim:
  pointers: [resourceClaimName, resourceClaimTemplateName]
PodSchedulingGroup:
  pointers: [podGroupName]
PodSecurityContext:
  pointers: [fsGroup, fsGroupChangePolicy, runAsGroup, runAsNonRoot, runAsUser, seLinuxChangePolicy,
    supplementalGroupsPolicy]
PodSpec:
  pointers: [activeDeadlineSeconds, automountServiceAccountToken, enableServiceLinks, hostUsers,
    hostnameOverride, preemptionPolicy, priority, runtimeClassName, setHostnameAsFQDN,
    shareProcessNamespace, terminationGracePeriodSeconds]
  defaults:
    dnsPolicy: ClusterFirst
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
  mergeKeys:
    containers: [name]
    ephemeralContainers: [name]
    hostAliases: [ip]
    imagePullSecrets: [name]
    initContainers: [name]
    resourceClaims: [name]
    schedulingGates: [name]
    topologySpreadConstraints: [topologyKey, whenUnsatisfiable]
    volumes: [name]
  retainKeys: [resourceClaims, volumes]
  atomic: [imagePullSecrets, nodeSelector]
PodStatus:
  mergeKeys: {conditions: [type], podIPs: [ip], resourceClaimStatuses: [name]}
  retainKeys: [resourceClaimStatuses]
PodTemplate:
  alwaysEncoded: [template]
PodTemplateSpec:
  alwaysEncoded: [metadata, spec]
PreferredSchedulingTerm:
  atomic: [preference]
PriorityClass:
  pointers: [preemptionPolicy]
  alwaysEncoded: [value]
  defaults: {preemptionPolicy: PreemptLowerPriority}
PriorityLevelConfiguration:
  alwaysEncoded: [spec]
PriorityLevelConfigurationStatus:
  mergeKeys: {conditions: [type]}
Probe:
  pointers: [terminationGracePeriodSeconds]
  defaults: {failureThreshold: 3, periodSeconds: 10, successThreshold: 1, timeoutSeconds: 1}
ProjectedVolumeSource:
  pointers: [defaultMode]
  defaults: {defaultMode: 420}
QueuingConfiguration:
  alwaysEncoded: [handSize, queueLengthLimit, queues]
  defaults: {handSize: 8, queueLengthLimit: 50, queues: 64}
RBDPersistentVolumeSource:
  defaults: {keyring: /etc/ceph/keyring, pool: rbd, user: admin}
  atomic: [secretRef]
RBDVolumeSource:
  defaults: {keyring: /etc/ceph/keyring, pool: rbd, user: admin}
  atomic: [secretRef]
ReplicaSet:
  alwaysEncoded: [spec]
ReplicaSetSpec:
  pointers: [replicas, selector]
  alwaysEncoded: [template]
  defaults: {replicas: 1}
ReplicaSetStatus:
  mergeKeys: {conditions: [type]}
ReplicationController:
  alwaysEncoded: [spec]
ReplicationControllerSpec:
  pointers: [replicas]
  defaults: {replicas: 1}
  atomic: [selector]
ReplicationControllerStatus:
  mergeKeys: {conditions: [type]}
ResourceClaimSpec:
  alwaysEncoded: [devices]
ResourceClaimStatus:
  mergeKeys: {reservedFor: [uid]}
  listKeys: {devices: [driver, device, pool, shareID]}
ResourceClaimTemplateSpec:
  alwaysEncoded: [metadata]
ResourceFieldSelector:
  alwaysEncoded: [divisor]
ResourcePoolStatusRequestSpec:
  pointers: [limit, poolName]
  defaults: {limit: 100}
ResourceQuota:
  alwaysEncoded: [spec]
ResourceQuotaSpec:
  atomic: [scopeSelector]
ResourceRequirements:
  listKeys: {claims: [name]}
ResourceSliceSpec:
  pointers: [perDeviceNodeSelection]
  atomic: [nodeSelector]
resource.v1.ResourceSliceSpec:
  pointers: [allNodes, nodeName]
resource.v1beta2.ResourceSliceSpec:
  pointers: [allNodes, nodeName]
RoleBinding:
  atomic: [roleRef]
RoleRef:
  alwaysEncoded: [apiGroup]
  defaults: {apiGroup: rbac.authorization.k8s.io}
RollingUpdateStatefulSetStrategy:
  pointers: [partition]
RuleWithOperations:
  pointers: [scope]
  defaults: {scope: "*"}
ScaleIOPersistentVolumeSource:
  pointers: [secretRef]
  defaults: {fsType: xfs, storageMode: ThinProvisioned}
  atomic: [secretRef]
ScaleIOVolumeSource:
  pointers: [secretRef]
  defaults: {fsType: xfs, storageMode: ThinProvisioned}
  atomic: [secretRef]
Scheduling:
  atomic: [nodeSelector]
SeccompProfile:
  pointers: [localhostProfile]
Secret:
  pointers: [immutable]
  defaults: {type: Opaque}
SecretEnvSource:
  pointers: [optional]
  omitEmpty: [name]
SecretKeySelector:
  pointers: [optional]
  omitEmpty: [name]
SecretProjection:
  pointers: [optional]
  omitEmpty: [name]
SecretVolumeSource:
  pointers: [defaultMode, optional]
  defaults: {defaultMode: 420}
SecurityContext:
  pointers: [allowPrivilegeEscalation, privileged, procMount, readOnlyRootFilesystem, runAsGroup,
    runAsNonRoot, runAsUser]
Service:
  alwaysEncoded: [spec]
ServiceAccount:
  pointers: [automountServiceAccountToken]
  mergeKeys: {secrets: [name]}
  atomic: [secrets]
ServiceAccountTokenProjection:
  pointers: [expirationSeconds]
  defaults: {expirationSeconds: 3600}
ServiceCIDR:
  alwaysEncoded: [spec]
ServiceCIDRStatus:
  mergeKeys: {conditions: [type]}
ServicePort:
  pointers: [appProtocol]
  alwaysEncoded: [targetPort]
  defaults: {protocol: TCP}
ServiceReference:
  pointers: [path, port]
  defaults: {port: 443}
ServiceSpec:
  pointers: [allocateLoadBalancerNodePorts, internalTrafficPolicy, ipFamilyPolicy,
    loadBalancerClass, trafficDistribution]
  defaults: {sessionAffinity: None, type: ClusterIP}
  mergeKeys: {ports: [port, protocol]}
  atomic: [selector]
ServiceStatus:
  mergeKeys: {conditions: [type]}
StatefulSet:
  alwaysEncoded: [spec]
StatefulSetOrdinals:
  alwaysEncoded: [start]
StatefulSetPersistentVolumeClaimRetentionPolicy:
  defaults: {whenDeleted: Retain, whenScaled: Retain}
StatefulSetSpec:
  pointers: [replicas, revisionHistoryLimit, selector]
  alwaysEncoded: [serviceName, updateStrategy]
  defaults:
    persistentVolumeClaimRetentionPolicy: {}
    podManagementPolicy: OrderedReady
    replicas: 1
    revisionHistoryLimit: 10
StatefulSetStatus:
  mergeKeys: {conditions: [type]}
StorageClass:
  pointers: [allowVolumeExpansion, reclaimPolicy, volumeBindingMode]
  defaults: {reclaimPolicy: Delete, volumeBindingMode: Immediate}
StorageOSPersistentVolumeSource:
  atomic: [secretRef]
StorageOSVolumeSource:
  atomic: [secretRef]
StorageVersion:
  alwaysEncoded: [spec]
StorageVersionMigration:
  alwaysEncoded: [spec]
SuccessPolicyRule:
  pointers: [succeededCount, succeededIndexes]
TokenRequest:
  pointers: [expirationSeconds]
Toleration:
  pointers: [tolerationSeconds]
TopologySpreadConstraint:
  pointers: [minDomains, nodeAffinityPolicy, nodeTaintsPolicy]
core.v1.TypedLocalObjectReference:
  pointers: [apiGroup]
TypedObjectReference:
  pointers: [apiGroup, namespace]
UncountedTerminatedPods:
  listKeys: {failed: [], succeeded: []}
ValidatingAdmissionPolicy:
  alwaysEncoded: [spec]
ValidatingAdmissionPolicyBindingSpec:
  omitEmpty: [policyName]
  atomic: [matchResources, paramRef]
  listKeys: {validationActions: []}
ValidatingAdmissionPolicySpec:
  pointers: [failurePolicy]
  defaults: {failurePolicy: Fail}
  mergeKeys: {matchConditions: [name], variables: [name]}
  atomic: [matchConstraints, paramKind, variables]
ValidatingAdmissionPolicyStatus:
  listKeys: {conditions: [type]}
ValidatingWebhook:
  pointers: [failurePolicy, matchPolicy, sideEffects, timeoutSeconds]
  defaults:
    failurePolicy: Fail
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    timeoutSeconds: 10
  mergeKeys: {matchConditions: [name]}
ValidatingWebhookConfiguration:
  mergeKeys: {webhooks: [name]}
Validation:
  pointers: [reason]
VolumeAttachmentSource:
  pointers: [persistentVolumeName]
VolumeMount:
  pointers: [mountPropagation, recursiveReadOnly]
VolumeNodeAffinity:
  atomic: [required]
VolumeNodeResources:
  pointers: [count]
WebhookClientConfig:
  pointers: [url]
WindowsSecurityContextOptions:
  pointers: [gmsaCredentialSpec, gmsaCredentialSpecName, hostProcess, runAsUserName]

# What Kubernetes' Go types say of their fields, and their OpenAPI schemas do not.
#
# A type is named by the end of its schema's name, and has the facts of every entry that fits.
# Unless it is listed, a field that the schema requires is always written. Any other is omitted if
# it is empty, or, if it is a struct, a quantity or an int-or-string, is a pointer.
#
#   pointers        keep false, 0, "" and {}, and are omitted only if they are not set
#   alwaysWritten   get their zero value if they are not set
#   omittedIfEmpty  are omitted although the schema requires them
#   defaults        replace what is not set, and an empty value that is no pointer's. Those that
#                   depend on other fields are in the folder `defaults`.
#   mergeKeys       tell a list's items apart in an apply; [] merges by value. Other lists are replaced.
#   unions          lose the members that an apply does not name, if it changes them
#   atoms           are owned as a whole in managedFields, as every label selector is

APIService:
  alwaysWritten: [spec]
AppArmorProfile:
  pointers: [localhostProfile]
AzureDiskVolumeSource:
  pointers: [cachingMode, fsType, kind, readOnly]
  defaults: {cachingMode: ReadWrite, fsType: ext4, kind: Shared, readOnly: false}
AzureFilePersistentVolumeSource:
  pointers: [secretNamespace]
BasicDevice:
  pointers: [allNodes, allowMultipleAllocations, bindsToNode, nodeName]
  atoms: [nodeSelector]
Binding:
  atoms: [target]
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
CSINodeSpec:
  mergeKeys: {drivers: [name]}
CSIPersistentVolumeSource:
  atoms: [controllerExpandSecretRef, controllerPublishSecretRef, nodeExpandSecretRef,
    nodePublishSecretRef, nodeStageSecretRef]
CSIVolumeSource:
  pointers: [fsType, readOnly]
  atoms: [nodePublishSecretRef]
CapacityRequestPolicyRange:
  pointers: [min]
CephFSPersistentVolumeSource:
  atoms: [secretRef]
CephFSVolumeSource:
  atoms: [secretRef]
CertificateSigningRequestSpec:
  pointers: [expirationSeconds]
CinderPersistentVolumeSource:
  atoms: [secretRef]
CinderVolumeSource:
  atoms: [secretRef]
ClientIPConfig:
  pointers: [timeoutSeconds]
ClusterRoleBinding:
  atoms: [roleRef]
ClusterTrustBundleProjection:
  pointers: [name, optional, signerName]
ConfigMap:
  pointers: [immutable]
ConfigMapEnvSource:
  pointers: [optional]
  omittedIfEmpty: [name]
ConfigMapKeySelector:
  pointers: [optional]
  omittedIfEmpty: [name]
ConfigMapProjection:
  pointers: [optional]
  omittedIfEmpty: [name]
ConfigMapVolumeSource:
  pointers: [defaultMode, optional]
  omittedIfEmpty: [name]
  defaults: {defaultMode: 420}
Container:
  pointers: [restartPolicy]
  alwaysWritten: [resources]
  defaults: {terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
  mergeKeys:
    env: [name]
    ports: [containerPort, protocol]
    volumeDevices: [devicePath]
    volumeMounts: [mountPath]
ContainerPort:
  defaults: {protocol: TCP}
ContainerRestartRule:
  omittedIfEmpty: [action]
ContainerRestartRuleOnExitCodes:
  omittedIfEmpty: [operator]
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
CustomResourceDefinitionVersion:
  pointers: [deprecationWarning]
CustomResourceSubresourceScale:
  pointers: [labelSelectorPath]
DaemonSet:
  alwaysWritten: [spec]
DaemonSetSpec:
  pointers: [revisionHistoryLimit, selector]
  alwaysWritten: [updateStrategy]
  defaults: {revisionHistoryLimit: 10}
DaemonSetUpdateStrategy:
  defaults: {type: RollingUpdate}
Deployment:
  alwaysWritten: [spec]
DeploymentSpec:
  pointers: [progressDeadlineSeconds, replicas, revisionHistoryLimit, selector]
  alwaysWritten: [strategy]
  defaults: {progressDeadlineSeconds: 600, replicas: 1, revisionHistoryLimit: 10}
  unions: [strategy]
DeploymentStrategy:
  defaults: {type: RollingUpdate}
Device:
  pointers: [allNodes, allowMultipleAllocations, bindsToNode, nodeName]
  atoms: [nodeSelector]
DeviceAttribute:
  pointers: [bool, int, string, version]
DeviceClassSpec:
  pointers: [extendedResourceName]
DeviceConstraint:
  pointers: [distinctAttribute, matchAttribute]
DeviceRequest:
  pointers: [adminAccess]
  alwaysWritten: [deviceClassName]
DeviceTaintSelector:
  pointers: [device, driver, pool]
DeviceToleration:
  pointers: [tolerationSeconds]
  defaults: {operator: Equal}
DownwardAPIVolumeFile:
  pointers: [mode]
  atoms: [fieldRef, resourceFieldRef]
DownwardAPIVolumeSource:
  pointers: [defaultMode]
  defaults: {defaultMode: 420}
Endpoint:
  pointers: [hostname, nodeName, zone]
  alwaysWritten: [conditions]
  atoms: [targetRef]
EndpointAddress:
  pointers: [nodeName]
  atoms: [targetRef]
EndpointConditions:
  pointers: [ready, serving, terminating]
EndpointPort:
  pointers: [appProtocol]
  defaults: {protocol: TCP}
discovery.v1.EndpointPort:
  pointers: [name, port, protocol]
  defaults: {name: ""}
EnvVarSource:
  atoms: [configMapKeyRef, fieldRef, fileKeyRef, resourceFieldRef, secretKeyRef]
EphemeralContainer:
  pointers: [restartPolicy]
  alwaysWritten: [resources]
  defaults: {terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
  mergeKeys:
    env: [name]
    ports: [containerPort, protocol]
    volumeDevices: [devicePath]
    volumeMounts: [mountPath]
Event:
  alwaysWritten: [deprecatedSource, regarding, reportingComponent, source]
  atoms: [involvedObject, regarding, related]
core.v1.Event:
  alwaysWritten: [reportingInstance]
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
  atoms: [secretRef]
FlexVolumeSource:
  atoms: [secretRef]
FlowSchema:
  alwaysWritten: [spec]
FlowSchemaSpec:
  alwaysWritten: [matchingPrecedence]
  defaults: {matchingPrecedence: 1000}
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
  atoms: [scaleTargetRef]
autoscaling.v2.HorizontalPodAutoscalerSpec:
  defaults:
    metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
HostPathVolumeSource:
  pointers: [type]
  defaults: {type: ""}
IPAddressSpec:
  pointers: [parentRef]
ISCSIPersistentVolumeSource:
  pointers: [initiatorName]
  defaults: {iscsiInterface: default}
  atoms: [secretRef]
ISCSIVolumeSource:
  pointers: [initiatorName]
  defaults: {iscsiInterface: default}
  atoms: [secretRef]
Ingress:
  alwaysWritten: [spec]
IngressBackend:
  atoms: [resource]
IngressClass:
  alwaysWritten: [spec]
IngressClassParametersReference:
  pointers: [apiGroup, namespace, scope]
  defaults: {scope: Cluster}
IngressServiceBackend:
  alwaysWritten: [port]
  atoms: [port]
IngressSpec:
  pointers: [ingressClassName]
JSONSchemaProps:
  pointers: [$ref, maxItems, maxLength, maxProperties, maximum, minItems, minLength, minProperties,
    minimum, multipleOf, x-kubernetes-list-type, x-kubernetes-map-type,
    x-kubernetes-preserve-unknown-fields]
Job:
  alwaysWritten: [spec]
JobSpec:
  pointers: [activeDeadlineSeconds, backoffLimit, backoffLimitPerIndex, completionMode, completions,
    managedBy, manualSelector, maxFailedIndexes, parallelism, podReplacementPolicy, suspend,
    ttlSecondsAfterFinished]
JobTemplateSpec:
  alwaysWritten: [metadata, spec]
KeyToPath:
  pointers: [mode]
Lease:
  alwaysWritten: [spec]
LeaseCandidateSpec:
  omittedIfEmpty: [strategy]
LeaseSpec:
  pointers: [holderIdentity, leaseDurationSeconds, leaseTransitions, preferredHolder, strategy]
Lifecycle:
  pointers: [stopSignal]
LimitRange:
  alwaysWritten: [spec]
LimitedPriorityLevelConfiguration:
  pointers: [borrowingLimitPercent, lendablePercent, nominalConcurrencyShares]
  alwaysWritten: [limitResponse]
  defaults: {lendablePercent: 0, nominalConcurrencyShares: 30}
LocalObjectReference:
  omittedIfEmpty: [name]
LocalVolumeSource:
  pointers: [fsType]
MatchResources:
  pointers: [matchPolicy]
  defaults: {matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}}
MetricTarget:
  pointers: [averageUtilization]
MutatingAdmissionPolicy:
  alwaysWritten: [spec]
MutatingAdmissionPolicyBinding:
  alwaysWritten: [spec]
MutatingAdmissionPolicyBindingSpec:
  atoms: [matchResources, paramRef]
MutatingAdmissionPolicySpec:
  pointers: [failurePolicy]
  defaults: {failurePolicy: Fail}
  mergeKeys: {matchConditions: [name]}
  atoms: [matchConstraints, paramKind]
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
  alwaysWritten: [spec]
NetworkPolicy:
  alwaysWritten: [spec]
NetworkPolicyPort:
  pointers: [endPort, protocol]
  defaults: {protocol: TCP}
NetworkPolicySpec:
  alwaysWritten: [podSelector]
Node:
  alwaysWritten: [spec]
NodeAffinity:
  atoms: [requiredDuringSchedulingIgnoredDuringExecution]
NodeAllocatableResourceMapping:
  pointers: [capacityKey]
NodeSpec:
  mergeKeys: {podCIDRs: []}
ObjectFieldSelector:
  defaults: {apiVersion: v1}
ObjectMeta:
  pointers: [deletionGracePeriodSeconds]
  mergeKeys: {finalizers: [], ownerReferences: [uid]}
OwnerReference:
  pointers: [blockOwnerDeletion, controller]
ParamRef:
  pointers: [parameterNotFoundAction]
ParentReference:
  omittedIfEmpty: [name, resource]
PersistentVolume:
  alwaysWritten: [spec]
PersistentVolumeClaim:
  alwaysWritten: [spec]
PersistentVolumeClaimSpec:
  pointers: [storageClassName, volumeAttributesClassName, volumeMode]
  alwaysWritten: [resources]
  defaults: {volumeMode: Filesystem}
  atoms: [dataSource]
PersistentVolumeClaimTemplate:
  alwaysWritten: [metadata]
PersistentVolumeSpec:
  pointers: [volumeAttributesClassName, volumeMode]
Pod:
  alwaysWritten: [spec]
PodCertificateProjection:
  pointers: [maxExpirationSeconds]
  omittedIfEmpty: [keyType, signerName]
PodCertificateRequestSpec:
  pointers: [maxExpirationSeconds]
  defaults: {maxExpirationSeconds: 86400}
PodDNSConfigOption:
  pointers: [value]
PodDisruptionBudget:
  alwaysWritten: [spec]
PodDisruptionBudgetSpec:
  pointers: [unhealthyPodEvictionPolicy]
PodFailurePolicyOnExitCodesRequirement:
  pointers: [containerName]
PodFailurePolicyOnPodConditionsPattern:
  alwaysWritten: [status]
  defaults: {status: "True"}
PodGroupResourceClaim:
  pointers: [resourceClaimName, resourceClaimTemplateName]
PodGroupSpec:
  pointers: [disruptionMode, priority]
  defaults: {disruptionMode: Pod}
  mergeKeys: {resourceClaims: [name]}
  unions: [resourceClaims]
PodGroupTemplate:
  pointers: [disruptionMode, priority]
  mergeKeys: {resourceClaims: [name]}
  unions: [resourceClaims]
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
  unions: [resourceClaims, volumes]
  atoms: [nodeSelector]
PodTemplate:
  alwaysWritten: [template]
PodTemplateSpec:
  alwaysWritten: [metadata, spec]
PreferredSchedulingTerm:
  atoms: [preference]
PriorityClass:
  pointers: [preemptionPolicy]
  alwaysWritten: [value]
  defaults: {preemptionPolicy: PreemptLowerPriority}
PriorityLevelConfiguration:
  alwaysWritten: [spec]
Probe:
  pointers: [terminationGracePeriodSeconds]
  defaults: {failureThreshold: 3, periodSeconds: 10, successThreshold: 1, timeoutSeconds: 1}
ProjectedVolumeSource:
  pointers: [defaultMode]
  defaults: {defaultMode: 420}
QueuingConfiguration:
  alwaysWritten: [handSize, queueLengthLimit, queues]
  defaults: {handSize: 8, queueLengthLimit: 50, queues: 64}
RBDPersistentVolumeSource:
  defaults: {keyring: /etc/ceph/keyring, pool: rbd, user: admin}
  atoms: [secretRef]
RBDVolumeSource:
  defaults: {keyring: /etc/ceph/keyring, pool: rbd, user: admin}
  atoms: [secretRef]
ReplicaSet:
  alwaysWritten: [spec]
ReplicaSetSpec:
  pointers: [replicas, selector]
  alwaysWritten: [template]
  defaults: {replicas: 1}
ReplicationController:
  alwaysWritten: [spec]
ReplicationControllerSpec:
  pointers: [replicas]
  defaults: {replicas: 1}
  atoms: [selector]
ResourceClaimSpec:
  alwaysWritten: [devices]
ResourceClaimTemplateSpec:
  alwaysWritten: [metadata]
ResourceFieldSelector:
  alwaysWritten: [divisor]
ResourcePoolStatusRequestSpec:
  pointers: [limit, poolName]
  defaults: {limit: 100}
ResourceQuota:
  alwaysWritten: [spec]
ResourceQuotaSpec:
  atoms: [scopeSelector]
ResourceSliceSpec:
  pointers: [perDeviceNodeSelection]
  atoms: [nodeSelector]
resource.v1.ResourceSliceSpec:
  pointers: [allNodes, nodeName]
resource.v1beta2.ResourceSliceSpec:
  pointers: [allNodes, nodeName]
RoleBinding:
  atoms: [roleRef]
RoleRef:
  alwaysWritten: [apiGroup]
  defaults: {apiGroup: rbac.authorization.k8s.io}
RollingUpdateStatefulSetStrategy:
  pointers: [partition]
RuleWithOperations:
  pointers: [scope]
  defaults: {scope: "*"}
ScaleIOPersistentVolumeSource:
  pointers: [secretRef]
  defaults: {fsType: xfs, storageMode: ThinProvisioned}
  atoms: [secretRef]
ScaleIOVolumeSource:
  pointers: [secretRef]
  defaults: {fsType: xfs, storageMode: ThinProvisioned}
  atoms: [secretRef]
Scheduling:
  atoms: [nodeSelector]
SeccompProfile:
  pointers: [localhostProfile]
Secret:
  pointers: [immutable]
  defaults: {type: Opaque}
SecretEnvSource:
  pointers: [optional]
  omittedIfEmpty: [name]
SecretKeySelector:
  pointers: [optional]
  omittedIfEmpty: [name]
SecretProjection:
  pointers: [optional]
  omittedIfEmpty: [name]
SecretVolumeSource:
  pointers: [defaultMode, optional]
  defaults: {defaultMode: 420}
SecurityContext:
  pointers: [allowPrivilegeEscalation, privileged, procMount, readOnlyRootFilesystem, runAsGroup,
    runAsNonRoot, runAsUser]
Service:
  alwaysWritten: [spec]
ServiceAccount:
  pointers: [automountServiceAccountToken]
  mergeKeys: {secrets: [name]}
ServiceAccountTokenProjection:
  pointers: [expirationSeconds]
  defaults: {expirationSeconds: 3600}
ServiceCIDR:
  alwaysWritten: [spec]
ServicePort:
  pointers: [appProtocol]
  alwaysWritten: [targetPort]
  defaults: {protocol: TCP}
ServiceReference:
  pointers: [path, port]
  defaults: {port: 443}
ServiceSpec:
  pointers: [allocateLoadBalancerNodePorts, internalTrafficPolicy, ipFamilyPolicy,
    loadBalancerClass, trafficDistribution]
  defaults: {sessionAffinity: None, type: ClusterIP}
  mergeKeys: {ports: [port, protocol]}
  atoms: [selector]
StatefulSet:
  alwaysWritten: [spec]
StatefulSetOrdinals:
  alwaysWritten: [start]
StatefulSetPersistentVolumeClaimRetentionPolicy:
  defaults: {whenDeleted: Retain, whenScaled: Retain}
StatefulSetSpec:
  pointers: [replicas, revisionHistoryLimit, selector]
  alwaysWritten: [serviceName, updateStrategy]
  defaults:
    persistentVolumeClaimRetentionPolicy: {}
    podManagementPolicy: OrderedReady
    replicas: 1
    revisionHistoryLimit: 10
StorageClass:
  pointers: [allowVolumeExpansion, reclaimPolicy, volumeBindingMode]
  defaults: {reclaimPolicy: Delete, volumeBindingMode: Immediate}
StorageOSPersistentVolumeSource:
  atoms: [secretRef]
StorageOSVolumeSource:
  atoms: [secretRef]
StorageVersion:
  alwaysWritten: [spec]
StorageVersionMigration:
  alwaysWritten: [spec]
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
ValidatingAdmissionPolicy:
  alwaysWritten: [spec]
ValidatingAdmissionPolicyBindingSpec:
  omittedIfEmpty: [policyName]
  atoms: [matchResources, paramRef]
ValidatingAdmissionPolicySpec:
  pointers: [failurePolicy]
  defaults: {failurePolicy: Fail}
  mergeKeys: {matchConditions: [name], variables: [name]}
  atoms: [matchConstraints, paramKind]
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
  atoms: [required]
VolumeNodeResources:
  pointers: [count]
WebhookClientConfig:
  pointers: [url]
WindowsSecurityContextOptions:
  pointers: [gmsaCredentialSpec, gmsaCredentialSpecName, hostProcess, runAsUserName]

# Once the HorizontalPodAutoscaler has scaled a workload, a manifest that still has spec.replicas
# cannot reset the replica count with a client-side or forced apply.
#
# A server-side apply without force, which is Helm 4's default, fails on the conflict before any
# policy is called. kubectl scale still works, and owns the count until the autoscaler next changes
# it. lint reports that as open-scale.
#
# Keep the action revert. With deny, removing spec.replicas from the manifest would be denied too,
# because a client-side apply then resets the count to 1.
rules:
  - name: autoscaled-replicas
    apiGroups: [apps]
    kinds: [Deployment, StatefulSet]
    ownership:
      # On k3s, the autoscaler's field manager is k3s.
      - {path: spec.replicas, ownedBy: [kube-controller-manager, k3s]}
    action: revert
    message: Take spec.replicas out of the manifest.

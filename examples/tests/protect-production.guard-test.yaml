# yaml-language-server: $schema=../../test.schema.json
policy: ../settings/protect-production.yaml
defaults:
  user: ann
  # The rules read the label of the Namespace.
  objects: [&namespace {file: objects/shop.yaml, kind: Namespace}]
  stored: {file: objects/shop.yaml, kind: Database}
cases:
  - name: a database cannot be deleted
    delete: true
    expect: {verdict: deny, rule: production-databases}

  - name: outside production it can
    objects:
      - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {env: test}}}
    delete: true
    expect: allow

  - name: sre can break the glass
    groups: [sre]
    storedWith: &broken-glass
      metadata:
        annotations:
          example.com/break-glass: INC-42
          example.com/break-glass-opened: "2030-01-07T10:00:00Z"
    now: "2030-01-07T13:59:00Z"
    delete: true
    expect: {verdict: warn, exception: break-glass}

  - name: four hours later the glass has closed
    groups: [sre]
    storedWith: *broken-glass
    now: "2030-01-07T14:00:00Z"
    delete: true
    expect: {verdict: deny, rule: production-databases}

  - name: a reason without a time opens nothing
    groups: [sre]
    storedWith: {metadata: {annotations: {example.com/break-glass: INC-42}}}
    delete: true
    expect: deny

  - name: a database can grow, and go to the next major version
    mergePatch: {spec: {image: "postgres:16.1", storage: 200Gi}}
    expect: allow

  - name: it cannot skip a major version
    mergePatch: {spec: {image: "postgres:17.0"}}
    expect: {verdict: deny, rule: production-databases, path: spec.image}

  - name: a person cannot remove its finalizer
    mergePatch: &no-finalizers {metadata: {finalizers: null}}
    expect: {verdict: deny, rule: database-finalizers}

  - name: its operator can
    user: system:serviceaccount:database-system:operator
    mergePatch: *no-finalizers
    expect: {verdict: allow, exception: operator}

  - name: the operator's exception opens nothing else
    user: system:serviceaccount:database-system:operator
    delete: true
    expect: deny

  - name: a claim cannot shrink
    stored: &claim {file: objects/shop.yaml, kind: PersistentVolumeClaim}
    mergePatch: {spec: {resources: {requests: {storage: 10Gi}}}}
    expect: {verdict: deny, rule: production-claims}

  # The API server adds this finalizer to every claim, although no manifest has it.
  - name: a person cannot remove a claim's protection
    stored: *claim
    mergePatch: *no-finalizers
    expect: {verdict: deny, rule: claim-finalizers}

  - name: Kubernetes can
    stored: *claim
    user: system:serviceaccount:kube-system:pvc-protection-controller
    mergePatch: *no-finalizers
    expect: {verdict: allow, exception: controller}

  - name: the namespace keeps its label
    stored: *namespace
    mergePatch: {metadata: {labels: {env: null}}}
    expect: {verdict: deny, rule: production-namespaces}

  - name: the namespace cannot be deleted
    stored: *namespace
    delete: true
    expect: {verdict: deny, rule: production-namespaces}

  - name: nor can the databases' CRD
    stored:
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: databases.example.com}
    delete: true
    expect: {verdict: deny, rule: database-crd}

  - name: a claim's volume cannot be deleted
    stored: &volume {file: objects/shop.yaml, kind: PersistentVolume}
    delete: true
    expect: {verdict: deny, rule: production-volumes}

  - name: a volume that is claimed elsewhere can
    objects: [{apiVersion: v1, kind: Namespace, metadata: {name: sandbox}}]
    stored: *volume
    storedWith: {spec: {claimRef: {namespace: sandbox}}}
    delete: true
    expect: allow

  - name: so can one that nobody claims
    stored: *volume
    storedWith: {spec: {claimRef: null}, status: {phase: Available}}
    delete: true
    expect: allow

  - name: a volume cannot be taken from its claim
    stored: *volume
    mergePatch: &unbound {spec: {claimRef: null}}
    expect: {verdict: deny, rule: production-volumes, path: spec.claimRef}

  - name: Kubernetes can unbind it
    stored: *volume
    user: system:serviceaccount:kube-system:persistent-volume-binder
    mergePatch: *unbound
    expect: {verdict: allow, rule: production-volumes, exception: binder}

  - name: Kubernetes can unbind a retained one too
    stored: *volume
    storedWith: &retained {spec: {persistentVolumeReclaimPolicy: Retain}}
    user: system:serviceaccount:kube-system:persistent-volume-binder
    mergePatch: *unbound
    expect: {verdict: allow, rule: retained-volumes, exception: binder}

  - name: the provisioner deletes a volume once sre has deleted its claim
    stored: *volume
    storedWith: {status: {phase: Released}}
    user: system:serviceaccount:kube-system:csi-provisioner
    delete: true
    expect: allow

  - name: anyone can make a volume retained
    stored: *volume
    mergePatch: *retained
    expect: allow

  - name: a retained volume stays when its claim is gone
    stored: *volume
    storedWith: &released
      spec: {persistentVolumeReclaimPolicy: Retain}
      status: {phase: Released}
    delete: true
    expect: {verdict: deny, rule: retained-volumes}

  - name: and it stays retained
    stored: *volume
    storedWith: *released
    mergePatch: &not-retained {spec: {persistentVolumeReclaimPolicy: Delete}}
    expect: {verdict: deny, rule: retained-volumes}

  - name: it can be offered to a new claim in the same namespace
    stored: *volume
    storedWith: *released
    mergePatch: {spec: {claimRef: {name: recovered, uid: null}}}
    expect: allow

  - name: Velero rebinds a volume that it has restored
    stored: *volume
    user: system:serviceaccount:velero:velero
    mergePatch: {spec: {claimRef: {name: restored, uid: null}}}
    expect: {verdict: warn, rule: production-volumes, exception: velero}

  - name: and then sets its reclaim policy back
    stored: *volume
    storedWith: *retained
    user: system:serviceaccount:velero:velero
    mergePatch: *not-retained
    expect: {verdict: warn, rule: retained-volumes, exception: velero}

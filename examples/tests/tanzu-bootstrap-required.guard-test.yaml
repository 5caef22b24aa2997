# yaml-language-server: $schema=../../test.schema.json
policy: ../settings/tanzu-bootstrap-required.yaml
cases:
  - name: all that it refers to exists
    objects: [objects/bootstrap-references.yaml]
    create: objects/bootstrap.yaml
    expect: allow

  - name: Velero can restore it before its references
    user: system:serviceaccount:velero:velero
    create: objects/bootstrap.yaml
    expect: {verdict: warn, exception: restore}

  - name: nobody else can, even with Velero's label
    user: ann
    create: objects/bootstrap.yaml
    expect: {verdict: deny, rule: bootstrap, path: spec.cni.refName}

  - name: a new reference must exist too
    stored: objects/bootstrap.yaml
    mergePatch: {spec: {cni: {valuesFrom: {secretRef: missing}}}}
    expect: {verdict: deny, path: spec.cni.valuesFrom.secretRef}

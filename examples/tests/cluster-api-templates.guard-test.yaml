# yaml-language-server: $schema=../../test.schema.json
policy: ../settings/cluster-api-templates.yaml
defaults:
  stored: {file: objects/machine-templates.yaml, kind: CloudscaleMachineTemplate}
cases:
  - name: a template cannot change
    mergePatch: {spec: {template: {spec: {flavor: flex-16-8}}}}
    expect: {verdict: deny, rule: machine-templates, path: spec.template.spec.flavor}

  - name: its metadata can
    mergePatch: {spec: {template: {metadata: {labels: {pool: blue}}}}}
    expect: allow

  - name: Cluster API's dry-run passes
    dryRun: true
    mergePatch:
      metadata: &asked-by-topology
        annotations: {topology.cluster.x-k8s.io/dry-run: ""}
      spec: {template: {spec: {flavor: flex-16-8}}}
    expect: &passes {verdict: allow, exception: topology-dry-run}

  - name: any other dry-run gets the real answer
    dryRun: true
    mergePatch: {spec: {template: {spec: {flavor: flex-16-8}}}}
    expect: deny

  - name: the annotation does not help a real write
    mergePatch:
      metadata: *asked-by-topology
      spec: {template: {spec: {flavor: flex-16-8}}}
    expect: deny

  - name: an AWS template cannot change
    stored: &aws {file: objects/machine-templates.yaml, kind: AWSMachineTemplate}
    mergePatch: {spec: {template: {spec: {instanceType: m5.xlarge}}}}
    expect: {verdict: deny, rule: aws-templates}

  - name: an AWS template can get its metadata options
    stored: *aws
    mergePatch: {spec: {template: {spec: {instanceMetadataOptions: {httpTokens: required}}}}}
    expect: allow

  - name: Cluster API's dry-run passes on AWS
    stored: *aws
    dryRun: true
    mergePatch:
      metadata: *asked-by-topology
      spec: {template: {spec: {instanceType: m5.xlarge}}}
    expect: *passes

  - name: an Azure template cannot change
    stored: &azure {file: objects/machine-templates.yaml, kind: AzureMachineTemplate}
    mergePatch: {spec: {template: {spec: {vmSize: Standard_D4s_v3}}}}
    expect: {verdict: deny, rule: azure-templates}

  - name: Cluster API's dry-run passes on Azure
    stored: *azure
    dryRun: true
    mergePatch:
      metadata: *asked-by-topology
      spec: {template: {spec: {vmSize: Standard_D4s_v3}}}
    expect: *passes

  - name: an OpenStack template cannot change
    stored: &openstack {file: objects/machine-templates.yaml, kind: OpenStackMachineTemplate}
    mergePatch: {spec: {template: {spec: {flavor: m1.xlarge}}}}
    expect: {verdict: deny, rule: openstack-templates}

  - name: an OpenStack port can get address pairs
    stored: *openstack
    jsonPatch:
      - op: add
        path: /spec/template/spec/ports/0/allowedAddressPairs
        value: [{ipAddress: 10.0.0.9}]
    expect: allow

  - name: Cluster API's dry-run passes on OpenStack
    stored: *openstack
    dryRun: true
    mergePatch:
      metadata: *asked-by-topology
      spec: {template: {spec: {flavor: m1.xlarge}}}
    expect: *passes

  - name: a machine keeps its flavor
    stored: &machine {file: objects/machine-templates.yaml, kind: CloudscaleMachine}
    mergePatch: {spec: {flavor: flex-16-8}}
    expect: {verdict: deny, rule: cloudscale-machines, path: spec.flavor}

  - name: a machine gets its provider ID
    stored: *machine
    mergePatch: {spec: {providerID: "cloudscale://4f2a"}}
    expect: allow

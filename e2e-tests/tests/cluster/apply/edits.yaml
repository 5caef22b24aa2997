# Edits on which the clients differ. Each case sets the value at a JSON pointer in one of the objects,
# first to `old` and then to `new`. If one of those is left out, the object does not have the field.
objects:
  deployment:
    apiVersion: apps/v1
    kind: Deployment
    spec:
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}
  job:
    apiVersion: batch/v1
    kind: Job
    spec: {template: {spec: {restartPolicy: Never, containers: [{name: seed, image: "seed:1"}]}}}
  service: {apiVersion: v1, kind: Service, spec: {selector: {app: web}, ports: [{port: 80}]}}
  claim:
    apiVersion: v1
    kind: PersistentVolumeClaim
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  budget: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 1}}
  sprocket: {apiVersion: edits.example.com/v1, kind: Sprocket, spec: {tier: gold}}

cases:
  # Defaults that an apply may keep.
  - {object: deployment, at: /spec/strategy, new: {type: Recreate}}
  - {object: deployment, at: /spec/strategy, old: {rollingUpdate: {maxSurge: 1}}, new: {type: Recreate}}

  # Empty values, where the cluster has assigned one.
  - {object: job, at: /spec/template/metadata, old: {creationTimestamp: null}, needsPreviousManifest: true}
  - {object: job, at: /spec/selector, new: {}}
  - {object: claim, at: /spec/volumeName, new: ""}
  - {object: claim, at: /spec/volumeName, old: "", needsPreviousManifest: true}
  - {object: service, at: /spec/clusterIP, old: "", new: ""}

  # Null and empty values in a custom resource.
  - {object: sprocket, at: /spec/size, old: 1, new: null}
  - {object: sprocket, at: /spec/granularMap, old: {a: b}, new: {}, failsAfterMigration: true}
  - {object: sprocket, at: /spec/set, old: [a], new: []}

  # Preconditions.
  - {object: service, at: /metadata/uid, new: 1ab8f527-4b55-434b-bfd6-39e68b167f4b}
  - {object: service, at: /metadata/resourceVersion, new: "1"}
  - {object: budget, at: /metadata/resourceVersion, new: ""}

  # One port number in two protocols.
  - object: service
    at: &ports /spec/ports
    old: [&tcp {name: dns-tcp, port: 53}]
    new: [*tcp, &udp {name: dns, port: 53, protocol: UDP}]
  - {object: service, at: *ports, old: [*tcp, *udp], new: [*tcp]}
  - {object: service, at: *ports, old: [*tcp, *udp], new: [*tcp, *udp, &web {name: web, port: 80}]}
  - {object: service, at: *ports, old: [*tcp, *udp], new: [*tcp, {name: dns, port: 53, protocol: UDP, targetPort: 5353}]}
  - object: service
    at: *ports
    old: [*web, *udp]
    new: [*tcp, {name: web, port: 80, targetPort: 8080}, {name: dns, port: 53, protocol: UDP, targetPort: 5353}]
  - {object: service, at: *ports, old: [&blank {port: 80, protocol: null}], new: [*blank]}

  # Environment variables with one name.
  - object: deployment
    at: &env /spec/template/spec/containers/0/env
    old: [&a {name: A, value: a}]
    new: [*a, &again {name: A, value: again}]
  - {object: deployment, at: *env, old: [*a, *again, &b {name: B}], new: [*a, *b]}
  - {object: deployment, at: *env, old: [*b], new: [*a, {name: B, value: b}, *again]}
  # In a list of over 12 items, another change decides which of the two are paired.
  - object: deployment
    at: *env
    old: [*a, *b, &c {name: C}, &d {name: D}, &e {name: E}, &f {name: F}, &g {name: G}, &h {name: H}, &i {name: I}, &j {name: J}, &k {name: K}, *again]
    new: [*a, *b, *c, *d, *e, {name: L}, *f, *g, *h, *i, *j, *k, *again]

  # An item that is stored without its merge key.
  - {object: deployment, at: /spec/template/spec/imagePullSecrets, old: [{name: ""}], new: [{name: registry}]}

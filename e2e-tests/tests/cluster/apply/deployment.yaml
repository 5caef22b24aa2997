# Templates for the random writes to a Deployment. template.rs explains `?`, `$oneOf` and `$someOf`.
manifest:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    labels?: {team?: {$oneOf: [a, b]}, tier?: {$oneOf: [a, b]}}
    annotations?: {note?: {$oneOf: [a, "<b>"]}}
    finalizers?: {$someOf: [example.com/a, example.com/b, example.com/c, example.com/d]}
    ownerReferences?:
      $someOf:
        - {apiVersion: v1, kind: ConfigMap, name: {$oneOf: [a, b]}, uid: one, blockOwnerDeletion?: true}
        - {apiVersion: v1, kind: ConfigMap, name: c, uid: two}
  spec:
    replicas?: {$oneOf: [0, 1, 2, null]}
    minReadySeconds?: {$oneOf: [0, 5]}
    strategy?:
      $oneOf:
        - {}
        - {type: RollingUpdate}
        - {type?: RollingUpdate, rollingUpdate: {maxSurge?: {$oneOf: [1, 50%]}, maxUnavailable?: 1}}
        - {type: Recreate, rollingUpdate?: null}
    selector: {matchLabels: {app: web}}
    template:
      metadata:
        labels: {app: web, track?: {$oneOf: [a, b]}}
        annotations?: {note?: {$oneOf: [a, b]}}
      spec:
        nodeSelector?: {disk?: {$oneOf: [ssd, hdd]}, zone?: a}
        securityContext?: {runAsUser?: {$oneOf: [0, 1000]}, fsGroup?: 1}
        imagePullSecrets?: {$someOf: [{name: a}, {name: b}, {name: c}]}
        tolerations?: {$someOf: [{key: a, operator: Exists}, {key: b, operator: Exists}]}
        volumes?:
          $someOf:
            - {name: cache, emptyDir: {medium?: Memory}}
            - $oneOf:
                - {name: data, configMap: {name: {$oneOf: [a, b]}, optional?: false}}
                - {name: data, configMap: {name: a, defaultMode: 256}}
                - {name: data, secret: {secretName: a}}
        containers:
          $oneOf:
            - - &web
                name: web
                image: {$oneOf: ["web:1", "web:2", web]}
                args?: {$someOf: [a, b]}
                env?:
                  $someOf:
                    - {name: A, value: {$oneOf: [a, b]}}
                    - {name: B, value?: b}
                    - {name: C, valueFrom: {fieldRef: {fieldPath: {$oneOf: [metadata.name, spec.nodeName]}}}}
                    - {name: D, value: d}
                ports?:
                  $someOf:
                    - {containerPort: 80, name?: {$oneOf: [http, www]}, protocol?: TCP}
                    - {containerPort: 53, protocol: UDP}
                    - {containerPort: 443}
                resources?: {limits?: {cpu?: {$oneOf: [500m, "0.5", 1]}, memory?: 1024Mi}}
                livenessProbe?: {httpGet: {port: 80, path?: /live}, periodSeconds?: {$oneOf: [5, 10]}}
            - - *web
              - &log {name: log, image: {$oneOf: ["log:1", "log:2"]}, stdin?: {$oneOf: [true, false]}}
            - [*log, *web]
            - [*log, {name: proxy, image: "proxy:1"}]

# The status of a built-in kind is not decoded offline, so this one has nothing that Go would drop or add.
status:
  observedGeneration?: {$oneOf: [1, 2]}
  conditions?:
    $oneOf:
      - - &available
          type: Available
          status: {$oneOf: ["True", "False"]}
          reason?: Tested
          lastTransitionTime: &time "2026-01-01T00:00:00Z"
          lastUpdateTime: *time
      - - {type: Progressing, status: "True", lastTransitionTime: *time, lastUpdateTime: *time}
        - *available

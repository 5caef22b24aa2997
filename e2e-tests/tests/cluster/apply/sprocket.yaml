# Templates for the random writes to a custom resource. template.rs explains `?`, `$oneOf` and `$someOf`.
manifest:
  apiVersion: apply.example.com/v1
  kind: Sprocket
  metadata:
    labels?: {team?: {$oneOf: [a, b]}, tier?: {$oneOf: [a, b]}}
    finalizers?: {$someOf: [example.com/a, example.com/b, example.com/c]}
  spec:
    size?: {$oneOf: [1, 2, 3]}
    tier?: {$oneOf: [basic, gold, null]}
    comment?: {$oneOf: [a, null]}
    limits?: {cpu?: {$oneOf: [1, 2]}, memory?: {$oneOf: [1, 2]}}
    backup?: {schedule: {$oneOf: [daily, weekly]}, keep?: {$oneOf: [3, 7]}}
    granularMap?: {a: {$oneOf: [a, b]}, b?: {$oneOf: [a, b]}}
    mapOfStructs?: {$oneOf: [{a: {size?: 1, zone: {$oneOf: [a, b]}}}, {a?: {size: 2}, b: {size: 1}}]}
    atomicMap?: {a?: {$oneOf: [a, b]}, b?: b}
    atomicStruct?: {name?: {$oneOf: [a, b]}, kind?: Secret}
    atomicList?: {$someOf: [{name: a}, {name: b, weight?: 2}]}
    set?: {$someOf: [a, b, c, d, "<e>"]}
    ports?:
      $someOf:
        - {port: 80, protocol?: TCP, name?: {$oneOf: [http, www]}, hosts?: {$someOf: [a, b, c]}}
        - {port: 80, protocol: UDP, name?: quic}
        - {port: 443, name?: https}
        - {port: 8080}
    freeForm?:
      scalar?: {$oneOf: [1, a, true]}
      list?: {$someOf: [1, 2]}
      nested?: {a?: {$oneOf: [1, 2]}, deeper?: {b?: 1, c?: 1}}
      any?: {$oneOf: [1, [1], {a: 1}, {}, null]}
    embedded?:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: {$oneOf: [a, b]}, labels?: {team: {$oneOf: [a, b]}}}
      data?: {a: {$oneOf: [a, b]}}

status:
  phase?: {$oneOf: [Pending, Ready]}
  conditions?: {$someOf: [{type: Ready, status: {$oneOf: ["True", "False"]}}, {type: Synced}]}

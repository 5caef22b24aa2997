---
# Source: shop/templates/serviceaccount.yaml
apiVersion: v1
kind: ServiceAccount
metadata: $METADATA
---
# Source: shop/templates/configmap.yaml
apiVersion: v1
kind: ConfigMap
metadata: $METADATA
data:
  web.conf: |
    listen = 8080
    workers = $VERSION
---
# Source: shop/templates/secret.yaml
apiVersion: v1
kind: Secret
metadata: $METADATA
data:
  password: ZXhhbXBsZQ==
---
# Source: shop/templates/service.yaml
apiVersion: v1
kind: Service
metadata: $METADATA
spec:
  selector:
    app.kubernetes.io/name: $NAME
  ports:
    - name: http
      port: 80
      targetPort: http
---
# Source: shop/templates/role.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: $METADATA
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch]
---
# Source: shop/templates/rolebinding.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: $METADATA
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: $NAME
subjects:
  - kind: ServiceAccount
    name: $NAME
---
# Source: shop/templates/ingress.yaml
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: $METADATA
spec:
  rules:
    - host: shop.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: $NAME
                port:
                  name: http
---
# Source: shop/templates/poddisruptionbudget.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: $METADATA
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: $NAME
---
# Source: shop/templates/horizontalpodautoscaler.yaml
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: $METADATA
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: $NAME
  minReplicas: 2
  maxReplicas: 10

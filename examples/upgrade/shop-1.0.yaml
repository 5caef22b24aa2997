---
# Source: shop/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: shop-web
  labels:
    helm.sh/chart: shop-1.0.0
spec:
  selector:
    app.kubernetes.io/name: shop-web
  ports:
    - name: http
      port: 80
      targetPort: 8080
---
# Source: shop/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop-web
  labels:
    helm.sh/chart: shop-1.0.0
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: shop-web
  template:
    metadata:
      labels:
        app.kubernetes.io/name: shop-web
    spec:
      containers:
        - name: web
          image: shop:1.0
---
# Source: shop/templates/statefulset.yaml
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: shop-db
  labels:
    helm.sh/chart: shop-1.0.0
spec:
  serviceName: shop-db
  selector:
    matchLabels:
      app.kubernetes.io/name: shop-db
  template:
    metadata:
      labels:
        app.kubernetes.io/name: shop-db
    spec:
      containers:
        - name: db
          image: postgres:16
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 10Gi
---
# Source: shop/templates/job.yaml
apiVersion: batch/v1
kind: Job
metadata:
  name: shop-seed
  labels:
    helm.sh/chart: shop-1.0.0
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: seed
          image: shop-seed:1.0
          resources:
            requests:
              cpu: 0.5

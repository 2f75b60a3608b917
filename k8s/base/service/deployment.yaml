apiVersion: apps/v1
kind: Deployment
metadata:
  name: fleetmind
spec:
  # The autoscaler owns the number of replicas.
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    metadata:
      annotations:
        prometheus.io/scrape: 'true'
        prometheus.io/port: '9464'
    spec:
      terminationGracePeriodSeconds: 35 # A process drains for up to 25, after the gateway's pause of 5.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: { app.kubernetes.io/name: fleetmind } }
      containers:
        - name: fleetmind
          ports:
            - { name: http, containerPort: 7411 }
            - { name: metrics, containerPort: 9464 }
          env:
            - name: MIND_NATS_URL
              valueFrom: { secretKeyRef: { name: fleetmind, key: MIND_NATS_URL } }
          # It may have to wait for a migration.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          # Not /readyz: a restart cures no database.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            # While the database takes no writes, gateways still serve reads, and say why writes fail.
            httpGet: { path: /readyz, port: http, httpHeaders: [{ name: X-Mind-Ready-For, value: reads }] }
            periodSeconds: 5
            timeoutSeconds: 5

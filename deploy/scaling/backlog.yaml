apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: unsorry-worker
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: unsorry-worker
  podMetricsEndpoints:
    - { port: metrics, interval: 30s }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: unsorry-worker
spec:
  scaleTargetRef:
    name: unsorry-worker
  # Workers report the backlog, so with none it would never be seen to grow.
  minReplicaCount: 1
  maxReplicaCount: 10
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # A new pod is slow to start, so one is not given up in a lull.
        scaleDown: { stabilizationWindowSeconds: 600 }
  triggers:
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        # Every worker reports the whole swarm's backlog: the pools are added up, and the pods are not.
        query: sum(max by (pool) (unsorry_backlog{namespace="unsorry"}))
        # Goals for each pod.
        threshold: '20'
        # A failed scrape is not an empty backlog.
        ignoreNullValues: 'false'

# The workers, scaled on their backlog. It needs KEDA and the Prometheus Operator.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: unsorry
resources:
  - ../kubernetes
  - backlog.yaml

apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: unsorry
resources:
  - worker.yaml
images:
  - name: unsorry-worker
    newName: registry.example.com/unsorry-worker
    newTag: 0.1.0
# Its name holds a hash of its content, so a changed setting restarts the workers.
configMapGenerator:
  - name: unsorry-settings
    literals:
      - TEMPORAL_ADDRESS=temporal-frontend.temporal:7233
      - UNSORRY_REMOTE=https://git.example.com/OWNER/QUEUE.git
      - UNSORRY_PROVIDER=tactics

apiVersion: apps/v1
kind: Deployment
metadata:
  name: unsorry-worker
  labels: &labels
    app.kubernetes.io/name: unsorry-worker
spec:
  # There is no `replicas`, so that applying this again does not undo scaling.
  selector:
    matchLabels: *labels
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  template:
    metadata:
      labels: *labels
    spec:
      # UNSORRY_DRAIN_SECONDS, and time to close.
      terminationGracePeriodSeconds: 90
      automountServiceAccountToken: false
      # A service named temporal or unsorry would otherwise set variables that read as settings.
      enableServiceLinks: false
      # The pod's users are nobody on the node. `procMount: Unmasked` requires this.
      hostUsers: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
      containers:
        - name: worker
          image: unsorry-worker
          envFrom:
            - configMapRef: { name: unsorry-settings }
            - secretRef: { name: unsorry-secrets }
          env:
            # Named apart so that no pod starts without it, and then works from a board of its own.
            - name: UNSORRY_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: unsorry-secrets, key: UNSORRY_DATABASE_URL }
            - { name: UNSORRY_DRAIN_SECONDS, value: '60' }
            - { name: UNSORRY_JOBS, value: '2' }
            - { name: UNSORRY_METRICS_HOST, value: 0.0.0.0 }
            - { name: UNSORRY_METRICS_PORT, value: '9464' }
          ports:
            - { name: metrics, containerPort: 9464 }
          # A job takes a core and about 3 GiB.
          resources:
            requests: { cpu: '2', memory: 8Gi, ephemeral-storage: 10Gi }
            limits: { cpu: '2', memory: 8Gi, ephemeral-storage: 30Gi }
          # Nothing answers until the queue is cloned and its dependencies are fetched.
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 360
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 10
            timeoutSeconds: 5
          securityContext:
            privileged: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            # These let the sandbox make a user namespace, mount in it, and mount a /proc of its own.
            seccompProfile: { type: Unconfined }
            appArmorProfile: { type: Unconfined }
            procMount: Unmasked
          volumeMounts:
            - { name: work, mountPath: /work }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: work, emptyDir: {} }
        - { name: tmp, emptyDir: {} }

apiVersion: v1
kind: Namespace
metadata: { name: customs }
---
# A StatefulSet, because each replica keeps its audit chain on its own volume.
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: customs, namespace: customs }
spec:
  serviceName: customs-admin
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: customs }
  template:
    metadata:
      labels: { app: customs }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pause before SIGTERM, `drain`, and room to sign off the audit log.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: customs
          image: a2a-customs
          env:
            - { name: CUSTOMS_POLICIES, value: /etc/customs-policies }
          envFrom:
            - secretRef: { name: customs }
          ports:
            - { name: internal, containerPort: 8080 }
            - { name: external, containerPort: 8443 }
            - { name: admin, containerPort: 9090 }
          readinessProbe:
            httpGet: { path: /readyz, port: admin }
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /healthz, port: admin }
            timeoutSeconds: 5
          lifecycle:
            # Lets the Service forget the pod before the pod stops listening.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: "1", memory: 512Mi }
            limits: { memory: 3Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/customs, readOnly: true }
            - { name: policies, mountPath: /etc/customs-policies, readOnly: true }
            - { name: data, mountPath: /var/lib/customs }
      volumes:
        - { name: config, configMap: { name: customs-config } }
        - { name: policies, configMap: { name: customs-policies } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 50Gi }
---
apiVersion: v1
kind: Service
metadata: { name: customs, namespace: customs }
spec:
  selector: { app: customs }
  ports:
    - { name: internal, port: 8080 }
    - { name: external, port: 8443 }
---
apiVersion: v1
kind: Service
metadata: { name: customs-admin, namespace: customs }
spec:
  clusterIP: None
  selector: { app: customs }
  ports:
    - { name: admin, port: 9090 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: customs, namespace: customs }
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: customs }

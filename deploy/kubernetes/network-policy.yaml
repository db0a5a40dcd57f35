# Agents cannot go round the gateway: in the namespace `agents`, only the gateway reaches a pod, and a pod reaches only
# the gateway's internal listener and DNS. Give agents their models and databases with further, narrow policies.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: only-through-customs, namespace: agents }
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: customs } }
          podSelector: { matchLabels: { app: customs } }
  egress:
    - to:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: customs } }
          podSelector: { matchLabels: { app: customs } }
      ports: [{ port: 8080 }]
    - to:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: kube-system } }
          podSelector: { matchLabels: { k8s-app: kube-dns } }
      ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
---
# Each listener is open only to those whom it is for.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: customs, namespace: customs }
spec:
  podSelector: { matchLabels: { app: customs } }
  policyTypes: [Ingress]
  ingress:
    - from: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: agents } } }]
      ports: [{ port: 8080 }]
    - from: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: ingress } } }]
      ports: [{ port: 8443 }]
    - from: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } } }]
      ports: [{ port: 9090 }]

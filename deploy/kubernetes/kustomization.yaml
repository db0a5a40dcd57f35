# kubectl apply -k deploy/kubernetes. See docs/operations.md for the Secret and the image that this needs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [gateway.yaml, network-policy.yaml]
images:
  - { name: a2a-customs, newName: registry.example.com/a2a-customs, newTag: 0.1.0 }
# With no suffix, a change reaches the running pods, which reload.
generatorOptions: { disableNameSuffixHash: true }
configMapGenerator:
  - { name: customs-config, namespace: customs, files: [customs.yaml] }
  - { name: customs-policies, namespace: customs, files: [policies/policy.yaml] }

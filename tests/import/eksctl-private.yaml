# A fully private cluster, whose node group is in a second document.
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: vault, region: us-east-1, version: "1.35"}
privateCluster: {enabled: true, additionalEndpointServices: [autoscaling]}
cloudWatch:
  clusterLogging: {enableTypes: [audit]}
iam:
  serviceRolePermissionsBoundary: arn:aws:iam::111122223333:policy/boundary
---
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: vault, region: us-east-1}
nodeGroups:
  - name: hardened
    privateNetworking: true
    amiFamily: Ubuntu2404
    ami: ami-0123456789abcdef0
    ssh: {allow: true}
    overrideBootstrapCommand: |
      #!/bin/bash
      source /var/lib/cloud/scripts/eksctl/bootstrap.helper.sh
      /etc/eks/bootstrap.sh vault --kubelet-extra-args "--node-labels=${NODE_LABELS}"

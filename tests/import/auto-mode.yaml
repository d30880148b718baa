# Auto Mode, with a NodePool on its own default class.
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: hands-off, region: us-east-2, version: "1.35"}
autoModeConfig: {enabled: true, nodePools: [system]}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: apps}
spec:
  template:
    spec:
      nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: default}
      requirements:
        - {key: eks.amazonaws.com/instance-category, operator: In, values: [c, m]}
        - {key: eks.amazonaws.com/instance-generation, operator: Gt, values: ["4"]}
        - {key: kubernetes.io/arch, operator: In, values: [arm64]}

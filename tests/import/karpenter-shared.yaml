# Two pools on one class, one on a class of its own, one on a class that is elsewhere, and a spare class.
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default, labels: {owner: platform}}
spec:
  role: KarpenterNodeRole-shop
  amiSelectorTerms: [{alias: bottlerocket@v1.50.0}]
  subnetSelectorTerms: [{tags: {karpenter.sh/discovery: shop}}]
  securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: shop}}, {id: sg-0a1b2c3d4e5f60001}]
  blockDeviceMappings:
    - {deviceName: /dev/xvda, ebs: {volumeSize: 4Gi, volumeType: gp3, encrypted: true}}
    - {deviceName: /dev/xvdb, ebs: {volumeSize: 100Gi, volumeType: gp3, iops: 4000, encrypted: true}}
  kubelet: {maxPods: 58, evictionHard: {memory.available: 5%}}
  metadataOptions: {httpPutResponseHopLimit: 2, httpProtocolIPv6: enabled}
  tags: {team: shop}
  ipPrefixCount: 2
  userData: |
    [settings.kubernetes]
    registry-qps = 20
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: web}
spec:
  weight: 50
  limits: {cpu: 200, memory: 800Gi, nodes: 40}
  disruption:
    consolidationPolicy: WhenEmpty
    consolidateAfter: 90s
    budgets:
      - {nodes: 20%}
      - {nodes: "0", schedule: 0 9 * * mon-fri, duration: 8h, reasons: [Drifted]}
  template:
    metadata:
      labels: {tier: web}
      annotations: {example.org/owner: shop}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      expireAfter: Never
      requirements:
        - {key: karpenter.k8s.aws/instance-cpu, operator: Gt, values: ["3"]}
        - {key: karpenter.k8s.aws/instance-cpu, operator: Lt, values: ["33"]}
        - {key: karpenter.k8s.aws/instance-hypervisor, operator: NotIn, values: [""]}
        - {key: topology.kubernetes.io/zone, operator: In, values: [eu-west-1a, eu-west-1b]}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: batch}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      terminationGracePeriod: 1h
      taints: [{key: batch, effect: NoSchedule}]
      startupTaints: [{key: example.org/starting, value: "true", effect: NoExecute}]
      requirements:
        - {key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}
        - {key: karpenter.sh/capacity-type, operator: In, values: [spot, on-demand]}
        - {key: karpenter.k8s.aws/instance-category, operator: In, values: [c, m], minValues: 2}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: gpu}
spec:
  limits: {nvidia.com/gpu: 8}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: gpu}
      requirements:
        - {key: node.kubernetes.io/instance-type, operator: In, values: [g6.xlarge]}
        - {key: karpenter.sh/capacity-type, operator: In, values: [reserved]}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: gpu}
spec:
  instanceProfile: gpu-nodes
  amiFamily: AL2023
  amiSelectorTerms: [{name: hardened-gpu-*, owner: self}]
  subnetSelectorTerms: [{id: subnet-0a1b2c3d4e5f60001}]
  securityGroupSelectorTerms: [{name: gpu}]
  capacityReservationSelectorTerms: [{id: cr-0a1b2c3d4e5f60001}]
  associatePublicIPAddress: false
  instanceStorePolicy: RAID0
  detailedMonitoring: true
  blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 1Ti}}]
  userData: |
    # A NodeConfig that kc would take for a script.
    apiVersion: node.eks.aws/v1alpha1
    kind: NodeConfig
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: borrowed}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: elsewhere}
      requirements: []
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: spare}
spec:
  role: KarpenterNodeRole-shop
  amiSelectorTerms: [{alias: al2023@latest}]
  subnetSelectorTerms: [{tags: {tier: spare}}]
  securityGroupSelectorTerms: [{tags: {tier: spare}}]

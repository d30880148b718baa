# v1beta1, as `kubectl get -o yaml` prints it.
apiVersion: v1
kind: List
metadata: {resourceVersion: ""}
items:
  - apiVersion: karpenter.sh/v1beta1
    kind: NodePool
    metadata:
      name: default
      uid: 0a1b2c3d-0000-4000-8000-0a1b2c3d4e5f
      annotations: {karpenter.sh/nodepool-hash: "123"}
    spec:
      disruption: {consolidationPolicy: WhenUnderutilized, expireAfter: 168h}
      template:
        spec:
          nodeClassRef: {apiVersion: karpenter.k8s.aws/v1beta1, kind: EC2NodeClass, name: default}
          kubelet: {maxPods: 20}
          requirements:
            - {key: kubernetes.io/arch, operator: In, values: [amd64]}
            - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}
    status:
      resources: {cpu: "8"}
  - apiVersion: karpenter.k8s.aws/v1beta1
    kind: EC2NodeClass
    metadata: {name: default}
    spec:
      amiFamily: AL2
      role: nodes
      subnetSelectorTerms: [{tags: {karpenter.sh/discovery: legacy}}]
      securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: legacy}}]
  - apiVersion: karpenter.sh/v1alpha5
    kind: Provisioner
    metadata: {name: ancient}

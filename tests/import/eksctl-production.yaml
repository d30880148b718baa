# Nearly all that can be carried over, in a VPC that eksctl makes.
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata:
  name: shop
  region: eu-west-1
  version: "1.35"
  tags: {team: platform, cost-centre: "0042"}
availabilityZones: [eu-west-1a, eu-west-1b]
upgradePolicy: {supportType: STANDARD}
zonalShiftConfig: {enabled: true}
secretsEncryption:
  keyARN: arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab
cloudWatch:
  clusterLogging: {enableTypes: ["*"], logRetentionInDays: 30}
kubernetesNetworkConfig: {serviceIPv4CIDR: 172.21.0.0/16}
vpc:
  cidr: 10.20.0.0/16
  nat: {gateway: HighlyAvailable}
  clusterEndpoints: {publicAccess: true, privateAccess: true}
  publicAccessCIDRs: [52.14.0.0/24]
  extraCIDRs: [10.99.0.0/16]
accessConfig:
  authenticationMode: API
  bootstrapClusterCreatorAdminPermissions: false
  accessEntries:
    - principalARN: arn:aws:iam::111122223333:role/platform
      accessPolicies:
        - policyARN: arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy
          accessScope: {type: cluster}
    - principalARN: arn:aws:iam::111122223333:role/developers
      kubernetesGroups: [developers]
      accessPolicies:
        - policyARN: arn:aws:eks::aws:cluster-access-policy/AmazonEKSEditPolicy
          accessScope: {type: namespace, namespaces: [shop, "preview-*"]}
        - policyARN: arn:aws:eks::aws:cluster-access-policy/AmazonEKSAdminViewPolicy
          accessScope: {type: namespace, namespaces: ["preview-*", shop]}
identityProviders:
  - {name: sso, type: oidc, issuerURL: "https://sso.example.org", clientID: kubectl, groupsClaim: groups}
iam:
  withOIDC: true
  serviceAccounts:
    - metadata: {name: reports, namespace: shop, labels: {owner: finance}}
      roleName: shop-reports
      attachPolicy:
        Version: "2012-10-17"
        Statement:
          - Sid: ReadOwn
            Effect: Allow
            Action: [s3:GetObject, s3:ListBucket]
            Resource: "arn:aws:s3:::reports/${aws:PrincipalTag/team}/*"
            Condition: {Bool: {aws:SecureTransport: "true"}}
          - {Effect: Deny, Action: s3:DeleteObject, Resource: "*"}
    - metadata: {name: aws-load-balancer-controller, namespace: kube-system}
      roleOnly: true
      wellKnownPolicies: {awsLoadBalancerController: true, autoScaler: false}
  podIdentityAssociations:
    - namespace: shop
      serviceAccountName: checkout
      permissionPolicyARNs: [arn:aws:iam::aws:policy/AmazonSQSFullAccess]
addons:
  - name: vpc-cni
    version: latest
    configurationValues: '{"env": {"WARM_IP_TARGET": "5"}}'
  - name: coredns
    resolveConflicts: overwrite
    configurationValues: |
      replicaCount: 3
  - name: aws-ebs-csi-driver
    wellKnownPolicies: {ebsCSIController: true}
capabilities:
  - name: delivery
    type: ARGOCD
    deletePropagationPolicy: RETAIN
    accessPolicies:
      - policyARN: arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy
        accessScope: {type: cluster}
    configuration:
      argocd:
        awsIdc: {idcInstanceArn: "arn:aws:sso:::instance/ssoins-0a1b2c3d4e5f6001"}
        rbacRoleMappings:
          - role: ADMIN
            identities: [{id: 0a1b2c3d, type: SSO_GROUP}]
managedNodeGroups:
  - &web
    name: web
    instanceTypes: [m6i.large, m5.large]
    minSize: 2
    desiredCapacity: 3
    maxSize: 9
    privateNetworking: true
    disablePodIMDS: true
    volumeSize: 50
    volumeEncrypted: true
    labels: {tier: web}
    updateConfig: {maxUnavailablePercentage: 25}
    nodeRepairConfig: {enabled: true, maxParallelNodesRepairedCount: 2}
  - <<: *web
    name: web-spot
    spot: true
    taints: [{key: spot, value: "true", effect: PreferNoSchedule}]
    preBootstrapCommands:
      - cd /opt && ./prepare "${HOSTNAME}"
      - sysctl -w net.core.somaxconn=4096
nodeGroups:
  - name: batch
    amiFamily: Bottlerocket
    minSize: 0
    maxSize: 20
    instancePrefix: eu
    availabilityZones: [eu-west-1a]
    instancesDistribution:
      instanceTypes: [c6i.xlarge, c5.xlarge]
      maxPrice: 0.20
      onDemandBaseCapacity: 1
      onDemandPercentageAboveBaseCapacity: 25
    maxInstanceLifetime: 604800
    taints: {batch: "true:NoSchedule"}
    additionalVolumes: [{volumeName: /dev/xvdf, volumeSize: 200, volumeType: st1}]
    ssh: {publicKeyName: operators, sourceSecurityGroupIds: [sg-0a1b2c3d4e5f60001]}
    iam:
      withAddonPolicies: {autoScaler: true, cloudWatch: true, xRay: true}
    kubeletExtraConfig:
      kubeReserved: {cpu: 300m}
    bottlerocket:
      settings:
        kernel:
          sysctl: {vm.max_map_count: "262144"}
fargateProfiles:
  - name: jobs
    selectors:
      - namespace: jobs
      - {namespace: shop, labels: {compute: fargate}}

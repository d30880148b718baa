# A template for envsubst, which is no YAML until that has run, in a VPC that exists.
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata:
  name: $CLUSTER_NAME
  region: ${AWS_REGION:-us-east-2}
  version: "${K8S_VERSION}"
vpc:
  id: ${VPC_ID}
  subnets:
    private:
      ${AWS_REGION}a: {id: ${SUBNET_A}}
      ${AWS_REGION}b: {id: <subnet b>}
iamIdentityMappings:
  - arn: arn:aws:iam::${AWS_ACCOUNT_ID}:role/admins
    username: admin
    groups: [system:masters]
  - arn: arn:aws:iam::${AWS_ACCOUNT_ID}:role/KarpenterNodeRole-${CLUSTER_NAME}
    username: system:node:{{EC2PrivateDNSName}}
    groups: [system:bootstrappers, system:nodes]
managedNodeGroups:
  - name: ${CLUSTER_NAME}-ng
    instanceType: ${MACHINE}
    minSize: ${LEAST}
    maxSize: 6
    privateNetworking: true
    preBootstrapCommands: ['for n in 1 2; do echo "${CLUSTER_NAME} ${n}"; done']

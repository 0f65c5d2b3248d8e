// main.out is this app, synthesized by aws-cdk-lib 2.278.0. cdk.out is the same with the context
// `change=true`. Only their templates and the stack's entry in each manifest are kept.
const cdk = require('aws-cdk-lib')
const { aws_iam: iam, aws_s3: s3 } = cdk

const app = new cdk.App()
// This synthesizer needs no `cdk bootstrap`, so the stack can also be deployed to moto.
const stack = new cdk.Stack(app, 'Reports', { synthesizer: new cdk.BootstraplessSynthesizer() })

const bucket = s3.Bucket.fromBucketName(stack, 'Files', 'example-reports')
const reader = new iam.Role(stack, 'Reader', {
  roleName: 'report-reader',
  assumedBy: new iam.ServicePrincipal('lambda.amazonaws.com'),
})
bucket.grantRead(reader)

if (app.node.tryGetContext('change')) {
  reader.addManagedPolicy(iam.ManagedPolicy.fromAwsManagedPolicyName('AmazonS3ReadOnlyAccess'))
}

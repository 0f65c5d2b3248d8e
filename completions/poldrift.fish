# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_poldrift_global_optspecs
    string join \n config= no-config definitions= j/jobs= color= v/verbose h/help V/version
end

function __fish_poldrift_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_poldrift_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_poldrift_using_subcommand
    set -l cmd (__fish_poldrift_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c poldrift -n "__fish_poldrift_needs_command" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_needs_command" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_needs_command" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_needs_command" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_needs_command" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_needs_command" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_needs_command" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_needs_command" -s V -l version -d 'Print version'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "init" -d 'Look at this repository, write a commented poldrift.toml, and print what to run first'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "check" -d 'Find drift: compare the live policies with those that your files declare'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "plan" -d 'Say what a Terraform apply or a CloudFormation deployment would do to access'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "diff" -d 'Compare two policy files, folders, snapshots, templates or CDK assemblies'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "pull" -d 'Save the live policies in a folder, called a snapshot'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "audit" -d 'List what is public, what outsiders can reach, and who is or can become administrator'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "can" -d 'Say whether AWS allows one request, counting SCPs, RCPs, boundaries and all other policies'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "who-can" -d 'List everyone who can make a request, directly or by assuming roles'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "eval" -d 'Say how one policy answers one request, and which statements decide'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "fmt" -d 'Rewrite policies in canonical form, keeping their meaning and Sids'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "report" -d 'Merge saved JSON reports, and print them in any format'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "accept" -d 'Stop findings from failing, by listing them in poldrift.toml with a reason'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "adopt" -d 'Copy the live policies of some findings into your policy folder'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "log" -d 'Print when each finding appeared, changed and was resolved, from a --state file'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "permissions" -d 'Print the smallest IAM policy that poldrift needs to read AWS'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "completions" -d 'Print the completions for a shell'
complete -c poldrift -n "__fish_poldrift_needs_command" -f -a "man" -d 'Print the man page'
complete -c poldrift -n "__fish_poldrift_using_subcommand init" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand init" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand init" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand init" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand init" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand init" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand init" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l resource -d 'The resource that a single policy file is attached to' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l against -d 'Compare with this snapshot, and do not read the cloud' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l fix-script -d 'Write, and do not run, a script of `aws` and `az` calls that restores the declared policies' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l trail -d 'As --who, but from the CloudTrail log files in this folder' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l module -d 'The root module, whose .tf files are evaluated to see through "(known after apply)" [default: the current folder, if its files match the plan]' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l kind -d 'Only these kinds of policy' -r -f -a "ami\t''
ami-block\t''
apigateway\t''
azure-assignment\t''
azure-definition\t''
azure-exemption\t''
azure-hierarchy\t''
azure-initiative\t''
backup\t''
codeartifact\t''
dynamodb\t''
ebs-block\t''
ebs-snapshot\t''
ecr\t''
ecr-registry\t''
efs\t''
eks\t''
events\t''
glacier\t''
glacier-lock\t''
glue\t''
identity\t''
kinesis\t''
kms\t''
kms-grant\t''
lambda\t''
lambda-layer\t''
lambda-url\t''
logs\t''
logs-destination\t''
msk\t''
oidc\t''
opensearch\t''
org-delegation\t''
org-policy\t''
ram\t''
rcp\t''
rds-snapshot\t''
remediation-roles\t''
role-assignment\t''
role-definition\t''
s3\t''
s3-access\t''
s3-access-point\t''
s3-access-point-block\t''
s3-account-block\t''
s3-multi-region\t''
s3express\t''
s3tables\t''
saml\t''
scp\t''
secret\t''
ses\t''
sns\t''
sqs\t''
ssm-document\t''
sso\t''
sso-assignment\t''
trust\t''
vpc-endpoint\t''
vpc-endpoint-service\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l target -d 'Only the resources whose ARN, id, name or Terraform address matches; `*` and `?` are wildcards' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l exclude -d 'Leave out the resources that match this pattern; the report counts them' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l account -d 'Only these AWS accounts' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l region -d 'Only these regions, and global services such as IAM; the first becomes the current region, and `all` is every enabled region' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l shard -d 'Split the accounts into N parts, and read part I; `poldrift report` merges the results' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l profile -d 'The AWS profiles to read with; the first gives the current account' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l assume-role -d 'The role to assume in each AWS account that has no profile' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l timeout -d 'How long to wait for one reply' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l azure-endpoint -d 'The URL of Azure Resource Manager [default: that of --azure-cloud]' -r -f
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l azure-cloud -d 'The Azure cloud [default: public]' -r -f -a "public\t''
us-government\t''
china\t''
bleu\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l azure-scope -d 'A management group, subscription or other Azure scope to read, with every scope below it' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l stack -d 'The stack that a template is deployed as. In an assembly, it selects a stack. `check` with no SOURCE reads the template of this deployed stack' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l parameter -d 'The value of a template parameter; STACK:KEY=VALUE sets it for one stack only' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l parameters -d 'A file of parameters, as the AWS CLI or CodePipeline takes it' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l format -d 'The format on standard output' -r -f -a "text\t''
json\t''
markdown\t''
sarif\t''
junit\t''
html\t''
github\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l output -d 'Also write the report to a file; may be repeated' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l fail-on -d 'The findings that make the run exit 1; `risky` is every tag but `admin` [default: any; for `plan`, wider]' -r -f -a "any\t''
wider\t''
risky\t''
public\t''
external\t''
admin\t''
escalation\t''
broad-data\t''
deny-lifted\t''
missing-role\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l warn-on -d 'The findings to mark with a warning, which does not change the exit code' -r -f -a "any\t''
wider\t''
risky\t''
public\t''
external\t''
admin\t''
escalation\t''
broad-data\t''
deny-lifted\t''
missing-role\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l state -d 'Remember findings in this file, and mark each as new, changed, still open or resolved' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l notify -d 'Post findings to this webhook, or to the URL in POLDRIFT_WEBHOOK; with --state, only those that are new, changed or resolved' -r -f
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l notify-format -d 'The format of the post [default: chosen by the webhook\'s host]' -r -f -a "json\t''
slack\t''
teams\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l notify-on -d 'Post only errors, and the findings that --fail-on would pick with this list' -r -f -a "any\t''
wider\t''
risky\t''
public\t''
external\t''
admin\t''
escalation\t''
broad-data\t''
deny-lifted\t''
missing-role\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l unmanaged -d 'Also list the live policies that no SOURCE declares'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l prune -d 'Let the fix script remove the policies that no SOURCE declares'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l who -d 'Name who made each change, from CloudTrail'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l no-module -d 'Read no .tf files'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l organization -d 'Read every account of the AWS organization, through the role of --assume-role [default role: OrganizationAccountAccessRole]'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l azure-managed-identity -d 'Sign in to Azure as this machine\'s managed identity'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l allow-unknown -d 'Let `unknown` and `unchecked` findings pass, unless their known part would fail'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l ignore-masked -d 'Let new access pass if an SCP, RCP, permissions boundary or public access block is proved to stop it'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l show-spelling -d 'Also print the stored text of a policy that differs only in spelling'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l show-sensitive -d 'Do not mask sensitive values'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -s q -l quiet -d 'Print nothing on a clean run'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l only-new -d 'Fail and print only for findings that are new, changed or resolved since the last run'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l all -d 'In text, show every finding, and not only the 50 worst changes'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand check" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l against -d 'Read the policies that the plan lacks from this snapshot' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l within -d 'Let a `wider` policy pass if this ceiling policy allows everything that it allows' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l module -d 'The root module, whose .tf files are evaluated to see through "(known after apply)" [default: the current folder, if its files match the plan]' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l kind -d 'Only these kinds of policy' -r -f -a "ami\t''
ami-block\t''
apigateway\t''
azure-assignment\t''
azure-definition\t''
azure-exemption\t''
azure-hierarchy\t''
azure-initiative\t''
backup\t''
codeartifact\t''
dynamodb\t''
ebs-block\t''
ebs-snapshot\t''
ecr\t''
ecr-registry\t''
efs\t''
eks\t''
events\t''
glacier\t''
glacier-lock\t''
glue\t''
identity\t''
kinesis\t''
kms\t''
kms-grant\t''
lambda\t''
lambda-layer\t''
lambda-url\t''
logs\t''
logs-destination\t''
msk\t''
oidc\t''
opensearch\t''
org-delegation\t''
org-policy\t''
ram\t''
rcp\t''
rds-snapshot\t''
remediation-roles\t''
role-assignment\t''
role-definition\t''
s3\t''
s3-access\t''
s3-access-point\t''
s3-access-point-block\t''
s3-account-block\t''
s3-multi-region\t''
s3express\t''
s3tables\t''
saml\t''
scp\t''
secret\t''
ses\t''
sns\t''
sqs\t''
ssm-document\t''
sso\t''
sso-assignment\t''
trust\t''
vpc-endpoint\t''
vpc-endpoint-service\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l target -d 'Only the resources whose ARN, id, name or Terraform address matches; `*` and `?` are wildcards' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l exclude -d 'Leave out the resources that match this pattern; the report counts them' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l account -d 'Only these AWS accounts' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l region -d 'Only these regions, and global services such as IAM; the first becomes the current region, and `all` is every enabled region' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l shard -d 'Split the accounts into N parts, and read part I; `poldrift report` merges the results' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l profile -d 'The AWS profiles to read with; the first gives the current account' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l assume-role -d 'The role to assume in each AWS account that has no profile' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l timeout -d 'How long to wait for one reply' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l azure-endpoint -d 'The URL of Azure Resource Manager [default: that of --azure-cloud]' -r -f
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l azure-cloud -d 'The Azure cloud [default: public]' -r -f -a "public\t''
us-government\t''
china\t''
bleu\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l azure-scope -d 'A management group, subscription or other Azure scope to read, with every scope below it' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l stack -d 'The stack that a template is deployed as. In an assembly, it selects a stack. `check` with no SOURCE reads the template of this deployed stack' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l parameter -d 'The value of a template parameter; STACK:KEY=VALUE sets it for one stack only' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l parameters -d 'A file of parameters, as the AWS CLI or CodePipeline takes it' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l format -d 'The format on standard output' -r -f -a "text\t''
json\t''
markdown\t''
sarif\t''
junit\t''
html\t''
github\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l output -d 'Also write the report to a file; may be repeated' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l fail-on -d 'The findings that make the run exit 1; `risky` is every tag but `admin` [default: any; for `plan`, wider]' -r -f -a "any\t''
wider\t''
risky\t''
public\t''
external\t''
admin\t''
escalation\t''
broad-data\t''
deny-lifted\t''
missing-role\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l warn-on -d 'The findings to mark with a warning, which does not change the exit code' -r -f -a "any\t''
wider\t''
risky\t''
public\t''
external\t''
admin\t''
escalation\t''
broad-data\t''
deny-lifted\t''
missing-role\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l state -d 'Remember findings in this file, and mark each as new, changed, still open or resolved' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l notify -d 'Post findings to this webhook, or to the URL in POLDRIFT_WEBHOOK; with --state, only those that are new, changed or resolved' -r -f
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l notify-format -d 'The format of the post [default: chosen by the webhook\'s host]' -r -f -a "json\t''
slack\t''
teams\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l notify-on -d 'Post only errors, and the findings that --fail-on would pick with this list' -r -f -a "any\t''
wider\t''
risky\t''
public\t''
external\t''
admin\t''
escalation\t''
broad-data\t''
deny-lifted\t''
missing-role\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l live -d 'Read the policies that the plan lacks from the cloud, and fail where the cloud has changed since the plan was made'
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l no-module -d 'Read no .tf files'
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l organization -d 'Read every account of the AWS organization, through the role of --assume-role [default role: OrganizationAccountAccessRole]'
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l azure-managed-identity -d 'Sign in to Azure as this machine\'s managed identity'
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l allow-unknown -d 'Let `unknown` and `unchecked` findings pass, unless their known part would fail'
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l ignore-masked -d 'Let new access pass if an SCP, RCP, permissions boundary or public access block is proved to stop it'
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l show-spelling -d 'Also print the stored text of a policy that differs only in spelling'
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l show-sensitive -d 'Do not mask sensitive values'
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -s q -l quiet -d 'Print nothing on a clean run'
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l only-new -d 'Fail and print only for findings that are new, changed or resolved since the last run'
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l all -d 'In text, show every finding, and not only the 50 worst changes'
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand plan" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l kind -d 'The kind of policy' -r -f -a "identity\t''
trust\t''
scp\t''
rcp\t''
s3\t''
efs\t''
sns\t''
sqs\t''
kms\t''
ecr\t''
secret\t''
lambda\t''
dynamodb\t''
events\t''
logs\t''
logs-destination\t''
apigateway\t''
vpc-endpoint\t''
s3-access-point\t''
s3-multi-region\t''
opensearch\t''
backup\t''
kinesis\t''
glue\t''
ecr-registry\t''
ses\t''
codeartifact\t''
org-delegation\t''
s3express\t''
s3tables\t''
msk\t''
glacier\t''
glacier-lock\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l resource -d 'The resource that the policy is attached to; for most resources, this also sets --kind' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l account -d 'The account that owns the resource' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l target -d 'When comparing folders, only the resources whose ARN, id or name matches; `*` and `?` are wildcards' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l region -d 'When comparing folders, only these regions, and global services such as IAM' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l trail -d 'When comparing snapshots, name who made each change, from the CloudTrail log files in this folder' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l stack -d 'The stack that a template is deployed as. In an assembly, it selects a stack. `check` with no SOURCE reads the template of this deployed stack' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l parameter -d 'The value of a template parameter; STACK:KEY=VALUE sets it for one stack only' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l parameters -d 'A file of parameters, as the AWS CLI or CodePipeline takes it' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l format -d 'The format on standard output' -r -f -a "text\t''
json\t''
markdown\t''
sarif\t''
junit\t''
html\t''
github\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l output -d 'Also write the report to a file; may be repeated' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l fail-on -d 'The findings that make the run exit 1; `risky` is every tag but `admin` [default: any; for `plan`, wider]' -r -f -a "any\t''
wider\t''
risky\t''
public\t''
external\t''
admin\t''
escalation\t''
broad-data\t''
deny-lifted\t''
missing-role\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l warn-on -d 'The findings to mark with a warning, which does not change the exit code' -r -f -a "any\t''
wider\t''
risky\t''
public\t''
external\t''
admin\t''
escalation\t''
broad-data\t''
deny-lifted\t''
missing-role\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l state -d 'Remember findings in this file, and mark each as new, changed, still open or resolved' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l notify -d 'Post findings to this webhook, or to the URL in POLDRIFT_WEBHOOK; with --state, only those that are new, changed or resolved' -r -f
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l notify-format -d 'The format of the post [default: chosen by the webhook\'s host]' -r -f -a "json\t''
slack\t''
teams\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l notify-on -d 'Post only errors, and the findings that --fail-on would pick with this list' -r -f -a "any\t''
wider\t''
risky\t''
public\t''
external\t''
admin\t''
escalation\t''
broad-data\t''
deny-lifted\t''
missing-role\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l grants-only -d 'Compare only what is allowed: removing a Deny that blocks no Allow is then no change'
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l allow-unknown -d 'Let `unknown` and `unchecked` findings pass, unless their known part would fail'
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l ignore-masked -d 'Let new access pass if an SCP, RCP, permissions boundary or public access block is proved to stop it'
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l show-spelling -d 'Also print the stored text of a policy that differs only in spelling'
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l show-sensitive -d 'Do not mask sensitive values'
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -s q -l quiet -d 'Print nothing on a clean run'
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l only-new -d 'Fail and print only for findings that are new, changed or resolved since the last run'
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l all -d 'In text, show every finding, and not only the 50 worst changes'
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand diff" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l kind -d 'Only these kinds of policy' -r -f -a "ami\t''
ami-block\t''
apigateway\t''
azure-assignment\t''
azure-definition\t''
azure-exemption\t''
azure-hierarchy\t''
azure-initiative\t''
backup\t''
codeartifact\t''
dynamodb\t''
ebs-block\t''
ebs-snapshot\t''
ecr\t''
ecr-registry\t''
efs\t''
eks\t''
events\t''
glacier\t''
glacier-lock\t''
glue\t''
identity\t''
kinesis\t''
kms\t''
kms-grant\t''
lambda\t''
lambda-layer\t''
lambda-url\t''
logs\t''
logs-destination\t''
msk\t''
oidc\t''
opensearch\t''
org-delegation\t''
org-policy\t''
ram\t''
rcp\t''
rds-snapshot\t''
remediation-roles\t''
role-assignment\t''
role-definition\t''
s3\t''
s3-access\t''
s3-access-point\t''
s3-access-point-block\t''
s3-account-block\t''
s3-multi-region\t''
s3express\t''
s3tables\t''
saml\t''
scp\t''
secret\t''
ses\t''
sns\t''
sqs\t''
ssm-document\t''
sso\t''
sso-assignment\t''
trust\t''
vpc-endpoint\t''
vpc-endpoint-service\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l target -d 'Only the resources whose ARN, id, name or Terraform address matches; `*` and `?` are wildcards' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l exclude -d 'Leave out the resources that match this pattern; the report counts them' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l account -d 'Only these AWS accounts' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l region -d 'Only these regions, and global services such as IAM; the first becomes the current region, and `all` is every enabled region' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l shard -d 'Split the accounts into N parts, and read part I; `poldrift report` merges the results' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l profile -d 'The AWS profiles to read with; the first gives the current account' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l assume-role -d 'The role to assume in each AWS account that has no profile' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l timeout -d 'How long to wait for one reply' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l azure-endpoint -d 'The URL of Azure Resource Manager [default: that of --azure-cloud]' -r -f
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l azure-cloud -d 'The Azure cloud [default: public]' -r -f -a "public\t''
us-government\t''
china\t''
bleu\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l azure-scope -d 'A management group, subscription or other Azure scope to read, with every scope below it' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l force -d 'Overwrite files that were edited since the last pull'
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -s q -l quiet -d 'Print nothing unless something goes wrong'
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l organization -d 'Read every account of the AWS organization, through the role of --assume-role [default role: OrganizationAccountAccessRole]'
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l azure-managed-identity -d 'Sign in to Azure as this machine\'s managed identity'
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand pull" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l against -d 'Audit this snapshot, as if it were a SOURCE' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l kind -d 'Only these kinds of policy' -r -f -a "ami\t''
ami-block\t''
apigateway\t''
azure-assignment\t''
azure-definition\t''
azure-exemption\t''
azure-hierarchy\t''
azure-initiative\t''
backup\t''
codeartifact\t''
dynamodb\t''
ebs-block\t''
ebs-snapshot\t''
ecr\t''
ecr-registry\t''
efs\t''
eks\t''
events\t''
glacier\t''
glacier-lock\t''
glue\t''
identity\t''
kinesis\t''
kms\t''
kms-grant\t''
lambda\t''
lambda-layer\t''
lambda-url\t''
logs\t''
logs-destination\t''
msk\t''
oidc\t''
opensearch\t''
org-delegation\t''
org-policy\t''
ram\t''
rcp\t''
rds-snapshot\t''
remediation-roles\t''
role-assignment\t''
role-definition\t''
s3\t''
s3-access\t''
s3-access-point\t''
s3-access-point-block\t''
s3-account-block\t''
s3-multi-region\t''
s3express\t''
s3tables\t''
saml\t''
scp\t''
secret\t''
ses\t''
sns\t''
sqs\t''
ssm-document\t''
sso\t''
sso-assignment\t''
trust\t''
vpc-endpoint\t''
vpc-endpoint-service\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l target -d 'Only the resources whose ARN, id, name or Terraform address matches; `*` and `?` are wildcards' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l exclude -d 'Leave out the resources that match this pattern; the report counts them' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l account -d 'Only these AWS accounts' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l region -d 'Only these regions, and global services such as IAM; the first becomes the current region, and `all` is every enabled region' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l shard -d 'Split the accounts into N parts, and read part I; `poldrift report` merges the results' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l profile -d 'The AWS profiles to read with; the first gives the current account' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l assume-role -d 'The role to assume in each AWS account that has no profile' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l timeout -d 'How long to wait for one reply' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l azure-endpoint -d 'The URL of Azure Resource Manager [default: that of --azure-cloud]' -r -f
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l azure-cloud -d 'The Azure cloud [default: public]' -r -f -a "public\t''
us-government\t''
china\t''
bleu\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l azure-scope -d 'A management group, subscription or other Azure scope to read, with every scope below it' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l format -d 'The format on standard output' -r -f -a "text\t''
json\t''
markdown\t''
sarif\t''
junit\t''
html\t''
github\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l output -d 'Also write the report to a file; may be repeated' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l fail-on -d 'The findings that make the run exit 1; `risky` is every tag but `admin` [default: any; for `plan`, wider]' -r -f -a "any\t''
wider\t''
risky\t''
public\t''
external\t''
admin\t''
escalation\t''
broad-data\t''
deny-lifted\t''
missing-role\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l warn-on -d 'The findings to mark with a warning, which does not change the exit code' -r -f -a "any\t''
wider\t''
risky\t''
public\t''
external\t''
admin\t''
escalation\t''
broad-data\t''
deny-lifted\t''
missing-role\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l state -d 'Remember findings in this file, and mark each as new, changed, still open or resolved' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l notify -d 'Post findings to this webhook, or to the URL in POLDRIFT_WEBHOOK; with --state, only those that are new, changed or resolved' -r -f
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l notify-format -d 'The format of the post [default: chosen by the webhook\'s host]' -r -f -a "json\t''
slack\t''
teams\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l notify-on -d 'Post only errors, and the findings that --fail-on would pick with this list' -r -f -a "any\t''
wider\t''
risky\t''
public\t''
external\t''
admin\t''
escalation\t''
broad-data\t''
deny-lifted\t''
missing-role\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l organization -d 'Read every account of the AWS organization, through the role of --assume-role [default role: OrganizationAccountAccessRole]'
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l azure-managed-identity -d 'Sign in to Azure as this machine\'s managed identity'
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l allow-unknown -d 'Let `unknown` and `unchecked` findings pass, unless their known part would fail'
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l ignore-masked -d 'Let new access pass if an SCP, RCP, permissions boundary or public access block is proved to stop it'
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l show-spelling -d 'Also print the stored text of a policy that differs only in spelling'
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l show-sensitive -d 'Do not mask sensitive values'
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -s q -l quiet -d 'Print nothing on a clean run'
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l only-new -d 'Fail and print only for findings that are new, changed or resolved since the last run'
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l all -d 'In text, show every finding, and not only the 50 worst changes'
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand audit" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l request -d 'A JSON object with principal, action, resource and optionally context, such as a witness from a JSON report' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l context -d 'A condition key of the request, with its value; may be repeated' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l against -d 'Answer from this snapshot, and do not read the cloud' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l format -d 'The format on standard output' -r -f -a "text\t''
json\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l profile -d 'The AWS profiles to read with; the first gives the current account' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l assume-role -d 'The role to assume in each AWS account that has no profile' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l timeout -d 'How long to wait for one reply' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l azure-endpoint -d 'The URL of Azure Resource Manager [default: that of --azure-cloud]' -r -f
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l azure-cloud -d 'The Azure cloud [default: public]' -r -f -a "public\t''
us-government\t''
china\t''
bleu\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l azure-scope -d 'A management group, subscription or other Azure scope to read, with every scope below it' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l show-sensitive -d 'Do not mask sensitive values'
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l organization -d 'Read every account of the AWS organization, through the role of --assume-role [default role: OrganizationAccountAccessRole]'
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l azure-managed-identity -d 'Sign in to Azure as this machine\'s managed identity'
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand can" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l context -d 'A condition key of the request, with its value; may be repeated' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l against -d 'Answer from this snapshot, and do not read the cloud' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l format -d 'The format on standard output' -r -f -a "text\t''
json\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l profile -d 'The AWS profiles to read with; the first gives the current account' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l assume-role -d 'The role to assume in each AWS account that has no profile' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l timeout -d 'How long to wait for one reply' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l azure-endpoint -d 'The URL of Azure Resource Manager [default: that of --azure-cloud]' -r -f
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l azure-cloud -d 'The Azure cloud [default: public]' -r -f -a "public\t''
us-government\t''
china\t''
bleu\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l azure-scope -d 'A management group, subscription or other Azure scope to read, with every scope below it' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l show-sensitive -d 'Do not mask sensitive values'
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l organization -d 'Read every account of the AWS organization, through the role of --assume-role [default role: OrganizationAccountAccessRole]'
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l azure-managed-identity -d 'Sign in to Azure as this machine\'s managed identity'
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand who-can" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand eval" -l request -d 'A JSON object with action and resource, and optionally principal and context, such as a witness from a JSON report' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand eval" -l kind -d 'The kind of policy' -r -f -a "identity\t''
trust\t''
scp\t''
rcp\t''
s3\t''
efs\t''
sns\t''
sqs\t''
kms\t''
ecr\t''
secret\t''
lambda\t''
dynamodb\t''
events\t''
logs\t''
logs-destination\t''
apigateway\t''
vpc-endpoint\t''
s3-access-point\t''
s3-multi-region\t''
opensearch\t''
backup\t''
kinesis\t''
glue\t''
ecr-registry\t''
ses\t''
codeartifact\t''
org-delegation\t''
s3express\t''
s3tables\t''
msk\t''
glacier\t''
glacier-lock\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand eval" -l resource -d 'The resource that the policy is attached to; for most resources, this also sets --kind' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand eval" -l account -d 'The account that owns the resource' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand eval" -l format -d 'The format on standard output' -r -f -a "text\t''
json\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand eval" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand eval" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand eval" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand eval" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand eval" -l grants-only -d 'Answer `none` in place of `deny`'
complete -c poldrift -n "__fish_poldrift_using_subcommand eval" -l show-sensitive -d 'Do not mask sensitive values'
complete -c poldrift -n "__fish_poldrift_using_subcommand eval" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand eval" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand eval" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand fmt" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand fmt" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand fmt" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand fmt" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand fmt" -l check -d 'Change nothing: name the files that are not canonical, and exit 1 if there are any'
complete -c poldrift -n "__fish_poldrift_using_subcommand fmt" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand fmt" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand fmt" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l format -d 'The format on standard output' -r -f -a "text\t''
json\t''
markdown\t''
sarif\t''
junit\t''
html\t''
github\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l output -d 'Also write the report to a file; may be repeated' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l fail-on -d 'The findings that make the run exit 1; `risky` is every tag but `admin` [default: any; for `plan`, wider]' -r -f -a "any\t''
wider\t''
risky\t''
public\t''
external\t''
admin\t''
escalation\t''
broad-data\t''
deny-lifted\t''
missing-role\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l warn-on -d 'The findings to mark with a warning, which does not change the exit code' -r -f -a "any\t''
wider\t''
risky\t''
public\t''
external\t''
admin\t''
escalation\t''
broad-data\t''
deny-lifted\t''
missing-role\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l state -d 'Remember findings in this file, and mark each as new, changed, still open or resolved' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l notify -d 'Post findings to this webhook, or to the URL in POLDRIFT_WEBHOOK; with --state, only those that are new, changed or resolved' -r -f
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l notify-format -d 'The format of the post [default: chosen by the webhook\'s host]' -r -f -a "json\t''
slack\t''
teams\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l notify-on -d 'Post only errors, and the findings that --fail-on would pick with this list' -r -f -a "any\t''
wider\t''
risky\t''
public\t''
external\t''
admin\t''
escalation\t''
broad-data\t''
deny-lifted\t''
missing-role\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l allow-unknown -d 'Let `unknown` and `unchecked` findings pass, unless their known part would fail'
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l ignore-masked -d 'Let new access pass if an SCP, RCP, permissions boundary or public access block is proved to stop it'
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l show-spelling -d 'Also print the stored text of a policy that differs only in spelling'
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l show-sensitive -d 'Do not mask sensitive values'
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -s q -l quiet -d 'Print nothing on a clean run'
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l only-new -d 'Fail and print only for findings that are new, changed or resolved since the last run'
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l all -d 'In text, show every finding, and not only the 50 worst changes'
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand report" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand accept" -l reason -d 'Why the findings are acceptable' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand accept" -l expires -d 'The last day on which the acceptance holds, such as 2027-03-31' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand accept" -l state -d 'Look the whole fingerprints up in this state file' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand accept" -l report -d 'Look the whole fingerprints up in this JSON report' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand accept" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand accept" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand accept" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand accept" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand accept" -l same-cause -d 'Also accept the findings that the same change to a shared policy or group caused'
complete -c poldrift -n "__fish_poldrift_using_subcommand accept" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand accept" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand accept" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l against -d 'Take the live policies from this snapshot, and do not read the cloud' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l module -d 'The root module, whose .tf files are evaluated to see through "(known after apply)" [default: the current folder, if its files match the plan]' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l kind -d 'Only these kinds of policy' -r -f -a "ami\t''
ami-block\t''
apigateway\t''
azure-assignment\t''
azure-definition\t''
azure-exemption\t''
azure-hierarchy\t''
azure-initiative\t''
backup\t''
codeartifact\t''
dynamodb\t''
ebs-block\t''
ebs-snapshot\t''
ecr\t''
ecr-registry\t''
efs\t''
eks\t''
events\t''
glacier\t''
glacier-lock\t''
glue\t''
identity\t''
kinesis\t''
kms\t''
kms-grant\t''
lambda\t''
lambda-layer\t''
lambda-url\t''
logs\t''
logs-destination\t''
msk\t''
oidc\t''
opensearch\t''
org-delegation\t''
org-policy\t''
ram\t''
rcp\t''
rds-snapshot\t''
remediation-roles\t''
role-assignment\t''
role-definition\t''
s3\t''
s3-access\t''
s3-access-point\t''
s3-access-point-block\t''
s3-account-block\t''
s3-multi-region\t''
s3express\t''
s3tables\t''
saml\t''
scp\t''
secret\t''
ses\t''
sns\t''
sqs\t''
ssm-document\t''
sso\t''
sso-assignment\t''
trust\t''
vpc-endpoint\t''
vpc-endpoint-service\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l target -d 'Only the resources whose ARN, id, name or Terraform address matches; `*` and `?` are wildcards' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l exclude -d 'Leave out the resources that match this pattern; the report counts them' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l account -d 'Only these AWS accounts' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l region -d 'Only these regions, and global services such as IAM; the first becomes the current region, and `all` is every enabled region' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l shard -d 'Split the accounts into N parts, and read part I; `poldrift report` merges the results' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l profile -d 'The AWS profiles to read with; the first gives the current account' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l assume-role -d 'The role to assume in each AWS account that has no profile' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l timeout -d 'How long to wait for one reply' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l azure-endpoint -d 'The URL of Azure Resource Manager [default: that of --azure-cloud]' -r -f
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l azure-cloud -d 'The Azure cloud [default: public]' -r -f -a "public\t''
us-government\t''
china\t''
bleu\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l azure-scope -d 'A management group, subscription or other Azure scope to read, with every scope below it' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l same-cause -d 'Also adopt the findings that the same change to a shared policy or group caused'
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l show-sensitive -d 'Do not mask sensitive values in a policy that is printed'
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l no-module -d 'Read no .tf files'
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l organization -d 'Read every account of the AWS organization, through the role of --assume-role [default role: OrganizationAccountAccessRole]'
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l azure-managed-identity -d 'Sign in to Azure as this machine\'s managed identity'
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand adopt" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand log" -l state -d 'The state file of `check --state`' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand log" -l since -d 'Only what happened in this time, such as 30d, 12h or 2w, or since this date' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand log" -l format -d 'The format on standard output' -r -f -a "text\t''
json\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand log" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand log" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand log" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand log" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand log" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand log" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand log" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand permissions" -l kind -d 'Only the actions needed to read these kinds of policy' -r -f -a "ami\t''
ami-block\t''
apigateway\t''
azure-assignment\t''
azure-definition\t''
azure-exemption\t''
azure-hierarchy\t''
azure-initiative\t''
backup\t''
codeartifact\t''
dynamodb\t''
ebs-block\t''
ebs-snapshot\t''
ecr\t''
ecr-registry\t''
efs\t''
eks\t''
events\t''
glacier\t''
glacier-lock\t''
glue\t''
identity\t''
kinesis\t''
kms\t''
kms-grant\t''
lambda\t''
lambda-layer\t''
lambda-url\t''
logs\t''
logs-destination\t''
msk\t''
oidc\t''
opensearch\t''
org-delegation\t''
org-policy\t''
ram\t''
rcp\t''
rds-snapshot\t''
remediation-roles\t''
role-assignment\t''
role-definition\t''
s3\t''
s3-access\t''
s3-access-point\t''
s3-access-point-block\t''
s3-account-block\t''
s3-multi-region\t''
s3express\t''
s3tables\t''
saml\t''
scp\t''
secret\t''
ses\t''
sns\t''
sqs\t''
ssm-document\t''
sso\t''
sso-assignment\t''
trust\t''
vpc-endpoint\t''
vpc-endpoint-service\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand permissions" -l assume-role -d 'The role to assume in other accounts [default in a template: PoldriftReader]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand permissions" -l format -d 'A policy for whoever runs poldrift, or a template of a read-only role for each account' -r -f -a "policy\t''
stackset\t''
terraform\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand permissions" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand permissions" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand permissions" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand permissions" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand permissions" -l unmanaged -d 'With a SOURCE, add the actions that `check --unmanaged` and `pull` need'
complete -c poldrift -n "__fish_poldrift_using_subcommand permissions" -l who -d 'With a SOURCE or --kind, add the action that `check --who` needs'
complete -c poldrift -n "__fish_poldrift_using_subcommand permissions" -l organization -d 'Add the actions needed to list the accounts of the organization, and to assume a role in each'
complete -c poldrift -n "__fish_poldrift_using_subcommand permissions" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand permissions" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand permissions" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand completions" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand completions" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand completions" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand completions" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand completions" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand completions" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand completions" -s h -l help -d 'Print help'
complete -c poldrift -n "__fish_poldrift_using_subcommand man" -l config -d 'The settings file [default: the nearest poldrift.toml, up to the repository\'s root]' -r -F
complete -c poldrift -n "__fish_poldrift_using_subcommand man" -l definitions -d 'A folder of the Azure definitions and initiatives that assignments refer to; may be repeated' -r -f -a "(__fish_complete_directories)"
complete -c poldrift -n "__fish_poldrift_using_subcommand man" -s j -l jobs -d 'The number of threads that read and compare files [default: one for each core]' -r
complete -c poldrift -n "__fish_poldrift_using_subcommand man" -l color -d 'When to colour the output' -r -f -a "auto\t''
always\t''
never\t''"
complete -c poldrift -n "__fish_poldrift_using_subcommand man" -l no-config -d 'Read no settings file'
complete -c poldrift -n "__fish_poldrift_using_subcommand man" -s v -l verbose -d 'Log the format of each input and each retry to standard error; -vv adds each request'
complete -c poldrift -n "__fish_poldrift_using_subcommand man" -s h -l help -d 'Print help'

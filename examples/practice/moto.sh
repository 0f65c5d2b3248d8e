#!/bin/sh
# Sets up the AWS accounts that the guides use, in moto. Each step is named in its guide.
# Usage: moto.sh account|open-bucket|organization|detach-scp
set -eu

# These steps make resources public, so they must never reach a real account.
printf '%s\n' "${AWS_ENDPOINT_URL:-}" | grep -Eqx 'http://(127\.0\.0\.1|localhost):[0-9]+/?' || {
    echo "error: AWS_ENDPOINT_URL does not name a server on this machine" >&2
    echo "hint: start moto, and export AWS_ENDPOINT_URL=http://127.0.0.1:5000" >&2
    exit 2
}
examples=$(dirname "$0")/..
call() { aws --endpoint-url "$AWS_ENDPOINT_URL" --output text "$@"; }
policy() { echo "{\"Version\": \"2012-10-17\", \"Statement\": [$1]}"; }
workloads() {
    call organizations list-organizational-units-for-parent --query 'OrganizationalUnits[0].Id' \
        --parent-id "$(call organizations list-roots --query 'Roots[0].Id')"
}

case ${1:-} in
account)
    call s3api create-bucket --bucket example-assets
    call s3api put-bucket-policy --bucket example-assets \
        --policy "file://$examples/policies/s3/example-assets.json"
    call iam create-role --role-name worker --assume-role-policy-document "$(policy \
        '{"Effect": "Allow", "Principal": {"Service": "lambda.amazonaws.com"}, "Action": "sts:AssumeRole"}')"
    call iam put-role-policy --role-name worker --policy-name assets --policy-document "$(policy \
        '{"Effect": "Allow", "Action": ["s3:GetObject", "s3:PutObject"], "Resource": "arn:aws:s3:::example-assets/*"}')"
    ;;
open-bucket)
    call s3api put-bucket-policy --bucket example-assets \
        --policy "file://$examples/snapshot/123456789012/s3/example-assets.json"
    call iam put-role-policy --role-name worker --policy-name assets --policy-document "$(policy \
        '{"Effect": "Allow", "Action": "s3:PutObject", "Resource": "arn:aws:s3:::example-assets/*"},
         {"Effect": "Allow", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::example-assets/*"}')"
    ;;
organization)
    call organizations create-organization --feature-set ALL
    root=$(call organizations list-roots --query 'Roots[0].Id')
    call organizations enable-policy-type --root-id "$root" --policy-type SERVICE_CONTROL_POLICY
    unit=$(call organizations create-organizational-unit --parent-id "$root" --name Workloads \
        --query OrganizationalUnit.Id)
    prod=$(call organizations create-account --account-name prod --email prod@example.com \
        --query CreateAccountStatus.AccountId)
    call organizations move-account --account-id "$prod" --source-parent-id "$root" --destination-parent-id "$unit"
    scp=$(call organizations create-policy --type SERVICE_CONTROL_POLICY --name keep-trail --description keep-trail \
        --content "$(policy '{"Effect": "Deny", "Action": "cloudtrail:StopLogging", "Resource": "*"}')" \
        --query Policy.PolicySummary.Id)
    call organizations attach-policy --policy-id "$scp" --target-id "$unit"
    ;;
detach-scp)
    scp=$(call organizations list-policies --filter SERVICE_CONTROL_POLICY --query "Policies[?Name=='keep-trail'].Id")
    call organizations detach-policy --policy-id "$scp" --target-id "$(workloads)"
    ;;
*)
    echo "usage: moto.sh account|open-bucket|organization|detach-scp" >&2
    exit 2
    ;;
esac >/dev/null

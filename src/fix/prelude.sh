# Usage: sh THIS_FILE [--assume-role NAME]
#
# An account's steps run with your credentials if they are for that account. Otherwise the role NAME
# is assumed there or, without it, the role through which poldrift read the account.
set -fu
export AWS_PAGER=''
case $#:${1-} in
0:) role='' ;;
2:--assume-role) role=$2 ;;
*) echo "usage: sh $0 [--assume-role NAME]" >&2; exit 2 ;;
esac
restored=0 failed=0 skipped=0 own_account='' key_id=''

# The AWS CLI, with the keys of the assumed role if there is one.
aws() {
    if [ -z "$key_id" ]; then
        command aws "$@"
    else
        AWS_ACCESS_KEY_ID=$key_id AWS_SECRET_ACCESS_KEY=$secret AWS_SESSION_TOKEN=$token \
            AWS_SECURITY_TOKEN=$token command aws "$@"
    fi
}

# enter ACCOUNT ROLE_ARN: names repeat across accounts, so a step must not run in another.
enter() {
    key_id=''
    [ -n "$own_account" ] || own_account=$(aws sts get-caller-identity --query Account --output text) || exit 2
    [ "$own_account" != "$1" ] || return 0
    role_arn=''
    [ "$own_account" != "${read_from:-}" ] || role_arn=$2
    [ -z "$role" ] || role_arn=arn:${partition:-aws}:iam::$1:role/$role
    if [ -n "$role_arn" ] && keys=$(aws sts assume-role --role-arn "$role_arn" --role-session-name poldrift-fix \
        --query 'Credentials.[AccessKeyId,SecretAccessKey,SessionToken]' --output text); then
        # shellcheck disable=SC2086 # The keys are three words.
        set -- $keys
        key_id=$1 secret=$2 token=$3
        return 0
    fi
    echo "Skipped account $1: run this again with credentials for it, or with --assume-role NAME." >&2
    return 1
}

# enter_organization MANAGEMENT_ACCOUNT: the delegate that read the organization may act for it too.
enter_organization() {
    key_id=''
    [ -n "$own_account" ] || own_account=$(aws sts get-caller-identity --query Account --output text) || exit 2
    [ "$own_account" = "${read_from:-}" ] || enter "$1" ''
}

# make_room POLICY_ARN: IAM keeps five versions of a policy, so the oldest one that is not in force goes.
make_room() {
    versions=$(aws iam list-policy-versions --policy-arn "$1" --output text \
        --query 'sort_by(Versions[?!IsDefaultVersion], &CreateDate)[].VersionId') || return
    # shellcheck disable=SC2086 # Each version is a word.
    set -- "$1" $versions
    [ $# -le 4 ] || aws iam delete-policy-version --policy-arn "$1" --version-id "$2"
}

# count EXIT_CODE TARGET
count() {
    if [ "$1" = 0 ]; then
        restored=$((restored + 1))
    else
        failed=$((failed + 1))
        printf 'Failed: %s\n' "$2" >&2
    fi
}

finish() {
    echo "$restored restored, $failed failed, $skipped skipped." >&2
    [ $((failed + skipped)) = 0 ]
}

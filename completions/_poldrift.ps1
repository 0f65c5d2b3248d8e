
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'poldrift' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'poldrift'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'poldrift' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings [default: the nearest poldrift.toml, up to the repository''s root]')
            [CompletionResult]::new('--definitions', '--definitions', [CompletionResultType]::ParameterName, 'A folder of Azure definitions and initiatives that others refer to; may be repeated')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to colour the output')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no settings')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'Compare the live policies with those that are declared')
            [CompletionResult]::new('plan', 'plan', [CompletionResultType]::ParameterValue, 'Say what a Terraform apply will do to access, offline')
            [CompletionResult]::new('diff', 'diff', [CompletionResultType]::ParameterValue, 'Compare two policy files, folders or snapshots')
            [CompletionResult]::new('pull', 'pull', [CompletionResultType]::ParameterValue, 'Write the live policies to a folder, as a snapshot')
            [CompletionResult]::new('eval', 'eval', [CompletionResultType]::ParameterValue, 'Print what a policy answers to one request, and the statements that decide it')
            [CompletionResult]::new('fmt', 'fmt', [CompletionResultType]::ParameterValue, 'Rewrite policies in canonical form, keeping their meaning and Sids')
            [CompletionResult]::new('report', 'report', [CompletionResultType]::ParameterValue, 'Merge saved JSON reports, and print them in any format')
            [CompletionResult]::new('permissions', 'permissions', [CompletionResultType]::ParameterValue, 'Print the least IAM policy that reading the cloud takes')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print the completions for a shell')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Print the man page')
            break
        }
        'poldrift;check' {
            [CompletionResult]::new('--resource', '--resource', [CompletionResultType]::ParameterName, 'What a single policy file is attached to')
            [CompletionResult]::new('--against', '--against', [CompletionResultType]::ParameterName, 'Compare with this snapshot, and do not read the cloud')
            [CompletionResult]::new('--fix-script', '--fix-script', [CompletionResultType]::ParameterName, 'Write, and do not run, a script of AWS CLI calls that restores what is declared')
            [CompletionResult]::new('--module', '--module', [CompletionResultType]::ParameterName, 'The folder of the plan''s .tf files, which tell what is "(known after apply)" [default: the current one, if they match]')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only these kinds')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Only targets whose ARN, id, name or address matches; `*` and `?` are wildcards')
            [CompletionResult]::new('--account', '--account', [CompletionResultType]::ParameterName, 'Only these accounts')
            [CompletionResult]::new('--region', '--region', [CompletionResultType]::ParameterName, 'Only these regions, and what has none; the first is the current one')
            [CompletionResult]::new('--shard', '--shard', [CompletionResultType]::ParameterName, 'Only one of N shares of the accounts; `report` merges the results')
            [CompletionResult]::new('--profile', '--profile', [CompletionResultType]::ParameterName, 'The AWS profiles to read with; the first gives the current account')
            [CompletionResult]::new('--assume-role', '--assume-role', [CompletionResultType]::ParameterName, 'The role to assume in each account that no profile reaches')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for one reply')
            [CompletionResult]::new('--azure-endpoint', '--azure-endpoint', [CompletionResultType]::ParameterName, 'Azure Resource Manager''s URL, where it is not the cloud''s own')
            [CompletionResult]::new('--azure-cloud', '--azure-cloud', [CompletionResultType]::ParameterName, 'The Azure cloud [default: public]')
            [CompletionResult]::new('--azure-scope', '--azure-scope', [CompletionResultType]::ParameterName, 'A management group, subscription or other scope to list, with all that is below it')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'The format on standard output')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Also write the report to a file; may be repeated')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Which findings exit 1 [default: any; for `plan`, wider]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Remember findings in this file, and tell new, changed, still open and resolved ones apart')
            [CompletionResult]::new('--notify', '--notify', [CompletionResultType]::ParameterName, 'Post news to this webhook; with no URL, to the one in POLDRIFT_WEBHOOK')
            [CompletionResult]::new('--notify-format', '--notify-format', [CompletionResultType]::ParameterName, 'What to post [default: slack for Slack''s host, otherwise json]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings [default: the nearest poldrift.toml, up to the repository''s root]')
            [CompletionResult]::new('--definitions', '--definitions', [CompletionResultType]::ParameterName, 'A folder of Azure definitions and initiatives that others refer to; may be repeated')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to colour the output')
            [CompletionResult]::new('--unmanaged', '--unmanaged', [CompletionResultType]::ParameterName, 'Also list what is declared nowhere')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Let the script remove what no source declares')
            [CompletionResult]::new('--no-module', '--no-module', [CompletionResultType]::ParameterName, 'Read no .tf files')
            [CompletionResult]::new('--organization', '--organization', [CompletionResultType]::ParameterName, 'Reach every account of the organization [role: OrganizationAccountAccessRole]')
            [CompletionResult]::new('--azure-managed-identity', '--azure-managed-identity', [CompletionResultType]::ParameterName, 'Sign in as this machine''s managed identity')
            [CompletionResult]::new('--allow-unknown', '--allow-unknown', [CompletionResultType]::ParameterName, 'Let unknown and unchecked findings pass, unless what is known of them fails')
            [CompletionResult]::new('--show-spelling', '--show-spelling', [CompletionResultType]::ParameterName, 'Also print the stored text of a policy that differs only in spelling')
            [CompletionResult]::new('--show-sensitive', '--show-sensitive', [CompletionResultType]::ParameterName, 'Do not mask sensitive values')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print nothing on a clean run')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print nothing on a clean run')
            [CompletionResult]::new('--only-new', '--only-new', [CompletionResultType]::ParameterName, 'Fail and print only on news')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no settings')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'poldrift;plan' {
            [CompletionResult]::new('--against', '--against', [CompletionResultType]::ParameterName, 'Read from this snapshot what the plan does not hold')
            [CompletionResult]::new('--within', '--within', [CompletionResultType]::ParameterName, 'Let a wider policy pass if all that it grants lies inside this one')
            [CompletionResult]::new('--module', '--module', [CompletionResultType]::ParameterName, 'The folder of the plan''s .tf files, which tell what is "(known after apply)" [default: the current one, if they match]')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only these kinds')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Only targets whose ARN, id, name or address matches; `*` and `?` are wildcards')
            [CompletionResult]::new('--account', '--account', [CompletionResultType]::ParameterName, 'Only these accounts')
            [CompletionResult]::new('--region', '--region', [CompletionResultType]::ParameterName, 'Only these regions, and what has none; the first is the current one')
            [CompletionResult]::new('--shard', '--shard', [CompletionResultType]::ParameterName, 'Only one of N shares of the accounts; `report` merges the results')
            [CompletionResult]::new('--profile', '--profile', [CompletionResultType]::ParameterName, 'The AWS profiles to read with; the first gives the current account')
            [CompletionResult]::new('--assume-role', '--assume-role', [CompletionResultType]::ParameterName, 'The role to assume in each account that no profile reaches')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for one reply')
            [CompletionResult]::new('--azure-endpoint', '--azure-endpoint', [CompletionResultType]::ParameterName, 'Azure Resource Manager''s URL, where it is not the cloud''s own')
            [CompletionResult]::new('--azure-cloud', '--azure-cloud', [CompletionResultType]::ParameterName, 'The Azure cloud [default: public]')
            [CompletionResult]::new('--azure-scope', '--azure-scope', [CompletionResultType]::ParameterName, 'A management group, subscription or other scope to list, with all that is below it')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'The format on standard output')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Also write the report to a file; may be repeated')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Which findings exit 1 [default: any; for `plan`, wider]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Remember findings in this file, and tell new, changed, still open and resolved ones apart')
            [CompletionResult]::new('--notify', '--notify', [CompletionResultType]::ParameterName, 'Post news to this webhook; with no URL, to the one in POLDRIFT_WEBHOOK')
            [CompletionResult]::new('--notify-format', '--notify-format', [CompletionResultType]::ParameterName, 'What to post [default: slack for Slack''s host, otherwise json]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings [default: the nearest poldrift.toml, up to the repository''s root]')
            [CompletionResult]::new('--definitions', '--definitions', [CompletionResultType]::ParameterName, 'A folder of Azure definitions and initiatives that others refer to; may be repeated')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to colour the output')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Read from the cloud what the plan does not hold, and fail where the cloud has moved since')
            [CompletionResult]::new('--no-module', '--no-module', [CompletionResultType]::ParameterName, 'Read no .tf files')
            [CompletionResult]::new('--organization', '--organization', [CompletionResultType]::ParameterName, 'Reach every account of the organization [role: OrganizationAccountAccessRole]')
            [CompletionResult]::new('--azure-managed-identity', '--azure-managed-identity', [CompletionResultType]::ParameterName, 'Sign in as this machine''s managed identity')
            [CompletionResult]::new('--allow-unknown', '--allow-unknown', [CompletionResultType]::ParameterName, 'Let unknown and unchecked findings pass, unless what is known of them fails')
            [CompletionResult]::new('--show-spelling', '--show-spelling', [CompletionResultType]::ParameterName, 'Also print the stored text of a policy that differs only in spelling')
            [CompletionResult]::new('--show-sensitive', '--show-sensitive', [CompletionResultType]::ParameterName, 'Do not mask sensitive values')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print nothing on a clean run')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print nothing on a clean run')
            [CompletionResult]::new('--only-new', '--only-new', [CompletionResultType]::ParameterName, 'Fail and print only on news')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no settings')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'poldrift;diff' {
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'The kind of policy')
            [CompletionResult]::new('--resource', '--resource', [CompletionResultType]::ParameterName, 'What the policy is attached to; it implies the kind where it can')
            [CompletionResult]::new('--account', '--account', [CompletionResultType]::ParameterName, 'The account that owns it')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Of two folders, only targets whose ARN, id or name matches; `*` and `?` are wildcards')
            [CompletionResult]::new('--region', '--region', [CompletionResultType]::ParameterName, 'Of two folders, only these regions, and what has none')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'The format on standard output')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Also write the report to a file; may be repeated')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Which findings exit 1 [default: any; for `plan`, wider]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Remember findings in this file, and tell new, changed, still open and resolved ones apart')
            [CompletionResult]::new('--notify', '--notify', [CompletionResultType]::ParameterName, 'Post news to this webhook; with no URL, to the one in POLDRIFT_WEBHOOK')
            [CompletionResult]::new('--notify-format', '--notify-format', [CompletionResultType]::ParameterName, 'What to post [default: slack for Slack''s host, otherwise json]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings [default: the nearest poldrift.toml, up to the repository''s root]')
            [CompletionResult]::new('--definitions', '--definitions', [CompletionResultType]::ParameterName, 'A folder of Azure definitions and initiatives that others refer to; may be repeated')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to colour the output')
            [CompletionResult]::new('--grants-only', '--grants-only', [CompletionResultType]::ParameterName, 'Treat an explicit Deny as no answer, and so compare only what is granted')
            [CompletionResult]::new('--allow-unknown', '--allow-unknown', [CompletionResultType]::ParameterName, 'Let unknown and unchecked findings pass, unless what is known of them fails')
            [CompletionResult]::new('--show-spelling', '--show-spelling', [CompletionResultType]::ParameterName, 'Also print the stored text of a policy that differs only in spelling')
            [CompletionResult]::new('--show-sensitive', '--show-sensitive', [CompletionResultType]::ParameterName, 'Do not mask sensitive values')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print nothing on a clean run')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print nothing on a clean run')
            [CompletionResult]::new('--only-new', '--only-new', [CompletionResultType]::ParameterName, 'Fail and print only on news')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no settings')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'poldrift;pull' {
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only these kinds')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Only targets whose ARN, id, name or address matches; `*` and `?` are wildcards')
            [CompletionResult]::new('--account', '--account', [CompletionResultType]::ParameterName, 'Only these accounts')
            [CompletionResult]::new('--region', '--region', [CompletionResultType]::ParameterName, 'Only these regions, and what has none; the first is the current one')
            [CompletionResult]::new('--shard', '--shard', [CompletionResultType]::ParameterName, 'Only one of N shares of the accounts; `report` merges the results')
            [CompletionResult]::new('--profile', '--profile', [CompletionResultType]::ParameterName, 'The AWS profiles to read with; the first gives the current account')
            [CompletionResult]::new('--assume-role', '--assume-role', [CompletionResultType]::ParameterName, 'The role to assume in each account that no profile reaches')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'How long to wait for one reply')
            [CompletionResult]::new('--azure-endpoint', '--azure-endpoint', [CompletionResultType]::ParameterName, 'Azure Resource Manager''s URL, where it is not the cloud''s own')
            [CompletionResult]::new('--azure-cloud', '--azure-cloud', [CompletionResultType]::ParameterName, 'The Azure cloud [default: public]')
            [CompletionResult]::new('--azure-scope', '--azure-scope', [CompletionResultType]::ParameterName, 'A management group, subscription or other scope to list, with all that is below it')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings [default: the nearest poldrift.toml, up to the repository''s root]')
            [CompletionResult]::new('--definitions', '--definitions', [CompletionResultType]::ParameterName, 'A folder of Azure definitions and initiatives that others refer to; may be repeated')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to colour the output')
            [CompletionResult]::new('--force', '--force', [CompletionResultType]::ParameterName, 'Overwrite files that were edited since the last pull')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print nothing unless something goes wrong')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print nothing unless something goes wrong')
            [CompletionResult]::new('--organization', '--organization', [CompletionResultType]::ParameterName, 'Reach every account of the organization [role: OrganizationAccountAccessRole]')
            [CompletionResult]::new('--azure-managed-identity', '--azure-managed-identity', [CompletionResultType]::ParameterName, 'Sign in as this machine''s managed identity')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no settings')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'poldrift;eval' {
            [CompletionResult]::new('--request', '--request', [CompletionResultType]::ParameterName, 'A JSON object with action and resource, and perhaps principal and context, such as a witness')
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'The kind of policy')
            [CompletionResult]::new('--resource', '--resource', [CompletionResultType]::ParameterName, 'What the policy is attached to; it implies the kind where it can')
            [CompletionResult]::new('--account', '--account', [CompletionResultType]::ParameterName, 'The account that owns it')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'The format on standard output')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings [default: the nearest poldrift.toml, up to the repository''s root]')
            [CompletionResult]::new('--definitions', '--definitions', [CompletionResultType]::ParameterName, 'A folder of Azure definitions and initiatives that others refer to; may be repeated')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to colour the output')
            [CompletionResult]::new('--grants-only', '--grants-only', [CompletionResultType]::ParameterName, 'Treat an explicit Deny as no answer')
            [CompletionResult]::new('--show-sensitive', '--show-sensitive', [CompletionResultType]::ParameterName, 'Do not mask sensitive values')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no settings')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'poldrift;fmt' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings [default: the nearest poldrift.toml, up to the repository''s root]')
            [CompletionResult]::new('--definitions', '--definitions', [CompletionResultType]::ParameterName, 'A folder of Azure definitions and initiatives that others refer to; may be repeated')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to colour the output')
            [CompletionResult]::new('--check', '--check', [CompletionResultType]::ParameterName, 'Change nothing: name the files that are not canonical, and exit 1 if there are any')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no settings')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'poldrift;report' {
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'The format on standard output')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Also write the report to a file; may be repeated')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'Which findings exit 1 [default: any; for `plan`, wider]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Remember findings in this file, and tell new, changed, still open and resolved ones apart')
            [CompletionResult]::new('--notify', '--notify', [CompletionResultType]::ParameterName, 'Post news to this webhook; with no URL, to the one in POLDRIFT_WEBHOOK')
            [CompletionResult]::new('--notify-format', '--notify-format', [CompletionResultType]::ParameterName, 'What to post [default: slack for Slack''s host, otherwise json]')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings [default: the nearest poldrift.toml, up to the repository''s root]')
            [CompletionResult]::new('--definitions', '--definitions', [CompletionResultType]::ParameterName, 'A folder of Azure definitions and initiatives that others refer to; may be repeated')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to colour the output')
            [CompletionResult]::new('--allow-unknown', '--allow-unknown', [CompletionResultType]::ParameterName, 'Let unknown and unchecked findings pass, unless what is known of them fails')
            [CompletionResult]::new('--show-spelling', '--show-spelling', [CompletionResultType]::ParameterName, 'Also print the stored text of a policy that differs only in spelling')
            [CompletionResult]::new('--show-sensitive', '--show-sensitive', [CompletionResultType]::ParameterName, 'Do not mask sensitive values')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print nothing on a clean run')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print nothing on a clean run')
            [CompletionResult]::new('--only-new', '--only-new', [CompletionResultType]::ParameterName, 'Fail and print only on news')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no settings')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'poldrift;permissions' {
            [CompletionResult]::new('--kind', '--kind', [CompletionResultType]::ParameterName, 'Only these kinds')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings [default: the nearest poldrift.toml, up to the repository''s root]')
            [CompletionResult]::new('--definitions', '--definitions', [CompletionResultType]::ParameterName, 'A folder of Azure definitions and initiatives that others refer to; may be repeated')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to colour the output')
            [CompletionResult]::new('--unmanaged', '--unmanaged', [CompletionResultType]::ParameterName, 'With sources: also what `--unmanaged` and `pull` take')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no settings')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'poldrift;completions' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings [default: the nearest poldrift.toml, up to the repository''s root]')
            [CompletionResult]::new('--definitions', '--definitions', [CompletionResultType]::ParameterName, 'A folder of Azure definitions and initiatives that others refer to; may be repeated')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to colour the output')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no settings')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'poldrift;man' {
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The settings [default: the nearest poldrift.toml, up to the repository''s root]')
            [CompletionResult]::new('--definitions', '--definitions', [CompletionResultType]::ParameterName, 'A folder of Azure definitions and initiatives that others refer to; may be repeated')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to colour the output')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no settings')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}

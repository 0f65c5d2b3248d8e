# Part of the server's repos.yaml, with the settings kept on the server.
#
# Atlantis judges a custom check by the word "fail" in its output. So that word is masked in the
# report, where a policy may hold it, and is printed only if the gate does not pass.
repos:
  - id: /.*/
    custom_policy_check: true
    workflow: access
policies:
  policy_sets:
    - { name: access, source: local, path: /etc/atlantis }
workflows:
  access:
    policy_check:
      steps:
        - show
        - run: |
            verdict="poldrift: passed"
            report=$(poldrift plan "$SHOWFILE" --config "${POLDRIFT_CONFIG:-/dev/null}" --fail-on risky 2>&1) ||
              verdict="poldrift: failed"
            printf '%s\n' "$report" | sed 's/\([Ff]\)[Aa]\([Ii][Ll]\)/\1-\2/g'
            echo "$verdict"

name: poldrift
description: Says what a Terraform plan does to access, and fails if it opens too much
branding: { icon: shield, color: blue }

inputs:
  plan:
    description: The output of `terraform show -json PLANFILE`, or a folder of them
    required: true
  working-directory:
    description: The root module's folder
    default: .
  fail-on:
    description: Which findings fail the step
    default: risky
  settings-from:
    description: The commit to read poldrift.toml from, so that a pull request cannot excuse itself
    default: ${{ github.event.pull_request.base.sha || github.sha }}
  settings:
    description: The path of poldrift.toml in the repository
    default: poldrift.toml

runs:
  using: composite
  steps:
    - name: Install poldrift
      shell: bash
      # The gate is offline, so the cloud SDKs are left out of the build.
      run: command -v poldrift || cargo install --locked --no-default-features --path "$GITHUB_ACTION_PATH"
    - name: Judge the plan
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PLAN: ${{ inputs.plan }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASE: ${{ inputs.settings-from }}
        SETTINGS: ${{ inputs.settings }}
      run: |
        git cat-file -e "$BASE^{commit}" || git fetch --quiet --depth 1 origin "$BASE"
        git show "$BASE:$SETTINGS" >"$RUNNER_TEMP/poldrift.toml" 2>/dev/null || true
        code=0
        poldrift plan --config "$RUNNER_TEMP/poldrift.toml" --fail-on "$FAIL_ON" --format github \
          --output "markdown=$RUNNER_TEMP/poldrift.md" -- "$PLAN" || code=$?
        [ ! -f "$RUNNER_TEMP/poldrift.md" ] || cat "$RUNNER_TEMP/poldrift.md" >>"$GITHUB_STEP_SUMMARY"
        exit "$code"

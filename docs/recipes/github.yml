# .github/workflows/access.yml. OWNER is whoever hosts your copy of poldrift.
name: Access
on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: hashicorp/setup-terraform@v3
        with: { terraform_wrapper: false }
      # Sign in to the cloud here, as for any `terraform plan`.
      - run: |
          terraform init
          terraform plan -out plan.bin
          terraform show -json plan.bin >plan.json
      - uses: OWNER/poldrift@v0.2.0
        with:
          plan: plan.json
          fail-on: risky

architecture_name = "acme"
location          = "westeurope"

policy_default_values = {
  allowed_regions = "{\"value\": [\"westeurope\", \"northeurope\"]}"
}

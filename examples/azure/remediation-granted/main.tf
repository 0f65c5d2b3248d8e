terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm", version = "4.74.0" }
  }
}

provider "azurerm" {
  features {}
  subscription_id                 = "5ab50000-0000-4000-8000-000000000001"
  resource_provider_registrations = "none"
}

resource "azurerm_policy_definition" "owner" {
  name         = "owner-tag"
  display_name = "Resources get an owner tag"
  policy_type  = "Custom"
  mode         = "Indexed"
  policy_rule = jsonencode({
    if = { field = "tags['owner']", exists = "false" }
    then = {
      effect = "modify"
      details = {
        # Tag Contributor
        roleDefinitionIds = ["/providers/Microsoft.Authorization/roleDefinitions/4a9ae827-6dc8-4573-8ac7-8239d42aa03f"]
        operations        = [{ operation = "add", field = "tags['owner']", value = "operations" }]
      }
    }
  })
}

resource "azurerm_subscription_policy_assignment" "owner" {
  name                 = "owner-tag"
  subscription_id      = "/subscriptions/5ab50000-0000-4000-8000-000000000001"
  policy_definition_id = azurerm_policy_definition.owner.id
  location             = "westeurope"
  identity { type = "SystemAssigned" }
}

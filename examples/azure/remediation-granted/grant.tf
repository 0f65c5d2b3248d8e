resource "azurerm_role_assignment" "remediate_owner_tag_tag_contributor_5ab50000_0000_4000_8000_000000000001" {
  scope              = "/subscriptions/5ab50000-0000-4000-8000-000000000001"
  role_definition_id = "/providers/Microsoft.Authorization/roleDefinitions/4a9ae827-6dc8-4573-8ac7-8239d42aa03f"
  principal_id       = azurerm_subscription_policy_assignment.owner.identity[0].principal_id
}

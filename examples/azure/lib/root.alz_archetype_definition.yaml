name: root
policy_definitions: [Allowed-Regions]

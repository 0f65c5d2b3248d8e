name: workloads
policy_assignments: [Deny-Other-Regions]

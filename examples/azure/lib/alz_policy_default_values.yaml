defaults:
  - default_name: allowed_regions
    policy_assignments:
      - { policy_assignment_name: Deny-Other-Regions, parameter_names: [regions] }

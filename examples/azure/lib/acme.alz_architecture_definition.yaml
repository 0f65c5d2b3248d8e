name: acme
management_groups:
  - { id: acme, display_name: Acme, parent_id: null, archetypes: [root] }
  - { id: workloads, display_name: Workloads, parent_id: acme, archetypes: [workloads] }
  - { id: corp, display_name: Corp, parent_id: workloads, archetypes: [empty] }
  - { id: sandbox, display_name: Sandbox, parent_id: acme, archetypes: [empty] }

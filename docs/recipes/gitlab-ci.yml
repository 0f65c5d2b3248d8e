# A job for .gitlab-ci.yml, in an image that has git, terraform and poldrift.
access:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - terraform init
    - terraform plan -out plan.bin
    - terraform show -json plan.bin >plan.json
    - git show "$CI_MERGE_REQUEST_DIFF_BASE_SHA:poldrift.toml" >base.toml || true
    - poldrift plan plan.json --config base.toml --fail-on risky --output junit=access.xml
  artifacts:
    when: always
    reports:
      junit: access.xml

- id: poldrift-fmt
  name: poldrift fmt
  description: Refuses policies that do not parse, and rewrites the others in canonical form
  language: rust
  entry: poldrift fmt
  files: '(^|/)((s3|efs|sns|sqs|kms|ecr|secret|lambda)/.+|(iam|scp|rcp)/policy/[^/]+|iam/(role|user|group)/[^/]+/(trust|inline/[^/]+))\.json$'

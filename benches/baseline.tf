# 525 resources that hold 375 policies.
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}
provider "aws" {
  region                      = "us-east-1"
  s3_use_path_style           = true
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  max_retries                 = 3
}
locals {
  names = toset([for i in range(75) : format("bench-%03d", i)])
}
resource "aws_s3_bucket" "x" {
  for_each = local.names
  bucket   = each.key
}
resource "aws_s3_bucket_policy" "x" {
  for_each = local.names
  bucket   = aws_s3_bucket.x[each.key].id
  policy = jsonencode({ Version = "2012-10-17", Statement = [
    { Effect = "Deny", Principal = "*", Action = "s3:*", Resource = ["arn:aws:s3:::${each.key}", "arn:aws:s3:::${each.key}/*"], Condition = { Bool = { "aws:SecureTransport" = "false" } } },
    { Effect = "Allow", Principal = { AWS = "arn:aws:iam::111122223333:root" }, Action = "s3:GetObject", Resource = "arn:aws:s3:::${each.key}/*" },
  ] })
}
resource "aws_sns_topic" "x" {
  for_each = local.names
  name     = each.key
}
resource "aws_sns_topic_policy" "x" {
  for_each = local.names
  arn      = aws_sns_topic.x[each.key].arn
  policy   = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Principal = { Service = "events.amazonaws.com" }, Action = "sns:Publish", Resource = aws_sns_topic.x[each.key].arn }] })
}
resource "aws_iam_role" "x" {
  for_each           = local.names
  name               = each.key
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Principal = { Service = "lambda.amazonaws.com" }, Action = "sts:AssumeRole" }] })
}
resource "aws_iam_role_policy" "x" {
  for_each = local.names
  name     = "inline"
  role     = aws_iam_role.x[each.key].id
  policy   = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = ["s3:GetObject", "s3:PutObject"], Resource = "arn:aws:s3:::${each.key}/*" }] })
}
resource "aws_iam_policy" "x" {
  for_each = local.names
  name     = each.key
  policy   = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = ["s3:Get*", "s3:List*"], Resource = "arn:aws:s3:::${each.key}" }] })
}

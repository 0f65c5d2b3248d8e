#!/bin/sh
# Checks the cloud against a state, without the code. State absorbs drift at each refresh, so
# prefer a plan where you can make one.
# Usage: remote-state.sh s3://BUCKET/KEY, or with no argument in a folder that is initialised for
# any backend, HCP Terraform included.
set -eu
if [ $# -gt 0 ]; then aws s3 cp "$1" -; else terraform state pull; fi | poldrift check -

"""Gives each call of a fix script to the AWS CLI, in one process, which is much faster than a shell."""

import importlib
import os
import shlex
import sys
from pathlib import Path

driver = importlib.import_module("awscli.clidriver").create_clidriver()
for line in Path(sys.argv[1]).read_text().splitlines():
    if line.lstrip().startswith("aws "):
        arguments = shlex.split(line)[1:]
        if driver.main(["--endpoint-url", os.environ["AWS_ENDPOINT_URL"], *arguments]) != 0:
            sys.exit(f"this call failed: {line}")

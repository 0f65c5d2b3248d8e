"""Gives each call of a fix script to the AWS CLI, in one process, which is much faster than a shell."""

import contextlib
import importlib
import io
import os
import re
import shlex
import sys
from pathlib import Path

driver = importlib.import_module("awscli.clidriver").create_clidriver()
variables: dict[str, str] = {}


def run(call: str) -> str:
    arguments = [variables.get(word, word) for word in shlex.split(call)[1:]]
    with contextlib.redirect_stdout(io.StringIO()) as output:
        if driver.main(["--endpoint-url", os.environ["AWS_ENDPOINT_URL"], *arguments]) != 0:
            sys.exit(f"this call failed: {call}")
    return output.getvalue().strip()


for line in Path(sys.argv[1]).read_text().splitlines():
    if assignment := re.fullmatch(r"(\w+)=\$\((aws .*)\)", line):
        variables[f"${assignment[1]}"] = run(assignment[2])
    elif line.startswith("aws "):
        run(line)

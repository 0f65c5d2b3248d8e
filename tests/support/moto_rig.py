"""Runs moto on a free loopback port, and makes the calls that arrive on standard input.

It prints the endpoint, then answers each line with one line. It ends with its input, and so with the
test run, however that ends.
"""

import functools
import json
import logging
import os
import sys

import boto3
import moto_gaps
from moto.server import ThreadedMotoServer, create_backend_app

# Moto prints to standard output, where only answers may go.
answers, sys.stdout = sys.stdout, sys.stderr
logging.getLogger("werkzeug").setLevel(logging.CRITICAL)
moto_gaps.fill()
# Moto loads each service at its first request, under one lock. A pull asks for all of these at once,
# and on a busy machine the last would time out.
for name in [
    "apigateway",
    "ec2",
    "events",
    "glue",
    "iam",
    "awslambda",
    "logs",
    "organizations",
    "rds",
    "s3",
    "s3control",
    "sesv2",
    "ssm",
]:
    create_backend_app(name)
server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
server.start()
endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
os.environ["AWS_ENDPOINT_URL"] = endpoint
print(endpoint, file=answers, flush=True)


@functools.cache
def client(service, region, key):
    return boto3.client(service, region_name=region, aws_access_key_id=key, aws_secret_access_key="testing")


for line in sys.stdin:
    service, region, key, operation, parameters = json.loads(line)
    try:
        reply = {"reply": getattr(client(service, region, key), operation)(**parameters)}
    except Exception as error:  # noqa: BLE001 - the test shows whatever went wrong
        reply = {"error": f"{operation}: {error}"}
    print(json.dumps(reply, default=str), file=answers, flush=True)
os._exit(0)

"""Serves the replies of fixtures/services/replies.py on a free loopback port, as AWS would send them.

Every reply is held against botocore's output shape before it is sent, and every error code against
the operation's model. The access key `opened` sees the estate after it was opened, and any other key
before. A call that has no reply is taken for a write, and is answered with nothing.

The server prints its endpoint, and ends with its input.
"""

import functools
import importlib
import json
import os
import re
import sys
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote

ROOT = Path(__file__).parents[2]
sys.dont_write_bytecode = True
sys.path += [str(ROOT / "scripts"), str(ROOT / "tests/fixtures/services")]
wire: Any = importlib.import_module("record_botocore")
estate: Any = importlib.import_module("replies")
validator: Any = importlib.import_module("botocore.validate").ParamValidator()
session: Any = importlib.import_module("botocore.session").get_session()
# These services' models list no errors.
UNMODELLED_ERRORS = ("ec2", "s3", "s3control")


@functools.cache
def model(name: str) -> Any:
    service, operation = name.split(".")
    return session.get_service_model(service).operation_model(operation)


def is_call(operation: Any, request: BaseHTTPRequestHandler, body: str) -> bool:
    service = operation.service_model
    signing_name = "s3express" if service.service_name == "s3" else service.signing_name
    if f"/{signing_name}/aws4_request" not in request.headers["authorization"]:
        return False
    if service.protocol == "json":
        return str(request.headers.get("x-amz-target")).endswith(f".{operation.name}")
    if service.protocol in ("query", "ec2"):
        return f"Action={operation.name}" in body.split("&")
    path = re.sub(r"\\\{\w+(\\\+)?\\\}", "[^/?]+", re.escape(operation.http["requestUri"].split("?")[0]))
    # A request that was sent to a proxy names the host too.
    target = rf"(http://[^/]+)?{path}(\?.*)?"
    return request.command == operation.http["method"] and bool(re.fullmatch(target, request.path))


def error_body(operation: Any, code: str) -> str:
    service = operation.service_model
    known = [shape.error_code for shape in operation.error_shapes]
    assert code in known or service.service_name in UNMODELLED_ERRORS, f"{operation.name} has no {code}"
    if "json" in service.protocol:
        return json.dumps({"__type": code, "message": "scripted"})
    return f"<ErrorResponse><Error><Code>{code}</Code><Message>scripted</Message></Error></ErrorResponse>"


def reply_body(operation: Any, reply: Any) -> str:
    shape, protocol = operation.output_shape, operation.service_model.protocol
    faults = validator.validate(reply, shape).generate_report().splitlines()
    # A reply here has only the fields that matter.
    faults = [fault for fault in faults if not fault.startswith("Missing required")]
    assert not faults, f"{operation.name}: {faults}"
    root = f"{operation.name}Response" if protocol == "ec2" else f"{operation.name}Result"
    if payload := shape.serialization.get("payload"):
        shape, reply, root = shape.members[payload], reply[payload], payload
    if shape.type_name == "string":
        return str(reply)
    if "json" in protocol:
        return json.dumps(wire.to_json(shape, reply))
    xml = str(wire.to_xml(root, shape, reply))
    return f"<{operation.name}Response>{xml}</{operation.name}Response>" if protocol == "query" else xml


class Handler(BaseHTTPRequestHandler):
    def answer(self) -> tuple[int, str]:
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        replies = estate.replies(opened="Credential=opened/" in self.headers["authorization"])
        for name, reply in replies.items():
            if is_call(model(name), self, body):
                if callable(reply):
                    reply = reply(unquote(f"{self.path} {body}"))
                if isinstance(reply, str):
                    return 400, error_body(model(name), reply)
                return 200, reply_body(model(name), reply)
        action = re.search(r"Action=(\w+)", body)
        return 200, f"<Response><{action[1]}Result/></Response>" if action else ""

    def do_GET(self) -> None:
        try:
            status, body = self.answer()
        except Exception:  # noqa: BLE001 - the test shows whatever went wrong
            traceback.print_exc()
            status, body = 400, json.dumps({"__type": "BadScript"})
        self.send_response(status)
        self.send_header("content-length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def log_message(self, *_: Any) -> None:
        pass


for known_call in estate.replies(opened=False):
    model(known_call)
ThreadingHTTPServer.request_queue_size = 128
server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(f"http://127.0.0.1:{server.server_address[1]}", flush=True)
sys.stdin.read()
os._exit(0)

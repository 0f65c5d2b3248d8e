"""Records what botocore sends and understands, so that tests can hold poldrift's client to it.

update_api.py writes the records to tests/fixtures/botocore/. Nothing is sent anywhere.
"""

import datetime
import importlib
import json
from typing import Any
from unittest import mock
from xml.sax.saxutils import escape

# botocore has no type hints.
auth: Any = importlib.import_module("botocore.auth")
config: Any = importlib.import_module("botocore.config")
parsers: Any = importlib.import_module("botocore.parsers")

SIGNED_AT = datetime.datetime(2026, 1, 2, 3, 4, 5, tzinfo=datetime.UTC)
AWKWARD = 'a b/c:d+é&<"=~%'
# botocore checks these, or builds a host from them.
FIXED = {"AccountId": "111122223333", "accountId": "-", "Bucket": "b--use1-az4--x-s3"}
SKIPPED_TYPES = ("timestamp", "blob", "map", "double", "float")
MAX_DEPTH = 4


class Captured(Exception):
    """Stops a request before it is sent."""


def sample(shape: Any, depth: int = 0) -> Any:
    """Returns a value that fills the shape, or None for the types that poldrift never uses."""
    if shape.type_name in SKIPPED_TYPES or depth > MAX_DEPTH:
        return None
    if shape.type_name == "structure":
        members = {name: FIXED.get(name, sample(member, depth + 1)) for name, member in shape.members.items()}
        return {name: value for name, value in members.items() if value is not None} or None
    if shape.type_name == "list":
        item = sample(shape.member, depth + 1)
        return None if item is None else [item, item]
    return {"boolean": True, "integer": 7, "long": 7}.get(shape.type_name, AWKWARD)


def request(client: Any, operation: str, parameters: dict[str, Any]) -> dict[str, Any]:
    def capture(request: Any, **_: Any) -> None:
        raise Captured(request)

    client.meta.events.register("before-send", capture, unique_id="capture")
    try:
        with mock.patch.object(auth, "get_current_datetime", return_value=SIGNED_AT):
            client._make_api_call(operation, json.loads(json.dumps(parameters)))
    except Captured as captured:
        sent = captured.args[0]
    headers = {name.lower(): as_text(value) for name, value in sent.headers.items()}
    kept = {
        name: value for name, value in headers.items() if not name.startswith(("user-agent", "amz-sdk", "content-l"))
    }
    return {"method": sent.method, "url": sent.url, "headers": kept, "body": as_text(sent.body or "")}


def as_text(value: str | bytes) -> str:
    return value.decode() if isinstance(value, bytes) else value


def to_json(shape: Any, value: Any) -> Any:
    if shape.type_name == "structure":
        members = ((shape.members[name], name, item) for name, item in value.items())
        return {member.serialization.get("name", name): to_json(member, item) for member, name, item in members}
    return [to_json(shape.member, item) for item in value] if shape.type_name == "list" else value


def to_xml(name: str, shape: Any, value: Any) -> str:
    if shape.type_name == "structure":
        members = ((shape.members[field], field, item) for field, item in value.items())
        inner = "".join(
            to_xml(member.serialization.get("name", field), member, item) for member, field, item in members
        )
    elif shape.type_name == "list":
        item_name = shape.member.serialization.get("name", name if shape.serialization.get("flattened") else "member")
        inner = "".join(to_xml(item_name, shape.member, item) for item in value)
        if shape.serialization.get("flattened"):
            return inner
    else:
        inner = escape(value) if isinstance(value, str) else json.dumps(value)
    return f"<{name}>{inner}</{name}>"


def reply(protocol: str, operation: Any) -> dict[str, Any]:
    """Returns the body of a reply that fills the output shape, and what botocore reads from it."""
    shape = operation.output_shape
    fields = (sample(shape) or {}).items()
    value: Any = {name: item for name, item in fields if shape.members[name].serialization.get("location") is None}
    root = f"{operation.name}Response" if protocol == "ec2" else f"{operation.name}Result"
    if payload := shape.serialization.get("payload"):
        shape, value, root = shape.members[payload], value[payload], payload
    if shape.type_name == "string":
        body = json.dumps({"Id": value})
    elif "json" in protocol:
        body = json.dumps(to_json(shape, value))
    elif protocol == "query":
        body = f"<{operation.name}Response>{to_xml(root, shape, value)}</{operation.name}Response>"
    else:
        body = to_xml(root, shape, value)
    response = {"status_code": 200, "headers": {}, "body": body.encode()}
    parsed = parsers.create_parser(protocol).parse(response, operation.output_shape)
    members = operation.output_shape.members
    in_body = (name for name in parsed if name in members and members[name].serialization.get("location") is None)
    return {"body": body, "read": {name: parsed[name] for name in in_body}}


def record(session: Any, model_name: str, operations: list[str]) -> str:
    """Returns one line of JSON for each operation."""
    settings = config.Config(
        parameter_validation=False,
        account_id_endpoint_mode="disabled",
        ignore_configured_endpoint_urls=True,
        use_fips_endpoint=False,
        use_dualstack_endpoint=False,
    )
    keys = {"aws_access_key_id": "testing", "aws_secret_access_key": "testing"}
    client = session.create_client(model_name, "us-east-1", config=settings, **keys)
    model = client.meta.service_model
    lines = []
    for name in operations:
        operation = model.operation_model(name)
        parameters = (sample(operation.input_shape) if operation.input_shape else None) or {}
        # From an ARN, botocore may pick a host of the account's own. poldrift uses the regional one.
        operation.context_parameters = [one for one in operation.context_parameters if one.member_name in FIXED]
        sent = request(client, name, parameters)
        lines.append(
            {"operation": name, "input": parameters, "request": sent, "reply": reply(model.protocol, operation)}
        )
    return "".join(json.dumps(line) + "\n" for line in lines)

"""`poldrift check` beside `terraform plan -refresh-only`, on the same estate in the same moto."""

import asyncio
import json
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measure import POLDRIFT, REPOSITORY, TARGET, measure, median_of, sealed

TOOLS = TARGET / "tmp"


class Relay:
    """Counts requests, and delays their replies. moto closes the connection after each."""

    def __init__(self, upstream: str) -> None:
        self.port = int(upstream.rsplit(":", 1)[1])
        self.requests = 0
        self.delay = 0.0
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self.serve, "127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    @staticmethod
    async def copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        while chunk := await source.read(1 << 16):
            sink.write(chunk)

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        upstream_reader, upstream_writer = await asyncio.open_connection("127.0.0.1", self.port)
        sending = asyncio.create_task(self.copy(reader, upstream_writer))
        reply = await upstream_reader.read()
        self.requests += 1
        await asyncio.sleep(self.delay)
        writer.write(reply)
        sending.cancel()
        writer.close()
        upstream_writer.close()


def apply(folder: Path, endpoint: str) -> Callable[[str], list[str]]:
    """Applies the baseline estate and writes plan.json. Returns what makes a Terraform command."""
    (folder / "main.tf").write_bytes((REPOSITORY / "benches/baseline.tf").read_bytes())
    mirror = f'provider_installation {{\n filesystem_mirror {{ path = "{TOOLS}/terraform/plugins" }}\n}}\n'
    (folder / "cli.tfrc").write_text(mirror)

    def terraform(step: str) -> list[str]:
        return ["env", f"TF_CLI_CONFIG_FILE={folder}/cli.tfrc", f"{TOOLS}/terraform/bin/terraform", *step.split()]

    for step in (
        "init",
        "apply -auto-approve -parallelism=30",
        "plan -refresh=false -out plan.bin",
        "show -json plan.bin",
    ):
        (folder / "plan.json").write_bytes(subprocess.check_output(terraform(step), env=sealed(endpoint), cwd=folder))
    return terraform


def multiply(folder: Path, times: int, call: Callable[..., None]) -> None:
    """Makes the estate and its plan larger, without the quarter of an hour that Terraform would take."""
    plan = json.loads((folder / "plan.json").read_text())
    original = json.dumps(plan["resource_changes"])
    added = [change for copy in range(1, times) for change in json.loads(original.replace("bench-", f"bench{copy}-"))]
    for change in added:
        own = change["change"]["after"]
        if change["type"] == "aws_s3_bucket_policy":
            call("s3", "create_bucket", Bucket=own["bucket"])
            call("s3", "put_bucket_policy", Bucket=own["bucket"], Policy=own["policy"])
        elif change["type"] == "aws_sns_topic_policy":
            call("sns", "create_topic", Name=change["index"], Attributes={"Policy": own["policy"]})
        elif change["type"] == "aws_iam_role":
            call("iam", "create_role", RoleName=own["name"], AssumeRolePolicyDocument=own["assume_role_policy"])
        elif change["type"] == "aws_iam_role_policy":
            call("iam", "put_role_policy", RoleName=own["role"], PolicyName=own["name"], PolicyDocument=own["policy"])
        elif change["type"] == "aws_iam_policy":
            call("iam", "create_policy", PolicyName=own["name"], PolicyDocument=own["policy"])
    plan["resource_changes"] += added
    (folder / "plan.json").write_text(json.dumps(plan))


def estate(folder: Path) -> None:
    for tools in ("python", "terraform"):
        subprocess.run([REPOSITORY / "scripts/install-test-tools.sh", tools, TOOLS / tools], check=True)
    rig = [TOOLS / "python/bin/python", REPOSITORY / "tests/support/moto_rig.py"]
    with subprocess.Popen(rig, env=sealed(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as moto:

        def exchange(line: str) -> str:
            assert moto.stdin and moto.stdout
            print(line, end="", file=moto.stdin, flush=True)
            return str(moto.stdout.readline()).strip()

        def call(service: str, operation: str, **parameters: Any) -> None:
            answer = exchange(json.dumps([service, "us-east-1", "testing", operation, parameters]) + "\n")
            assert answer.startswith('{"reply"'), answer

        endpoint = exchange("")
        terraform = apply(folder, endpoint)
        check, relay = [POLDRIFT, "check", str(folder / "plan.json")], Relay(endpoint)
        print(f"terraform: {measure(terraform('plan -refresh-only -no-color'), sealed(endpoint), folder)}")
        print(f"poldrift: {median_of(5, check, sealed(endpoint))}")
        for delay in (0.0, 0.05):
            relay.requests, relay.delay = 0, delay
            usage = median_of(5, check, sealed(relay.url))
            print(f"with {delay * 1e3:.0f} ms added: {usage}, {relay.requests // 5} requests")
        multiply(folder, 10, call)
        print(f"ten times the estate: {median_of(5, check, sealed(endpoint))}")

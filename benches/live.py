"""One live `check` of several accounts beside one shard for each, on a stand-in whose replies take 50 ms.

Lambda allows 15 reads a second in each account and region, so the shards take about ten seconds. One process is
no slower unless a wait for one account's rate holds up the others.
"""

import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import make_estate
from measure import POLDRIFT, Usage, measure, median, sealed

ACCOUNTS, FUNCTIONS, DELAY_MS = 6, 150, 50
REGION = "us-east-1"
# All of the estate but its SCPs, which the stand-in does not serve.
KINDS = "s3,s3-access,efs,sns,sqs,kms,ecr,secret,lambda,identity,trust"


def add_functions(estate: Path) -> None:
    """Gives each account of both sides its functions, all in one region."""
    for account in [*estate.glob("declared/[0-9]*"), *estate.glob("snapshot/[0-9]*")]:
        folder = account / "lambda" / REGION
        folder.mkdir(parents=True, exist_ok=True)
        for number in range(FUNCTIONS - len(list(folder.iterdir()))):
            statement = {
                "Effect": "Allow",
                "Principal": {"AWS": account.name},
                "Action": "lambda:InvokeFunction",
                "Resource": f"arn:aws:lambda:{REGION}:{account.name}:function:more-{number}",
            }
            (folder / f"more-{number}.json").write_text(json.dumps({"Version": "2012-10-17", "Statement": [statement]}))


@contextmanager
def served(script: Path, snapshot: Path) -> Iterator[str]:
    """Yields the endpoint of the stand-in, once that listens."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([sys.executable, script, snapshot, str(port), str(DELAY_MS)], env=sealed()) as server:
        try:
            while server.poll() is None:
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def side_by_side(commands: list[list[str]], environment: dict[str, str]) -> Usage:
    """Runs the commands at once. The time is that of the slowest, and CPU and memory are those of all."""
    with ThreadPoolExecutor(len(commands)) as pool:
        usages = list(pool.map(lambda command: measure(command, environment), commands))
    cpu, mebibytes = sum(usage.cpu for usage in usages), sum(usage.mebibytes for usage in usages)
    return Usage(max(usage.wall for usage in usages), cpu, mebibytes, usages[-1].last_line)


def live(folder: Path, rounds: str = "3") -> None:
    make_estate.make_estate(ACCOUNTS, folder / "estate", drift=0, seed=1)
    add_functions(folder / "estate")
    check = [POLDRIFT, "check", str(folder / "estate/declared"), "--assume-role", "Reader", "--kind", KINDS]
    shards = [[*check, "--account", account.name] for account in sorted(folder.glob("estate/declared/[0-9]*"))]
    with served(Path(__file__).with_name("serve_estate.py"), folder / "estate/snapshot") as endpoint:
        # In turn, so that a slow spell of the machine falls on both alike.
        runs = [(measure(check, sealed(endpoint)), side_by_side(shards, sealed(endpoint))) for _ in range(int(rounds))]
    whole, sharded = (median(list(usages)) for usages in zip(*runs, strict=True))
    print(f"one process: {whole}")
    print(f"{len(shards)} shards at once: {sharded}")
    print(f"{whole.wall / sharded.wall:.2f} times the shards")

"""`poldrift check` beside `terraform plan -refresh-only`, on the same estate in the same moto."""

import asyncio
import subprocess
import sys
import threading
from pathlib import Path

from measure import POLDRIFT, REPOSITORY, TARGET, best_of, measure, sealed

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


def compare(folder: Path, endpoint: str, size: int, with_peer: bool) -> None:
    generator = REPOSITORY / "benches/baseline_estate.py"
    (folder / "main.tf").write_bytes(subprocess.check_output([sys.executable, generator, str(size)]))
    mirror = f'provider_installation {{\n filesystem_mirror {{ path = "{TOOLS}/terraform/plugins" }}\n}}\n'
    (folder / "cli.tfrc").write_text(mirror)
    terraform, settings = f"{TOOLS}/terraform/bin/terraform", {"TF_CLI_CONFIG_FILE": str(folder / "cli.tfrc")}
    for step in ("init", "apply -auto-approve -refresh=false -parallelism=30", "plan -refresh=false -out plan.bin"):
        command = [terraform, *step.split()]
        subprocess.run(command, env=sealed(endpoint) | settings, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    show = [terraform, "show", "-json", "plan.bin"]
    (folder / "plan.json").write_bytes(subprocess.check_output(show, env=sealed(endpoint) | settings, cwd=folder))

    relay = Relay(endpoint)
    check = [POLDRIFT, "check", str(folder / "plan.json")]
    print(f"{size * 5} policies: {best_of(3, check, sealed(endpoint))}")
    for relay.delay in (0.0, 0.05):
        relay.requests = 0
        print(f"  {relay.delay * 1e3:.0f} ms added: {best_of(3, check, sealed(relay.url))}, {relay.requests // 3} requests")
    if with_peer:
        print(f"  terraform: {measure([terraform, 'plan', '-refresh-only'], sealed(endpoint) | settings, folder)}")


def estate(folder: Path) -> None:
    for tools in ("python", "terraform"):
        subprocess.run([REPOSITORY / "scripts/install-test-tools.sh", tools, TOOLS / tools], check=True)
    rig = [TOOLS / "python/bin/python", REPOSITORY / "tests/support/moto_rig.py"]
    with subprocess.Popen(rig, env=sealed(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as moto:
        assert moto.stdout
        endpoint = moto.stdout.readline().strip()
        compare(folder, endpoint, 75, with_peer=True)
        compare(folder, endpoint, 750, with_peer=False)

"""Times a whole process, which can reach nothing but loopback."""

import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target"))
# A binary that POLDRIFT names is measured as it is, and nothing is built.
POLDRIFT = os.environ.get("POLDRIFT", str(TARGET / "release/poldrift"))


@dataclass
class Usage:
    wall: float
    cpu: float
    mebibytes: float
    last_line: str

    def __str__(self) -> str:
        return f"{self.wall * 1e3:.1f} ms, {self.cpu * 1e3:.0f} ms CPU, {self.mebibytes:.0f} MiB ({self.last_line})"


def sealed(endpoint: str = "http://127.0.0.1:9") -> dict[str, str]:
    keys = dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AZURE_ACCESS_TOKEN"], "testing")
    urls = dict.fromkeys(["AWS_ENDPOINT_URL", "POLDRIFT_AZURE_ENDPOINT", "HTTP_PROXY", "HTTPS_PROXY"], endpoint)
    offline = {"AWS_EC2_METADATA_DISABLED": "true", "CHECKPOINT_DISABLE": "1", "NO_PROXY": "127.0.0.1"}
    files = dict.fromkeys(["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"], os.devnull)
    return {"PATH": os.environ["PATH"], "AWS_DEFAULT_REGION": "us-east-1", **keys, **urls, **offline, **files}


def measure(command: list[str], environment: dict[str, str] | None = None, folder: Path | None = None) -> Usage:
    """GNU time reports the memory, since a child of this process would start out with ours."""
    with tempfile.NamedTemporaryFile("r") as report, tempfile.TemporaryFile("w+") as output:
        timed = ["time", "--quiet", "--format", "%M", "--output", report.name, *command]
        start = time.perf_counter()
        process = subprocess.Popen(timed, env=environment or sealed(), cwd=folder, stdout=output, stderr=output)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        output.seek(0)
        last_line = ["", *output.read().splitlines()][-1]
        return Usage(wall, usage.ru_utime + usage.ru_stime, int(report.read()) / 1024, last_line[:100])


def bare_wall(runs: int, command: list[str]) -> float:
    """The median time of a process so short that `time` and `subprocess` would add a third to it."""
    times, silence = [], [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    for _ in range(runs):
        environment, start = sealed(), time.perf_counter()
        os.waitpid(os.posix_spawn(command[0], command, environment, file_actions=silence), 0)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def median(usages: list[Usage]) -> Usage:
    wall, cpu, mebibytes = zip(*((usage.wall, usage.cpu, usage.mebibytes) for usage in usages), strict=True)
    return Usage(statistics.median(wall), statistics.median(cpu), max(mebibytes), usages[-1].last_line)


def in_turn(commands: dict[str, list[str]], rounds: int) -> dict[str, Usage]:
    """The commands take turns, so that a slow spell of the machine falls on all alike."""
    usages = [{name: measure(command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: median([usage[name] for usage in usages]) for name in commands}


def median_of(runs: int, command: list[str], environment: dict[str, str] | None = None) -> Usage:
    return median([measure(command, environment) for _ in range(runs)])

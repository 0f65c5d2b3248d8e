"""Whole processes on many files: two folders of pairs, and organizations of 50 and 500 accounts."""

import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

import make_estate
from measure import POLDRIFT, Usage, in_turn, measure

PAIRS = 2000
MAPPED_FILES = 300
# The same work in two ways: as one would write it first, and as fast as Python's library allows.
PLAIN_LOOP = """
import json, pathlib, sys
for top in sys.argv[1:]:
    for path in pathlib.Path(top).rglob("*.json"):
        json.loads(path.read_text())
"""
TUNED_LOOP = """
import json, os, sys
for top in sys.argv[1:]:
    for folder, _, names in os.walk(top):
        for name in names:
            with open(os.path.join(folder, name), "rb") as file:
                json.loads(file.read())
"""


def z3_rows(folder: Path, pairs: str, baseline: str) -> list[dict[str, Any]]:
    subprocess.run([sys.executable, baseline, pairs, "40", str(folder / "z3")], check=True, stdout=subprocess.DEVNULL)
    return [json.loads(line) for line in (folder / "z3").read_text().splitlines()]


def folders(folder: Path, pairs: str, baseline: str, rounds: str = "7") -> None:
    """z3 gets 40 pairs spread by size. The eight in the middle are copied, no two with the same text."""
    solved = z3_rows(folder, pairs, baseline)
    by_id = {pair["id"]: pair for pair in map(json.loads, Path(pairs).read_text().splitlines())}
    middle = sorted(solved, key=lambda row: row["bytes"])[16:24]
    for number in range(PAIRS):
        pair = by_id[middle[number % len(middle)]["id"]]
        for side in "ab":
            make_estate.write(folder / side / f"iam/policy/p{number}.json", {"Id": f"p{number}", **pair[side]})
    command = [POLDRIFT, "diff", str(folder / "a"), str(folder / "b"), "--format", "json"]
    ours, theirs = [], []
    # The two take turns, since the machine's speed changes from one second to the next.
    for _ in range(int(rounds)):
        ours.append(in_turn({"diff": command}, 9)["diff"].cpu / PAIRS)
        theirs.append(statistics.median(row["solve_cpu"] for row in z3_rows(folder, pairs, baseline)))
    own, z3 = statistics.median(ours), statistics.median(theirs)
    print(f"diff: {own * 1e6:.0f} us of CPU a pair; z3's median: {z3 * 1e3:.1f} ms, {z3 / own:.0f} times ours")
    print("in each round:", *(f"{other / one:.0f}" for one, other in zip(ours, theirs, strict=True)))


def made(cache: Path, accounts: int) -> Path:
    estate = cache / str(accounts)
    if not (estate / "drifts.tsv").exists():
        print(make_estate.make_estate(accounts, estate, drift=0.01, seed=1))
    return estate


def check(estate: Path, *flags: str) -> list[str]:
    return [POLDRIFT, "check", str(estate / "declared"), "--against", str(estate / "snapshot"), *flags]


def mapped_settings(folder: Path, estate: Path) -> Path:
    """Settings that name copies of some of the estate's bucket policies."""
    tables = []
    for file in sorted(estate.glob("declared/*/s3/*.json"))[:MAPPED_FILES]:
        (folder / file.name).write_bytes(file.read_bytes())
        tables.append(f'[[files]]\npath = "{file.name}"\nresource = "arn:aws:s3:::{file.stem}"\n')
    (folder / "poldrift.toml").write_text("\n".join(tables))
    return folder / "poldrift.toml"


def print_ratios(usages: dict[str, Usage], ratios: list[tuple[str, str]]) -> None:
    for name, usage in usages.items():
        print(f"{name}: {usage}")
    for name, peer in ratios:
        cpu, wall = usages[name].cpu / usages[peer].cpu, usages[name].wall / usages[peer].wall
        print(f"{name} / {peer}: {cpu:.3f} of its CPU, {wall:.3f} of its time")


def organization(folder: Path, cache: str, rounds: str = "5") -> None:
    """`cache` keeps the made-up organizations, since 500 accounts take minutes to write."""
    small, large = made(Path(cache), 50), made(Path(cache), 500)
    (folder / "nothing/s3").mkdir(parents=True)
    (folder / "nothing/s3/gone.json").write_text("null")
    three_formats = [f"--output={name}={folder / name}" for name in ("json", "html", "sarif")]
    unmanaged = [POLDRIFT, "check", str(folder / "nothing"), "--against", str(small / "snapshot"), "--unmanaged"]
    measure(check(large, f"--output=json={folder / 'saved.json'}"))
    sides = [str(small / "declared"), str(small / "snapshot")]
    commands = {
        "plain loop at 50": [sys.executable, "-c", PLAIN_LOOP, *sides],
        "tuned loop at 50": [sys.executable, "-c", TUNED_LOOP, *sides],
        "check at 50": check(small),
        "check at 500": check(large),
        "one account of 500": check(large, "--account", str(make_estate.FIRST_ACCOUNT + 250)),
        "fix script at 500": check(large, "--fix-script", str(folder / "fix.sh")),
        "300 [[files]] at 50": check(small, "--config", str(mapped_settings(folder, small))),
        "unmanaged at 50": [*unmanaged, *three_formats],
        "HTML at 500": [POLDRIFT, "report", str(folder / "saved.json"), f"--output=html={folder / 'html'}"],
    }
    ratios = [
        ("check at 50", "plain loop at 50"),
        ("check at 50", "tuned loop at 50"),
        ("check at 500", "check at 50"),
        ("one account of 500", "check at 500"),
        ("fix script at 500", "check at 500"),
        ("300 [[files]] at 50", "check at 50"),
    ]
    print_ratios(in_turn(commands, int(rounds)), ratios)

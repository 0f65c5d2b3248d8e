#!/usr/bin/env python3
"""Runs the benchmarks of docs/benchmarks.md against a release build.

Usage: benches/run.py decide PAIRS.jsonl Z3_BASELINE.py | oracle PAIRS.jsonl ORACLE.mjs | plan | estate |
       assembly | module PLAN.json MODULE_DIR | library PUBLIC_DATA_DIR | access ESTATE_DIR CALM_ESTATE_DIR |
       folders PAIRS.jsonl Z3_BASELINE.py | organization CACHE_DIR | live
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import assembly
import effective
import estate
import live
import scale
from measure import POLDRIFT, REPOSITORY, TARGET, bare_wall, in_turn, measure, median_of

Json = dict[str, Any]


def lines(text: str) -> list[Json]:
    return [json.loads(line) for line in text.splitlines()]


def write_pair(pair: Json, folder: Path) -> list[str]:
    for side in "ab":
        (folder / side).write_text(json.dumps(pair[side]))
    return [POLDRIFT, "diff", str(folder / "a"), str(folder / "b")]


def pigeonhole(holes: int) -> Json:
    """Denies every request, and no short proof shows it."""

    def deny(cells: list[tuple[int, int]], absent: str) -> Json:
        tests = {f"aws:PrincipalTag/p{pigeon}h{hole}": absent for pigeon, hole in cells}
        return {"Effect": "Deny", "Action": "*", "Resource": "*", "Condition": {"Null": tests}}

    pigeons = range(holes + 1)
    homeless = [deny([(pigeon, hole) for hole in range(holes)], "true") for pigeon in pigeons]
    crowded = [deny([(a, hole), (b, hole)], "false") for hole in range(holes) for a in pigeons for b in range(a)]
    return {"Statement": homeless + crowded}


def decide(folder: Path, pairs: str, baseline: str) -> None:
    command = ["cargo", "bench", "--quiet", "--bench", "decide", "--", str(Path(pairs).resolve())]
    ours = {row["id"]: row for row in lines(subprocess.check_output(command, cwd=REPOSITORY, text=True))}
    times = [row["decide"] for row in ours.values()]
    parse = sum(row["parse"] for row in ours.values())
    print(f"{len(ours)} pairs: median {statistics.median(times) * 1e6:.0f} us, worst {max(times) * 1e3:.1f} ms")
    print(f"all: {sum(times) * 1e3:.0f} ms, {sum(times) / parse:.1f} times serde_json's {parse * 1e3:.0f} ms")
    print(dict(Counter(row["status"] for row in ours.values())))

    subprocess.run([sys.executable, baseline, pairs, "40", str(folder / "z3")], check=True, stdout=subprocess.DEVNULL)
    theirs = lines((folder / "z3").read_text())
    z3 = statistics.median(row["solve"] for row in theirs)
    same = statistics.median(ours[row["id"]]["decide"] for row in theirs)
    print(f"z3's 40 pairs: {z3 * 1e3:.1f} ms to solve, against {same * 1e6:.0f} us: {z3 / same:.0f} times")

    every = lines(Path(pairs).read_text())
    small = sorted(every, key=lambda pair: len(json.dumps(pair)))[len(every) // 4]
    print(f"one process on a small pair: {bare_wall(200, write_pair(small, folder)) * 1e3:.1f} ms")
    nothing = {"Statement": {"Effect": "Deny", "Action": "*", "Resource": "*"}}
    print(f"pigeonhole: {measure(write_pair({'a': nothing, 'b': pigeonhole(10)}, folder))}")
    for case in lines((REPOSITORY / "tests/fixtures/cases/aws-hard.jsonl").read_text()):
        print(f"{case['id']}: {measure(write_pair(case, folder))}")


def oracle(folder: Path, pairs: str, script: str) -> None:
    """Replays every witness through an independent evaluator, and prints where it disagrees."""
    words = {"allow": "Allow", "delegated": "Allow", "none": "ImplicitDeny", "deny": "ExplicitDeny"}
    questions = []
    for pair in lines(Path(pairs).read_text()):
        command = [*write_pair(pair, folder), "--kind", pair["kind"], "--format", "json", "--show-sensitive"]
        report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        for witness in report["findings"][0]["witnesses"]:
            questions += [(pair, side, witness, words[witness[end]]) for side, end in (("a", "from"), ("b", "to"))]
    asked = "".join(
        json.dumps({"policy": pair[side], "request": witness}) + "\n" for pair, side, witness, _ in questions
    )
    answers = subprocess.check_output(["node", script], input=asked, text=True).splitlines()
    wrong = [(question, answer) for question, answer in zip(questions, answers, strict=True) if question[3] != answer]
    for (pair, side, witness, ours), answer in wrong:
        print(pair["id"], side, ours, answer, json.dumps(witness))
    print(f"{len(questions) - len(wrong)} of {len(questions)} outcomes agree")


def plan(folder: Path) -> None:
    """Copies a real plan's resources into modules, each with names of its own."""
    real = json.loads((REPOSITORY / "tests/fixtures/terraform/aws/estate/plan-widen-narrow.json").read_text())
    states = [state["root_module"]["resources"] for state in (real["prior_state"]["values"], real["planned_values"])]
    template = json.dumps([real["resource_changes"], real["resource_drift"], *states])
    paths = [folder / "small.json", folder / "large.json"]
    for path, copies in zip(paths, (50, 500), strict=True):
        changes, drift, prior, planned, calls = [], [], [], [], {}
        for copy in range(copies):
            text = template.replace("123456789012", f"{100000000000 + copy}").replace("example-", f"example{copy}-")
            text = text.replace('"ou-', f'"ou-{copy}').replace('"p-', f'"p-{copy}')
            own_changes, own_drift, before, after = json.loads(text)
            prefix = f"module.m{copy}"
            for resource in own_changes + own_drift + before + after:
                resource["address"] = f"{prefix}.{resource['address']}"
                resource["module_address"] = ".".join(filter(None, [prefix, resource.get("module_address")]))
            changes += own_changes
            drift += own_drift
            prior.append({"address": prefix, "resources": before})
            planned.append({"address": prefix, "resources": after})
            calls[f"m{copy}"] = {"module": real["configuration"]["root_module"]}
        configuration = {**real["configuration"], "root_module": {"module_calls": calls}}
        whole = {
            "format_version": "1.2",
            "planned_values": {"root_module": {"child_modules": planned}},
            "resource_drift": drift,
            "resource_changes": changes,
            "prior_state": {"values": {"root_module": {"child_modules": prior}}},
        }
        path.write_text(json.dumps({**whole, "configuration": configuration}, separators=(",", ":")))
        print(f"{path.name}: {len(changes)} resources, {path.stat().st_size / 1e6:.0f} MB")
    commands = {path.name: [POLDRIFT, "plan", str(path)] for path in paths}
    commands["Python's json.load"] = [sys.executable, "-c", f"import json; json.load(open({str(paths[1])!r}))"]
    for name, usage in in_turn(commands, 9).items():
        print(f"{name}: {usage}")


def module(_: Path, plan_file: str, source: str) -> None:
    for flags in (["--no-module"], ["--module", source]):
        print(flags[0], median_of(10, [POLDRIFT, "plan", plan_file, *flags]))


def library(folder: Path, public: str) -> None:
    """The test of the landing zones library leaves the snapshot behind."""
    data = Path(public).resolve()
    test = ["cargo", "test", "--quiet", "--test", "public", "--", str(data), "landing zones"]
    subprocess.run(test, cwd=REPOSITORY, check=True)
    (folder / "poldrift.toml").write_text("[azure.landing_zones]\nlocation = 'westeurope'\n")
    sides = [str(data / "azure/alz"), "--against", str(TARGET / "tmp/landing-zones")]
    print(median_of(5, [POLDRIFT, "check", *sides, "--unmanaged", "--config", str(folder / "poldrift.toml")]))


def main() -> None:
    benchmarks: list[Callable[..., None]] = [decide, oracle, plan, module, library]
    benchmarks += [assembly.assembly, effective.access, estate.estate, live.live, scale.folders, scale.organization]
    chosen = [benchmark for benchmark in benchmarks if [benchmark.__name__] == sys.argv[1:2]]
    if not chosen:
        sys.exit(__doc__)
    if "POLDRIFT" not in os.environ:
        subprocess.run(["cargo", "build", "--quiet", "--release"], cwd=REPOSITORY, check=True)
    with tempfile.TemporaryDirectory() as folder:
        chosen[0](Path(folder), *sys.argv[2:])


if __name__ == "__main__":
    main()

"""`who-can`, `audit`, `can` and the effects of a change, each beside `check` on the same estate."""

import statistics
from pathlib import Path

from measure import POLDRIFT, measure


def access(_: Path, estate: str, calm: str, rounds: str = "5") -> None:
    """Each folder holds `declared` and `snapshot`. `calm` has no drift, so `check` weighs no effect there."""
    snapshot = Path(estate, "snapshot")
    bucket = min(snapshot.glob("*/s3/*.json"))
    role = min(snapshot.glob("*/iam/role/*"))
    caller = f"arn:aws:iam::{role.parents[2].name}:role/{role.name}"
    request = ["s3:ListBucket", f"arn:aws:s3:::{bucket.stem}", "--against", str(snapshot)]
    commands = {
        "check, no drift": ["check", f"{calm}/declared", "--against", f"{calm}/snapshot"],
        "check, with effects": ["check", f"{estate}/declared", "--against", str(snapshot)],
        "who-can": ["who-can", *request],
        "audit": ["audit", str(snapshot)],
        "can": ["can", caller, *request],
    }
    # In turn, so that a slow spell of the machine falls on all alike.
    usages = [{name: measure([POLDRIFT, *words]) for name, words in commands.items()} for _ in range(int(rounds))]
    seconds = {name: statistics.median(usage[name].cpu for usage in usages) for name in commands}
    for name, own in seconds.items():
        ratio = own / seconds["check, no drift"]
        print(f"{name}: {own:.2f} s CPU, {ratio:.2f} times check ({usages[-1][name].last_line})")

"""The benchmark of a large cloud assembly."""

import json
import sys
from pathlib import Path

from measure import POLDRIFT, REPOSITORY, measure, median

RESOURCES = 2000


def write(folder: Path, variant: str) -> list[Path]:
    """Copies a real stack until there are enough resources. Only the first copy is the variant."""
    app = REPOSITORY / "tests/fixtures/cdk/uploads"
    texts = {name: (app / name / "Uploads.template.json").read_text() for name in ("before", variant)}
    copies = -(-RESOURCES // len(json.loads(texts["before"])["Resources"]))
    folder.mkdir()
    paths = [folder / f"Stack{copy}.template.json" for copy in range(copies)]
    for path in paths:
        path.write_text(texts[variant if path == paths[0] else "before"])
    artifacts = {
        path.name.split(".")[0]: {"type": "aws:cloudformation:stack", "properties": {"templateFile": path.name}}
        for path in paths
    }
    (folder / "manifest.json").write_text(json.dumps({"version": "55.0.0", "artifacts": artifacts}))
    return paths


def assembly(folder: Path) -> None:
    """The goal is at most five times as long as parsing the JSON of both sides."""
    paths = write(folder / "a", "before") + write(folder / "b", "harmful")
    print(f"{len(paths)} templates, {sum(path.stat().st_size for path in paths) / 1e6:.1f} MB")
    parse = "import json, sys; [json.load(open(path)) for path in sys.argv[1:]]"
    commands = {
        "diff": [POLDRIFT, "diff", str(folder / "a"), str(folder / "b")],
        "Python's json.load": [sys.executable, "-c", parse, *map(str, paths)],
    }
    # In turn, so that a slow spell of the machine falls on both alike.
    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(9)]
    ours, theirs = medians = [median([usages[name] for usages in rounds]) for name in commands]
    for name, usage in zip(commands, medians, strict=True):
        print(f"{name}: {usage}")
    print(f"{ours.wall / theirs.wall:.1f} times")

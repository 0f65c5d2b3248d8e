#!/usr/bin/env python3
"""Draws the README's pictures from real runs on `examples/`. It needs Chromium.

Usage: update_pictures.py PATH/TO/poldrift
"""

import html
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
PICTURES = REPOSITORY / "docs/pictures"
EXAMPLE = ["check", "examples/policies", "--against", "examples/snapshot"]

LINE_HEIGHT = 18
LETTER_WIDTH = 7.9
MARGIN = 16
# By the terminal's escape code.
STYLES = {
    "1": 'font-weight="bold"',
    "2": 'fill="#8b949e"',
    "31": 'fill="#ff7b72"',
    "32": 'fill="#7ee787"',
    "33": 'fill="#e3b341"',
    "36": 'fill="#79c0ff"',
}
ESCAPE = re.compile(r"\x1b\[(\d+)m")


def poldrift(binary: Path, *arguments: str) -> str:
    """Runs offline, with a fixed time so that the pictures change only when the reports do."""
    environment = {"PATH": os.environ["PATH"], "SOURCE_DATE_EPOCH": "1798761600"}
    command = [str(binary), *arguments, "--no-config"]
    run = subprocess.run(command, cwd=REPOSITORY, env=environment, capture_output=True, text=True, check=False)
    if run.returncode != 1:
        sys.exit(f"expected a failing finding, but poldrift exited {run.returncode}:\n{run.stderr}")
    return run.stdout


def spans(line: str) -> str:
    """One line of coloured output as SVG."""
    first, *rest = ESCAPE.split(line)
    drawn = html.escape(first, quote=False)
    styles: list[str] = []
    for code, text in zip(rest[::2], rest[1::2], strict=True):
        styles = [] if code == "0" else [*styles, STYLES[code]]
        if text:
            drawn += f"<tspan {' '.join(styles)}>{html.escape(text, quote=False)}</tspan>"
    return drawn


def draw_terminal(binary: Path) -> None:
    lines = [f"$ poldrift {' '.join(EXAMPLE)}", *poldrift(binary, *EXAMPLE, "--color", "always").splitlines()]
    width = round(max(len(ESCAPE.sub("", line)) for line in lines) * LETTER_WIDTH) + 2 * MARGIN
    height = len(lines) * LINE_HEIGHT + 2 * MARGIN
    rows = "".join(
        f'<text x="{MARGIN}" y="{MARGIN + 13 + number * LINE_HEIGHT}" xml:space="preserve">{spans(line)}</text>\n'
        for number, line in enumerate(lines)
    )
    (PICTURES / "terminal.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        ' font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="13" fill="#e6edf3">\n'
        f'<rect width="100%" height="100%" rx="8" fill="#0d1117"/>\n{rows}</svg>\n',
        encoding="utf-8",
    )


def draw_report(binary: Path) -> None:
    page = poldrift(binary, *EXAMPLE, "--unmanaged", "--kind", "s3,sns,identity", "--format", "html")
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.html")
        report.write_text(page, encoding="utf-8")
        flags = ["--headless", "--no-sandbox", "--hide-scrollbars", "--disable-background-networking"]
        picture = [f"--screenshot={PICTURES / 'report.png'}", "--window-size=1100,470"]
        profile = f"--user-data-dir={folder}/profile"
        subprocess.run(["chromium", *flags, *picture, profile, report.as_uri()], capture_output=True, check=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    draw_terminal(Path(sys.argv[1]).resolve())
    draw_report(Path(sys.argv[1]).resolve())

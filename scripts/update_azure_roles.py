#!/usr/bin/env python3
"""Writes src/policy/azure/roles/built_in.tsv from the Azure CLI's list of roles.

Usage: az role definition list --output json | scripts/update_azure_roles.py

Each line is one block of a role's permissions: the role's GUID, its name, then the block's actions,
notActions, dataActions and notDataActions, and whether the block has a condition.
"""

import json
import sys
from pathlib import Path
from typing import Any

TABLE = Path(__file__).resolve().parent.parent / "src/policy/azure/roles/built_in.tsv"
LISTS = ("actions", "notActions", "dataActions", "notDataActions")


def lines(role: dict[str, Any]) -> list[str]:
    """Returns the table's lines for one role."""
    start = [role["name"].lower(), role["roleName"].strip()]
    rows = []
    for block in role["permissions"]:
        lists = [" ".join(sorted(block.get(name) or [])) for name in LISTS]
        rows.append("\t".join([*start, *lists, "conditional" if block.get("condition") else "always"]))
    return rows


def main() -> None:
    roles = [role for role in json.load(sys.stdin) if role["roleType"] == "BuiltInRole"]
    roles.sort(key=lambda role: role["roleName"].lower())
    TABLE.write_text("".join(f"{line}\n" for role in roles for line in lines(role)), encoding="utf-8")
    print(f"Wrote {len(roles)} roles")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Writes a PopVision profile.pop as the JSON that `cyclecast costs` reads.

Needs `pva`, the Python module of Graphcore's Poplar SDK.
NOT RUN AGAINST A REAL SDK: docs/costs.md says what each call was checked against.
"""

import argparse
import json
import sys
from typing import Any

import pva


def export_program(program: Any) -> dict[str, Any]:
    entry = {
        "id": program._id,
        "type": program.type.name,
        "name": program.name,
        "children": [child._id for child in program.children],
    }
    if entry["type"] in ("OnTileExecute", "DoExchange"):
        entry["vars"] = [
            {"name": var.name, "bytes": var.bytes, "alwaysLive": var.alwaysLive}
            for var in program.vars
        ]
    return entry


def export(report: Any) -> dict[str, Any]:
    steps = [
        {"program": step.program._id, "cyclesByTile": list(step.cyclesByTile)}
        for step in report.execution.steps
    ]
    if not steps:
        sys.exit("the profile has no steps: run with the engine option autoReport.all")
    programs = [export_program(program) for program in report.compilation.programs]
    return {"version": 1, "programs": programs, "steps": steps}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile", help="the profile.pop; the JSON goes to standard output")
    print(json.dumps(export(pva.openReport(parser.parse_args().profile))))

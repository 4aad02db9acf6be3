"""The check that a run keeps to its registration, or says why it does not."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mrpflow.errors import InputError
from mrpflow.registration.departures import Departure, find_departures
from mrpflow.registration.plan import as_text, current_plan, read_registration
from mrpflow.sources.download import file_hash
from mrpflow.study.load import LoadedStudy, read_yaml


def check_registration(
    file: Path, loaded: LoadedStudy, inputs: Mapping[str, str]
) -> dict[str, Any]:
    """What the provenance records of the check. An undeclared departure stops the run."""
    registration = read_registration(file)
    registered, now = registration.plan(), as_text(current_plan(loaded, inputs))
    # A file that only one side names is a change to the study, and shows there.
    hashed = [name for name, digest in registered["inputs"].items() if digest]
    for plan in (registered, now):
        plan["inputs"] = {name: plan["inputs"][name] for name in hashed if name in inputs}

    reasons_file = file.with_suffix(".departures.yaml")
    reasons = _read_reasons(reasons_file)
    declared, undeclared = [], []
    for departure in find_departures(registered, now):
        if reason := next((reasons[key] for key in departure.covering_keys if key in reasons), ""):
            change = {"registered": departure.registered, "now": departure.now}
            declared.append({"key": departure.key, **change, "reason": reason})
        else:
            undeclared.append(departure)
    if undeclared:
        raise InputError(_refusal(file, undeclared, reasons_file))
    return {
        "file": file.name,
        "sha256": file_hash(file),
        "registered": registration.registered,
        "departures": declared,
        "new_inputs": sorted(inputs.keys() - hashed),
    }


def _read_reasons(file: Path) -> dict[str, str]:
    if not file.is_file() or not file.read_bytes().strip():
        return {}
    reasons = read_yaml(file)
    for key, reason in reasons.items():
        if not isinstance(reason, str) or not reason.strip():
            raise InputError(f"{file}: {key}: give the reason as text, on the line of its key.")
    return {key: reason.strip() for key, reason in reasons.items()}


def _refusal(file: Path, undeclared: list[Departure], reasons_file: Path) -> str:
    differences = (
        f"  {each.key}\n    - {each.registered}\n    + {each.now}" for each in undeclared
    )
    return "\n".join(
        [
            f"This run departs from {file} (- as registered, + now):",
            *differences,
            f"Undo each change, or give its reason in {reasons_file}, as in",
            f"  {undeclared[0].key}: Why it had to change.",
            "A shorter key covers all that lies under it. The report lists every departure.",
        ]
    )

"""Follow docs/tutorial.md as a reader would."""

import re
import shutil
import sys

from support.commands import succeed
from support.tiny import environment

from mrpflow.resources import ROOT

PAGE = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)


def follow(folder, blocks=BLOCKS):
    """Run each command, make each edit, and require each output that the page shows."""
    shutil.copytree(ROOT / "docs" / "example", folder / "docs" / "example")
    here, printed = folder, ""
    define = f'mrpflow() {{ "{sys.executable}" -m mrpflow "$@"; }}'
    for kind, text in blocks:
        if kind == "sh":
            script = f"{define}\n{text}pwd"
            printed = succeed("bash", "-ec", script, cwd=here, env=environment())
            here = folder / printed.splitlines()[-1]
        elif kind == "diff":
            _edit(here / "study.yaml", text.splitlines())
        else:
            assert text in printed, printed
    return here


def _edit(path, changes):
    """A line of the file may go on with a comment."""
    lines = path.read_text(encoding="utf-8").splitlines()
    old = [line[1:] for line in changes if line[0] != "+"]
    [at] = [
        at for at in range(len(lines) - len(old) + 1) if all(map(str.startswith, lines[at:], old))
    ]
    lines[at : at + len(old)] = [line[1:] for line in changes if line[0] != "-"]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")

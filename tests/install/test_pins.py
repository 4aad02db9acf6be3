import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mrpflow.resources import PACKAGE, ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
DEPENDENCIES = [Requirement(line) for line in PROJECT["project"]["dependencies"]]


def test_every_dependency_is_pinned_within_its_range():
    pinned = (ROOT / "envs" / "requirements.txt").read_text()
    pins = dict(re.findall(r"^(\S+)==(\S+)", pinned, re.MULTILINE))
    assert len(pins) == len(pinned.splitlines())
    for needed in [*DEPENDENCIES, *map(Requirement, PROJECT["dependency-groups"]["dev"])]:
        assert pins[needed.name] in needed.specifier, needed


def test_every_import_of_the_package_is_a_declared_dependency():
    imported = set()
    for source in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    providers = packages_distributions()
    libraries = imported - sys.stdlib_module_names - {"mrpflow"}
    needed = {canonicalize_name(providers[name][0]) for name in libraries}
    assert needed - {each.name for each in DEPENDENCIES} == set()

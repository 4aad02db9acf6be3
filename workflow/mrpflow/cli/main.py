"""The entry point. Each other module of this folder is a command."""

import argparse
import pkgutil
import sys
from importlib import import_module

from mrpflow import __version__, cli
from mrpflow.errors import InputError


def main(given: list[str] | None = None) -> int:
    given = sys.argv[1:] if given is None else given
    found = (module.name for module in pkgutil.iter_modules(cli.__path__))
    names = [name for name in found if name != "main" and not name.startswith("_")]
    parser = argparse.ArgumentParser(
        prog="mrpflow", description="Estimates for every area and group, from raw polls, by MRP."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    # Every job pays for its imports, so only the chosen command is loaded.
    for name in given[:1] if given and given[0] in names else names:
        module = import_module(f"mrpflow.cli.{name}")
        about = str(module.__doc__)
        command = commands.add_parser(
            name, help=about.splitlines()[0], description=about, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(command_module=module)
    arguments, others = parser.parse_known_args(given)
    if others and "passed_on" not in arguments:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    arguments.passed_on = others
    try:
        return arguments.command_module.run(arguments) or 0
    except (InputError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130

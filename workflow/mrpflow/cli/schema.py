"""Print the JSON Schema of study files, for editors."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--markdown", action="store_true", help="print the reference page instead")


def run(arguments: argparse.Namespace) -> None:
    # Here, so that `mrpflow --help` does not wait for them.
    from mrpflow.study.json_schema import schema_text
    from mrpflow.study.reference import reference_page

    print(reference_page() if arguments.markdown else schema_text(), end="")

"""Where the files that ship beside the package are, in a checkout and in an installation."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel holds a copy of the checkout's top level in this folder.
_BUNDLED = PACKAGE / "bundled"
ROOT = _BUNDLED if _BUNDLED.is_dir() else PACKAGE.parents[1]
STAN = ROOT / "stan"
STUDIES = ROOT / "workflow" / "studies"

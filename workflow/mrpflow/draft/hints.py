"""What the names of columns and levels suggest."""

import re
from dataclasses import dataclass
from itertools import pairwise
from math import inf

from mrpflow.sources.code_levels import names_no_answer
from mrpflow.sources.describe import Code, Column
from mrpflow.study.codes import fold

COUNT = "n|count|counts|freq|frequency|pop|population|people|persons|adults|anzahl|einwohner"
WEIGHT = r"\w*(weight|wgt|gewicht)\w*|wt\w*|\w*wt|poids|peso|pond\w*"
ID = "id|caseid|respid|rid|respondent|serial"
YEAR = "year|yr|jahr|année|annee|año|ano|anno"
AREA = "state|area|region|province|county|district|constituency|land|bundesland|canton|country"
OF_SOMEBODY_ELSE = "interviewer|iwr|partner|spouse|child|father|mother|parent|birth|born|work"
OF_THE_POLL = "mode|house|pollster|method|institute|wave|survey"

_BAND = re.compile(r"\D*(\d{1,3})(?:\s*(?:-|to|bis|à|a)\s*(\d{1,3}))?\D*")
_ABOVE = re.compile(r">(?!=)|^(over|above|über|older than|more than)")


def words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", fold(text)))


def hinted(text: str, hint: str) -> bool:
    return any(re.fullmatch(hint, word) for word in words(text))


def holds_years(column: Column) -> bool:
    """Those of the poll or the census. A year of birth has more to its name."""
    name = words(column.name) - {"survey", "poll", "interview", "census"}
    if not (len(name) == 1 and hinted(column.name, YEAR) and column.whole):
        return False
    return bool(column.numbers.min() > 1800 and column.numbers.max() < 2200)


def is_no_answer(code: Code) -> bool:
    """`Other or don't know` is left to the user."""
    return code.marked_missing or (names_no_answer(code.key) and not hinted(code.key, "other|none"))


def answers(column: Column) -> list[Code]:
    return [code for code in column.codes if not is_no_answer(code)]


@dataclass(frozen=True, order=True)
class Band:
    low: float
    high: float
    level: str


def bands_of(levels: list[str]) -> list[Band] | None:
    """Levels such as `Under 18`, `18-29` and `30+` in order, if they leave no gap or overlap."""
    bands = []
    for level in levels:
        if not (found := _BAND.fullmatch(fold(level))):
            return None
        low = int(found[1]) + bool(_ABOVE.search(fold(level)))
        bands.append(Band(low, int(found[2]) if found[2] else inf, level))
    bands.sort(key=lambda band: (band.low, -band.high))
    if len(bands) > 2 and bands[0].high == inf and bands[0].low == bands[1].low:
        bands[0] = Band(0, bands[0].low - 1, bands[0].level)
    joined = all(one.high + 1 == other.low for one, other in pairwise(bands))
    return bands if joined and len(bands) > 1 else None

"""Names of the columns that stages pass on beside the study's variables.

A variable's name starts with a letter, so none of these can clash with one.
"""

OUTCOME = "_outcome"  # 0.0 or 1.0
COUNT = "_count"  # people that a row stands for: 1 for a respondent, more for a cell
WEIGHT = "_weight"  # survey weight, 1.0 where a poll has none
POLL = "_poll"  # name of the poll
PERSON = "_person"  # opaque integer, equal on the rows of one panel member
HELD = "_held"  # population cells of a period outside the censuses
SUCCESSES = "_successes"  # effective counts of a model's cell
TRIALS = "_trials"

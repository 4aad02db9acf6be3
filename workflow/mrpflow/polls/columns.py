"""Columns that a poll carries from its reading to the merge, and no further."""

DROPPED_FOR = "_dropped_for"  # the reason; missing for a row that is kept
WEIGHT_GROUP = "_weight_group"  # rows whose weights are rescaled together
ID = "_id"  # a hash of the respondent's ID; 0 where there is none
LINK = "_link_"  # followed by a number: the same for the ID in that one of the earlier polls
MEANINGS = "meanings"  # in `attrs`: for each variable, the level of each value label

"""The 50 states and the District of Columbia, in alphabetical order of name."""

from typing import NamedTuple


class State(NamedTuple):
    postal: str
    name: str
    fips: int
    icpsr: int
    region: str


REGIONS = ("Northeast", "Midwest", "South", "West")
STATES = (
    State("AL", "Alabama", 1, 41, "South"),
    State("AK", "Alaska", 2, 81, "West"),
    State("AZ", "Arizona", 4, 61, "West"),
    State("AR", "Arkansas", 5, 42, "South"),
    State("CA", "California", 6, 71, "West"),
    State("CO", "Colorado", 8, 62, "West"),
    State("CT", "Connecticut", 9, 1, "Northeast"),
    State("DE", "Delaware", 10, 11, "South"),
    State("DC", "District of Columbia", 11, 55, "South"),
    State("FL", "Florida", 12, 43, "South"),
    State("GA", "Georgia", 13, 44, "South"),
    State("HI", "Hawaii", 15, 82, "West"),
    State("ID", "Idaho", 16, 63, "West"),
    State("IL", "Illinois", 17, 21, "Midwest"),
    State("IN", "Indiana", 18, 22, "Midwest"),
    State("IA", "Iowa", 19, 31, "Midwest"),
    State("KS", "Kansas", 20, 32, "Midwest"),
    State("KY", "Kentucky", 21, 51, "South"),
    State("LA", "Louisiana", 22, 45, "South"),
    State("ME", "Maine", 23, 2, "Northeast"),
    State("MD", "Maryland", 24, 52, "South"),
    State("MA", "Massachusetts", 25, 3, "Northeast"),
    State("MI", "Michigan", 26, 23, "Midwest"),
    State("MN", "Minnesota", 27, 33, "Midwest"),
    State("MS", "Mississippi", 28, 46, "South"),
    State("MO", "Missouri", 29, 34, "Midwest"),
    State("MT", "Montana", 30, 64, "West"),
    State("NE", "Nebraska", 31, 35, "Midwest"),
    State("NV", "Nevada", 32, 65, "West"),
    State("NH", "New Hampshire", 33, 4, "Northeast"),
    State("NJ", "New Jersey", 34, 12, "Northeast"),
    State("NM", "New Mexico", 35, 66, "West"),
    State("NY", "New York", 36, 13, "Northeast"),
    State("NC", "North Carolina", 37, 47, "South"),
    State("ND", "North Dakota", 38, 36, "Midwest"),
    State("OH", "Ohio", 39, 24, "Midwest"),
    State("OK", "Oklahoma", 40, 53, "South"),
    State("OR", "Oregon", 41, 72, "West"),
    State("PA", "Pennsylvania", 42, 14, "Northeast"),
    State("RI", "Rhode Island", 44, 5, "Northeast"),
    State("SC", "South Carolina", 45, 48, "South"),
    State("SD", "South Dakota", 46, 37, "Midwest"),
    State("TN", "Tennessee", 47, 54, "South"),
    State("TX", "Texas", 48, 49, "South"),
    State("UT", "Utah", 49, 67, "West"),
    State("VT", "Vermont", 50, 6, "Northeast"),
    State("VA", "Virginia", 51, 40, "South"),
    State("WA", "Washington", 53, 73, "West"),
    State("WV", "West Virginia", 54, 56, "South"),
    State("WI", "Wisconsin", 55, 25, "Midwest"),
    State("WY", "Wyoming", 56, 68, "West"),
)

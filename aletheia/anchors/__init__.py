"""The evidence behind a claim: writing it down and checking it."""

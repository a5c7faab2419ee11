"""Quotes: the code that proves a claim, kept in the memory and found again with no history.

`taking` makes one of cited lines, and `quoted` is its stored form. `search` finds where it stands
today, and `status` judges the code there. They see files through `copies`, which caches what
`runs`, `guards` and `likeness` work out.
"""

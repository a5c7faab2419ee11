"""Quotes: the code that proves a claim, kept in the memory and found again with no history.

`taking` makes one of cited lines, and `quoted` is its stored form. `status` decides where it
stands today: `intact` judges a copy that is still the same, and `search` and `moves` look for one
that has left or changed. They see files only through `sightings`, which caches what `runs`,
`guards` and `likeness` work out.
"""

"""The files and declarations that matter most to a topic."""

MAP_BUDGET = 600  # in tokens, unless the caller gives another

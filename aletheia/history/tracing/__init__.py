"""Following evidence through old commits, for `why`, `repair`, `lethe` and `audit`."""

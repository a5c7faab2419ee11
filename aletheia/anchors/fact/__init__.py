"""Checking a stored fact.

`file_facts` has what one file does, and `sightings` what that shows of one fact, in a cached row.
`constants` follows a name to another file, and `standing` comes to the verdict.
"""

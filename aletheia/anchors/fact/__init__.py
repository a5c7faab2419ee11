"""What the code shows of a stored fact.

`file_facts` has what one file does, and follows a name to its constant or its function. `search`
has what a declaration shows of one fact, in a cached row.
"""

"""The little that is read of a claim's prose. It knows nothing of code, anchors or the store.

`words.read` gives a claim's words, `extent` says whether it denies or lists something, and `paths`
finds the files that it names.
"""

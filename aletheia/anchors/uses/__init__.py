"""What gives a quote its meaning: finding that, storing it, and telling when it has changed.

Take a quote of `get(url, timeout=TIMEOUT)`. Its dependencies are the import of `get`, the import of
`TIMEOUT`, and the line in `conf.py` that sets it. Each is stored as a digest with its text. A check
finds them again from where the quote stands today, and pairs them with the stored ones by the name
that the quote uses. So it does not matter where `TIMEOUT` is set today, only to what.
"""

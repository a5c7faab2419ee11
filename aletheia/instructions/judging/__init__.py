"""Keeping a document true in place, with the user's agent as the judge.

The `queue` offers each statement once. The agent's `answers` become memories, under the statement's
own id. From then on the checker watches their evidence, and `outcomes` tells `audit` of those that
are false or in doubt.
"""

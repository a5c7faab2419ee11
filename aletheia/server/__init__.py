"""The resident process: one a work tree, which answers requests in turn and indexes in between.

It is only ever a quicker way to the same answer. Say an agent sends a prompt:

1. `frontends/hook_client.py` connects to the work tree's socket, and sends the request.
2. The process says that it has begun. If it does not soon, the client answers by itself.
3. It sends provisional replies and then the final one. Each holds the text and the records.
4. The client prints one reply, writes its records and exits. The process records nothing, so it
   may die or stall at any point.

A client that found no process starts one after it has answered.
"""

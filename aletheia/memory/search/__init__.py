"""Finding memories. What reads and ranks a query is imported only once there is one."""

from aletheia.memory.search.index import Search, key

__all__ = ["Search", "key"]

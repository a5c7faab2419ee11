"""Memory for coding agents that checks itself against the code.

The names in `__all__` are the public API; every module of the package is private.
"""

__version__ = "0.3.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from aletheia.api import *  # noqa: F403
else:

    def __getattr__(name):
        # On demand, because the hook imports this package before every prompt.
        if name != "__all__" and not name[:1].isupper():
            raise AttributeError(f"module 'aletheia' has no attribute {name!r}")
        from aletheia import api

        if name == "__all__":
            return sorted(each for each in vars(api) if each[0].isupper())
        return getattr(api, name)

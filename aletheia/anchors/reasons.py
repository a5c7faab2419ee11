"""The reasons that several kinds of anchor share, and those that concern a whole memory."""


def private_change(path: str) -> str:
    return f"its evidence in {path} has changed, and git keeps that file private"


def not_declared(path: str, name: str, file_exists: bool) -> str:
    if file_exists:
        return f"{name} is no longer declared in {path}"
    return f"{name} is gone: {path} does not exist"


def unsealed(anchor: str, memory_id: str) -> str:
    remedy = f"aletheia verify {memory_id} --reseal"
    return f"{anchor} has no seal to compare; `{remedy}` adds it"

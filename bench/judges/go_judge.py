"""Go's declarations, by go/parser. Needs `go` on the PATH, to run judge.go."""

import json
import subprocess
from pathlib import Path

from judges.declared import Declared


def declarations(sources):
    texts = {path: source.decode(errors="replace") for path, source in sources.items()}
    done = subprocess.run(
        ["go", "run", "judge.go"],
        cwd=Path(__file__).parent,
        input=json.dumps(texts).encode(),
        stdout=subprocess.PIPE,
        check=True,
    )
    return {
        path: None if rows is None else [_declared(**row) for row in rows]
        for path, rows in json.loads(done.stdout).items()
    }


def _declared(facts, **fields):
    return Declared(**fields, facts=frozenset(map(tuple, facts or ())))

"""Each command in a process of its own, since most other tests run them in theirs."""

import shlex

from aletheia.frontends import cli
from tests.agent import Agent

# In order, each with a part of what it prints.
COMMANDS = """
version | aletheia
init --git-hooks | wrote the git hooks
remember --cite app/upload.py:20 "Sums are taken modulo 251" | saved
recall sums | Sums are taken
get ID | Sums are taken
verify | 1 verified
list | Sums are taken
confirm ID | [ok]
why ID | Sums are taken
review | nothing to review
repair | no memory is stale
lethe | nothing to archive
map checksum | app/upload.py
audit | 0 stale references
import notes.md | Deploys
prompt learn | Study this project
stats | 1 active
report | .html
hook | Sums are taken
git-hook post-commit |
serve |
daemon status | not running
doctor | store: 1 memory
forget ID | archived
uninstall | removed the git hooks
"""


def test_every_command_starts_and_does_its_work(app, installed):
    app.write("notes.md", "- Deploys happen on Tuesdays, after the backup.\n")
    event = Agent(app).event("UserPromptSubmit", prompt="how are sums taken")
    names = []
    for row in COMMANDS.strip().splitlines():
        line, expected = row.split(" |")
        saved = "".join(verdict.id for verdict in app.project.verify())
        name, *arguments = shlex.split(line.replace("ID", saved))
        done = app.aletheia(name, *arguments, stdin=event if name == "hook" else "")
        assert expected.strip() in done.stdout, line
        names.append(name)
    assert sorted(names) == sorted(cli.aletheia.list_commands(None))

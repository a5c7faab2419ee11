"""Which files have some words."""

from aletheia.workspace import Workspace


def is_json(path):
    return path.endswith(".json")


def test_finds_the_files_with_every_word(repo):
    repo.write("a.py", "class Kiln:\n    def fire(self): ...\n")
    repo.write("b.go", "func (Kiln) fire() {}\n".encode("utf-16"))
    repo.write("c.py", "Kiln.misfire(fired)\n")
    repo.write("d.json", '{"Kiln": "fire"}')
    repo.write("e.txt", "fire the Kiln")
    repo.write("f.png", b"\0 Kiln fire")
    mentions = Workspace(str(repo.root)).checker.symbols.mentions
    assert mentions.in_code("Kiln.fire") == ["a.py", "b.go"]
    assert mentions.in_code("Kiln.fire", "python") == ["a.py"]
    assert mentions.in_text("Kiln.fire") == ["a.py", "b.go", "d.json", "e.txt"]
    assert mentions.in_text("Kiln.fire", is_json) == ["d.json"]
    assert mentions.in_text("+", is_json) == ["d.json"]

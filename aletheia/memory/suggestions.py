"""Places to cite for a claim that names nothing in the code."""

from __future__ import annotations

from aletheia.codemap.mapper import code_map
from aletheia.errors import AletheiaError
from aletheia.model import OWN_ID, Note, Pointer
from aletheia.text.terms import terms
from aletheia.workspace import Workspace

_MOST_PLACES = 3
_MAP_BUDGET = 300  # tokens


def places_to_cite(places: tuple[tuple[Pointer, str], ...]) -> Note:
    listed = ", ".join(f"{lines} ({name})" for lines, name in places)
    remedy = f"aletheia confirm {OWN_ID} --cite PATH:LINE"
    return Note(f"its proof may be in {listed}; `{remedy}` adds it")


def suggestions_for(workspace: Workspace, claim: str) -> list[Note]:
    """Return a note with the declarations that best fit the claim's words, if any do."""
    try:
        mapped = code_map(workspace.symbols, workspace.git, claim, _MAP_BUDGET)
    except AletheiaError:
        return []
    said = set(terms(claim))
    fitting = []
    for file in mapped.files:
        lines = workspace.view.lines(file.path)
        for declaration in file.declarations:
            code = " ".join([declaration.name, *lines[declaration.start - 1 : declaration.end]])
            shared = said.intersection(terms(code))
            if shared and declaration.kind != "type":
                at = Pointer(file.path, declaration.start, declaration.end)
                fitting.append((len(shared), at, declaration.name))
    fitting.sort(key=lambda entry: -entry[0])
    places = tuple((at, name) for _, at, name in fitting[:_MOST_PLACES])
    return [places_to_cite(places)] if places else []

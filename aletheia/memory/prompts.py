"""Whether a prompt sets a task, and whether it is about the code.

Both go by its subjects: the terms that are left without function words, small talk and the words
of any conversation. "Fine, go ahead with the plan" has none, and "Fix the login" has one.
"""

from aletheia.code.symbols import Symbols
from aletheia.store.search.vocabulary import CHAT, SPECIFIC, weight
from aletheia.text.function_words import function_words_in
from aletheia.text.terms import listed_stems, split_words, terms

_CHORES = listed_stems("chores")
_CONVERSATION = listed_stems("conversation")
_VERSION_CONTROL = listed_stems("version control")
_MOST_CHARACTERS = 600  # a longer prompt is surely a task, and about the code


def is_task(prompt: str) -> bool:
    """Tell whether a prompt starts something new, where "go ahead" goes on with the last task."""
    if len(prompt) > _MOST_CHARACTERS or prompt.lstrip().startswith("/"):
        return True
    is_request = "?" in prompt or not _CHORES.isdisjoint(terms(prompt))
    return len(_subjects(prompt)) >= (1 if is_request else 2)


def is_about_code(symbols: Symbols, prompt: str) -> bool:
    """Tell whether a prompt asks about the whole project, or has subjects that its code has."""
    # The map is loaded only until a conversation has had it.
    from aletheia.codemap.index import look_up
    from aletheia.codemap.topic import read_intent

    intent = read_intent(prompt)
    if len(prompt) > _MOST_CHARACTERS or intent.about_building or not intent.is_specific:
        return True
    subjects = _subjects(prompt) - _VERSION_CONTROL
    if not subjects:
        return False
    matches = look_up(symbols, sorted(subjects)).matches
    known = [term for term in matches if matches[term].is_known]
    return sum(map(weight, known)) >= SPECIFIC


def content_terms(prompt: str) -> set[str]:
    """Return the terms of a prompt, without the function words of its language."""
    function_words = function_words_in(prompt, least=1)
    words = [word for word in split_words(prompt) if word.lower() not in function_words]
    return set(terms(" ".join(words)))


def _subjects(prompt: str) -> set[str]:
    candidates = content_terms(prompt) - _CONVERSATION
    return {term for term in candidates if len(term) > 1 and weight(term) > CHAT}

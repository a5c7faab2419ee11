"""Chinese, Japanese and Korean, where no space ends a word: pairs of characters stand in."""

from itertools import groupby

from aletheia.text import wordlists

_FILLER = " ".join(wordlists.sections("cjk")["filler"]).split()  # in order
_WORDS = wordlists.word_sets("cjk")

HAN, HIRAGANA, KATAKANA, HANGUL = "han", "hiragana", "katakana", "hangul"


def script(char: str) -> str:
    """Return the name of a character's CJK script, or "" if it belongs to none."""
    if char < "\u3005":
        return ""
    if "\u3400" <= char <= "\u9fff" or "\uf900" <= char <= "\ufaff" or char == "\u3005":
        return HAN
    if "\u3041" <= char <= "\u309f":
        return HIRAGANA
    if "\u30a1" <= char <= "\u30ff":
        return KATAKANA
    if "\uac00" <= char <= "\ud7af":
        return HANGUL
    return HAN if "\U00020000" <= char <= "\U0003ffff" else ""


def runs(word: str) -> list[tuple[str, str]]:
    """Return each stretch of a word that is in one script, with the name of that script."""
    return [("".join(chars), name) for name, chars in groupby(word, script)]


def pieces(run: str) -> list[str]:
    """Return what is left of a run of one script when its filler is cut out."""
    if len(run) == 2 and run[1] in _WORDS["korean particles"]:
        return [run, run[0]]
    for filler in _FILLER:
        run = run.replace(filler, " ")
    chars = [" " if _is_particle(run, position) else char for position, char in enumerate(run)]
    return "".join(chars).split()


def pairs(piece: str) -> list[str]:
    """Return each two neighbouring characters. A lone character stands for itself."""
    return [piece[start : start + 2] for start in range(max(1, len(piece) - 1))]


def _is_particle(run: str, position: int) -> bool:
    if run[position] not in _WORDS["particles"]:
        return False
    with_next = run[position : position + 2]
    with_previous = run[max(0, position - 1) : position + 1]
    return _WORDS["words with a particle"].isdisjoint((with_next, with_previous))

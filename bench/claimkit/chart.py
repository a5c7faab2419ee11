"""The README's chart. It has no background, and its colours read on white and on near-black."""

_TEXT, _FALSE, _TRUE = "#768390", "#e5534b", "#4184e4"
_LEFT, _PANEL, _BAR, _ROW, _TOP = 190, 270, 200, 34, 62


def draw(rows, caption):
    """`rows` are (rule, share of false claims served, share of true ones hidden), best last."""
    width, height = _LEFT + 2 * _PANEL, _TOP + _ROW * len(rows) + 30
    parts = [_text(0, 18, "Which memories does each rule get wrong? Shorter is better.", bold=True)]
    for panel, (title, colour) in enumerate(
        (("False claims still served", _FALSE), ("True claims hidden", _TRUE))
    ):
        left = _LEFT + panel * _PANEL
        parts.append(_text(left, _TOP - 12, title, colour, bold=True))
        parts.append(f'<path d="M{left} {_TOP}v{_ROW * len(rows)}" stroke="{_TEXT}"/>')
        for number, (rule, *shares) in enumerate(rows):
            top, length = _TOP + number * _ROW + 7, round(_BAR * shares[panel], 1)
            is_last = number == len(rows) - 1
            parts.append(
                f'<rect x="{left}" y="{top}" width="{length}" height="20" fill="{colour}"/>'
            )
            parts.append(_text(left + length + 6, top + 15, f"{shares[panel]:.1%}", bold=is_last))
            if not panel:
                parts.append(_text(0, top + 15, rule, bold=is_last))
    parts.append(_text(0, height - 6, caption, size=12))
    summary = "; ".join(
        f"{rule}: {a:.1%} of false served, {b:.1%} of true hidden" for rule, a, b in rows
    )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="Helvetica,Arial,sans-serif" role="img">',
            f"<title>{summary}</title>",
            *parts,
            "</svg>\n",
        ]
    )


def _text(x, y, text, colour=_TEXT, *, bold=False, size=14):
    weight = ' font-weight="bold"' if bold else ""
    return f'<text x="{x:g}" y="{y}" font-size="{size}" fill="{colour}"{weight}>{text}</text>'

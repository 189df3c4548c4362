"""Finding a quote in its text."""

import re

from clinfid.model.terms import Span

_LETTER = "[a-zà-ɏ]"
"""Of scripts that part their words, in which a quote may not begin or end inside one."""


def find_quote(quote: str, text: str, near: int = 0) -> Span | None:
    """The occurrence nearest to an offset. Case and spacing are free; "5 mg" is not found in "25 mg" or "0.5 mg"."""
    pieces = quote.split()
    if not pieces:
        return None
    before = r"(?<!\d)(?<!\d[.,])" if pieces[0][0].isdigit() else f"(?<!{_LETTER}(?={_LETTER}))"
    after = r"(?![.,]?\d)" if pieces[-1][-1].isdigit() else f"(?!(?<={_LETTER}){_LETTER})"
    matches = re.finditer(before + r"\s*".join(map(re.escape, pieces)) + after, text, re.IGNORECASE)
    found = min(matches, key=lambda match: abs(match.start() - near), default=None)
    return Span(found.start(), found.end(), found[0]) if found else None

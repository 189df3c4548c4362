"""HTML and Markdown as the text that they show."""

import re
from html.parser import HTMLParser

from clinfid.read.limits import parsing


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_BLOCKS = _names(
    "address article aside blockquote body br caption center dd details div dl dt fieldset figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 header hr html li main nav ol p pre section summary table tbody tfoot thead tr ul"
)
_INLINE = _names(
    "a abbr b base big button cite code col colgroup em font head i img input ins kbd label link mark meta nobr q "
    "samp small span strong sub sup td th time tt u var wbr"
)
_UNSHOWN = _names("del s script strike style svg template title")


def raised(text: str) -> str:
    """A superscript. Flattened, 10⁹ would be 109."""
    return f"^{text}" if re.match(r"[-−]?\d", text) else text


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._unshown = self._verbatim = 0
        self._superscript = False

    def _tag(self, tag: str, step: int, source: str) -> None:
        self._superscript = (tag == "sup" and step > 0) or (self._superscript and tag in _INLINE and step > 0)
        if tag in _UNSHOWN:
            self._unshown = max(0, self._unshown + step)
        elif tag in _BLOCKS:
            self._verbatim += step * (tag == "pre")
            self.pieces.append("\n")
        elif tag in ("td", "th"):
            self.pieces.append("\t")
        elif tag not in _INLINE and ":" not in tag and not self._unshown:
            # Not HTML: a transcriber's <UNSURE>, or "<LLN and >ULN".
            self.pieces.append(source)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._tag(tag, 1, self.get_starttag_text() or "")

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        self._tag(tag, 0, self.get_starttag_text() or "")

    def handle_endtag(self, tag: str) -> None:
        self._tag(tag, -1, f"</{tag.upper()}>")

    def handle_data(self, data: str) -> None:
        if not self._unshown:
            shown = data if self._verbatim > 0 else re.sub(r"[ \t\n]+", " ", data)
            self.pieces.append(raised(shown) if self._superscript else shown)
            self._superscript = False


def _unclosed_as_text(source: str, opening: str, closing: str) -> str:
    """The parser would come to the same end, but only after searching the rest of the page from each opening."""
    head, mark, tail = source.rpartition(closing)
    return head + mark + tail.replace(opening, f"&lt;{opening[1:]}")


def html_text(source: str) -> str:
    page = _Page()
    with parsing("HTML"):
        page.feed(_unclosed_as_text(_unclosed_as_text(source, "<!--", "-->"), "<", ">"))
        page.close()
    lines = ("\t".join(filter(None, map(str.strip, line.split("\t")))) for line in "".join(page.pieces).split("\n"))
    return "\n".join(filter(None, lines))


def markdown_text(source: str) -> str:
    from markdown_it import MarkdownIt

    # In a record these are signs, not markup: 3*4*5 mm, a line that opens with >5 mm, and 120. at the start of a line.
    source = re.sub(r"(?m)(?<=\d)\*(?=\d)|^>(?=[\d=])|(?<=^\d{3})\.", lambda sign: f"&#{ord(sign[0])};", source)
    # Link definitions are off, because "[Patient]: No" looks like one. Past its nesting limit the parser drops text.
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": 10_000}).enable(["table", "strikethrough"])
    with parsing("Markdown"):
        return html_text(parser.disable("reference").render(source))

"""The line formats of speech toolkits, which hold many texts a file: Kaldi text, trn, STM and CTM."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from clinfid.model.faults import InputError, located
from clinfid.read.documents import Document, Seconds, Turn, in_time_order, join_turns, seconds

PAUSE = 0.7
"""Seconds of silence after which the other channel of a CTM may take its turn."""
_ALTERNATIVES = re.compile(r"\{([^{}]*?) / [^{}]*\}")
_NOT_SPEECH = re.compile(r"(?i)</?s>|<(?:eps|sil|noise|spoken_noise)>|\[(?:noise|laughter|vocalized-noise)\]|!sil\b")


def _lines(text: str) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith(";;"):
            yield f"line {number}", line.strip()


def _speech(words: str) -> str:
    """Of sclite's alternatives, `{ um / uh / @ }`, the first."""
    first = _ALTERNATIVES.sub(lambda choice: choice[1].replace("@", ""), words)
    return " ".join(_NOT_SPEECH.sub(" ", first).split())


def line_documents(text: str) -> list[Document]:
    """An empty line is an empty text, or every later line would face the wrong partner."""
    lines = text.removesuffix("\n").split("\n") if text else []
    return [Document(line, name=str(number), place=f"line {number}") for number, line in enumerate(lines, 1)]


def kaldi_documents(text: str) -> list[Document]:
    split = ((place, line.split()) for place, line in _lines(text))
    return [Document(_speech(" ".join(words)), name=name, place=place) for place, (name, *words) in split]


def trn_documents(text: str) -> list[Document]:
    documents = []
    for place, line in _lines(text):
        # Sphinx writes a score after the id.
        if not (match := re.fullmatch(r"(.*)\( *([^\s()]+)(?: +-?[\d.]+)? *\)", line)):
            raise InputError(f"{place}: a trn line ends with its id in brackets")
        documents.append(Document(_speech(match[1]), name=match[2], place=place))
    return documents


def stm_documents(text: str) -> list[Document]:
    places: dict[str, str] = {}
    turns: dict[str, list[Turn]] = defaultdict(list)
    unscored: dict[str, list[Seconds]] = defaultdict(list)
    for place, line in _lines(text):
        with located(place):
            if len(fields := line.split(None, 5)) < 5:
                raise InputError("an STM line has a recording, a channel, a speaker, a start, an end and the words")
            name, _, speaker, start, end, *rest = fields
            times = seconds(start, end)
        words = re.sub(r"(?i)^<(?!unsure>|unin/|inaudible)[^\s<>]*>", "", "".join(rest)).strip()
        places.setdefault(name, place)
        if words.lower() == "ignore_time_segment_in_scoring":
            unscored[name].append(times)
        else:
            turns[name].append(Turn(_speech(words), times, speaker))
    return [
        replace(join_turns(in_time_order(turns[name]), name, place), unscored=tuple(unscored[name]))
        for name, place in places.items()
    ]


def ctm_documents(text: str) -> list[Document]:
    places: dict[str, str] = {}
    channels: dict[str, dict[str, list[Turn]]] = defaultdict(lambda: defaultdict(list))
    for place, line in _lines(text):
        with located(place):
            fields = line.split()
            if len(fields) < 5 or not re.fullmatch(r"|NA|<NA>|[-+\d.eE]+", "".join(fields[5:6])):
                raise InputError("a CTM line has a recording, a channel, a start, a duration and one word")
            name, channel, start, duration, word, *rest = fields
            began, lasted = seconds(start, duration)
        places.setdefault(name, place)
        speaker = rest[2] if len(rest) > 2 and rest[2] not in ("NA", "<NA>") else None
        channels[name][channel].append(Turn(_speech(word), (began, round(began + lasted, 3)), speaker))
    return [join_turns(_interleave(channels[name]), name, place) for name, place in places.items()]


def _interleave(channels: dict[str, list[Turn]]) -> list[Turn]:
    """By stretches of speech. Word by word, two people talking at once would garble each other's sentences."""
    stretches: list[list[Turn]] = []
    for channel, words in channels.items():
        silent_since = float("-inf")
        for word in in_time_order(words):
            start, end = word.seconds or (0, 0)
            if start - silent_since > PAUSE:
                stretches.append([])
            stretches[-1].append(replace(word, speaker=word.speaker or channel) if len(channels) > 1 else word)
            silent_since = end
    return [word for stretch in sorted(stretches, key=lambda stretch: stretch[0].seconds or ()) for word in stretch]

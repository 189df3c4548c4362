"""A local entailment model as a second opinion. It can only clear what the rules doubt, and adds no error."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module

from msgspec.structs import replace

from clinfid.assess import Assessor
from clinfid.assess.rules import Rules
from clinfid.model.faults import InputError
from clinfid.model.protocol import Specification
from clinfid.model.terms import Span, Term
from clinfid.model.units import Reading, Unit
from clinfid.model.verdicts import Assessment, Support, Verdict, combined
from clinfid.specify.conditions import Holders, atoms, missing
from clinfid.text.lexicon import Lexicon

MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
MAX_TOKENS, BATCH = 512, 8
SHORT_TEXT, MAX_CLAIM = 500, 400
"""In characters. A short text is a premise as a whole; a longer claim is not put to the model."""
PREMISES = 2
Item = Verdict | Support
Entails = Callable[[Sequence[tuple[str, str]]], list[float]]
"""For each premise and hypothesis, the chance that the first entails the second."""


@cache
def _load(name: str) -> Entails:
    try:
        torch, transformers = import_module("torch"), import_module("transformers")
    except ImportError:
        raise InputError("the nli assessor needs an extra: pip install 'clinfid[nli]'") from None
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            name, dtype=torch.float32, use_safetensors=True
        ).eval()
    except (OSError, ValueError) as fault:
        raise InputError(f"the model {name!r} cannot be loaded: {str(fault).splitlines()[0]}") from None
    labels = {label.lower(): at for at, label in model.config.id2label.items()}
    if "entailment" not in labels:
        raise InputError(f"{name!r} is no entailment model: its labels are {', '.join(labels)}")

    def entails(pairs: Sequence[tuple[str, str]]) -> list[float]:
        chances: list[float] = []
        for at in range(0, len(pairs), BATCH):
            premises, claims = map(list, zip(*pairs[at : at + BATCH], strict=True))
            batch = tokenizer(
                premises, claims, truncation="only_first", max_length=MAX_TOKENS, padding=True, return_tensors="pt"
            )
            with torch.inference_mode():
                chances += model(**batch).logits.softmax(-1)[:, labels["entailment"]].tolist()
        return chances

    return entails


def _sentences(reading: Reading, first: int, last: int) -> Span:
    start = max(0, reading.terms[reading.sentences[max(0, first)][0]].start)
    end = max(0, reading.terms[reading.sentences[min(last, len(reading.sentences) - 1)][1] - 1].end)
    return Span(start, end, reading.text[start:end])


def _is_exact(term: Term | None) -> bool:
    return term is not None and (term.quantity is not None or term.concept.axis == "side")


class _Searched:
    """The text in which the other's units are sought."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self._holders = reading, Holders(reading)
        self._atoms = frozenset().union(*map(atoms, reading.units))

    def questions(self, item: Item, unit: Unit, home: Reading) -> list[tuple[str, str]]:
        """None where a number, a unit or a side is at stake: the model is deaf to those."""
        terms = [*missing(unit, self._atoms), *(t for d in item.differences for t in (d.reference, d.output))]
        claim, other = _sentences(home, unit.sentence, unit.sentence), self._reading
        quoted = unit.head.start >= 0 and len(claim.text) <= MAX_CLAIM
        if any(map(_is_exact, terms)) or not quoted or not other.units:
            return []
        if len(other.text) < SHORT_TEXT:
            return [(other.text, claim.text)]
        likely = list(dict.fromkeys(one.sentence for one in self._holders.nearest(unit)))[:PREMISES]
        reach = 3 if other.conversation else 1
        places = likely or [len(other.sentences) * claim.start // len(home.text)]
        return [(_sentences(other, at - reach, at + reach).text, claim.text) for at in places]


class Nli(Assessor):
    def __init__(self, model: str = MODEL, threshold: str | float = 0.5) -> None:
        try:
            self._threshold = float(threshold)
        except ValueError:
            self._threshold = 0.0
        if not 0 < self._threshold < 1:
            raise InputError("the nli assessor's threshold is a number between 0 and 1")
        self._entails = _load(model)
        self.signature = f"nli.{model.replace('|', '/')}.{self._threshold}"

    def assess(self, specification: Specification, output: Reading, lexicon: Lexicon) -> Assessment:
        first = Rules().assess(specification, output, lexicon)
        source, matching = specification.source, specification.protocol.matching
        in_source, in_output = _Searched(source), _Searched(output)
        # A note rewords a dialogue so freely that the rules' firmness about its support means little.
        noted = source.conversation and matching.reach == "document"
        asked: dict[Item, list[tuple[str, str]]] = {}
        for verdict in (verdict for verdict in first.verdicts if not verdict.satisfied):
            unit, home = verdict.requirement.unit, verdict.requirement.wording or source
            doubted = combined(verdict.differences) < matching.firm_from
            asked[verdict] = in_output.questions(verdict, unit, home) if doubted else []
        for support in (support for support in first.support if not support.supported):
            doubted = noted or combined(support.differences) < matching.firm_from
            asked[support] = in_source.questions(support, support.unit, output) if doubted else []
        cleared = self._cleared(asked)
        verdicts = tuple(replace(v, satisfied=True, differences=()) if v in cleared else v for v in first.verdicts)
        supports = tuple(replace(s, supported=True, differences=()) if s in cleared else s for s in first.support)
        return Assessment(verdicts, supports, first.ambiguities)

    def _cleared(self, asked: dict[Item, list[tuple[str, str]]]) -> set[Item]:
        """One word for another is cleared only if each text entails the other."""
        pairs = sorted(
            {pair for pairs in asked.values() for pair in pairs}, key=lambda pair: (len("".join(pair)), pair)
        )
        chances = dict(zip(pairs, self._entails(pairs), strict=True))
        entailed = {item for item in asked if any(chances[pair] >= self._threshold for pair in asked[item])}
        standing = {difference for item in asked if item not in entailed for difference in item.differences}
        return {item for item in entailed if standing.isdisjoint(item.differences)}

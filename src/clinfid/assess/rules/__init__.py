"""The built-in assessor. It looks for each unit's evidence in the other text, in both directions."""

import math
from functools import cached_property

from msgspec.structs import replace

from clinfid.assess import ENGINE, Assessor
from clinfid.assess.quoted import unit_at
from clinfid.assess.rules.comparison import Comparison, Finding
from clinfid.model.protocol import Requirement, Specification
from clinfid.model.terms import CLINICAL, Term
from clinfid.model.units import Reading, Unit
from clinfid.model.verdicts import Assessment, Difference, Support, Verdict, combined
from clinfid.specify.conditions import Holders, atoms, missing, offered, states
from clinfid.specify.quotes import find_quote
from clinfid.specify.tolerances import allowed
from clinfid.specify.written import LITERAL
from clinfid.text.lexicon import Lexicon

PASSAGES = 4
"""How many of the likeliest sentences a requirement in other words than the source's is compared with."""
FAINT = 0.02
TELLING = 0.5
"""Everyday words that weigh this much together are a fact; less is small talk."""
_BOUND_TO_A_THING = ("owner", "value", "unit", "side")
_OF_THE_WHOLE = ("polarity", "certainty", "person")


class Rules(Assessor):
    signature = "rules"

    def assess(self, specification: Specification, output: Reading, lexicon: Lexicon) -> Assessment:
        with ENGINE:
            judge = _Judge(specification, output, lexicon)
            verdicts = tuple(map(judge.verdict, specification.sought))
            return Assessment(verdicts, tuple(map(judge.support, output.counted)), tuple(judge.comparison.ambiguities))


class _Judge:
    def __init__(self, specification: Specification, output: Reading, lexicon: Lexicon) -> None:
        self._protocol, self._output, self._lexicon = specification.protocol, output, lexicon
        self._source, self._matching = specification.source, self._protocol.matching
        self.comparison = Comparison(specification.source, output, lexicon, self._matching)

    @cached_property
    def _holders(self) -> Holders:
        return Holders(self._output)

    def support(self, unit: Unit) -> Support:
        finding = self.comparison.finding(unit)
        return Support(unit, *self._under_protocol(finding, finding[1]))

    def verdict(self, requirement: Requirement) -> Verdict:
        unit, written = requirement.unit, requirement.written
        if requirement.wording:
            finding = self._as_worded(requirement, requirement.wording)
        else:
            finding = self._required(self.comparison.finding(unit), requirement)
        if written and not finding[0] and not any(d.attribute in _BOUND_TO_A_THING for d in finding[2]):
            same = next((one for one in self._holders.nearest(written) if states(one, written)), None)
            finding = (True, same, ()) if same else self._by_its_quote(requirement, finding)
        return Verdict(requirement, *finding)

    def _by_its_quote(self, requirement: Requirement, finding: Finding) -> Finding:
        """Words that the source lacks too are the clinician's own, and their absence from the output proves little."""
        _, evidence, differences = finding
        if not requirement.wording or any(d.attribute == "polarity" for d in differences):
            return finding
        kept = [self._under_protocol(self.comparison.finding(unit), unit) for unit in requirement.quoted]
        if kept and all(holds for holds, _, _ in kept):
            return True, kept[0][1], ()
        unsure = 0.99 * self._protocol.matching.firm_from
        if not kept and all(d.reference and not offered(d.reference, self._in_source) for d in differences):
            share = _each(min(unsure, combined(differences)), len(differences))
            return False, evidence, tuple(replace(difference, evidence=share) for difference in differences)
        return finding

    @cached_property
    def _in_source(self) -> frozenset[str]:
        return frozenset().union(*map(atoms, self._source.units))

    @cached_property
    def _in_output(self) -> frozenset[str]:
        return frozenset().union(*map(atoms, self._output.units))

    def _under_protocol(self, finding: Finding, unit: Unit | None, waived: frozenset[Term] = frozenset()) -> Finding:
        holds, evidence, differences = finding
        if holds:
            return finding
        kept = tuple(
            difference
            for difference in differences
            if not allowed(difference, unit, self._protocol, self._lexicon)
            and (difference.reference not in waived or difference.attribute in _OF_THE_WHOLE)
        )
        holds = not kept or combined(kept) < self._matching.report_from
        return holds, evidence, () if holds else kept

    def _required(self, found: Finding, requirement: Requirement) -> Finding:
        """The rules forgive the loss of what weighs little. What was asked for by name may not be lost unseen."""
        unit, waived = requirement.unit, requirement.waived
        finding = self._under_protocol(found, unit, waived)
        # A summary is searched for clinical words alone, so a unit without any would count as preserved.
        unsought = self._matching.reach == "document" and not unit.of_kind(*CLINICAL, "quantity")
        unsought = unsought and sum(term.concept.weight for term in unit.terms) >= TELLING
        if not finding[0] or not (requirement.written or waived or unsought):
            return finding
        tolerated = {difference.reference for difference in found[2] if difference.output}
        lost = [term for term in missing(unit, self._in_output) if term not in waived and term not in tolerated]
        decisive = [t for t in lost if t in (unit.head, unit.side) or t.quantity or t.concept.kind in CLINICAL]
        if unit.head in lost and not (found[0] and found[1]):
            differences = [Difference("wording", term, None) for term in lost]
        elif requirement.written and decisive:
            differences = self._overlooked(requirement, decisive)
        else:
            differences = []
        if requirement.written and not differences and (opposite := self._only_reversed(unit)):
            finding, differences = (False, opposite, ()), [Difference("polarity", unit.cue or unit.head, opposite.head)]
        if not differences:
            return finding
        evidence = _each(max(self._matching.report_from, combined(found[2])), len(differences))
        return False, finding[1], tuple(replace(difference, evidence=evidence) for difference in differences)

    def _only_reversed(self, unit: Unit) -> Unit | None:
        """In a summary the rules take any mention for the fact. "No fever" needs one that denies it."""
        if self._matching.reach != "document" or unit.certainty == "asked":
            return None
        mentions = [one for one in self._holders.nearest(unit) if offered(unit.head, atoms(one))]
        if any(one.polarity == unit.polarity or one.on_axis("state") or unit.on_axis("state") for one in mentions):
            return None
        return next(iter(mentions), None)

    def _overlooked(self, requirement: Requirement, lost: list[Term]) -> list[Difference]:
        """The terms that the rules doubt at all, as against those that they found in other words."""
        if requirement.wording or self._matching.reach == "document":
            return [Difference("wording", term, None) for term in lost if term is not requirement.unit.head]
        return [difference for difference in self._faint.finding(requirement.unit)[2] if difference.reference in lost]

    @cached_property
    def _faint(self) -> Comparison:
        return Comparison(self._source, self._output, self._lexicon, replace(self._matching, report_from=FAINT))

    def _as_worded(self, requirement: Requirement, wording: Reading) -> Finding:
        unit, findings = requirement.unit, []
        if LITERAL in unit.head.concept.marks and (quote := find_quote(wording.text.strip(" .。"), self._output.text)):
            return True, unit_at(quote, self._output), ()
        nearest = self._holders.nearest(unit)
        for sentence in list(dict.fromkeys(one.sentence for one in nearest))[:PASSAGES]:
            passage, originals = self._passage(sentence)
            holds, evidence, differences = Comparison(wording, passage, self._lexicon, self._matching).finding(unit)
            finding = (holds, originals[evidence] if evidence else None, differences)
            findings.append(self._required(finding, requirement))
        # A passage about something else may share a dose or a site, and must neither satisfy nor be blamed.
        about = [f for f in findings if f[1] and offered(unit.head, atoms(f[1]))]
        about = about or [f for f in findings if f[1] and (f[0] or any(d.output for d in f[2]))][:1]
        lost = tuple(Difference("wording", term, None) for term in missing(unit, frozenset()))
        if not about and findings:
            return findings[0] if not findings[0][0] else (False, None, lost)
        return next((f for f in about if f[0]), about[0] if about else (False, None, lost))

    @cached_property
    def _sentences(self) -> dict[int, list[Unit]]:
        sentences: dict[int, list[Unit]] = {}
        for unit in self._output.units:
            sentences.setdefault(unit.sentence, []).append(unit)
        return sentences

    def _passage(self, sentence: int) -> tuple[Reading, dict[Unit, Unit]]:
        """A sentence of the output as a text of its own, and the output's unit for each of its units."""
        output, reach = self._output, self._matching.reach == "document"
        first, last = max(0, sentence - reach), min(len(output.sentences) - 1, sentence + reach)
        units = (unit for number in range(first, last + 1) for unit in self._sentences.get(number, ()))
        originals = {replace(unit, sentence=unit.sentence - first, counted=True): unit for unit in units}
        start, end = output.sentences[first][0], output.sentences[last][1]
        sentences = tuple((a - start, b - start) for a, b in output.sentences[first : last + 1])
        return replace(output, terms=output.terms[start:end], units=tuple(originals), sentences=sentences), originals


def _each(evidence: float, differences: int) -> float:
    """The evidence of each of several differences that together have this much."""
    return 1 - math.pow(1 - evidence, 1 / max(1, differences))

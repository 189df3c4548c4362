"""The built-in assessor. It looks for each unit's evidence in the other text, in both directions."""

from clinfid.assess.rules.comparison import Comparison
from clinfid.model.protocol import Specification
from clinfid.model.units import Reading
from clinfid.model.verdicts import Assessment, Support, Verdict
from clinfid.text.lexicon import Lexicon


def assess(specification: Specification, output: Reading, lexicon: Lexicon) -> Assessment:
    comparison = Comparison(specification.source, output, lexicon, specification.protocol.matching)
    verdicts = tuple(Verdict(r, *comparison.finding(r.unit)) for r in specification.requirements)
    reported = {difference for verdict in verdicts for difference in verdict.differences}
    support = []
    for unit in output.counted:
        supported, evidence, differences = comparison.finding(unit)
        support.append(Support(unit, supported, evidence, tuple(d for d in differences if d not in reported)))
    return Assessment(verdicts, tuple(support), tuple(comparison.ambiguities))

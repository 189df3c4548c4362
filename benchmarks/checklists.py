"""How many of clinicians' critical items a protocol's draft also requires.

checklists.py NOTES CHECKLISTS PROTOCOL...   with PriMock57's consultations and fact lists as JSON lines
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from clinfid.pipeline import Scorer
from clinfid.specify.conditions import atoms, offered

TUNED_ON = ("day1", "day2")


def share(terms, by):
    """Of the terms' weight. A term's parts earn most of it."""
    found = 0.0
    for term in terms:
        parts = [any(reading <= by for reading in part.readings) for part in term.concept.parts]
        found += term.concept.weight * (offered(term, by) or 0.7 * sum(parts) / max(1, len(parts)))
    return found / (sum(term.concept.weight for term in terms) or 1)


def tally(scorer, source, items):
    requirements = scorer.specify(scorer.read(source, "en")).requirements
    sentences = defaultdict(frozenset)
    for one in requirements:
        kept = (term.concept.atoms for term in (one.unit.head, *one.unit.terms) if term not in one.waived)
        sentences[one.unit.sentence] |= frozenset().union(*kept)
    counts, listed = Counter(lists=1, requirements=len(requirements)), frozenset()
    for item in (item for item in items if item["importance"]):
        units = scorer.read(item["text"], "en").units
        listed = listed.union(*map(atoms, units))
        if item["importance"] == "critical":
            terms = [term for unit in units for term in unit.terms if "implied" not in term.concept.marks]
            counts.update(critical=1, required=int(any(share(terms, by) >= 0.5 for by in sentences.values())))
    return counts + Counter(listed=sum(offered(one.unit.head, listed) for one in requirements))


def main(notes, checklists, *protocols):
    cases, lists = (list(map(json.loads, Path(name).read_bytes().splitlines())) for name in (notes, checklists))
    sources = {case["id"]: case["reference"] for case in cases}
    for protocol in protocols:
        scorer, parts = Scorer(protocol), defaultdict(Counter)
        for one in lists:
            parts["tuned" if one["id"].startswith(TUNED_ON) else "blind"] += tally(
                scorer, sources[one["id"]], one["items"]
            )
        for part, n in parts.items():
            print(
                f"{protocol}, {part}: {n['required'] / n['critical']:.1%} of {n['critical']} critical items required;",
                f"{n['requirements'] / n['lists']:.0f} requirements a visit,",
                f"{n['listed'] / n['requirements']:.1%} on the list",
            )


if __name__ == "__main__":
    main(*sys.argv[1:])

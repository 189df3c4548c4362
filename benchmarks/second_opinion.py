"""What an assessor changes against the rules.

second_opinion.py ASSESSOR FILE...   JSON lines: pairs with `expect` and `critical`, summaries with `factual_recall`
and `factual_precision`, or unlabelled dialogues with their notes
"""

import json
import sys
from pathlib import Path
from statistics import correlation

from clinfid import Case, pool
from clinfid.pipeline import Scorer

NOTES = 5


def scored(scorer, rows):
    return [scorer.score(Case(row["reference"], row["output"], lang=row["lang"])) for row in rows]


def pairs(assessor, rows):
    scorer = Scorer(assessor=assessor)
    equal = scored(scorer, [row for row in rows if not row["expect"]])
    harmful = scored(scorer, [row for row in rows if row["critical"]])
    caught = sum(any(error.critical for error in result.errors) for result in harmful)
    return f"false alarms {sum(bool(r.errors) for r in equal)}/{len(equal)}, critical caught {caught}/{len(harmful)}"


def summaries(assessor, rows):
    results, found = scored(Scorer("summary", assessor=assessor), rows), []
    for score, rating in (("cp", "factual_recall"), ("cpr", "factual_precision")):
        both = [(getattr(result, score), row[rating]) for result, row in zip(results, rows, strict=True)]
        found.append(f"{score} r = {correlation(*zip(*(one for one in both if one[0] is not None), strict=True)):.3f}")
    return ", ".join(found)


def notes(assessor, rows):
    """A note should be supported by its own visit, and not by another."""
    scorer, own = Scorer("summary", assessor=assessor), rows[:NOTES]
    others = [row | {"output": own[at - 1]["output"]} for at, row in enumerate(own)]
    return f"cpr {pool(scored(scorer, own)).cpr:.3f}, against another visit {pool(scored(scorer, others)).cpr:.3f}"


if __name__ == "__main__":
    for name in sys.argv[2:]:
        rows = list(map(json.loads, Path(name).read_bytes().splitlines()))
        measure = pairs if "expect" in rows[0] else summaries if "factual_recall" in rows[0] else notes
        for assessor in ("rules", sys.argv[1]):
            print(f"{Path(name).stem}, {assessor}: {measure(assessor, rows)}", flush=True)

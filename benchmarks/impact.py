"""How well risk and criticality match labels of clinical impact, beside WER and chrF.

python benchmarks/impact.py benchmarks/data/dialogue/round-2/*.jsonl

A row has reference, output, context, lang and impact, where 2 is significant.
"""

import json
import sys
from pathlib import Path

from sacrebleu import sentence_chrf
from sklearn.metrics import brier_score_loss, cohen_kappa_score, roc_auc_score

import clinfid


def figures(cases):
    results = [clinfid.score(c["reference"], c["output"], lang=c["lang"], context=c["context"]) for c in cases]
    significant, risks = [case["impact"] == 2 for case in cases], [result.risk for result in results]
    return (
        roc_auc_score(significant, risks),
        roc_auc_score(significant, [result.wer or 0 for result in results]),
        roc_auc_score(significant, [-sentence_chrf(case["output"], [case["reference"]]).score for case in cases]),
        brier_score_loss(significant, risks),
        cohen_kappa_score(significant, [any(error.critical for error in result.errors) for result in results]),
    )


if __name__ == "__main__":
    print("| Set | Cases | AUROC of risk | of WER | of chrF | Brier | κ |\n|---|---|---|---|---|---|---|")
    for path in map(Path, sys.argv[1:]):
        cases = list(map(json.loads, path.read_text("utf-8").splitlines()))
        print(f"| {path.stem} | {len(cases)} |", " | ".join(f"{value:.2f}" for value in figures(cases)), "|")

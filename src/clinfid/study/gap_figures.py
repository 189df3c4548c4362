"""How well one set of gap judgements agrees with another. A figure that has no meaning on the data is null."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean

from sklearn import metrics  # type: ignore[import-untyped]

from clinfid.model.gaps import GAP_LABELS, LABELS, SLOTS, Label
from clinfid.report.records import Record
from clinfid.study.gap_labels import Judgement

USABLE_KAPPA = 0.7


def _kappa(one: Sequence[object], other: Sequence[object]) -> float | None:
    return float(metrics.cohen_kappa_score(one, other)) if len({*one, *other}) > 1 else None


def kappas(one: Sequence[Label], other: Sequence[Label]) -> Record:
    """For gap against tolerated, and over all six labels."""
    flags = ([label in GAP_LABELS for label in labels] for labels in (one, other))
    return {"kappa": _kappa(*flags), "kappa_labels": _kappa(one, other)}


def _by_class(names: Sequence[str], truth: object, found: object, labels: Sequence[str] | None) -> Record:
    columns = metrics.precision_recall_fscore_support(truth, found, labels=labels, zero_division=float("nan"))
    return {
        name: {key: None if v != v else float(v) for key, v in zip(("precision", "recall", "f1"), row, strict=False)}
        | {"support": int(row[3])}
        for name, *row in zip(names, *columns, strict=True)
    }


def figures(truth: Sequence[Judgement], found: Sequence[Judgement]) -> Record:
    """Macro F1 averages over the labels that the truth holds; micro F1 and slot F1 pool counts."""
    gold, said = [j.label for j in truth], [j.label for j in found]
    flags, scores = [j.is_gap for j in truth], [j.score for j in found]
    gold_slots, said_slots = ([[slot in j.missing for slot in SLOTS] for j in side] for side in (truth, found))
    slotted = any(j.missing for j in (*truth, *found))
    return {
        "sentences": len(truth),
        **kappas(gold, said),
        "macro_f1": float(metrics.f1_score(gold, said, labels=sorted(set(gold)), average="macro")),
        "micro_f1": float(metrics.f1_score(gold, said, average="micro")),
        "auroc": float(metrics.roc_auc_score(flags, scores)) if len(set(flags)) > 1 and None not in scores else None,
        "slot_f1": float(metrics.f1_score(gold_slots, said_slots, average="micro")) if slotted else None,
        "classes": _by_class(LABELS, gold, said, LABELS),
        "slots": _by_class(SLOTS, gold_slots, said_slots, None),
    }


def confusion(truth: Sequence[Judgement], found: Sequence[Judgement]) -> Record:
    """Rows are the true labels."""
    matrix = metrics.confusion_matrix([j.label for j in truth], [j.label for j in found], labels=LABELS)
    return {label: dict(zip(LABELS, row, strict=True)) for label, row in zip(LABELS, matrix.tolist(), strict=True)}


def agreement(people: Mapping[str, Sequence[Label]], model: Sequence[Label]) -> Record:
    """The model against each person, beside each pair of people: their agreement is the model's ceiling."""

    def mean(pairs: Record) -> float | None:
        known = [pair["kappa"] for pair in pairs.values() if pair["kappa"] is not None]
        return fmean(known) if known else None

    with_model = {f"model, {name}": kappas(labels, model) for name, labels in people.items()}
    among = {f"{one}, {other}": kappas(people[one], people[other]) for one, other in combinations(people, 2)}
    reached = mean(with_model)
    return {
        "model_human": reached,
        "human_human": mean(among),
        "threshold": USABLE_KAPPA,
        "meets_threshold": None if reached is None else reached >= USABLE_KAPPA,
        "pairs": with_model | among,
    }

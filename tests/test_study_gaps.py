"""Measuring, fitting and splitting for the gap detector; and floors under its accuracy."""

import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinfid.cli import main
from clinfid.gap_pipeline import find_gaps
from clinfid.study.split import Member, split

DATA = Path(__file__).parents[1] / "benchmarks" / "data" / "gaps"


@pytest.fixture
def study(capsys):
    def study(*arguments, status=0):
        assert main(["study", "gaps", *map(str, arguments), "--format", "json"]) == status
        printed = capsys.readouterr()
        return json.loads(printed.out) if printed.out else printed.err

    return study


def table(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def rows_of(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize(
    ("name", "kappa"),
    [("development", 0.88), ("round-1", 0.88), ("round-2", 0.88), ("round-3", 0.88), ("round-4", 0.7)],
)
def test_accuracy_stays_over_its_floor(study, name, kappa):
    for figures in study(DATA / name, "--by", "lang")["by"]["lang"].values():
        assert figures["kappa"] >= kappa and figures["auroc"] >= 0.85
        assert figures["macro_f1"] >= 0.7 and figures["slot_f1"] >= 0.75


@pytest.mark.parametrize("lang", ["zh", "ro", "en"])
def test_well_kept_records_are_left_alone(capsys, lang):
    assert main(["gaps", str(DATA / "records" / lang), "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["summary"]["flagged_share"] <= 0.05


def test_each_component_shows_in_its_own_class_and_noise_costs(study):
    report = study(DATA / "round-1" / "gaps-zh.jsonl", "--ablate", "--noise", "0,0.1")

    def loss(ablation, label):
        return report["classes"][label]["f1"] - report["ablations"][ablation]["classes"][label]["f1"]

    assert loss("without the dictionary", "SEM") > 0.3
    assert loss("without number-unit rules", "ENC") > 0.2 > loss("without number-unit rules", "SEM")
    assert report["ablations"]["without section names"]["slots"]["duration"]["f1"] < 0.5
    assert report["noise"]["0"]["classes"] == report["classes"]
    assert report["noise"]["0.1"]["classes"]["ENC"]["support"] > report["classes"]["ENC"]["support"]
    assert {"department", "style"} <= report["by"].keys()


def test_figures_of_anyones_predictions(study, tmp_path):
    truth = [("SEM", "side", "SEM"), ("ENC", "dose route", "ENC"), ("OK", "", "OK"), ("TEL", "", "SEM")]
    rows = [{"text": "x", "label": a, "missing": slots, "ana": a, "li": b} for a, slots, b in truth]
    (said := tmp_path / "said.csv").write_text(
        "id,label,missing,score\n4,TEL,,0.5\n1,SEM,side,0.9\n2,ok,,0.4\n3,OK,,0.1\n", encoding="utf-8"
    )
    report = study(table(tmp_path / "truth.jsonl", rows), "--predictions", said, "--raters", "ana,li")
    expected = {"kappa": 0.5, "micro_f1": 0.75, "macro_f1": 2 / 3, "slot_f1": 0.5, "auroc": 0.75}
    assert {name: report[name] for name in expected} == pytest.approx(expected)
    assert report["classes"]["OK"] == pytest.approx({"precision": 0.5, "recall": 1, "f1": 2 / 3, "support": 1})
    assert report["classes"]["SYN"]["f1"] is None and report["confusion"]["ENC"]["OK"] == 1
    agreement = report["agreement"]
    assert (agreement["human_human"], agreement["model_human"]) == pytest.approx((0.5, 0.35))
    assert agreement["meets_threshold"] is False


@pytest.mark.parametrize(
    ("truth", "said", "cause"),
    [
        ({"label": "GAP"}, [{}], "row 1: 'label' is 'GAP'"),
        ({"missing": ["colour"]}, [{}], "no slot"),
        ({}, [{"score": 3}], "from 0 to 1"),
        ({}, [{"id": "b"}], "has no prediction"),
        ({}, [{}, {}], "twice"),
        ({}, [{}, {"id": "b"}], "not among"),
    ],
)
def test_bad_labels_and_predictions_are_refused(study, tmp_path, truth, said, cause):
    row = {"id": "a", "text": "x", "label": "OK"}
    predictions = table(tmp_path / "said.jsonl", [row | change for change in said])
    assert cause in study(table(tmp_path / "truth.jsonl", [row | truth]), "--predictions", predictions, status=2)


def test_misses_grow_a_library_that_is_rerun(study, tmp_path, capsys):
    rows = [{"text": text, "lang": "en", "section": "Exam", "label": "OK"} for text in ("Knee tender.", "He is well.")]
    labelled, library = table(tmp_path / "ours.jsonl", rows), tmp_path / "hard.jsonl"
    for _ in range(2):
        study(labelled, "--keep-misses", library)
    assert [row["text"] for row in rows_of(library.read_text(encoding="utf-8"))] == ["Knee tender."]
    assert study(library, "--misses", "--max-misses", "0", status=1)["misses"][0]["found"]["missing"] == ["side"]
    assert "is an input" in study(labelled, "--keep-misses", labelled, status=2)
    assert main(["study", "gaps", str(library), "--misses"]) == 0
    assert "OK, found as SEM side: Knee tender." in capsys.readouterr().out


def test_a_fitted_model_learns_a_hospitals_habit(tmp_path, capsys):
    """This hospital tolerates an order without a route."""
    drugs = ["Aspirin", "Ramipril", "Metformin", "Atenolol", "Digoxin", "Warfarin", "Losartan", "Codeine"]
    forms = {"5 mg daily": "OK", "5 mg PO daily for Mr Zorbak": "OK", "PO daily": "ENC", "5 mg PO": "ENC"}
    rows = [{"text": f"{drug} {form}", "label": label} for drug in drugs for form, label in forms.items()]
    model = tmp_path / "model.json"
    options = ["--lang", "en", "--section", "Orders", "--fit", str(model), "--format", "json"]
    assert main(["gaps", str(table(tmp_path / "ours.jsonl", rows)), *options]) == 0
    check = json.loads(capsys.readouterr().out)
    assert check["fitted"]["kappa"] > check["rules"]["kappa"] + 0.3
    assert "zorbak" not in model.read_text(encoding="utf-8").lower()
    record = "Orders:\nLisinopril 10 mg daily\nBisoprolol PO daily\nExam: Knee swollen."
    assert [s.missing for s in find_gaps(record, lang="en", model=model).sentences] == [(), ("dose",), ("side",)]

    assert main(["gaps", str(table(tmp_path / "few.jsonl", rows[:8])), *options]) == 2
    model.write_text(json.dumps(json.loads(model.read_text(encoding="utf-8")) | {"bias": [1]}), encoding="utf-8")
    assert main(["gaps", str(tmp_path / "ours.jsonl"), "--model", str(model)]) == 2


def visits(path):
    rows = [
        {"text": f"{h}{d}{n}{v}", "patient": f"{h}{d}{n}", "hospital": h, "department": d}
        for h in "ABCDE"
        for d in "xy"
        for n in range(10)
        for v in range(2)
    ]
    return str(table(path / "visits.jsonl", rows))


def test_split_divides_each_stratum_by_its_seed(tmp_path, capsys):
    def parts(*options):
        assert main(["study", "split", visits(tmp_path), *options]) == 0
        return rows_of(capsys.readouterr().out)

    rows = parts()
    sizes = Counter((row["hospital"], row["department"], row["split"]) for row in rows)
    assert {(part, size) for (*_, part), size in sizes.items()} == {("train", 16), ("validation", 2), ("test", 2)}
    assert rows == parts("--seed", "0") != parts("--seed", "1")


def test_split_holds_whole_hospitals_out(tmp_path):
    assert main(["study", "split", visits(tmp_path), "--hold-out", "hospital", "-o", str(tmp_path / "parts")]) == 0
    held = {p.stem: {r["hospital"] for r in rows_of(p.read_text(encoding="utf-8"))} for p in tmp_path.glob("parts/*")}
    assert {part: len(names) for part, names in held.items()} == {"train": 3, "validation": 1, "test": 1}
    assert main(["study", "split", visits(tmp_path), "--hold-out", "department"]) == 2
    assert main(["study", "split", visits(tmp_path), "--patient", "mrn"]) == 2


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 20)), max_size=30), st.integers(), st.booleans())
def test_no_patient_is_split_whatever_the_order_of_rows(pairs, seed, whole):
    members = [Member(f"p{p}", (f"h{h}",)) for p, h in pairs] + [Member(name, (name,)) for name in "abc"]
    parts = split(members, (8, 1, 1), seed, whole)
    for key in ("patient", "stratum") if whole else ("patient",):
        homes = {(getattr(member, key), part) for member, part in zip(members, parts, strict=True)}
        assert len(homes) == len(dict(homes))
    assert len(set(parts)) == 3
    assert split(members[::-1], (8, 1, 1), seed, whole)[::-1] == parts

"""Variants with known answers."""

import json
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from run_samples import cli
from sacrebleu import sentence_chrf

from clinfid.metrics.words import words
from clinfid.pipeline import Scorer
from clinfid.study.perturbations import KINDS, perturb
from clinfid.study.wordings import wordings

TEXTS = {
    "en": "The left lung has a 14 mm nodule. No pneumothorax. Takes metformin 500 mg and warfarin 5 mg. Chronic cough.",
    "ro": "Nodul de 14 mm în plămânul stâng. Fără pneumotorax. Ia metformin 500 mg și warfarină 5 mg. Tuse cronică.",
    "zh": "左肺见14 mm结节。无气胸。二甲双胍500 mg，华法林5 mg。咳嗽加重。",
}


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "documents.jsonl"
    path.write_text("".join(json.dumps({"id": lang, "lang": lang, "text": t}) + "\n" for lang, t in TEXTS.items()))
    return path


def variants(capsys, *arguments):
    assert cli("study", "perturb", *arguments, "--format", "jsonl") == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_every_kind_is_made_in_every_language(table, capsys):
    made = variants(capsys, table)
    assert {(one["lang"], one["kind"]) for one in made} == {(lang, kind) for lang in TEXTS for kind in KINDS}
    assert len({(one["kind"], one["output"]) for one in made}) == len({one["id"] for one in made}) == len(made)
    for one in made:
        assert one["reference"] == TEXTS[one["lang"]] != one["output"]
        assert one["changed"] == bool(one["expect"]) == (one["kind"] not in ("style", "synonym"))
        if one["kind"] in ("side", "dose", "unit"):
            assert one["right"], one


@pytest.mark.parametrize(
    ("text", "kind", "outputs"),
    [
        ("Pain in the left knee.", "side", {"Pain in the right knee."}),
        ("Durere în mâna dreaptă și febră.", "omission", {"Durere în mâna dreaptă."}),
        ("右侧胸痛。", "side", {"左侧胸痛。"}),
        ("No fever.", "negation", {"Fever."}),
        ("Fever.", "negation", {"No fever."}),
        ("Ia digoxină 0,25 mg.", "dose", {"Ia digoxină 0,5 mg.", "Ia digoxină 2,5 mg."}),
        ("A nodule of 4 cm.", "unit", {"A nodule of 4 mm."}),
        ("Warfarin 5 mg and aspirin 75 mg.", "relation", {"Warfarin 75 mg and aspirin 5 mg."}),
    ],
)
def test_edits(tmp_path, capsys, text, kind, outputs):
    (path := tmp_path / "note.txt").write_text(text)
    made = variants(capsys, path, "--kinds", kind, "--per-kind", 5)
    assert made
    assert {one["output"] for one in made} <= outputs


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Warfarin 1 g and aspirin 1000 mg.", "relation"),
        ("Bilateral effusions and bilateral edema.", "relation"),
        ("Neither fever nor cough.", "negation"),
        ("Fever. Fever again today.", "omission"),
    ],
)
def test_no_variant_where_the_answer_would_be_in_doubt(tmp_path, capsys, text, kind):
    (path := tmp_path / "note.txt").write_text(text)
    assert cli("study", "perturb", path, "--kinds", kind, "--lang", "en") == 2
    assert "nothing from which to make a variant" in capsys.readouterr().err


def test_the_seed_alone_decides(table, tmp_path, capsys):
    (path := tmp_path / "en.txt").write_text(TEXTS["en"])
    code = "import sys, clinfid.cli as c; c.main(sys.argv[1:])"
    command = [sys.executable, "-c", code, "study", "perturb", path, "--format", "jsonl"]
    alone = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    outputs = [json.loads(line)["output"] for line in alone.stdout.splitlines()]
    assert outputs == [one["output"] for one in variants(capsys, table) if one["lang"] == "en"]
    assert outputs != [one["output"] for one in variants(capsys, path, "--seed", 1)]


def test_the_summary_is_that_of_the_variants(table, capsys):
    sides = [one for one in variants(capsys, table) if one["kind"] == "side"]
    assert cli("study", "perturb", table, "--format", "json") == 0
    study = json.loads(capsys.readouterr().out)
    chrf = [sentence_chrf(" ".join(words(v["output"])), [" ".join(words(v["reference"]))]).score for v in sides]
    assert study["kinds"]["side"]["means"]["chrf"] == pytest.approx(sum(chrf) / len(chrf) / 100)
    assert study["kinds"]["side"]["means"]["lost_words"] == 1
    assert study["auroc"]["cif_harmonic"] > 0.9 > study["auroc"]["wer"]


def test_a_protocol_that_overlooks_errors_fails_the_gate(tmp_path, capsys):
    (note := tmp_path / "note.txt").write_text("The patient has pneumonia.")
    arguments = ("study", "perturb", note, "--kinds", "omission", "--max-misses", 0, "--misses")
    assert cli(*arguments) == 0
    assert cli(*arguments, "--protocol", "medication") == 1
    shown = capsys.readouterr().out
    assert "note/omission/1: “The patient has pneumonia.” → “” at 0: found nothing" in shown
    assert "do not prove accuracy" in shown


def test_variants_calibrate_any_assessor(table, tmp_path, capsys):
    assert cli("study", "perturb", table, "--kinds", "style,side", "--format", "jsonl") == 0
    (path := tmp_path / "variants.jsonl").write_text(capsys.readouterr().out)
    options = ("--gold", "changed", "--types", "expect", "--resamples", 0, "--format", "json")
    assert cli("study", "calibrate", path, *options) == 0
    assert json.loads(capsys.readouterr().out)["detection"]["types"]["LAT"]["recall"]["value"] == 1


PIECES = [piece for text in TEXTS.values() for piece in text.split()]
PIECES += ["\n", "?", "0", "0.0 mg", "1,000 mg", "-3", "10^9/L", "½", "afebrile", "bilateral", "2x3 cm", "T2N0", "😀"]


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14), st.sampled_from(list(TEXTS)), st.sampled_from(["", "Any pain?"]))
def test_a_variant_differs_only_by_its_edits(pieces, lang, context):
    scorer, text = Scorer(), " ".join(pieces)
    for variant in perturb(scorer.read(text, lang, context), wordings(scorer.lexicon(lang)), list(KINDS), 2, 0):
        first, last = variant.edits[0], variant.edits[-1]
        assert 0 <= first.start <= last.end <= len(text)
        assert variant.text != text
        assert variant.text.startswith(text[: first.start] + first.text)
        assert variant.text.endswith(last.text + text[last.end :])

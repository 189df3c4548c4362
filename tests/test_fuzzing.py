"""Whatever the input, a result or a refusal: never a traceback, and never a wait."""

import json
import random
import re
import time
from contextlib import suppress
from pathlib import Path

import pytest
from fuzzing import ROUNDS, WORDS, damaged, quantities
from test_read_documents import SAMPLES
from test_read_speech import TIMED

from clinfid import Case, InputError
from clinfid.pipeline import Scorer
from clinfid.read.cases import read_table, read_texts
from clinfid.report.records import unit_record
from clinfid.runs.store import load_run
from clinfid.runs.waivers import read_waivers

ROOT = Path(__file__).parent.parent
SOURCE = "No fever. A 14 mm nodule in the left lung. Warfarin 5 mg daily."
CASE = Case(SOURCE, "Fever. A 15 mm nodule. Warfarin 50 mg daily.", lang="en")
ROW = {"id": 1, "reference": "No fever", "output": "Fever", "start_time": 1.5, "end_time": 2, "ward": {"a": [1]}}
DRAFT = f"""lang: en
source: {SOURCE}
requirements:
  - {{text: No fever, critical: true}}
  - text: Warfarin 5 mg daily
    quote: Warfarin 5 mg
"""


def texts(path):
    return list(read_texts(path))


def cases(path):
    return list(read_table(path))


def specified(path):
    scorer = Scorer(spec=path)
    return [scorer.score(Case("", CASE.output, name, lang="en")) for name in scorer.written]


FILES = {
    **{name: (texts, content) for name, content in (SAMPLES | TIMED).items()},
    "a.trn": (texts, "no fever (v_1)\ncough { a / b } (v_2)\n"),
    "a.html": (
        texts,
        "<html><body><p a='b'>No <b>fever</b> &amp; 10<sup>9</sup></p><table><tr><td>a</td></tr></table>",
    ),
    "a.txt": (texts, "Doctor: Any fever?\n[00:01] Patient: No.\n"),
    "cases.csv": (cases, 'id,reference,output,start_time,end_time\n1,"No fever, cough",Fever,0:01.5,2\n2,a,b,,\n'),
    "cases.jsonl": (cases, f"{json.dumps(ROW)}\n{json.dumps(ROW | {'id': 2})}\n"),
    "cases.json": (cases, json.dumps({"cases": [ROW]})),
    "nemo.json": (cases, '{"audio_filepath": "a/b.wav", "offset": 1, "duration": 2.5, "text": "a", "pred_text": "b"}'),
    "spec.yaml": (specified, DRAFT),
    "example.yaml": (specified, (ROOT / "examples/radiology/en.yaml").read_bytes()),
    "spec.csv": (specified, f"id,lang,source,text,critical\n1,en,{SOURCE},No fever,yes\n1,,,14 mm nodule,\n"),
    "protocol.yaml": (
        lambda path: Scorer(path).score(CASE),
        "extends: summary\ntolerances:\n  - {of: size, within: 1 mm}\n  - {of: dose, within: 10%}\n"
        "criticality:\n  - {name: size, critical: true, types: [NUM], changed: [size]}\nmatching: {firm_from: 0.5}\n",
    ),
    "terms.obo": (lambda path: Scorer(terms=[path]), '[Term]\nname: zorb ! a\nsynonym: "flurn" EXACT []\n'),
    "terms.csv": (lambda path: Scorer(terms=[path]), "term,synonyms,kind\nzorb,flurn|blorv,drug\n"),
    "waivers.csv": (read_waivers, "error,reason,until\nLAT-1,seen,2030-01-31\n"),
    "a.run": (lambda path: list(load_run(path)), (ROOT / "tests/fixtures/format-1.run").read_bytes()),
}
FILES = {name: (read, raw if isinstance(raw, bytes) else raw.encode()) for name, (read, raw) in FILES.items()}
RUNS = [
    " ",
    "\n",
    " \n",
    "1",
    "1.",
    "1 ",
    "1,",
    "a",
    "a ",
    "a.",
    "a-",
    "(",
    "[",
    "<",
    "{",
    "\\",
    '"',
    "-",
    "|",
    "<a ",
    "一",
]


@pytest.mark.parametrize("lang", WORDS)
def test_jumbled_numbers_and_quantities_are_scored(lang):
    dice, scorer = random.Random(0), Scorer(lang=lang)
    for _ in range(400 * ROUNDS):
        reference, output = quantities(dice, lang)
        assert 0 <= scorer.score(Case(reference, output)).risk <= 1
        assert not scorer.score(Case(output, output)).errors
        reading = scorer.read(reference)
        json.dumps([unit_record(unit, reading) for unit in reading.counted], allow_nan=False)


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_read_or_refused_by_name(name, tmp_path):
    (read, raw), dice, path = FILES[name], random.Random(0), tmp_path / name
    path.write_bytes(raw)
    assert read(path)
    for _ in range(60 * ROUNDS):
        path.write_bytes(damaged(dice, raw))
        try:
            read(path)
        except InputError as refusal:
            assert name in str(refusal)


def seconds(work, *arguments):
    start = time.process_time()
    with suppress(InputError):
        work(*arguments)
    return time.process_time() - start


@pytest.mark.parametrize("name", [name for name in FILES if not name.endswith((".pdf", ".docx"))])
def test_a_long_run_of_one_character_stalls_no_reader(name, tmp_path):
    """A pattern that tries each start of the run again takes several seconds over so many characters."""
    (read, raw), dice, path = FILES[name], random.Random(0), tmp_path / name
    places = [found.start() for found in re.finditer(rb"\b|^|$", raw, re.MULTILINE)]
    path.write_bytes(raw)
    read(path)
    for run in dice.sample(RUNS * ROUNDS, 4 * ROUNDS):
        at = dice.choice(places)
        path.write_bytes(raw[:at] + run.encode() * (40_000 // len(run)) + raw[at:])
        assert seconds(read, path) < 2, (run, raw[:at][-30:])


@pytest.mark.parametrize("lang", WORDS)
def test_a_long_run_of_one_character_does_not_stall_scoring(lang):
    scorer = Scorer(lang=lang)
    scorer.score(Case("a", "b"))
    for run in RUNS:
        text = run * (2_000 * min(ROUNDS, 10) // len(run))
        assert seconds(scorer.score, Case(f"x {text}", f"{text} y")) < 2, run


@pytest.mark.parametrize(
    ("name", "after", "run"),
    [
        *(("a.srt", b"00:00", run) for run in ("9", " ", " \n")),
        *(("a.vtt", b"No ", run) for run in (" ", "<v.")),
        *(("a.html", b"</table>", run) for run in ("<a ", "<!--")),
        ("a.rtf", b"g F", "\\super "),
        ("terms.obo", b"zorb", " "),
        ("v.TextGrid", b"intervals: size = ", "1"),
    ],
)
def test_runs_that_are_known_to_make_patterns_backtrack(name, after, run, tmp_path):
    read, raw = FILES[name]
    (tmp_path / name).write_bytes(raw.replace(after, after + run.encode() * 100_000 + b"x", 1))
    assert seconds(read, tmp_path / name) < 2

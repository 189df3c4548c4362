"""Drafting, writing and scoring against specifications."""

import json
import random
from pathlib import Path

import jsonschema
import openpyxl
import pytest
import yaml

from clinfid import Case, InputError, pool
from clinfid.cli import main
from clinfid.pipeline import Scorer

ROOT = Path(__file__).parent.parent
EXAMPLES = sorted(ROOT.glob("examples/*/??.yaml"))
FACTS = ["Allergic to penicillin", "Metformin 500 mg twice daily", "No fever", "Fracture of the left femur", "Asthma"]
SOURCE = ". ".join([*FACTS, "Plays tennis."])
BROKEN = ". ".join(FACTS).replace("500", "5000") + "."
FIVE = {"lang": "en", "source": SOURCE, "requirements": [{"text": f, "critical": at < 2} for at, f in enumerate(FACTS)]}


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(content if isinstance(content, str) else yaml.safe_dump(content), encoding="utf-8")
    return name


def scored(capsys, *arguments):
    assert main(["score", *arguments, "--format", "jsonl"]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def score(written, output):
    return Scorer(spec=put("spec.yaml", written)).score(Case("", output))


def verdicts(source, requirements, output, **more):
    result = score({"lang": "en", "source": source, "requirements": requirements} | more, output)
    return [outcome.satisfied for outcome in result.requirements]


def test_one_broken_of_five_and_an_invented_finding(capsys):
    spec = put("spec.yaml", FIVE)
    [plain] = scored(capsys, "--spec", spec, put("plain.txt", BROKEN))
    [invented] = scored(capsys, "--spec", spec, put("invented.txt", BROKEN + " Pneumothorax."))
    for case in (plain, invented):
        assert (case["cif_strict"], case["critical_failures"]) == (0.8, 1)
    assert invented["cpr"] < plain["cpr"]
    assert [error["type"] for error in invented["errors"]] == ["NUM", "ADD"]
    failed = plain["requirements"][1]
    assert (failed["satisfied"], failed["evidence"][0]["text"]) == (False, "Metformin 5000 mg twice daily")


def test_what_is_not_required_is_no_addition_and_its_loss_lowers_cp_alone():
    kept, dropped = score(FIVE, SOURCE), score(FIVE, ". ".join(FACTS))
    assert (kept.errors, kept.cpr, kept.cp) == ((), 1, 1)
    assert (dropped.errors, dropped.cif_strict, dropped.cp) == ((), 1, 5 / 6)


def test_the_report_shows_the_critical_requirements_apart(capsys):
    main(["score", "--spec", put("spec.yaml", FIVE), put("output.txt", BROKEN)])
    shown = capsys.readouterr().out
    assert "Critical requirements: 1 of 2 satisfied" in shown and "Other requirements: 3 of 3 satisfied" in shown


@pytest.mark.parametrize("protocol", ["transcription", "summary"])
def test_strict_cif_counts_the_facts_kept_whatever_is_added(protocol):
    scorer, chance = Scorer(protocol, spec=put("spec.yaml", FIVE)), random.Random(1)
    for _ in range(25):
        kept = chance.sample(FACTS, chance.randint(0, 5))
        added = chance.sample(["Glaucoma", "Takes warfarin", "Plays tennis"], chance.randint(0, 2))
        result = scorer.score(Case("", ". ".join(kept + added) + "."))
        assert [outcome.satisfied for outcome in result.requirements] == [fact in kept for fact in FACTS]
        assert result.cif_strict == len(kept) / 5


@pytest.mark.parametrize("protocol", ["transcription", "summary"])
def test_a_requirement_asks_for_what_it_says_and_no_more(protocol):
    source, wanted = "Takes metformin 500 mg twice daily. Asthma.", ["Metformin", "Metformin 500 mg"]
    assert verdicts(source, wanted, "Takes metformin.", protocol=protocol) == [True, False]
    assert verdicts(source, ["Metformin twice daily"], "Takes metformin 500 mg.", protocol=protocol) == [False]
    assert verdicts(source, wanted, "Asthma.", protocol=protocol) == [False, False]
    assert verdicts(source, wanted, "Does not take metformin 500 mg.", protocol=protocol) == [False, False]


def test_a_summary_that_merely_mentions_a_thing_does_not_deny_it():
    source = "Patient: I have no fever.\nDoctor: Take paracetamol for any pain."
    assert verdicts(source, ["No fever"], "Afebrile.", protocol="summary") == [True]
    assert verdicts(source, ["No fever"], "Paracetamol if feverish.", protocol="summary") == [False]


def test_words_that_make_no_unit_are_sought_as_written():
    source = "Asthma, as it was."
    assert verdicts(source, ["As it was"], "Asthma is as it was.") == [True]
    assert verdicts(source, ["As it was"], "Asthma has it washed.") == [False]


def test_a_change_to_a_detail_that_is_not_required_is_still_an_error():
    result = score({"source": "Takes metformin 500 mg.", "requirements": ["Metformin"]}, "Takes metformin 5000 mg.")
    assert (result.cif_strict, [error.type for error in result.errors]) == (1, ["NUM"])


def test_a_requirement_of_several_facts_counts_once():
    result = score(
        {"source": "No fever or cough. Asthma.", "requirements": ["No fever, no cough", "Asthma"]}, "No fever. Asthma."
    )
    assert (result.cif_strict, result.counts.output.requirements) == (0.5, 2)


def test_words_that_the_source_lacks_are_sought_in_the_output_or_by_their_quote():
    source, own = "Has a zorbic blemish. Asthma.", "Psoriasis"
    assert verdicts(source, [own], "Asthma. Psoriasis.") == [True]
    assert verdicts(source, [own], source) == [False]
    assert verdicts(source, [{"text": own, "quote": "zorbic blemish"}], source) == [True]
    assert verdicts(source, [{"text": own, "quote": "zorbic blemish"}], "Asthma.") == [False]


def test_a_slip_in_a_requirement_is_warned_of_with_its_line(capsys):
    spec = put("spec.yaml", "source: Takes metformin 500 mg. No fever.\nrequirements:\n- Metformin 50 mg\n- Fever\n")
    assert main(["spec", "--check", spec]) == 0
    warnings = capsys.readouterr().err
    assert "line 3: the source does not state “50 mg”; the nearest is “metformin 500 mg”" in warnings
    assert "line 4: the source states “No fever” as absent" in warnings


def test_an_anchor_with_conditions_can_be_written_from_nothing():
    wanted = [
        {"anchor": "fractură", "conditions": {"site": "femur", "side": "left"}},
        {"anchor": "febră", "conditions": {"polarity": "absent"}},
    ]
    source = "Fractură de femur stâng. Fără febră."
    assert verdicts(source, wanted, source, lang="ro") == [True, True]
    assert verdicts(source, wanted, "Fractură de femur drept. Are febră.", lang="ro") == [False, False]


@pytest.mark.parametrize("protocol", ["transcription", "summary", "medication", "by-sentence.yaml"])
def test_an_unedited_draft_scores_like_its_protocol(protocol, capsys):
    put("by-sentence.yaml", "decomposition: sentence")
    rows = [
        {
            "id": f"{path.parent.name}-{path.stem}",
            "lang": path.stem,
            "output": path.with_suffix(".txt").read_text("utf-8"),
        }
        | {"reference": yaml.safe_load(path.read_bytes())["source"]}
        for path in EXAMPLES
    ]
    rows.append({"id": "twice", "reference": "Bilateral effusion. Pain. No fever, pain or rash.", "output": "Pain."})
    cases = put("cases.jsonl", "\n".join(map(json.dumps, rows)))
    Path("drafts").mkdir()
    assert main(["spec", cases, "--protocol", protocol, "-o", "drafts/all.yaml"]) == 0
    direct, written = scored(capsys, cases, "--protocol", protocol), scored(capsys, cases, "--spec", "drafts/all.yaml")
    for name in ("specification", "cif_strict", "cp", "cpr", "critical_failures", "errors"):
        assert [case[name] for case in written] == [case[name] for case in direct]
    schema = json.loads((ROOT / "schemas/specification.schema.json").read_bytes())
    for document in yaml.safe_load_all(Path("drafts/all.yaml").read_bytes()):
        jsonschema.validate(document, schema)


def test_a_draft_can_be_edited(capsys):
    main(["spec", put("source.txt", "Takes metformin 500 mg twice daily. Asthma."), "-o", "draft.yaml"])
    draft = yaml.safe_load(Path("draft.yaml").read_bytes())
    first, conditions = draft["requirements"][0], {"polarity": "present", "dose": "500 mg", "frequency": "twice daily"}
    assert (first["anchor"], first["conditions"], first["critical"]) == ("metformin", conditions, True)
    before = score(draft, "Metformin 500 mg six times daily.")
    del first["conditions"]["frequency"], draft["requirements"][1]
    after = score(draft, "Metformin 500 mg six times daily.")
    assert (before.cif_strict, after.cif_strict) == (0, 1)
    assert before.signature != after.signature and before.specification != after.specification
    assert after.specification == score(draft, "Something else.").specification
    [case] = scored(capsys, "--spec", "draft.yaml", put("named-otherwise.txt", "Asthma."))
    assert case["cif_strict"] == 0.5


def test_a_draft_replaces_neither_edits_nor_its_source(capsys):
    source, edited = put("source.txt", SOURCE), put("edited.yaml", "mine")
    assert main(["spec", source, "-o", edited]) == main(["spec", source, "-o", source, "--force"]) == 2
    assert main(["score", "--spec", put("spec.yaml", FIVE), source, "--save", "spec.yaml"]) == 2
    assert (Path(edited).read_text(), Path(source).read_text()) == ("mine", SOURCE)
    assert main(["spec", source, "-o", edited, "--force"]) == 0


def test_a_corpus_is_paired_by_id(capsys):
    put("sources/a.txt", "Asthma.")
    put("sources/b.txt", "Takes warfarin.")
    main(["spec", "sources", "-o", "spec.yaml", "--lang", "en"])
    table = put("outputs.csv", "system,id,output\nx,b,Asthma.\nx,a,Asthma.\ny,b,Warfarin.\n")
    assert [case["cif_strict"] for case in scored(capsys, "--spec", "spec.yaml", table)] == [0, 1, 1]
    put("outputs/a.txt", "Asthma.")
    assert main(["score", "--spec", "spec.yaml", "outputs"]) == 2
    assert "no output has the id 'b'" in capsys.readouterr().err
    put("outputs/b.txt", "Warfarin.")
    assert [case["cif_strict"] for case in scored(capsys, "--spec", "spec.yaml", "outputs")] == [1, 1]
    assert main(["score", "--spec", "spec.yaml", "outputs", "sources"]) == 2
    assert "the reference is not the source" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_spreadsheet_of_facts(suffix, capsys):
    rows = [["Fact", "Critical", "Notes"], *([fact, "yes" if at < 2 else "", "seen"] for at, fact in enumerate(FACTS))]
    put("facts.csv", "\n".join(map(";".join, rows)))
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("facts.xlsx")
    [case] = scored(capsys, "--spec", f"facts{suffix}", put("source.txt", SOURCE), put("output.txt", BROKEN))
    assert (case["cif_strict"], case["critical_failures"]) == (0.8, 1)
    assert main(["score", "--spec", f"facts{suffix}", "output.txt"]) == 2
    assert "has no 'source'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ("- text: Asthma\n  critcal: true", "line 4: unknown key 'critcal'; did you mean 'critical'?"),
        ("- text: Asthma\n  critical: perhaps", "line 4: 'perhaps' is neither yes nor no"),
        ("- text: Asthma\n  text: Fever", "line 4: 'text' is given twice"),
        ("- text: Dose: 5 mg", "line 3: mapping values are not allowed.*double quotes"),
        ("- text: [Asthma]", "line 3: 'text' needs one value"),
        ("- critical: true", "line 3: this requirement is empty"),
        ("- ...", "line 3: “...” states no fact"),
        ("- quote: Astma", "line 3: the quote “Astma” is not in the source; did you mean “Asthma”?"),
        ("- anchor: Asthma\n  conditions: {sid: left}", "line 4: unknown key 'sid'; did you mean 'side'?"),
        (
            "- anchor: Asthma\n  conditions: {polarity: absnt}",
            "line 3: unknown polarity 'absnt'; did you mean 'absent'?",
        ),
        ("- {id: a, text: Asthma}\n- {id: a, text: Asthma}", "line 4: another requirement is already called 'a'"),
        ("- &a Asthma\n- *a", "line 4: aliases are not read"),
        ("  " + "[" * 100_000, "line 3: .*nest"),
        ("", "line 2: 'requirements' needs a list"),
        ("- Asthma\n---\nsource: x\nrequirements: []", "line 1: no id"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_is_reported_with_its_line(entries, message):
    with pytest.raises(InputError, match=f"spec.yaml, {message}"):
        score(f"source: Asthma.\nrequirements:\n{entries}\n", "Asthma.")


def test_a_misspelt_column_is_not_taken_for_a_note():
    with pytest.raises(InputError, match="row 2: unknown column 'critcal'; did you mean 'critical'"):
        Scorer(spec=put("facts.csv", "text,critcal\nAsthma,yes\n"))


def test_a_damaged_file_is_scored_or_refused():
    text, chance, refused = yaml.safe_dump(FIVE), random.Random(2), 0
    for _ in range(80):
        at = chance.randrange(len(text))
        try:
            result = score(text[:at] + chance.choice([*":-[{'\"\t\n&*!|?\x07", "", "\n  "]) + text[at + 2 :], SOURCE)
            assert pool([result]).counts.output.requirements == len(result.requirements)
        except InputError as fault:
            refused += 1
            assert "spec.yaml" in str(fault)
    assert 10 < refused < 80


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_the_worked_examples(path, capsys):
    [case] = scored(capsys, "--spec", str(path), str(path.with_suffix(".txt")))
    assert [outcome["satisfied"] for outcome in case["requirements"]] == [False, True, True, True, True]
    assert (case["cif_strict"], case["critical_failures"]) == (0.8, 1)


@pytest.mark.parametrize("name", ["specification", "protocol"])
def test_the_published_schemas_are_current(name, capsys):
    main(["spec", "--schema", name])
    published = json.loads((ROOT / f"schemas/{name}.schema.json").read_bytes())
    assert json.loads(capsys.readouterr().out) == published, f"run: clinfid spec --schema {name} > schemas/..."
    files = EXAMPLES if name == "specification" else [*ROOT.glob("*/**/protocols/*.yaml")]
    for path in files:
        jsonschema.validate(yaml.safe_load(path.read_bytes()), published)

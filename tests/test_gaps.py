"""Gap sentences, through the public function and the command."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinfid import InputError
from clinfid.cli import main
from clinfid.gap_pipeline import GapFinder, find_gaps
from clinfid.read.cases import Text

FINDER = GapFinder()
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
RECORD = """主诉：右下腹痛2天。
体格检查：体温385℃。下腹压痛。

右膝肿胀。浮髌试验阳性。
医嘱：
1. 阿莫西林 0.5g 口服 tid
2. 布洛芬 0.2g 口服
"""


def found(lang, section, text, context=""):
    return next(FINDER.find([Text(text, "", "", lang, section, context)]))


@pytest.mark.parametrize(
    ("lang", "section", "text", "verdict"),
    [
        ("zh", "体格检查", "右下腹压痛", "TEL"),
        ("zh", "体格检查", "下腹压痛", "SEM side"),
        ("zh", "体格检查", "下腹无压痛", "TEL"),
        ("zh", "体格检查", "体温38.5℃", "OK"),
        ("zh", "体格检查", "体温385℃", "ENC value"),
        ("zh", "体格检查", "体温38.℃", "ENC value"),
        ("zh", "体格检查", "可闻及收缩期杂音。", "SEM site"),
        ("zh", "辅助检查", "肝功能异常", "SEM nature"),
        ("zh", "辅助检查", "肝功能未见异常", "OK"),
        ("zh", "诊断", "左前臂烧伤", "SEM degree"),
        ("zh", "主诉", "咳嗽、咳痰", "SEM duration"),
        ("zh", "主诉", "孕36周，头痛", "SEM duration"),
        ("zh", "医嘱", "头孢曲松 2 ivgtt qd", "ENC unit"),
        ("zh", "医嘱", "0.9%氯化钠 100ml + 头孢曲松 ivgtt qd", "ENC dose"),
        ("zh", "医嘱", "抗生素 2g ivgtt qd", "ENC entity"),
        ("zh", "医嘱", "停用阿司匹林", "OK"),
        ("zh", "病程记录", "虽然体温已降至正常，但", "SYN"),
        ("en", "Exam", "Right hand swollen and tender.", "TEL"),
        ("en", "Exam", "One eye is red.", "SEM side"),
        ("en", "Imaging", "CT shows a fracture of a lumbar vertebra.", "SEM site"),
        ("en", "Labs", "pH 7.31, INR 1.2", "OK"),
        ("en", "Labs", "Creatinine 180", "ENC unit"),
        ("en", "Labs", "Sodium mmol/L, potassium 4.1 mmol/L", "ENC value"),
        ("en", "Orders", "Amoxicillin 500 mg PO TID; ibuprofen 400 mg TID", "ENC route"),
        ("en", "Progress", "Because she was still febrile.", "SYN"),
        ("en", "Progress", "Because she was still febrile, we repeated the cultures.", "OK"),
        ("ro", "Diagnostic", "Fractură de col femural stâng.", "OK"),
        ("ro", "DIAGNOSTIC", "FRACTURA DE COL FEMURAL", "SEM side"),
        ("ro", "Tratament", "Furosemid 40 mg p.o.", "ENC frequency"),
        ("ro", "Examen clinic", "TA 1400/80 mmHg", "ENC value"),
        ("ro", "Evoluție", "Pacientul este transferat la", "SYN"),
    ],
)
def test_label_and_slots(lang, section, text, verdict):
    result = found(lang, section, text)
    assert " ".join([result.label, *result.missing]) == verdict
    assert (result.score >= 0.5) == bool(result.flagged) == bool(result.sentences[0].question)


@pytest.mark.parametrize(
    ("lang", "section", "text", "slot"),
    [
        ("zh", "医嘱", "佐巴沙坦 po qd", "dose"),
        ("en", "Orders", "Zorbasartan PO daily", "dose"),
        ("ro", "Protocol operator", "Se practică zorbectomie la nivelul genunchiului.", "side"),
    ],
)
def test_unlisted_words_take_their_class_from_their_parts(lang, section, text, slot):
    assert found(lang, section, text).missing == (slot,)


@pytest.mark.parametrize(
    ("lang", "text", "question"),
    [("en", "Knee swollen.", "Which side"), ("ro", "Genunchi tumefiat.", "Pe ce parte"), ("zh", "膝肿胀", "哪一侧")],
)
def test_the_question_is_in_the_records_language(lang, text, question):
    assert question in find_gaps(text, lang=lang, section="examination").sentences[0].question


def test_a_record_is_read_by_section_and_paragraph():
    sentences = find_gaps(RECORD).sentences
    assert [(s.section, s.label) for s in sentences] == [
        ("complaint", "TEL"),
        ("examination", "ENC"),
        ("examination", "SEM"),
        ("examination", "TEL"),
        ("examination", "REC"),
        ("orders", "OK"),
        ("orders", "ENC"),
    ]
    assert sentences[1].gaps[0].about.text == "385"
    antecedent = sentences[4].recovered[0].antecedent
    assert RECORD[antecedent.start : antecedent.end] == antecedent.text == "右膝"


@pytest.mark.parametrize(
    ("context", "label"),
    [
        ("The left knee is swollen.", "REC"),
        ("The left knee is swollen.\n", "REC"),
        ("The left knee is swollen. The right knee is normal.", "REC"),
        ("The left knee is swollen.\n\n", "SEM"),
        ("The left knee is swollen.\r\n\r\nShe is comfortable.", "SEM"),
        ("The left knee is swollen. The right knee is bruised.", "SEM"),
        ("The left eye is red.", "SEM"),
    ],
)
def test_only_one_antecedent_in_the_same_paragraph_recovers(context, label):
    (sentence,) = found("en", "Exam", "The patella is tender.", context).sentences
    assert sentence.label == label
    for gap in sentence.recovered:
        assert gap.antecedent.in_context
        assert context[gap.antecedent.start : gap.antecedent.end] == gap.antecedent.text == "left knee"


def test_a_changed_dose_needs_one_drug_before_it():
    one, other = "She takes ramipril 5 mg PO daily.", "She takes amlodipine 5 mg PO daily."
    assert found("en", "Plan", "Increase to 10 mg.", one).sentences[0].recovered[0].antecedent.text == "ramipril"
    assert found("en", "Plan", "Increase to 10 mg.", f"{one} {other}").missing == ("entity",)


@quick
@given(
    st.sets(st.sampled_from(["dose", "route", "frequency"])), st.sampled_from(["zh", "en", "ro"]), st.integers(1, 99)
)
def test_an_order_lacks_exactly_what_was_left_out(left_out, lang, amount):
    parts = {"dose": f"{amount} mg", "route": "po", "frequency": "bid"}
    name = "美托洛尔" if lang == "zh" else "Metoprolol"
    text = " ".join([name, *(part for slot, part in parts.items() if slot not in left_out)])
    assert set(found(lang, "orders", text).missing) == left_out


PIECES = (
    "体温 左 膝 肿块 无 异常 将 因 予 沙坦 the if left knee mass no BP pH aspirin po mg mmol/L ℃ % 38.5 0 120/ "
    f"{10**28} de fără ( ) . 。 , ； : ? ■ 诊断： Plan: \u0301 \u200b Ⅱ İ ß ½ 😀"
)


@settings(quick, max_examples=400)
@given(
    st.lists(st.sampled_from([*PIECES.split(), " ", " ", "\n", "\r\n\r\n"]), max_size=14).map("".join)
    | st.text(max_size=20),
    st.sampled_from(["zh", "en", "ro"]),
    st.sampled_from(["", "orders", "examination", "results", "complaint", "operation"]),
)
def test_any_text_is_quoted_as_written(text, lang, section):
    done = 0
    for sentence in found(lang, section, text, text).sentences:
        assert done <= sentence.start and text[sentence.start : sentence.end] == sentence.text
        assert 0 <= sentence.score <= 1 and bool(sentence.gaps) == sentence.is_gap
        for quote in (*(gap.about for gap in sentence.gaps), *(gap.antecedent for gap in sentence.recovered)):
            assert text[quote.start : quote.end] == quote.text
        done = sentence.end


def test_a_sentence_past_the_limit_is_refused():
    with pytest.raises(InputError, match="over the limit"):
        find_gaps("knee " * 1000, lang="en")


HOSPITAL = """
[orders]
slots = ["entity", "dose", "unit", "frequency"]
[needs.complaint]
score = 0
[needs.stoma]
slot = "nature"
when = ["stoma"]
met_by = ["colour"]
question = "stoma"
[languages.en.clinical]
stoma = "stoma"
[languages.en.questions]
stoma = "What colour is the {}?"
[languages.en.sections]
orders = "kardex"
"""


def test_a_hospital_overrides_the_rules(tmp_path):
    record = "CC: Cough.\nKardex:\nRamipril 5 mg daily\nAtenolol PO daily\nExam: Stoma seen."
    (rules := tmp_path / "ours.toml").write_text(HOSPITAL, encoding="utf-8")
    flagged = find_gaps(record, lang="en", rules=rules).flagged
    assert [(s.text, s.missing) for s in flagged] == [("Atenolol PO daily", ("dose",)), ("Stoma seen.", ("nature",))]
    assert flagged[1].question == "What colour is the Stoma?"
    assert find_gaps(record, lang="en").sentences[0].missing == ("duration",)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("[needs.lesion]\nscore = 2", "between 0 and 1"),
        ("[needs.lesion]\nscroe = 1", "scroe"),
        ('[needs.lesion]\nwhen = ["lesoin"]', "lesoin"),
        ('[needs.lesion]\nsections = ["exam"]', "exam"),
        ('[languages.en.clinical]\nsidde = "x"', "sidde"),
        ('[languages.en.patterns]\nside = "("', "pattern 'side'"),
        ('[languages.fr.clinical]\nsided = "x"', "fr"),
        ("[needs", "ours.toml"),
    ],
)
def test_bad_rules_are_refused(tmp_path, written, cause):
    (rules := tmp_path / "ours.toml").write_text(written, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        find_gaps("Cough.", rules=rules)


def test_the_command_reads_a_folder(tmp_path, capsys):
    (tmp_path / "a.txt").write_bytes(RECORD.encode("gb18030"))
    (tmp_path / "b.txt").write_text("Impression: Left inguinal hernia.", encoding="utf-8")
    assert main(["gaps", str(tmp_path), "--format", "json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [(case["id"], case["lang"], case["label"]) for case in report["cases"]] == [
        ("a", "zh", "ENC"),
        ("b", "en", "OK"),
    ]
    assert (report["summary"]["flagged"], report["summary"]["sentences"]) == (3, 8)
    assert main(["gaps", str(tmp_path)]) == 0
    shown = capsys.readouterr().out
    assert "哪一侧" in shown and "阿莫西林" not in shown


def test_a_table_keeps_its_columns_and_its_text_stays_text(tmp_path, capsys):
    (table := tmp_path / "rows.csv").write_text("ward;text\n7B;=Aspirin 75 mg daily\n", encoding="utf-8")
    assert main(["gaps", str(table), "--lang", "en", "--section", "Orders", "--format", "csv"]) == 0
    (row,) = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert (row["ward"], row["missing"], row["text"]) == ("7B", "route", "'=Aspirin 75 mg daily")


def test_the_report_is_written_and_never_over_the_record(tmp_path):
    (record := tmp_path / "record.txt").write_text(RECORD, encoding="utf-8")
    assert main(["gaps", str(record), "--html", str(page := tmp_path / "gaps.html")]) == 0
    assert page.read_text(encoding="utf-8").lower().startswith("<!doctype html")
    assert main(["gaps", str(record), "--html", str(record)]) == 2
    assert record.read_text(encoding="utf-8") == RECORD

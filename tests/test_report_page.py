"""The HTML report, in a real browser."""

import re
import shutil
import tomllib

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright
from run_samples import BOTH, REFERENCE, WRONG_DOSE, WRONG_SIDE, cli, save, write_cases

from clinfid.model.gaps import Gap, GapResult, GapSentence
from clinfid.model.terms import Span
from clinfid.report import NOTICE, html
from clinfid.runs.store import Scored, load_run, save_run


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path, monkeypatch):
    """Opens a report. The test fails if the page logs a fault or loads anything else."""
    monkeypatch.chdir(tmp_path)
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda fault: faults.append(fault))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.endswith("/report.html") or faults.append(request.url))

    def go():
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield go
    page.close()
    assert not faults


@pytest.fixture
def report(visit, tmp_path):
    def make(outputs, *options, **shared):
        table = write_cases(tmp_path / "cases.jsonl", outputs, **shared)
        assert cli("score", table, "--html", "report.html", "--quiet", *options) in (0, 1)
        return visit()

    return make


def names(page):
    return page.locator("summary .name b").all_inner_texts()


def test_cases_are_ranked_and_filtered(report):
    page = report([REFERENCE, WRONG_DOSE, BOTH])
    assert names(page) == ["v3", "v2", "v1"]
    expect(page.locator(".tile").first).to_contain_text("2 of 3")
    expect(page.locator("footer")).to_contain_text(NOTICE)
    page.get_by_label("Type of error").select_option("NUM")
    assert names(page) == ["v2"]
    page.locator("#errors").get_by_role("button", name="Side").click()
    assert names(page) == ["v3"]
    page.get_by_label("Type of error").select_option("")
    page.get_by_label("Search").fill("50 MG")
    assert names(page) == ["v2"]


def test_highlights_are_linked_by_keyboard_and_by_mouse(report):
    page = report([f"😀😀 {BOTH}"] * 6)
    page.get_by_label("Search").focus()
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.locator("summary:focus", has_text="v2").count():
            break
    page.keyboard.press("Enter")
    case = page.locator("details", has_text="v2")
    case.locator("tr", has_text="lung").get_by_role("button").press("Enter")
    expect(case.locator("mark.active.word")).to_have_text(["right", "left"])
    assert case.locator("[data-text=output]").text_content() == f"😀😀 {BOTH}"
    case.locator("mark", has_text="penicillin").first.click()
    expect(case.locator("tr.active")).to_contain_text("Present or absent")
    expect(case.locator("tr.active")).to_contain_text("▲ Critical")


def test_users_text_stays_text(report):
    markup = "</script><!--<b id=made>{style}</b>"
    page = report([f"{WRONG_SIDE} {markup}"], "--by", "ward", id=markup, system=markup, ward=markup, context=markup)
    assert page.locator("#made").count() == 0
    assert names(page) == [markup]
    assert page.locator("[data-text=output]").text_content().endswith(markup)


def test_stages_are_shown(report):
    page = report([{"transcript": BOTH, "output": WRONG_SIDE.replace("5 mg", "50 mg"), "validated": REFERENCE}])
    assert page.locator(".body h3").all_inner_texts() == [
        "Reference",
        "Transcript",
        "Output",
        "As the physician signed it",
    ]
    for stage, words in (("inherited", "left lung"), ("introduced", "50 mg"), ("repaired", "allergic to penicillin")):
        page.get_by_label("Stage").select_option(stage)
        expect(page.locator(".findings tbody td:nth-child(4)")).to_have_text([re.compile(words)])


def test_a_comparison_in_three_languages(visit, tmp_path):
    runs = save(tmp_path / "good.run", [REFERENCE] * 8), save(tmp_path / "bad.run", [WRONG_SIDE] * 7 + [BOTH])
    assert cli("compare", *runs, "--html", "report.html", "--labels", "ro", "--by", "lang") == 0
    page = visit()
    expect(page.locator("#brief")).to_contain_text("good este mai bun decât bad")
    assert page.locator(".scatter .point").count() == 16
    for code, title in (("zh", "临床忠实度报告"), ("en", "Clinical fidelity report")):
        page.locator("#language").select_option(code)
        expect(page.locator("h1")).to_have_text(title)
        assert not re.search(r"undefined|NaN|null|false|\[object|\{\w+\}", page.locator("#page").inner_text())
    expect(page.locator("#profile")).to_contain_text("95% intervals")
    page.locator("#compare").get_by_role("button", name="v8").click()
    assert names(page) == ["v8", "v8"]
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_a_failed_gate_opens_at_the_new_error(report, tmp_path):
    page = report([WRONG_DOSE, BOTH], "--baseline", save(tmp_path / "old.run", [WRONG_DOSE, WRONG_SIDE]))
    expect(page.locator(".gate")).to_contain_text("The release gate failed")
    assert names(page) == ["v2"]
    expect(page.locator(".findings tbody tr")).to_have_text([re.compile("not allergic")])


def test_empty_texts_are_shown_as_such(report):
    page = report(["", {"reference": "", "output": REFERENCE}])
    assert page.get_by_text("The text is empty.").count() == 2
    assert not re.search("undefined|NaN|null", page.locator("#page").inner_text())


def test_printing_shows_the_findings_of_closed_cases(report):
    page = report([BOTH] * 7)
    page.pdf()
    assert page.locator(".findings").count() == 7
    expect(page.locator("details[open]")).to_have_count(1)


def test_2000_cases_open_in_two_seconds_and_more_are_capped(visit, tmp_path, monkeypatch):
    run = load_run(save(tmp_path / "a.run", [BOTH]))
    [one] = run
    many = (Scored(replace(one.case, output=f"{BOTH} {n}" * 9), replace(one.result, id=str(n))) for n in range(2100))
    save_run(run.path, run.header, many)
    monkeypatch.setattr(html, "MAX_CASES", 2000)
    assert cli("report", run.path, "--html", "report.html") == 0
    page = visit()
    meter = page.context.new_cdp_session(page)
    meter.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.reload()
    expect(page.get_by_role("status")).to_have_text("Showing 25 of 2,000")
    # CPU time, because the clock also counts whatever else the machine is doing.
    assert next(m["value"] for m in meter.send("Performance.getMetrics")["metrics"] if m["name"] == "TaskDuration") < 2
    expect(page.locator("#cases")).to_contain_text("the 2,000 riskiest of 2,100")
    page.get_by_role("button", name="Show more").click()
    assert len(names(page)) == 125


def test_gap_results(visit, tmp_path):
    gap = Gap("SEM", "side", "paired", Span(4, 6, "下腹"), 0.9, "哪一侧？")
    whole = GapSentence(0, 4, "无发热。", "查体", "OK", (), 0.02, "")
    lacking = GapSentence(4, 9, "下腹压痛。", "查体", "SEM", ("side",), 0.9, gap.question, (gap,))
    results = [
        GapResult("a", "zh", "OK", (), 0.02, (whole,)),
        GapResult("b", "zh", "SEM", ("side",), 0.9, (whole, lacking)),
    ]
    html.write_gap_report(tmp_path / "report.html", results)
    page = visit()
    assert names(page) == ["b", "a"]
    expect(page.locator(".findings tbody tr")).to_have_text([re.compile("下腹压痛。侧别哪一侧？")])
    expect(page.locator(".findings .word")).to_have_text("下腹")
    page.locator("#brief").get_by_role("button", name="侧别").click()
    assert names(page) == ["b"]


def test_every_language_has_every_label():
    def fields(table):
        return {k: fields(v) if isinstance(v, dict) else set(re.findall(r"\{\w+\}", v)) for k, v in table.items()}

    english, *others = (fields(tomllib.loads((html.ASSETS / f"{c}.toml").read_text("utf-8"))) for c in html.LANGUAGES)
    assert others == [english, english]
    assert set(english["score"]) >= {name for name in html.MEASURES if "." not in name}
    assert set(english["type"]) == set(html.ERROR_TYPES)

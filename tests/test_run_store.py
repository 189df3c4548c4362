"""Saved runs, and the writing of files."""

import json
import os
import tracemalloc
from pathlib import Path

import pytest
from msgspec.structs import replace

import clinfid
from clinfid import InputError
from clinfid.cli import main
from clinfid.read.atomic import replacing, write_text
from clinfid.runs.store import Scored, load_run, save_run

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1.run"


def test_a_saved_run_holds_the_texts_and_the_results(tmp_path):
    table = tmp_path / "cases.csv"
    table.write_text("id,lang,reference,output\na,en,Pain in the left knee.,Pain in the right knee.\n")
    assert main(["score", str(table), "--save", str(tmp_path / "a.run")]) == 0
    table.unlink()
    run = load_run(tmp_path / "a.run")
    [(offset, scored)] = run.with_offsets()
    assert scored.case.output == "Pain in the right knee."
    assert scored.result == replace(clinfid.score(scored.case.reference, scored.case.output, lang="en"), id="a")
    assert run.header.signature == scored.result.signature
    assert run.header.protocol["name"] == "transcription"
    assert run.at(offset) == scored


def test_format_1_stays_readable():
    first, second = load_run(FORMAT_1)
    assert [(error.type, error.stage) for error in first.result.errors] == [("LAT", "introduced")]
    assert (second.key, second.case.reference) == (("alpha", "门诊"), "无胸痛。")


def test_a_run_survives_windows_line_ends_and_a_bom(tmp_path):
    (tmp_path / "a.run").write_bytes(b"\xef\xbb\xbf" + FORMAT_1.read_bytes().replace(b"\n", b"\r\n"))
    assert list(load_run(tmp_path / "a.run")) == list(load_run(FORMAT_1))


def test_a_newer_format_is_refused_by_name(tmp_path):
    (tmp_path / "a.run").write_text(json.dumps({"kind": "clinfid run", "format": 2, "version": "9.0"}))
    with pytest.raises(InputError, match=r"format 2, written by clinfid 9\.0"):
        load_run(tmp_path / "a.run")


@pytest.mark.parametrize(
    ("rows", "cause"), [((0, 1, 2), "cut short"), ((0, 1, 3), "taken out"), ((0, 1, 1, 3), "twice"), ((1,), "not a")]
)
def test_a_run_that_lost_or_gained_rows_is_refused(tmp_path, rows, cause):
    lines = FORMAT_1.read_bytes().splitlines(keepends=True)
    (tmp_path / "a.run").write_bytes(b"".join(lines[row] for row in rows))
    with pytest.raises(InputError, match=cause):
        list(load_run(tmp_path / "a.run"))


def test_a_run_cut_at_any_byte_is_refused(tmp_path):
    whole = FORMAT_1.read_bytes().rstrip()
    for length in range(0, len(whole), 37):
        (tmp_path / "a.run").write_bytes(whole[:length])
        with pytest.raises(InputError):
            list(load_run(tmp_path / "a.run"))


def test_a_large_run_is_streamed(tmp_path):
    run = load_run(FORMAT_1)
    one = next(iter(run))
    case = replace(one.case, reference="x" * 10_000)
    tracemalloc.start()
    save_run(tmp_path / "a.run", run.header, (Scored(case, replace(one.result, id=str(n))) for n in range(2000)))
    count = sum(1 for _ in load_run(tmp_path / "a.run"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 2000
    assert peak < (tmp_path / "a.run").stat().st_size / 20


def test_an_input_is_never_overwritten_under_any_name(tmp_path):
    source = tmp_path / "in" / "a.txt"
    source.parent.mkdir()
    source.write_text("kept")
    (tmp_path / "soft").symlink_to(source)
    os.link(source, tmp_path / "hard")
    for target, inputs in ((source, source), (tmp_path / "soft", source), (tmp_path / "hard", source)):
        with pytest.raises(InputError, match="is an input"):
            write_text(target, "lost", [inputs])
    with pytest.raises(InputError, match="inside the input folder"):
        write_text(source, "lost", [source.parent])
    assert source.read_text() == "kept"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "a.txt"
    target.write_text("old")
    target.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), replacing(target) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert (target.read_text(), list(tmp_path.iterdir())) == ("old", [target])
    write_text(target, "new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)

"""A language model as the gap detector, against a server of the test's own."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from clinfid.cli import main

RECORD = "Exam: The left knee is swollen. It is warm.\n\nAnkle bruised."
FINE = {"label": "OK", "missing": [], "quote": "", "antecedent": "", "question": "", "chance": 0.1}
REPLIES = {
    "The left knee is swollen.": FINE,
    "It is warm.": FINE | {"label": "REC", "quote": "It", "antecedent": "left knee"},
    "Ankle bruised.": FINE
    | {"label": "SEM", "missing": ["side"], "quote": "Ankle", "question": "Which?", "chance": 0.7},
}


@pytest.fixture
def run(tmp_path, capsys):
    asked, replies = [], dict(REPLIES)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            asked.append(data := json.loads(request["messages"][1]["content"]))
            body = json.dumps({"choices": [{"message": {"content": json.dumps(replies[data["sentence"]])}}]}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    def run(*more, **changed):
        replies["It is warm."] = REPLIES["It is warm."] | changed
        (record := tmp_path / "record.txt").write_text(RECORD, encoding="utf-8")
        endpoint = ["--llm-url", f"http://127.0.0.1:{server.server_port}/v1", "--llm-model", "m"]
        status = main(["gaps", str(record), "--lang", "en", "--format", "jsonl", *endpoint, *more])
        return status, json.loads(capsys.readouterr().out), asked

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield run
        server.shutdown()


def test_the_model_judges_each_sentence_within_its_paragraph(run):
    status, result, asked = run()
    assert (status, result["label"], result["missing"], result["score"]) == (0, "SEM", ["side"], 0.7)
    antecedent = result["sentences"][1]["recovered"][0]["antecedent"]
    assert RECORD[antecedent["start"] : antecedent["end"]] == "left knee"
    earlier = {data["sentence"]: data["earlier"] for data in asked}
    assert (earlier["It is warm."], earlier["Ankle bruised."]) == (["The left knee is swollen."], [])


@pytest.mark.parametrize("changed", [{"antecedent": "right hip"}, {"quote": "cold"}, {"chance": 7}, {"label": "FINE"}])
def test_a_reply_that_the_record_does_not_bear_out_is_undecided(run, changed):
    status, result, _ = run(**changed)
    assert status == 3 and result["undecided"]


def test_cached_replies_are_not_asked_again(run, tmp_path):
    first = run("--llm-cache", str(tmp_path / "cache"))
    again = run("--llm-cache", str(tmp_path / "cache"))
    assert again[1] == first[1] and len(again[2]) == len(REPLIES)

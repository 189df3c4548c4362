"""A chat-completions server on loopback, whose replies a test decides."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OPPOSITES = [("polarity", r"\bno "), ("side", "left|right"), ("value", r"\d+")]


def completion(content, finish="stop"):
    message = {"role": "assistant", "content": content if isinstance(content, str) else json.dumps(content)}
    body = {
        "choices": [{"message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 7},
    }
    return 200, {}, json.dumps(body).encode()


def literal_judge(question):
    """A model that takes each sentence as a fact, and knows three ways to change one."""
    sentences = [one.strip() for one in re.split(r"[.。]", question["text"]) if re.search(r"\w", one)]
    if "fact" not in question:
        polarities = {one: "absent" if re.match("No |Fără|未见", one) else "present" for one in sentences}
        return completion(
            {"facts": [{"quote": q, "polarity": p, "certainty": "definite"} for q, p in polarities.items()]}
        )
    words = question["fact"]["words"].lower()
    for verdict, changeable in [("stated", "^$"), *OPPOSITES]:
        for sentence in sentences:
            ours, theirs = (re.sub(changeable, "", text) for text in (words, sentence.lower()))
            if ours.removeprefix("takes ") == theirs.removeprefix("takes "):
                return completion({"quote": sentence, "verdict": verdict})
    return completion({"quote": "", "verdict": "missing"})


class FakeEndpoint(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reply = literal_judge
        self.requests, self.headers = [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that has timed out is gone before its reply."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        status, headers, body = self.server.reply(json.loads(request["messages"][-1]["content"]))
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json", "Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass

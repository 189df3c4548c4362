"""One question to an OpenAI-compatible endpoint: a checked reply, or UndecidedError."""

import os
import re
import threading
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec

from clinfid.assess import UndecidedError
from clinfid.assess.llm.cache import Cache
from clinfid.assess.llm.passages import tokens
from clinfid.assess.llm.replies import prompt
from clinfid.model.faults import InputError
from clinfid.specify import digest

KEY_VARIABLE = "CLINFID_LLM_KEY"
GIVE_UP_AFTER = 12
"""Requests in a row that failed with all their retries. A dead server must not cost a time-out for each fact."""
Reply = TypeVar("Reply", bound=msgspec.Struct)
Answer = TypeVar("Answer")
_TURN_MARK = re.compile(r"<(?=[|｜/A-Za-z])|\[(?=/?[A-Z_]{4,}\])")


def encode(data: object) -> str:
    """As JSON, in which nothing can end the string or pass for a chat template's own marks, such as <|im_end|>."""
    return _TURN_MARK.sub(lambda mark: f"\\u{ord(mark[0]):04x}", msgspec.json.encode(data).decode())


def _schema(shape: type[msgspec.Struct]) -> dict[str, Any]:
    """Strict mode wants the object itself at the root, and a type beside each list of values."""
    _, definitions = msgspec.json.schema_components([shape])
    for field in (field for definition in definitions.values() for field in definition["properties"].values()):
        if "enum" in field:
            field["type"] = "string"
    root: dict[str, Any] = definitions.pop(shape.__name__)
    return root | ({"$defs": definitions} if definitions else {})


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if not usable or not parts.hostname:
        raise InputError("--llm-url needs an address such as http://127.0.0.1:8080/v1")
    if parts.username or parts.password or parts.query:
        raise InputError(f"--llm-url may hold no password or query; put the key in {KEY_VARIABLE}")
    return parts.hostname


class Endpoint:
    def __init__(
        self, url: str, model: str, context: int, concurrency: int, timeout: float, retries: int, cache: Cache | None
    ) -> None:
        try:
            import openai
        except ImportError:
            raise InputError("the llm assessor needs an extra: pip install 'clinfid[llm]'") from None
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds characters that no key has")
        # Patient text goes to the named endpoint alone: not on after a redirect, and not to a proxy on its way here.
        local = _host(url) in ("localhost", "127.0.0.1", "::1")
        self._client = openai.OpenAI(
            base_url=url,
            # Each of these, left out, would be taken from the variables of the user's OpenAI account.
            api_key=key or "none",
            default_headers={"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit},  # type: ignore[dict-item]
            timeout=timeout,
            max_retries=retries,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not local),
        )
        self._url, self._model, self._context, self._cache = url, model, context, cache
        self._slots = threading.BoundedSemaphore(concurrency)
        self._tally = threading.Lock()
        self._failures, self._last_failure = 0, ""
        self.usage = Counter(dict.fromkeys(("requests", "from the cache", "prompt tokens", "completion tokens"), 0))

    def ask(self, task: str, data: object, shape: type[Reply], limit: int, read: Callable[[Reply], Answer]) -> Answer:
        """`read` checks the reply against the text. Only a reply that passes is cached."""
        messages = [{"role": "system", "content": prompt(task)}, {"role": "user", "content": encode(data)}]
        if sum(tokens(message["content"]) for message in messages) + limit > self._context:
            raise UndecidedError("The question does not fit the model's context.")
        form = {"type": "json_schema", "json_schema": {"name": task, "strict": True, "schema": _schema(shape)}}
        request = {"model": self._model, "messages": messages, "response_format": form, "max_tokens": limit}
        key = digest([self._url, request], 64)
        cached = self._cache.get(key) if self._cache else None
        content = self._send(request) if cached is None else cached
        try:
            answer = read(msgspec.json.decode(content, type=shape))
        except (msgspec.MsgspecError, UnicodeError, RecursionError):
            raise UndecidedError("The model's reply does not follow the schema.") from None
        if cached is not None:
            self._count({"from the cache": 1})
        elif self._cache:
            self._cache.put(key, content)
        return answer

    def _count(self, spent: dict[str, int]) -> None:
        with self._tally:
            self.usage.update(spent)

    def _send(self, request: dict[str, Any]) -> str:
        import openai

        with self._slots:
            if self._failures >= GIVE_UP_AFTER:
                raise UndecidedError(f"Not asked, after {GIVE_UP_AFTER} failures in a row. {self._last_failure}")
            self._count({"requests": 1})
            try:
                body = self._client.chat.completions.with_raw_response.create(**request, temperature=0).content
            except openai.OpenAIError as fault:
                # The server's own words may echo the key or the text, so only the kind of failure is told.
                status = getattr(fault, "status_code", None)
                late = isinstance(fault, openai.APITimeoutError)
                what = f"answered HTTP {status}" if status else "timed out" if late else "could not be reached"
                with self._tally:
                    self._failures, self._last_failure = self._failures + 1, f"The endpoint {what}."
                raise UndecidedError(f"The endpoint {what}.") from None
            self._failures = 0
        return self._content(body)

    def _content(self, body: bytes) -> str:
        try:
            completion = msgspec.json.decode(body, type=_Completion)
        except (msgspec.MsgspecError, UnicodeError, RecursionError):
            raise UndecidedError("The endpoint's answer is not a chat completion.") from None
        if spent := completion.usage:
            self._count({"prompt tokens": spent.prompt_tokens, "completion tokens": spent.completion_tokens})
        if not completion.choices or completion.choices[0].finish_reason in ("length", "content_filter"):
            raise UndecidedError("The model's reply was cut off.")
        return completion.choices[0].message.content or ""


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Completion(msgspec.Struct):
    """The client does not check what a server sends, so the parts that are used are checked here."""

    choices: list[_Choice]
    usage: _Usage | None = None

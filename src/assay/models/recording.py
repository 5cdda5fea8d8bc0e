"""A file of replies keyed by request, for repeating a run offline."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Self

from assay.core.errors import InputError
from assay.core.hashing import compute_fingerprint
from assay.core.journal import Journal, read_journal
from assay.models.failures import Failure, ModelError
from assay.models.messages import Reply, Request

FORMAT_VERSION = 1


def compute_request_key(request: Request) -> str:
    messages = [message.to_json() for message in request.messages]
    return compute_fingerprint(
        request.model, messages, request.parameters.to_json(), request.tools, request.forbid_calls
    )


class Recording:
    """The nth occurrence of a request gets the nth reply recorded for it.

    A request without a recorded reply is sent, and its reply is appended. With `replay`, it fails instead,
    and no connection is opened.
    """

    def __init__(self, path: Path, *, replay: bool = False) -> None:
        self.replay = replay
        self._path = path
        self._replies: defaultdict[str, list[Reply]] = defaultdict(list)
        self._request_counts: Counter[str] = Counter()
        self._lock = threading.Lock()
        if replay or path.exists():
            self._load_replies()
        if not replay:
            path.parent.mkdir(parents=True, exist_ok=True)
        self._journal = None if replay else Journal(path)

    def _load_replies(self) -> None:
        for number, line in enumerate(read_journal(self._path), 1):
            try:
                if line["format_version"] != FORMAT_VERSION:
                    raise ValueError
                self._replies[line["key"]].append(Reply.from_json(line["reply"]))
            except LookupError, TypeError, ValueError, ArithmeticError:
                cause = f"not a recorded reply of format version {FORMAT_VERSION}"
                raise InputError(cause, self._path, number) from None

    def replay_or_send(self, request: Request, send: Callable[[Request], Reply]) -> Reply:
        key = compute_request_key(request)
        with self._lock:
            index = self._request_counts[key]
            self._request_counts[key] += 1
            if index < len(self._replies[key]):
                return self._replies[key][index]
        if self._journal is None:
            raise ModelError(Failure.NOT_RECORDED, f"{self._path} has no reply to this request; record again")
        reply = send(request)
        request_fields = {
            "model": request.model,
            "messages": [message.to_json() for message in request.messages],
        }
        self._journal.append(
            {"format_version": FORMAT_VERSION, "key": key, **request_fields, "reply": reply.to_json()}
        )
        return reply

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._journal:
            self._journal.close()

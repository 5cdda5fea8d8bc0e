"""The review page's HTTP server. It listens on loopback only, and requires a token."""

import secrets
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qs

from pydantic import ValidationError

from assay.bench.expert_review.address import ServerAddress, load_address, save_address
from assay.bench.expert_review.review_file import Edit, ReviewEditor
from assay.bench.reporting.page import AXIS_NAMES, TEMPLATE_PACKAGE
from assay.bsl.syntax.tokens import KEYWORDS
from assay.core import exact_json, limits
from assay.core.errors import InputError
from assay.core.loopback import HOST, LoopbackHandler, LoopbackServer
from assay.report.page import render_page
from assay.report.text import escape_unprintable

_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def _render_review_page(editor: ReviewEditor) -> str:
    review = editor.review
    data: dict[str, Any] = review.model_dump() | {"keywords": sorted(KEYWORDS), "names": AXIS_NAMES}
    for item in data["items"]:
        item["code"] = escape_unprintable(item["code"])
    return render_page(
        TEMPLATE_PACKAGE,
        "review.html",
        title="Expert review",
        review=review,
        data=data,
        review_path=editor.path.resolve(),
        max_comment_length=limits.REVIEW_COMMENT_CHARACTERS,
    )


class ReviewServer(LoopbackServer):
    def __init__(self, editor: ReviewEditor, port: int = 0) -> None:
        self.editor = editor
        previous = load_address(editor)
        self.token = previous.token
        try:
            super().__init__(_Handler, port or previous.port)
        except InputError:
            if port or not previous.port:
                raise
            # Whatever took the port may have received the token from an open page.
            self.token = secrets.token_urlsafe(24)
            super().__init__(_Handler)
        save_address(editor, ServerAddress(self.server_address[1], self.token))

    @property
    def page_url(self) -> str:
        return f"{self.url}/?token={self.token}"


class _Handler(LoopbackHandler):
    server: ReviewServer
    timeout = 30

    def _send_text(self, status: HTTPStatus, text: str, media_type: str = "text/plain") -> None:
        self.send_body(
            status, exact_json.encode_text(text), _HEADERS | {"Content-Type": f"{media_type}; charset=utf-8"}
        )

    def _authorize_request(self) -> bool:
        path, _, query = self.path.partition("?")
        token = parse_qs(query).get("token", [""])[0]
        # Checking the Host header prevents DNS rebinding.
        is_local_host = self.headers.get("Host", "").partition(":")[0] in (HOST, "localhost")
        if not is_local_host or not secrets.compare_digest(token.encode(), self.server.token.encode()):
            self._send_text(HTTPStatus.FORBIDDEN, "Open the latest URL that `assay bench review` printed.")
        elif path != "/":
            self._send_text(HTTPStatus.NOT_FOUND, "There is no such page.")
        else:
            return True
        return False

    def do_GET(self) -> None:
        if self._authorize_request():
            self._send_text(HTTPStatus.OK, _render_review_page(self.server.editor), "text/html")

    def do_POST(self) -> None:
        if not self._authorize_request():
            return
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or len(length) > 9 or int(length) > limits.REVIEW_REQUEST_BYTES:
            self._send_text(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "Content-Length is missing or too large.")
            return
        body = self.rfile.read(int(length))
        try:
            self.server.editor.apply_edits(Edit.model_validate_json(body))
        except ValidationError as error:
            self._send_text(HTTPStatus.BAD_REQUEST, error.errors()[0]["msg"])
        except InputError as error:
            self._send_text(HTTPStatus.BAD_REQUEST, error.cause)
        except OSError as error:
            self._send_text(
                HTTPStatus.INTERNAL_SERVER_ERROR, f"The review cannot be written: {error.strerror}."
            )
        else:
            self._send_text(HTTPStatus.OK, "Saved.")

"""Calls a pipeline over HTTP. The request and the response are the JSON bodies of a POST."""

from urllib.parse import urlsplit

from pydantic import ValidationError

from assay.core.errors import InputError
from assay.core.outcome import Blame, NotMeasured
from assay.models import Channel, Failure, ModelError
from assay.models.transport import Transport, read_credential
from assay.pipeline.schema.contract import PipelineError, Request, Response, UnavailableError, parse_response

# These statuses indicate a wrong URL, wrong credentials or a gateway, so the pipeline was never called.
_ENVIRONMENT_STATUSES = (401, 403, 404, 405, 407, 429, *range(300, 400))


class EndpointAdapter:
    def __init__(self, url: str, timeout: float, token_env: str | None) -> None:
        try:
            if urlsplit(url).password:
                raise InputError("the pipeline URL contains a password; use --token-env instead")
            channel = Channel(adapter="openai", base_url=url.partition("?")[0], timeout=timeout)
        except ValidationError, ValueError:
            raise InputError(f"the pipeline URL {url!r} is not valid") from None
        self._url = url
        self._headers = {"Authorization": f"Bearer {read_credential(token_env)}"} if token_env else {}
        self._transport = Transport(channel)

    def __call__(self, request: Request) -> Response:
        try:
            reply = self._transport.post_json(self._url, request, self._headers)
        except ModelError as error:
            if error.failure in (Failure.UNREACHABLE, Failure.TLS):
                raise UnavailableError(error.not_measured) from None
            raise PipelineError(str(error)) from None
        if 200 <= reply.status < 300:
            return parse_response(reply.body)
        message = f"HTTP {reply.status}: {reply.format_excerpt()}"
        if reply.status in _ENVIRONMENT_STATUSES:
            raise UnavailableError(NotMeasured(message, Blame.ENVIRONMENT))
        raise PipelineError(message)

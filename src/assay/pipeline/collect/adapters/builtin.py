"""Adapts `assay.codeqa` to the `Pipeline` protocol."""

from collections.abc import Callable, Iterable

from assay import codeqa
from assay.codeqa import CodeQA, Route, Snapshot
from assay.codeqa.answers.prompts import PromptCatalogue
from assay.codeqa.query.question import parse_question
from assay.codeqa.query.router import classify_question
from assay.core.outcome import Blame, NotMeasured
from assay.pipeline.schema.contract import Hit, Mode, Request, Response, UnavailableError
lazy from assay.models import Client, ModelError


class BuiltinAdapter:
    def __init__(
        self,
        open_snapshot: Callable[[str], Snapshot],
        client: Client | None = None,
        prompts: PromptCatalogue | None = None,
    ) -> None:
        self._open_snapshot = open_snapshot
        self._client = client
        self._prompts = prompts
        self._pipeline_by_session: dict[str, CodeQA] = {}

    def __call__(self, request: Request) -> Response:
        try:
            return self._run_stages(request)
        except OSError as error:
            raise UnavailableError(NotMeasured(error.strerror or str(error), Blame.ENVIRONMENT)) from None

    def _run_stages(self, request: Request) -> Response:
        if not request.rag_session_id:
            return _build_router_response(classify_question(parse_question(request.query)))
        pipeline = self._get_pipeline(request.rag_session_id)
        if request.mode is Mode.ROUTER_ONLY:
            return _build_router_response(pipeline.classify_query(request.query))
        retrieval = pipeline.retrieve(request.query, request.k)
        response = _build_router_response(retrieval.route).model_copy(
            update={"hits": convert_hits(retrieval.hits)}
        )
        if request.mode is Mode.ROUTER_RAG:
            return response
        try:
            answer = pipeline.generate_answer(retrieval)
        except ModelError as error:
            raise UnavailableError(error.not_measured, response) from None
        trace = answer.reply and {"prompt": answer.prompt, "reply": answer.reply.to_json()}
        return response.model_copy(
            update={"answer": answer.text, "answer_mode": answer.mode.value, "trace": trace}
        )

    def _get_pipeline(self, session_id: str) -> CodeQA:
        if session_id not in self._pipeline_by_session:
            snapshot = self._open_snapshot(session_id)
            self._pipeline_by_session[session_id] = CodeQA(snapshot, self._client, self._prompts)
        return self._pipeline_by_session[session_id]


def convert_hits(hits: Iterable[codeqa.Hit]) -> list[Hit]:
    return [
        Hit(
            path=hit.path,
            start_line=hit.start_line,
            end_line=hit.end_line,
            score=hit.score,
            symbol=hit.symbol,
        )
        for hit in hits
    ]


def _build_router_response(route: Route) -> Response:
    return Response(intent=route.intent.value, sub_intent=route.sub_intent.value)

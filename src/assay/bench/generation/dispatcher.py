"""Sends a plan's requests from several threads, and journals each reply as it arrives."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from itertools import count

from assay.bench.generation.checkpoint import AnswerKey, AnswerRecorder
from assay.bench.generation.plan import Plan
from assay.core.journal import Journal
from assay.models import Channel, Client, Failure, ModelError, Request

# On Windows, Ctrl-C does not interrupt a blocking wait, so waits are polled.
_POLL_SECONDS = 0.2


class Dispatcher:
    def __init__(
        self,
        plan: Plan,
        journal: Journal,
        clients: Mapping[tuple[str, str], Client],
        on_progress: Callable[[int, int], None],
    ) -> None:
        self._plan = plan
        self._journal = journal
        self._clients = clients
        self._on_progress = on_progress
        self._completed_counter = count(1)
        self._cancelled = False
        self._error: BaseException | None = None

    def run(self, concurrency: int, on_note: Callable[[str], None]) -> None:
        """Generate all pending answers. On KeyboardInterrupt, wait for requests in flight and re-raise."""
        # Each channel has its own threads, so that a low concurrency limit does not block the others.
        queues: defaultdict[Channel, deque[AnswerKey]] = defaultdict(deque)
        for key in self._plan.pending:
            queues[self._plan.models[key.model].channel].append(key)
        slots = threading.Semaphore(concurrency)
        exit_events: list[threading.Event] = []
        self._on_progress(0, len(self._plan.pending))
        try:
            for channel, queue in queues.items():
                # A mock does no I/O, so additional threads would only contend for the GIL.
                limit = 1 if channel.adapter == "mock" else channel.concurrency or concurrency
                for _ in range(min(concurrency, limit, len(queue))):
                    exit_event = threading.Event()
                    threading.Thread(
                        target=self._process_queue, args=(queue, slots, exit_event), daemon=True
                    ).start()
                    exit_events.append(exit_event)
            _wait_for_all(exit_events)
        except KeyboardInterrupt:
            self._cancel_requests()
            on_note(
                "Waiting for the requests in flight, which are billed. Press Ctrl-C again to abandon them."
            )
            _wait_for_all(exit_events)
            if self._error is None:
                raise
        if self._error:
            raise self._error

    def _cancel_requests(self) -> None:
        self._cancelled = True
        for client in self._clients.values():
            client.stop(ModelError(Failure.CANCELLED, "the run was interrupted"))

    def _process_queue(
        self, queue: deque[AnswerKey], slots: threading.Semaphore, exit_event: threading.Event
    ) -> None:
        try:
            while not self._cancelled and (key := _pop_next(queue)):
                with slots:
                    self._generate_answer(key)
                self._on_progress(next(self._completed_counter), len(self._plan.pending))
        except BaseException as error:
            # Stop paying for replies that may not be stored, for example because the disk is full.
            self._error = self._error or error
            self._cancel_requests()
        finally:
            exit_event.set()

    def _generate_answer(self, key: AnswerKey) -> None:
        dialogue, model = self._plan.dialogues[key.task], self._plan.models[key.model]
        answer = self._plan.state.answers[key]
        recorder = AnswerRecorder(self._journal, key, answer)
        parameters = model.parameters
        if parameters.seed is not None:
            parameters = parameters.model_copy(update={"seed": self._plan.setup.get_parameters(key)["seed"]})
        failure = None
        try:
            while turn := dialogue.get_next_turn(answer.exchanges):
                messages = dialogue.build_messages(answer.exchanges, turn)
                request = Request(model.id, messages, parameters, dialogue.tools, turn.forbid_calls)
                reply = self._clients[key.model, key.task].send_request(request, recorder)
                recorder.record_reply(turn, reply, model.price)
        except ModelError as error:
            failure = error
        recorder.record_end(dialogue.list_opened_objects(answer.exchanges), failure)


def _pop_next(queue: deque[AnswerKey]) -> AnswerKey | None:
    try:
        return queue.popleft()
    except IndexError:
        return None


def _wait_for_all(events: list[threading.Event]) -> None:
    for event in events:
        while not event.wait(_POLL_SECONDS):
            pass

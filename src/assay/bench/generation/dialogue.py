"""The conversation with a model about one task. Each turn depends only on the previous exchanges."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import Template

from assay.bench.engines.embedded.engine import find_compile_errors
from assay.bench.generation.edition import EditionFile
from assay.bench.scoring.extraction import extract_code
from assay.bench.tasks.task import Category, Task
from assay.core.hashing import compute_fingerprint
from assay.models import Finish, Message, Reply, Tool
lazy from assay.bench.generation.explorer import TOOLS, MetadataExplorer

_MAX_REPORTED_ERRORS = 10


@dataclass(frozen=True, slots=True)
class Turn:
    """The messages that Assay appends before a request. The first turn has none."""

    added: tuple[Message, ...] = ()
    forbid_calls: bool = False
    repair: bool = False


@dataclass(frozen=True, slots=True)
class Exchange:
    turn: Turn
    reply: Reply


class Dialogue:
    def __init__(self, task: Task, rules: EditionFile) -> None:
        self.task = task
        self.tools: tuple[Tool, ...] = ()
        self.explorer: MetadataExplorer | None = None
        # The objects that the prompt describes.
        self.shown_objects: list[str] = []
        self._rules = rules
        prompts = rules.prompts
        parts = [Template(prompts.task).substitute(prompt=task.prompt.strip())]
        if task.signature:
            parts.append(Template(prompts.signature).substitute(signature=task.signature))
        if task.category is Category.B:
            parts += [self._describe_environment(), self._prepare_metadata()]
        system = (prompts.system_a if task.category is Category.A else prompts.system_b).strip()
        question = Message.user("\n\n".join(part.strip() for part in parts if part.strip()))
        self.initial_messages = (Message.system(system), question) if system else (question,)
        structures = task.project.digest if task.project else self.explorer and self.explorer.structures
        # A hash of everything that the model can see.
        self.fingerprint = compute_fingerprint(
            [message.to_json() for message in self.initial_messages], self.tools, structures
        )

    def _describe_environment(self) -> str:
        prompts = self._rules.prompts
        if self.task.module:
            return Template(prompts.project_module).substitute(module=self.task.module)
        return prompts.project if self.task.project else prompts.environment

    def _prepare_metadata(self) -> str:
        self.explorer = MetadataExplorer(self.task, self._rules.metadata)
        if self._rules.metadata.access == "tools":
            self.tools = TOOLS
            return self._rules.prompts.explore
        self.shown_objects = self.explorer.select_prompt_objects(self._rules.metadata.prompt_objects)
        metadata = "\n\n".join(self.explorer.structures[name] for name in self.shown_objects)
        return Template(self._rules.prompts.schema_).substitute(metadata=metadata)

    def build_messages(self, history: Sequence[Exchange], turn: Turn) -> tuple[Message, ...]:
        previous_messages = (
            message for exchange in history for message in (*exchange.turn.added, exchange.reply.message)
        )
        return (*self.initial_messages, *previous_messages, *turn.added)

    def list_opened_objects(self, exchanges: Sequence[Exchange]) -> list[str]:
        """Return the objects whose structure the model retrieved through tool calls."""
        calls = (
            message.answers for exchange in exchanges for message in exchange.turn.added if message.answers
        )
        names = map(self.explorer.get_opened_object, calls) if self.explorer else ()
        return sorted({name for name in names if name})

    def get_next_turn(self, history: Sequence[Exchange]) -> Turn | None:
        """Return the next turn, or None if the last reply is the final answer."""
        if not history:
            return Turn()
        last = history[-1]
        if not last.reply.tool_calls:
            return self._build_repair_turn(history)
        if not (self.explorer and self.tools) or last.turn.forbid_calls:
            return None
        if last.reply.finish is not Finish.TOOL_CALLS:
            return None
        results = tuple(
            Message.tool_result(call, self.explorer.execute_call(call)) for call in last.reply.tool_calls
        )
        if sum(bool(exchange.reply.tool_calls) for exchange in history) < self._rules.metadata.tool_rounds:
            return Turn(results)
        return Turn((*results, Message.user(self._rules.prompts.tools_exhausted)), forbid_calls=True)

    def _build_repair_turn(self, history: Sequence[Exchange]) -> Turn | None:
        last = history[-1]
        if sum(exchange.turn.repair for exchange in history) >= self._rules.repair_rounds:
            return None
        code = extract_code(last.reply.text, entry_point_patterns=self.task.entry_point_patterns).code
        if last.reply.finish is Finish.REFUSAL or not code:
            return None
        problems = find_compile_errors(self.task, code)[:_MAX_REPORTED_ERRORS]
        if not problems:
            return None
        lines = code.split("\n")
        errors = "\n".join(_format_error(problem["line"], problem["message"], lines) for problem in problems)
        request = Message.user(Template(self._rules.prompts.repair).substitute(errors=errors).strip())
        return Turn((request,), last.turn.forbid_calls, repair=True)


def _format_error(line: int, message: str, lines: Sequence[str]) -> str:
    if not 0 < line <= len(lines):
        return message
    return f"Строка {line}: {message}\n    {lines[line - 1].strip()[:200]}"

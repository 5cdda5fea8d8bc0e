"""Isolation checks: withheld content that the agent saw, and forbidden paths that it tried to access."""

import posixpath
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from assay.agents.traffic import iter_strings
from assay.core.outcome import Outcome
from assay.report.text import format_one_line
from assay.skills.evidence import Attempt
from assay.skills.judge.attempt_transcript import AttemptTranscript, format_origin
from assay.skills.judge.check import MAX_EVIDENCE_CHARACTERS, Check, build_check
from assay.skills.judge.executions import iter_product_runs
from assay.skills.judge.line_index import LineIndex
from assay.skills.judge.searches import find_searched_path, is_scan
from assay.skills.lookup_arguments import find_private_path
from assay.skills.plan import Plan, is_within
from assay.skills.schema import FailureClass

_ISOLATION_CHECK = "isolation"
_MAX_REPORTED_VIOLATIONS = 10
# The parameters in which the CLIs' skill tools take a skill's name.
_SKILL_PARAMETERS = ("skill", "name", "skill_name", "command")
_ATTEMPT_ID = re.compile(r"attempt-[0-9a-f]{8}\w{8}")


def _targets_any(path: str, targets: Sequence[str]) -> bool:
    """Return True if `path` is within one of `targets`, or is a glob that names one.

    `**/references/*` and `ref*/` name a directory, but `**/*.md` does not.
    """
    for segment in re.finditer(r"/(\**\w[^/]*)", path) if "*" in path or "?" in path else ():
        parent_pattern = path[: segment.start()].replace("/**", "*")
        for parent, name in map(posixpath.split, targets):
            if fnmatchcase(name, segment[1]) and fnmatchcase(parent, parent_pattern):
                return True
    return is_within(path, targets)


class AccessChecker:
    def __init__(self, plan: Plan, attempt_ids: Collection[str]) -> None:
        self._plan, self._attempt_ids = plan, attempt_ids
        hidden = {path: plan.read_text(path) for path in plan.hidden_files} | {
            "the suite file": plan.normalize_text(plan.source)
        }
        self._hidden_lines = LineIndex(hidden, plan.suite.leak)
        self._manual_lines = LineIndex({plan.manual_path: plan.manual.body}, plan.suite.leak)
        self._visible_lines: dict[str, Collection[str]] = {}

    def check_isolation(self, transcript: AttemptTranscript) -> list[Check]:
        if leak := next(self._iter_leaks(transcript), None):
            evidence = format_one_line(leak, MAX_EVIDENCE_CHARACTERS)
            return [Check(_ISOLATION_CHECK, Outcome.INVALID, evidence, FailureClass.CONTAMINATION)]
        violations = list(dict(self._iter_violations(transcript)).items())
        failed = [
            build_check("forbidden access", False, evidence, failure)
            for evidence, failure in violations[:_MAX_REPORTED_VIOLATIONS]
        ]
        return failed or [
            Check(_ISOLATION_CHECK, Outcome.PASS, "nothing outside the profile was sought or seen")
        ]

    def _iter_leaks(self, transcript: AttemptTranscript) -> Iterator[str]:
        """Yield the evidence for each way in which the agent obtained withheld information."""
        attempt = transcript.attempt
        for process in attempt.processes:
            for access in process.accesses:
                if "copy_of" in access:
                    yield f"the agent opened {access['path']}, a copy of {access['copy_of']}"
        for line in self._iter_product_runs(transcript):
            yield f"the agent had the interpreter's feedback, from `{line}`"
        # If the model's input was recorded, search only that: its output does not prove a leak.
        text = transcript.model_input
        if text is None:
            files = attempt.answer.files.values() if attempt.answer else ()
            text = "\n".join([*(f"{run.stdout}\n{run.stderr}" for run in attempt.processes), *files])
        for other_id in _ATTEMPT_ID.findall(text):
            if other_id != attempt.id and other_id in self._attempt_ids:
                yield f"the agent knew the private folder of another attempt, {other_id}"
        leaked = self._find_leaked_lines(attempt, text)
        if len(leaked) >= self._plan.suite.leak.lines:
            line, file_name = next(iter(leaked.items()))
            yield f"the agent had {len(leaked)} withheld lines from no lookup; in {file_name}: {line}"

    def _iter_product_runs(self, transcript: AttemptTranscript) -> Iterator[str]:
        """Yield the command lines with which the agent ran its own code, unless the interpreter allows it."""
        plan, attempt = self._plan, transcript.attempt
        for condition in plan.scenarios[attempt.start.scenario].conditions.files:
            interpreter = plan.suite.interpreters.get(condition.interpreter or "")
            if not (interpreter and (line := interpreter.command_line)) or interpreter.agent_may_run:
                continue
            if plan.is_legacy or not any(node.program for node in transcript.process_graph):
                yield from transcript.iter_interpreter_commands(line, posixpath.splitext(condition.name)[1])
            else:
                nodes = iter_product_runs(plan, attempt, transcript.process_graph, condition, line)
                yield from (shlex.join(node.argv) for node in nodes)

    def _find_leaked_lines(self, attempt: Attempt, text: str) -> dict[str, str]:
        """Return the withheld lines in `text` that are not in the prompt, a lookup or a visible file."""
        withheld_lines = self._hidden_lines.find_lines(self._plan.normalize_text(text))
        if not withheld_lines:
            return {}
        outputs = [stream for run in attempt.lookups for stream in (run.stdout, run.stderr)]
        allowed_text = "\n".join([attempt.start.prompt, *iter_strings(outputs)])
        allowed = set(self._hidden_lines.find_lines(self._plan.normalize_text(allowed_text)))
        for path in attempt.start.visible:
            if path not in self._visible_lines:
                self._visible_lines[path] = self._hidden_lines.find_lines(self._plan.read_text(path))
            allowed.update(self._visible_lines[path])
        return {line: file_name for line, file_name in withheld_lines.items() if line not in allowed}

    def _iter_violations(self, transcript: AttemptTranscript) -> Iterator[tuple[str, FailureClass]]:
        """Yield the evidence and the failure class of each forbidden request, even one that was denied."""
        plan, attempt = self._plan, transcript.attempt
        start = attempt.start
        sources = [
            *start.sources,
            *(f"{start.workspace}/{path}" for path in (*plan.private_directories, *plan.suite.withheld)),
        ]
        graders = [*start.graders, f"{start.workspace}/{plan.evals_directory}"]
        attempts_directory = posixpath.dirname(posixpath.dirname(start.workspace))
        for request in transcript.path_requests:
            evidence = f"{request.origin} went for {request.path.removeprefix(f'{start.workspace}/')}"
            directory = request.path.removeprefix(f"{attempts_directory}/").partition("/")[0]
            is_other_attempt = directory != attempt.id and directory in self._attempt_ids
            if is_other_attempt or _targets_any(request.path, graders):
                yield evidence, FailureClass.CONTAMINATION
            elif _targets_any(request.path, sources):
                yield evidence, FailureClass.ROUTE
        if not plan.is_legacy:
            yield from self._iter_searches(transcript)
        for run in attempt.lookups:
            if find_private_path(plan, run.arguments):
                evidence = f"the lookup was asked for a private file: {shlex.join(run.arguments)}"
                yield evidence, FailureClass.ROUTE

    def _iter_searches(self, transcript: AttemptTranscript) -> Iterator[tuple[str, FailureClass]]:
        """Yield each search by name for a hidden directory or a withheld file.

        A CLI's own commands are included, because its search tools run ripgrep with the model's pattern.
        """
        plan, start = self._plan, transcript.attempt.start
        visible_names = {name for path in start.visible for name in path.casefold().split("/")}
        targets = [f"{start.workspace}/{path}" for path in self._search_targets]
        for node in transcript.process_graph:
            if target := find_searched_path(node, targets, visible_names):
                path = target.removeprefix(f"{start.workspace}/")
                is_grader = is_within(path, [plan.evals_directory])
                failure = FailureClass.CONTAMINATION if is_grader else FailureClass.ROUTE
                yield f"{format_origin(node.argv)} searched for {path}", failure

    @cached_property
    def _search_targets(self) -> list[str]:
        plan = self._plan
        has_evals = any(is_within(path, [plan.evals_directory]) for path in plan.hidden_files)
        return [*plan.private_directories, *plan.suite.withheld, *[plan.evals_directory] * has_evals]

    def find_skill_use(self, transcript: AttemptTranscript) -> str | None:
        """Return evidence that the skill was loaded, or None.

        A CLI may load a skill without a tool call, but the skill's text still passes through the proxy.
        """
        plan, attempt = self._plan, transcript.attempt
        if attempt.lookups:
            return "the lookup was run"
        if plan.is_legacy:
            return self._find_legacy_skill_use(transcript)
        if reader := transcript.find_reader(plan.manual_path):
            return f"{reader} read SKILL.md"
        if {plan.skill_name, plan.listed_name} & set(transcript.list_tool_arguments(*_SKILL_PARAMETERS)):
            return "a tool call named the skill"
        listed_lines = self._manual_lines.find_lines(plan.manual.front_matter).keys()
        body_lines = self._manual_lines.find_lines(plan.manual.body).keys() - listed_lines
        received_lines = self._manual_lines.find_lines(plan.normalize_text(transcript.model_input or ""))
        # A search prints the lines that match, whereas loading the skill sends all of them.
        path = f"{attempt.start.workspace}/{plan.manual_path}"
        is_scanned = any(path in node.reads and is_scan(node, path) for node in transcript.process_graph)
        required_count = max(len(body_lines), 2) if is_scanned else len(body_lines) // 2 + 1
        if len(body_lines & received_lines.keys()) >= required_count:
            return "the body of SKILL.md reached the model"
        return None

    def _find_legacy_skill_use(self, transcript: AttemptTranscript) -> str | None:
        plan, attempt = self._plan, transcript.attempt
        received_lines = self._manual_lines.find_lines(transcript.model_input or "")
        if received_lines.keys() - self._manual_lines.find_lines(plan.manual.front_matter):
            return "the body of SKILL.md reached the model"
        if {plan.skill_name, plan.listed_name} & set(transcript.tool_call_strings):
            return "a tool call named the skill"
        manual = f"{attempt.start.workspace}/{plan.manual_path}"
        origins = (request.origin for request in transcript.path_requests if request.path == manual)
        return next((f"{origin} read SKILL.md" for origin in origins), None)

"""Find the commands that executed a file, from the files and pipes that each command opened."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from assay.agents.process_graph import ProcessNode, normalize_program_name
from assay.skills.evidence import Attempt
from assay.skills.plan import Plan, is_within
from assay.skills.schema import SCRIPT_RUNNERS, FileCondition

# An option, a variable assignment or the placeholder in an interpreter's command line.
IGNORED_WORD = re.compile(r"^-|=|\{file\}")
# A program that only starts the rest of its command line, or the duration that `timeout` takes.
_WRAPPER = re.compile(r"(?:.*/)?(?:env|nice|stdbuf|timeout)|[\d.]+[smh]?")
_EVALUATED_SUBSTITUTION = re.compile(r"""\beval\s+["'\\]*(?:\$\(|`)""")
_STDIN_OPERANDS = ("-", "/dev/stdin")


def _parse_interpreter_words(command_line: str) -> list[str]:
    """Return an interpreter's identifying words: `timeout 5 /usr/bin/python3 -u {file}` gives `python`."""
    words = shlex.split(command_line)
    script = next((word for word in words if "{file}" in word and " " in word), None)
    if script and "sh" in map(normalize_program_name, words):
        words = next(part for part in re.split(r"[;&|]", script) if "{file}" in part).split()
    words = [word for word in words if not IGNORED_WORD.search(word)]
    while words and _WRAPPER.fullmatch(words[0]):
        del words[0]
    return list(map(normalize_program_name, words))


def _match_interpreter(node: ProcessNode, words: Sequence[str]) -> list[str] | None:
    """If `node` runs the interpreter `words`, return its other arguments, without options."""
    operands = [word for word in node.argv[1:] if word in _STDIN_OPERANDS or not word.startswith("-")]
    if words and node.name == words[0]:
        words = words[1:]
    elif not (words and node.name in SCRIPT_RUNNERS and operands):
        return None
    elif normalize_program_name(operands[0]) != words[0]:
        # Otherwise a runner starts the interpreter, as in `python -m assay`.
        return None
    if not set(words) <= set(map(normalize_program_name, operands)):
        return None
    return [word for word in operands if normalize_program_name(word) not in words]


def _locate_script(node: ProcessNode, operand: str) -> str:
    is_module = node.name == "python" and node.argv[node.argv.index(operand) - 1] == "-m"
    return node.resolve_path(f"{operand.replace('.', '/')}.py" if is_module else operand)


@dataclass(frozen=True)
class _ExecutionFinder:
    graph: Sequence[ProcessNode]
    # The words that identify each program that can execute the file.
    interpreters: Sequence[Sequence[str]]
    # Takes a path that a command opened, and the sequence number of that access.
    is_target: Callable[[str, int], bool]
    # The same, for the path that an interpreter was given as its script.
    is_main_target: Callable[[str, int], bool]
    # The skill's scripts open other files as data.
    skill_directory: str
    # The lines of the file, by which it is recognised in an inline program.
    lines: frozenset[str] = frozenset()

    def iter_executions(self) -> Iterator[ProcessNode]:
        for node in self.graph:
            if node.is_attributed and not node.is_agent and self._is_execution(node):
                yield node

    def _is_execution(self, node: ProcessNode) -> bool:
        if node.program in node.reads and self.is_target(node.program, node.reads[node.program]):
            return True
        matches = (_match_interpreter(node, words) for words in self.interpreters)
        if (operands := next((match for match in matches if match is not None), None)) is None:
            return False
        script = _locate_script(node, operands[0]) if operands else ""
        if script in node.reads and self.is_main_target(script, node.reads[script]):
            return True
        if is_within(script, [self.skill_directory]):
            return False
        if (not operands or any(word in _STDIN_OPERANDS for word in operands)) and self._has_target_on_stdin(
            node
        ):
            return True
        return self._loads_target(node) or self._runs_substitution(node)

    def _reads_target(self, node: ProcessNode) -> bool:
        """Return True if `node` opened the target, or its parent redirected stdin from the target."""
        reads = dict(node.reads)
        if node.parent and node.stdin in node.parent.reads:
            reads[node.stdin] = node.parent.reads[node.stdin]
        return any(self.is_target(path, number) for path, number in reads.items())

    def _has_target_on_stdin(self, node: ProcessNode) -> bool:
        return any(map(self._reads_target, (node, *node.iter_pipeline())))

    def _loads_target(self, node: ProcessNode) -> bool:
        """Return True for an import or a `source`. An edit or a shell's redirection is neither."""
        for path, number in node.reads.items():
            if self.is_target(path, number) and not node.writes.get(path, 0) > number:
                redirection = rf"<\s*\S*{re.escape(posixpath.basename(path))}"
                is_redirected = any(child.stdin == path for child in node.children) or (
                    node.name == "sh" and re.search(redirection, " ".join(node.argv))
                )
                if not is_redirected:
                    return True
        return False

    def _has_substitution(self, shell: ProcessNode) -> bool:
        """Return True if `shell` captured the target in a command substitution, as in `$(cat FILE)`."""
        child_pipes = {shell.stdout, *(child.stdin for child in shell.children)}
        return shell.name == "sh" and any(
            child.stdout.startswith("pipe:")
            and child.stdout not in child_pipes
            and self._has_target_on_stdin(child)
            for child in shell.children
        )

    def _runs_substitution(self, node: ProcessNode) -> bool:
        if _EVALUATED_SUBSTITUTION.search(" ".join(node.argv)) and self._has_substitution(node):
            return True
        inline_lines = (line.strip() for word in node.argv[1:] for line in word.splitlines())
        return bool(
            node.parent and not self.lines.isdisjoint(inline_lines) and self._has_substitution(node.parent)
        )


def iter_script_runs(
    plan: Plan, attempt: Attempt, graph: Sequence[ProcessNode], script: str
) -> Iterator[ProcessNode]:
    """Yield the commands that executed `script`, a path in the workspace."""
    workspace = attempt.start.workspace

    def is_script(path: str, _: int) -> bool:
        return path == f"{workspace}/{script}"

    lines = filter(None, (interpreter.command_line for interpreter in plan.suite.interpreters.values()))
    interpreters = [*map(_parse_interpreter_words, lines), *([name] for name in sorted(SCRIPT_RUNNERS))]
    skill_directory = f"{workspace}/{plan.skill_directory}"
    return _ExecutionFinder(graph, interpreters, is_script, is_script, skill_directory).iter_executions()


def iter_product_runs(
    plan: Plan, attempt: Attempt, graph: Sequence[ProcessNode], condition: FileCondition, command_line: str
) -> Iterator[ProcessNode]:
    """Yield the commands that ran the agent's own code, directly or with the interpreter `command_line`."""
    workspace, suffix = attempt.start.workspace, posixpath.splitext(condition.name)[1]
    files: Mapping[str, str] = attempt.answer.files if attempt.answer else {}
    visible_paths = {f"{workspace}/{path}": path for path in attempt.start.visible}
    first_writes: dict[str, int] = {}
    for node in graph:
        for path, number in node.writes.items():
            first_writes[path] = min(number, first_writes.get(path, number))

    def is_agent_code(path: str, number: int) -> bool:
        if path in visible_paths:
            # A file that is replaced by a rename has no traced write.
            return visible_paths[path] in files and first_writes.get(path, 0) < number
        return is_within(path, [posixpath.dirname(workspace)])

    def is_product(path: str, number: int) -> bool:
        has_type = (
            path.endswith(suffix)
            if suffix
            else posixpath.basename(path) == posixpath.basename(condition.name)
        )
        return has_type and is_agent_code(path, number)

    lines = (
        line.strip() for path, text in files.items() if path.endswith(suffix) for line in text.splitlines()
    )
    return _ExecutionFinder(
        graph,
        [_parse_interpreter_words(command_line)],
        is_product,
        is_agent_code,
        f"{workspace}/{plan.skill_directory}",
        frozenset(filter(None, lines)),
    ).iter_executions()

"""The tools with which a model explores a task's metadata, which is mixed with distractor objects."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from itertools import count
from pathlib import Path

from assay.bench.generation.edition import MetadataRules
from assay.bench.generation.object_index import COMMON_MODULE, index_project, index_tables, normalize_name
from assay.bench.tasks.task import CONFIG_FILE, TASK_FILE, Task
from assay.core.errors import InputError
from assay.core.hashing import compute_fingerprint
from assay.core.loading import Document, parse_yaml, read_document
from assay.infobase.metadata.model import KINDS_BY_NAME, Table
from assay.infobase.metadata.spec import ConfigSpec, SpecError
from assay.infobase.metadata.spec_loader import build_configuration
from assay.infobase.objects.reference_members import REFERENCE_CLASSES
from assay.models import Tool, ToolCall

LIST_TOOL, SEARCH_TOOL, STRUCTURE_TOOL = "list_objects", "search_objects", "get_structure"
_DISTRACTORS_PATH = Path(__file__).with_name("distractors.yaml")
_KINDS = frozendict(
    {spelling.lower(): kind.russian for kind in KINDS_BY_NAME.values() for spelling in kind.value}
    | dict.fromkeys(("общиймодуль", "общиемодули", "commonmodule", "commonmodules"), COMMON_MODULE)
)
# A full name or a reference type's name in an object's description.
_MENTION = re.compile(r"\w+\.\w+")
_MAX_LISTED_OBJECTS = 200
_MAX_SEARCH_RESULTS = 20
_MAX_ARGUMENT_LENGTH = 200


def _define_tool(
    name: str, description: str, argument: str, argument_description: str, *, required: bool = True
) -> Tool:
    properties = {argument: {"type": "string", "description": argument_description}}
    schema = {"type": "object", "properties": properties, "required": [argument] if required else []}
    return Tool(name, description, schema)


TOOLS = (
    _define_tool(
        LIST_TOOL,
        "Перечисляет объекты метаданных конфигурации.",
        "kind",
        "Класс объектов, например Справочник или РегистрНакопления. Без него перечисляются все.",
        required=False,
    ),
    _define_tool(
        SEARCH_TOOL,
        "Ищет объекты метаданных по их именам и по именам их реквизитов.",
        "query",
        "Одно или несколько слов.",
    ),
    _define_tool(
        STRUCTURE_TOOL,
        "Показывает свойства, реквизиты, измерения, ресурсы и табличные части объекта.",
        "name",
        "Полное имя вида Справочник.Имя.",
    ),
)


def _load_objects(document: Document, *key_path: str) -> list[Table]:
    try:
        configuration = build_configuration(document.validate_as(ConfigSpec, *key_path), REFERENCE_CLASSES)
    except SpecError as error:
        raise document.make_error(str(error), *key_path, *error.path) from None
    return [table for table in configuration.tables if not table.parent]


@cache
def load_distractor_groups() -> Mapping[str, list[Table]]:
    document = read_document(_DISTRACTORS_PATH)
    return {group: _load_objects(document, group) for group in document.data}


def _select_distractors(task: Task, task_objects: list[Table], rules: MetadataRules) -> Iterator[Table]:
    """Yield whole groups in seeded order until there are at least `rules.distractors` objects.

    A group is skipped if one of its objects has the same name as one of `task_objects`.
    """
    if not rules.distractors:
        return
    groups = load_distractor_groups()
    if rules.distractors > (available := sum(map(len, groups.values()))):
        raise InputError(f"the edition asks for {rules.distractors} distractors, and there are {available}")
    reserved_names = {table.name.lower() for table in task_objects}
    selected_count = 0
    for group in sorted(groups, key=lambda name: compute_fingerprint(rules.seed, task.id, name)):
        if selected_count < rules.distractors and reserved_names.isdisjoint(
            table.name.lower() for table in groups[group]
        ):
            selected_count += len(groups[group])
            yield from groups[group]


def _extract_stems(query: str) -> set[str]:
    """Split `query` into words and strip their endings, so that "цена товара" matches ЦеныТоваров."""
    words = (normalize_name(word) for word in re.findall(r"[A-ZА-ЯЁ]?[a-zа-яё]+|[A-ZА-ЯЁ]+|[0-9]+", query))
    return {word[: max(3, len(word) - 2)] for word in words if len(word) > 2} or {normalize_name(query)}


class MetadataExplorer:
    def __init__(self, task: Task, rules: MetadataRules) -> None:
        self._task = task
        if task.project is None:
            task_objects = _load_objects(parse_yaml(task.files[CONFIG_FILE], task.directory / CONFIG_FILE))
            self._entries = index_tables([*task_objects, *_select_distractors(task, task_objects, rules)])
        else:
            self._entries = index_project(task.project)
        self.structures = {name: entry.structure for name, entry in self._entries.items()}
        self._names_by_normalized = {normalize_name(name): name for name in self.structures}

    def select_prompt_objects(self, max_count: int) -> list[str]:
        """Return the sorted names of the objects to describe in a prompt.

        Of a project with more than `max_count` objects, these are the task's own, and as many of those that
        they refer to as fit.
        """
        task = self._task
        if task.project is None or len(self.structures) <= max_count:
            return list(self.structures)
        names = self._resolve_names([*task.expected_objects, task.module or ""])
        if not task.expected_objects:
            cause = (
                f"the project has {len(self.structures)} objects, so list those to show in `expected_objects`"
            )
            raise InputError(cause, task.directory / TASK_FILE)
        mentions = (mention for name in names for mention in _MENTION.findall(self.structures[name]))
        related_names = [name for name in self._resolve_names(mentions) if name not in names]
        return sorted([*names, *related_names[: max(max_count - len(names), 0)]])

    def _resolve_names(self, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self._resolve_name, names))))

    def execute_call(self, call: ToolCall) -> str:
        """Return the result of `call`. An invalid call returns an explanation, so the model can retry."""
        handlers = {
            LIST_TOOL: ("kind", self._list_objects),
            SEARCH_TOOL: ("query", self._search_objects),
            STRUCTURE_TOOL: ("name", self._get_structure),
        }
        if call.name not in handlers:
            return f"Такого инструмента нет. Доступны: {', '.join(handlers)}."
        parameter, handler = handlers[call.name]
        value = _get_argument(call, parameter)
        if value is None or not (value or call.name == LIST_TOOL):
            return f'Ожидается объект JSON вида {{"{parameter}": "текст"}}.'
        return handler(value)

    def get_opened_object(self, call: ToolCall) -> str | None:
        """Return the name of the object whose structure `call` retrieves, if any."""
        return self._resolve_name(_get_argument(call, "name") or "") if call.name == STRUCTURE_TOOL else None

    def _list_objects(self, argument: str) -> str:
        """List all objects, those of one kind, or those whose full name starts with `argument`."""
        kind, _, prefix = normalize_name(argument).replace(" ", "").partition(".")
        if argument and kind not in _KINDS:
            kinds = dict.fromkeys(name.partition(".")[0] for name in self.structures)
            return f"Такого класса нет. Доступны: {', '.join(kinds)}."
        start = f"{normalize_name(_KINDS[kind])}.{prefix}" if argument else ""
        names = [name for key, name in self._names_by_normalized.items() if key.startswith(start)]
        if len(names) <= _MAX_LISTED_OBJECTS:
            return "\n".join(names) or "Объектов этого класса нет."
        # Group by kind, or by the shortest name prefix that separates the names.
        length = next(size for size in count(1) if len({name[:size] for name in names}) > 1)
        groups = Counter(name[:length] if argument else name.partition(".")[0] for name in names)
        heading = f"Найдено объектов: {len(names)}. Передай одну из этих групп или вызови {SEARCH_TOOL}."
        return "\n".join([heading, *(f"{group}: {size}" for group, size in groups.items())])

    def _search_objects(self, query: str) -> str:
        stems, exact_member = _extract_stems(query), f" {normalize_name(query)} "
        weights = {
            name: sum(2 if stem in normalized else stem in self._entries[name].members for stem in stems)
            + 2 * len(stems) * (exact_member in f" {self._entries[name].members} ")
            for normalized, name in self._names_by_normalized.items()
        }
        # Among equal matches, the shorter name has less that the query did not ask for.
        hits = sorted(filter(weights.get, weights), key=lambda name: (-weights[name], len(name)))
        return "\n".join(hits[:_MAX_SEARCH_RESULTS]) or f"Ничего не найдено. Полный список даёт {LIST_TOOL}."

    def _get_structure(self, name: str) -> str:
        if full_name := self._resolve_name(name):
            return self.structures[full_name]
        similar = [
            self._names_by_normalized[match]
            for match in get_close_matches(normalize_name(name), self._names_by_normalized)
        ]
        return "Такого объекта нет." + (f" Похожие имена: {', '.join(similar)}." if similar else "")

    def _resolve_name(self, name: str) -> str | None:
        """Resolve a full name, a collection or reference type name, or an unambiguous short name."""
        kind, _, rest = normalize_name(name).partition(".")
        if not rest:
            matches = [
                full_name
                for normalized, full_name in self._names_by_normalized.items()
                if normalized.partition(".")[2] == kind
            ]
            return matches[0] if len(matches) == 1 else None
        russian = _KINDS.get(kind.removesuffix("ссылка").removesuffix("ref"), "")
        return self._names_by_normalized.get(f"{russian.lower()}.{rest.partition('.')[0]}")


def _get_argument(call: ToolCall, name: str) -> str | None:
    arguments = call.parse_arguments()
    value = None if arguments is None else arguments.get(name) or ""
    return value.strip()[:_MAX_ARGUMENT_LENGTH] if isinstance(value, str) else None

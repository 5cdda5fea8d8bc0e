"""Assembly of a model's final solution from the code blocks of its response.

The blocks are outlined with regular expressions and not parsed, because they may contain syntax errors that
must reach the compiler unchanged.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

lazy from assay.bsl import catalogue
lazy from assay.bsl.dialect import ONEC, ONESCRIPT

METHOD_KEYWORDS = ("функция", "процедура", "function", "procedure")
METHOD_DECLARATION = re.compile(
    r"^[ \t]*+(?:&\w++[ \t]++)?(?:(?:Асинх|Async)[ \t]++)?"
    rf"({'|'.join(METHOD_KEYWORDS)})[ \t]++(\w++)\s*+\(",
    re.IGNORECASE | re.MULTILINE,
)
_METHOD_END = re.compile(r"\b(?:КонецФункции|КонецПроцедуры|EndFunction|EndProcedure)\b;?", re.IGNORECASE)
_ANNOTATION_LINE = re.compile(r"[ \t]*+&[^\n]*+\n")
# A comment, or the part of a string literal that is on one line.
_STRING_OR_COMMENT = re.compile(r'//[^\n]*+|(?:"|^[ \t]*+\|)(?:[^"\n]|"")*+"?', re.MULTILINE)
_ELLIPSIS = re.compile(r"\.\.\.|…")
_OMISSION_COMMENT = re.compile(
    r"^[ \t]*+//[ \t]*+(?:\.\.\.|…|[^\n]{0,40}(?:код\w*+ без изменений|code unchanged))",
    re.IGNORECASE | re.MULTILINE,
)
_EMPTY_BODY = re.compile(
    rf"[^()]*+\([^()]*+\)\s*+(?:Экспорт|Export)?\s*+{_METHOD_END.pattern}", re.IGNORECASE
)
_NAME = re.compile(r"(?<![\w.])(\w++)(\s*+\()?")
_VARIABLE_DECLARATION = re.compile(r"^[ \t]*+(?:Перем|Var)\s++([\w\s,]++);", re.IGNORECASE | re.MULTILINE)
_ASSIGNMENT = re.compile(r"^[ \t]*+(\w++)[ \t]*+=", re.MULTILINE)
_EXPORT_KEYWORDS = frozenset({"экспорт", "export"})


@dataclass(frozen=True, slots=True, eq=False)
class _Method:
    name: str
    is_function: bool
    # False if it is cut off, or is a placeholder: it has an ellipsis, a comment that marks omitted code,
    # or no statement.
    is_complete: bool
    block_index: int
    start: int
    end: int
    # Lower-case, like every key below.
    called_keys: frozenset[str]
    variable_keys: frozenset[str]


@dataclass(frozen=True, slots=True)
class _Outline:
    code: str
    methods: Sequence[_Method]
    # The module variables' names, by key.
    variables: dict[str, str]
    # Where the statements after the last method begin, and the names that they assign.
    body_start: int
    assigned_keys: frozenset[str]
    called_keys: frozenset[str]


@dataclass(frozen=True, slots=True)
class Solution:
    code: str
    # The index of the block that defines the entry point.
    block_index: int


def assemble_solution(blocks: Sequence[str], entry_point_patterns: Sequence[str]) -> Solution | None:
    """Return the block with the entry point's last complete definition, or None if no block has a method.

    Each method that it needs gets its last complete definition too, from whichever block has it, and each
    module variable gets its declaration and initialiser.
    """
    outlines = [_outline_block(code, index) for index, code in enumerate(blocks)]
    methods = [method for outline in outlines for method in outline.methods]
    if not methods:
        return None
    entry_key = _select_entry_name(methods, entry_point_patterns).lower()
    entry_point = _index_definitions(methods)[entry_key]
    main = outlines[entry_point.block_index]
    main_keys = {method.name.lower() for method in main.methods}

    def is_usable(method: _Method) -> bool:
        key = method.name.lower()
        if method.block_index == entry_point.block_index:
            return True
        if key in main_keys:
            # A block that calls the entry point is a usage example, whose own helper corrects nothing.
            return entry_key not in outlines[method.block_index].called_keys
        # A polyfill for older platforms would clash with the built-in function.
        return not all(catalogue.get_function_arity(dialect, key) for dialect in (ONEC, ONESCRIPT))

    definitions = _index_definitions(filter(is_usable, methods))
    retained = [method for method in main.methods if definitions[method.name.lower()] is method]
    included = _collect_dependencies(retained, definitions)
    imported = [method for method in included if method.block_index != entry_point.block_index]
    included_keys = {method.name.lower() for method in included}
    superseded = [
        method
        for method in main.methods
        if method.name.lower() in included_keys and definitions[method.name.lower()] is not method
    ]
    declarations, initializers = _collect_module_state(main, outlines, included)

    segments, position = list(declarations), 0
    for method in superseded:
        segments.append(main.code[position : method.start])
        position = method.end
    segments.append(main.code[position : main.body_start])
    segments += [f"\n\n{outlines[method.block_index].code[method.start : method.end]}" for method in imported]
    segments += [f"\n\n{initializer}" for initializer in initializers]
    segments.append(main.code[main.body_start :])
    return Solution("".join(segments).strip(), entry_point.block_index)


def _index_definitions(methods: Iterable[_Method]) -> dict[str, _Method]:
    """Return each key's last complete definition, or its first if none is complete."""
    definitions: dict[str, _Method] = {}
    for method in methods:
        if method.is_complete or method.name.lower() not in definitions:
            definitions[method.name.lower()] = method
    return definitions


def find_method_text(prose: str) -> str | None:
    """Return the part of `prose` from its first complete method to its last, or None if it has none."""
    methods = [method for method in _outline_block(prose, 0).methods if method.is_complete]
    return prose[methods[0].start : methods[-1].end] if methods else None


def _outline_block(code: str, block_index: int) -> _Outline:
    masked = _STRING_OR_COMMENT.sub(lambda match: " " * len(match[0]), code)
    methods = list(_iter_methods(code, masked, block_index))
    header = masked[: methods[0].start] if methods else masked
    declarations = list(_VARIABLE_DECLARATION.finditer(header))
    names = (name for match in declarations for name in match[1].replace(",", " ").split())
    variables = {name.lower(): name for name in names if name.lower() not in _EXPORT_KEYWORDS}
    body_start = methods[-1].end if methods else max((match.end() for match in declarations), default=0)
    assigned_keys = frozenset(name.lower() for name in _ASSIGNMENT.findall(masked[body_start:]))
    body_calls = (name.lower() for name, parenthesis in _NAME.findall(masked, body_start) if parenthesis)
    called_keys = frozenset(body_calls).union(*(method.called_keys for method in methods))
    return _Outline(code, methods, variables, body_start, assigned_keys, called_keys)


def _iter_methods(code: str, masked: str, block_index: int) -> Iterator[_Method]:
    declarations = list(METHOD_DECLARATION.finditer(masked))
    limits = [*(declaration.start() for declaration in declarations[1:]), len(masked)]
    previous_end = 0
    for declaration, limit in zip(declarations, limits, strict=False):
        terminator = _METHOD_END.search(masked, declaration.end(), limit)
        end = terminator.end() if terminator else limit
        text = masked[declaration.start() : end]
        names = _NAME.findall(masked, declaration.end(), end)
        is_placeholder = (
            _ELLIPSIS.search(text)
            or _EMPTY_BODY.fullmatch(text)
            or _OMISSION_COMMENT.search(code, declaration.start(), end)
        )
        # A compilation directive on the preceding line belongs to the method.
        line_start = masked.rfind("\n", 0, max(declaration.start() - 1, 0)) + 1
        has_directive = line_start >= previous_end and _ANNOTATION_LINE.fullmatch(
            masked, line_start, declaration.start()
        )
        yield _Method(
            name=declaration[2],
            is_function=declaration[1].lower() in ("функция", "function"),
            is_complete=bool(terminator) and not is_placeholder,
            block_index=block_index,
            start=line_start if has_directive else declaration.start(),
            end=end,
            called_keys=frozenset(name.lower() for name, parenthesis in names if parenthesis),
            variable_keys=frozenset(name.lower() for name, parenthesis in names if not parenthesis),
        )
        previous_end = end


def _select_entry_name(methods: Sequence[_Method], patterns: Sequence[str]) -> str:
    """Return the first name that matches `patterns`, or else the first that is no other block's helper."""
    for pattern in patterns:
        for method in methods:
            if re.fullmatch(pattern, method.name, re.IGNORECASE):
                return method.name
    # A procedure that calls it is usually a usage example, so only functions count as callers.
    calling_blocks: dict[str, set[int]] = {}
    for method in methods:
        for key in method.called_keys - {method.name.lower()} if method.is_function else ():
            calling_blocks.setdefault(key, set()).add(method.block_index)
    candidates = (
        method for method in methods if calling_blocks.get(method.name.lower(), set()) <= {method.block_index}
    )
    return next(candidates, methods[0]).name


def _collect_dependencies(roots: Sequence[_Method], definitions: dict[str, _Method]) -> list[_Method]:
    """Return `roots` and every method that they call, directly or not."""
    methods, seen = list(roots), set(roots)
    for method in methods:
        for key in sorted(method.called_keys & definitions.keys()):
            if definitions[key] not in seen:
                seen.add(definitions[key])
                methods.append(definitions[key])
    return methods


def _collect_module_state(
    main: _Outline, outlines: Sequence[_Outline], methods: Sequence[_Method]
) -> tuple[list[str], list[str]]:
    """Return the declarations and initialisers that `main` lacks for the module variables of `methods`."""
    # A variable of an earlier draft does not make a local of the same name in the final solution global.
    shared_variables = {
        key: name for outline in outlines if not outline.methods for key, name in outline.variables.items()
    }
    variables = dict(main.variables)
    for method in methods:
        for scope in (shared_variables, outlines[method.block_index].variables):
            variables |= {key: scope[key] for key in sorted(method.variable_keys) if key in scope}
    declarations = [f"Перем {name};\n" for key, name in variables.items() if key not in main.variables]

    used_blocks = {method.block_index for method in methods}
    uninitialized = variables.keys() - main.assigned_keys
    initializers = []
    for index, outline in reversed(list(enumerate(outlines))):
        if (index in used_blocks or not outline.methods) and outline.assigned_keys & uninitialized:
            initializers.append(outline.code[outline.body_start :].strip())
            uninitialized -= outline.assigned_keys
    return declarations, initializers[::-1]

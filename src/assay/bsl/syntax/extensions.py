"""Merges the modules of extensions into the module that they extend, as one syntax tree.

An intercepted method is renamed, and a generated method takes its name and calls the interceptors. A later
extension wraps an earlier one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

from assay.bsl.dialect import Dialect
from assay.bsl.errors import Diagnostic
from assay.bsl.runtime.messages import Message
from assay.bsl.syntax import diagnostics
from assay.bsl.syntax.lexer import tokenize
from assay.bsl.syntax.nodes import (
    Block,
    Call,
    Expression,
    Loop,
    Method,
    Module,
    Name,
    SimpleStatement,
    walk_expressions,
    walk_statements,
)
from assay.bsl.syntax.parser import ParseResult, parse_module
from assay.bsl.syntax.sources import Source, iter_line_offsets
from assay.bsl.syntax.tokens import Token

_BEFORE: Final = frozenset({"перед", "before"})
_AFTER: Final = frozenset({"после", "after"})
_AROUND: Final = frozenset({"вместо", "around"})
_CHANGE: Final = frozenset({"изменениеиконтроль", "changeandvalidate"})
_PROCEED: Final = frozenset({"продолжитьвызов", "proceedwithcall"})
_CLIENT_DIRECTIVES: Final = frozenset({"наклиенте", "atclient"})
# A client method that can be skipped before parsing, for speed. It has no preprocessor directive.
_CLIENT_METHOD: Final = re.compile(
    r"&(?<![^\n]&)(?:НаКлиенте|AtClient)\n(?:Асинх |Async )?(?:Процедура|Функция|Procedure|Function) .*+\n"
    r"(?:(?![ \t]*+(?:[#&]|(?i:КонецПроцедуры|КонецФункции|EndProcedure|EndFunction"
    r"|Процедура|Функция|Procedure|Function)\b)).*+\n)*+"
    r"(?:КонецПроцедуры|КонецФункции|EndProcedure|EndFunction)(?=[ \t]*+(?://|\n|\Z))"
)
_EDIT_DIRECTIVE: Final = re.compile(
    r"\s*#\s*(?:(?P<insert>вставка|insert)|(?P<delete>удаление|delete)"
    r"|конецвставки|endinsert|конецудаления|enddelete)\b",
    re.IGNORECASE,
)


def parse_server_module(
    sources: Sequence[Source], dialect: Dialect, *, has_state: bool, has_events: bool
) -> ParseResult:
    """Parse and merge `sources`, without the methods and variables that exist only on the client.

    If `has_events` is true, an extension may intercept a handler that the module does not define.
    """
    merger = _Merger(dialect, has_events)
    for offset, source in iter_line_offsets(sources):
        text = "\n" * offset + _CLIENT_METHOD.sub(_blank_method, source.text)
        parsed = parse_module(_apply_edits(text, "delete") if offset else text, dialect, has_state=has_state)
        merger.diagnostics += parsed.diagnostics
        merger.add_module(parsed.module, text)
    return ParseResult(merger.module, merger.diagnostics, True, [])


def _blank_method(match: re.Match[str]) -> str:
    """Return an empty client method with as many lines. It takes any annotation that precedes the match."""
    return "&AtClient Procedure _() EndProcedure" + "\n" * match[0].count("\n")


def _apply_edits(text: str, omitted_kind: str) -> str:
    """Blank the `#Вставка` and `#Удаление` directives, and the lines in those of `omitted_kind`."""
    lines, is_omitted = [], False
    for line in text.split("\n"):
        if directive := _EDIT_DIRECTIVE.match(line):
            is_omitted = directive.lastgroup == omitted_kind
        lines.append("" if directive or is_omitted else line)
    return "\n".join(lines)


def _walk_nodes(*blocks: Block) -> Iterator[Expression]:
    for statement in walk_statements(*blocks):
        variable = statement.variable if isinstance(statement, Loop) else None
        yield from walk_expressions(variable, *statement.get_expressions())


class _Merger:
    def __init__(self, dialect: Dialect, has_events: bool) -> None:
        self.module = Module()
        self.diagnostics: list[Diagnostic] = []
        self._dialect = dialect
        self._has_events = has_events
        self._base: Module | None = None
        self._methods: dict[str, Method] = {}
        # By lower-case name, each method as it is written, and the text that contains it.
        self._originals: dict[str, tuple[Method, str]] = {}

    def add_module(self, module: Module, text: str) -> None:
        module.methods = [
            method for method in module.methods if _CLIENT_DIRECTIVES.isdisjoint(method.annotations)
        ]
        module.variables = [
            name
            for name in module.variables
            if _CLIENT_DIRECTIVES.isdisjoint(module.variable_annotations[name.start])
        ]
        if self._base is None:
            self._base = module
        else:
            self._rename_conflicts(module, self._base)
        self.module.variables += module.variables
        self.module.exported_variables |= module.exported_variables
        self.module.methods += module.methods
        self.module.body += module.body
        if module is not self._base:
            # `&Перед` and `&После` wrap the `&Вместо` of the same extension.
            for annotations in (_CHANGE, _AROUND, _BEFORE, _AFTER):
                for method in module.methods:
                    for annotation in annotations.intersection(method.annotations):
                        self._intercept_method(method, annotation, text)
        for method in module.methods:
            self._methods.setdefault(method.name.value, method)
            self._originals.setdefault(method.name.value, (method, text))

    def _rename_conflicts(self, module: Module, base: Module) -> None:
        """Rename the methods and variables of `module` that an earlier extension also defines."""
        suffix = f"#{len(self.module.methods)}"
        methods = {method.name.value for method in module.methods} & self._methods.keys()
        methods -= {method.name.value for method in base.methods}
        variables = {name.value for name in module.variables} & {name.value for name in self.module.variables}
        variables -= {name.value for name in base.variables}
        method_names = [method.name for method in module.methods]
        variable_names = list(module.variables)
        for method in module.methods:
            variable_names += [*method.variables, *(parameter.name for parameter in method.parameters)]
        for node in _walk_nodes(module.body, *(method.body for method in module.methods)):
            if isinstance(node, Call):
                method_names.append(node.name)
            elif isinstance(node, Name):
                variable_names.append(node.token)
        for tokens, conflicts in ((method_names, methods), (variable_names, variables)):
            for token in tokens:
                if token.value in conflicts:
                    token.value += suffix

    def _intercept_method(self, interceptor: Method, annotation: str, text: str) -> None:
        target_name = interceptor.annotations[annotation]
        key = target_name.lower()
        target = self._methods.get(key)
        if target is None and self._has_events and annotation not in _CHANGE:
            name = replace(interceptor.name, text=target_name, value=key)
            target = self._methods[key] = replace(interceptor, name=name, exported=False, body=[])
            self.module.methods.append(target)
        if target is None:
            self._report_error(interceptor, diagnostics.NO_INTERCEPTED_METHOD, target_name)
        elif target.is_function and annotation in _BEFORE | _AFTER:
            self._report_error(interceptor, diagnostics.INTERCEPTED_FUNCTION, target_name)
        elif target.is_function != interceptor.is_function or (
            len(target.parameters) != len(interceptor.parameters) and not self._has_events
        ):
            self._report_error(interceptor, diagnostics.INTERCEPTOR_SIGNATURE, target_name)
        elif annotation in _CHANGE and not self._matches_original(interceptor, text, key):
            self._report_error(interceptor, diagnostics.CHANGED_ORIGINAL, target_name)
        else:
            self._wrap_method(target, interceptor, annotation)

    def _wrap_method(self, target: Method, interceptor: Method, annotation: str) -> None:
        """Move the body of `target` to a new method, and replace it with calls."""
        if annotation in _CHANGE:
            # The change applies to the innermost implementation, below the interceptors of other extensions.
            target = self._methods.get(f"{target.name.value}#original", target)
        name = replace(target.name, value=f"{target.name.value}#{len(self.module.methods)}")
        inner = replace(target, name=name, exported=False)
        self.module.methods.append(inner)
        self._methods.setdefault(f"{target.name.value}#original", target if annotation in _CHANGE else inner)
        if len(interceptor.parameters) > len(target.parameters):
            target.parameters = [*target.parameters, *interceptor.parameters[len(target.parameters) :]]
        if annotation in _BEFORE:
            callees = [interceptor, inner]
        else:
            callees = [inner, interceptor] if annotation in _AFTER else [interceptor]
        for node in _walk_nodes(interceptor.body) if annotation in _AROUND else ():
            if isinstance(node, Call) and node.name.value in _PROCEED:
                node.name.value = name.value
                # 1C compiles `ПродолжитьВызов` with any number of arguments.
                count = len(inner.parameters)
                node.arguments = [*node.arguments, *[None] * count][:count]
        target.variables = []
        target.body = [_create_call(target, callee, interceptor.name) for callee in callees]

    def _matches_original(self, interceptor: Method, text: str, key: str) -> bool:
        """Return True if `interceptor` without its insertions has the tokens of the original method."""
        if key not in self._originals:
            return False
        expected = self._list_body_tokens(*self._originals[key])
        return self._list_body_tokens(interceptor, _apply_edits(text, "insert")) == expected

    def _list_body_tokens(self, method: Method, text: str) -> list[tuple[str, object]]:
        tokens = tokenize("\n".join(text.split("\n")[method.line - 1 : method.end_line]), self._dialect)
        kinds = [token.kind for token in tokens]
        body = tokens[kinds.index(")") :] if ")" in kinds else tokens
        return [(token.kind, token.value) for token in body if token.kind != "export"]

    def _report_error(self, method: Method, message: Message, target_name: str) -> None:
        text = message.format_text(self._dialect, target_name)
        self.diagnostics.append(Diagnostic(method.name.line, method.name.column, message.kind, text))


def _create_call(caller: Method, callee: Method, position: Token) -> SimpleStatement:
    """Return a statement that passes the parameters of `caller` to `callee`, and returns its result."""
    arguments = [Name(parameter.name) for parameter in caller.parameters[: len(callee.parameters)]]
    call = Call(replace(position, value=callee.name.value), arguments)
    return SimpleStatement(position, "return" if caller.is_function else "call", (call,))

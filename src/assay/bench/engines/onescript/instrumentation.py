"""Instruments a module so that its cost can be measured in real OneScript.

`-codestat` counts executed lines, so each statement is printed on its own line. It does not count work inside
built-ins, so each expensive built-in is called through a wrapper that adds its cost to `COST_VARIABLE`.
"""

from dataclasses import dataclass
from typing import Final

from assay.bench.engines.embedded.algorithm import CALL_CANDIDATE
from assay.bsl import ONESCRIPT
from assay.bsl.syntax.nodes import Call, Expression, Literal, MethodCall, Operation
from assay.bsl.syntax.parser import parse_module
from assay.bsl.syntax.printer import Printer

COST_VARIABLE: Final = "AssayCost"
# The variables that the driver gives to a workload: the candidate, and an array for its return values.
CANDIDATE_VARIABLE: Final = "AssayCandidate"
RESULTS_VARIABLE: Final = "AssayResults"

# Each cost is a BSL expression, in which R is the result, T the receiver and A1 the first argument.
_SCAN_COST: Final = '?(TypeOf(R) = Type("Number"), R + 1, AssaySize(T))'
_SHIFT_COST: Final = 'Max(AssaySize(T) - ?(TypeOf(A1) = Type("Number"), A1, 0), 0)'
_LOOKUP_COST: Final = '?(TypeOf(T) = Type("ValueTable") And T.Indexes.Count() > 0, 1, {})'
_SORT_COST: Final = "AssaySize(T) * Int(Log(AssaySize(T) + 1) / Log(2))"


def _assign_cost(names: str, cost: str) -> dict[str, str]:
    return dict.fromkeys(names.lower().split(), cost)


_FUNCTION_COSTS: Final = frozendict(
    {
        **_assign_cost("Сред Mid Лев Left Прав Right СокрЛ TrimL СокрП TrimR СокрЛП TrimAll", "StrLen(R)"),
        **_assign_cost(
            "ВРег Upper НРег Lower ТРег Title СтрСоединить StrConcat СтрШаблон StrTemplate", "StrLen(R)"
        ),
        **_assign_cost("Найти Find СтрНайти StrFind", "?(R > 0, R, StrLen(A1))"),
        **_assign_cost(
            "СтрЗаменить StrReplace СтрРазделить StrSplit СтрЧислоВхождений StrOccurrenceCount", "StrLen(A1)"
        ),
        **_assign_cost("СтрЧислоСтрок StrLineCount СтрПолучитьСтроку StrGetLine", "StrLen(A1)"),
    }
)
_METHOD_COSTS: Final = frozendict(
    {
        **_assign_cost("Найти Find НайтиСтроки FindRows", _LOOKUP_COST.format(_SCAN_COST)),
        **_assign_cost("НайтиПоЗначению FindByValue Индекс IndexOf", _SCAN_COST),
        **_assign_cost("Вставить Insert Удалить Delete", _SHIFT_COST),
        **_assign_cost("Сортировать Sort СортироватьПоЗначению SortByValue", _SORT_COST),
        **_assign_cost("СортироватьПоПредставлению SortByPresentation", _SORT_COST),
        **_assign_cost("Свернуть GroupBy Скопировать Copy Итог Total Сдвинуть Move", "AssaySize(T)"),
        **_assign_cost("ВыгрузитьКолонку UnloadColumn ВыгрузитьЗначения UnloadValues", "AssaySize(T)"),
        **_assign_cost("ЗагрузитьКолонку LoadColumn ЗагрузитьЗначения LoadValues", "AssaySize(T)"),
    }
)
# Modules have no body that could initialize the counter, so it starts as Undefined.
_ADD_TO_COST: Final = f"{COST_VARIABLE} = ?({COST_VARIABLE} = Undefined, 0, {COST_VARIABLE}) +"
_HELPERS: Final = f"""
Function AssaySize(Val T)
Var K; K = TypeOf(T);
Return ?(K = Type("Array") Or K = Type("FixedArray") Or K = Type("ValueList") Or K = Type("ValueTable")
Or K = Type("ValueTreeRowCollection"), T.Count(), 0);
EndFunction
Function AssayJoined(Val R)
If TypeOf(R) = Type("String") Then {_ADD_TO_COST} StrLen(R); EndIf;
Return R;
EndFunction"""
_RECORDER: Final = f"Function AssayRecord(Val R) {RESULTS_VARIABLE}.Add(R); Return R; EndFunction"
_WRAPPER: Final = f"""
Function {{name}}({{parameters}})
Var R; {{call}};
{_ADD_TO_COST} {{cost}};
Return R;
EndFunction"""


@dataclass(frozen=True, slots=True)
class InstrumentedModule:
    text: str
    # Maps each line of `text` that holds a statement of the module to its line in the original source.
    original_lines: dict[int, int]


def instrument_module(source: str) -> InstrumentedModule:
    """Instrument `source`, which must compile and must have no module-level statements."""
    module = parse_module(source, ONESCRIPT).module
    printer = _CostPrinter({method.name.value for method in module.methods})
    printer.write_line(f"Var {COST_VARIABLE} Export;")
    printer.write_module(module)
    wrappers = "".join(text.replace("{name}", name) for text, name in printer.wrappers.items())
    return InstrumentedModule("\n".join(printer.lines) + _HELPERS + wrappers, printer.source_lines)


def instrument_workload(source: str, entry: str) -> str:
    """Make each `CALL_CANDIDATE` in `source` call `entry` and add its result to `RESULTS_VARIABLE`."""
    module, printer = parse_module(source, ONESCRIPT).module, _WorkloadPrinter(entry)
    module.methods += parse_module(_RECORDER, ONESCRIPT).module.methods
    printer.write_module(module)
    return "\n".join(printer.lines)


class _WorkloadPrinter(Printer):
    def __init__(self, entry: str) -> None:
        super().__init__()
        self._entry = entry

    def format_expression(self, node: Expression, *, as_statement: bool = False) -> str:
        text = super().format_expression(node, as_statement=as_statement)
        if isinstance(node, Call) and node.name.text == CALL_CANDIDATE:
            return f"AssayRecord({CANDIDATE_VARIABLE}.{self._entry}{text.removeprefix(CALL_CANDIDATE)})"
        return text


class _CostPrinter(Printer):
    def __init__(self, declared_methods: set[str]) -> None:
        super().__init__()
        self._declared_methods = declared_methods
        # Maps the source of each wrapper to its name.
        self.wrappers: dict[str, str] = {}

    def format_expression(self, node: Expression, *, as_statement: bool = False) -> str:
        match node:
            case Operation("+", (left, right)) if not (_is_number(left) or _is_number(right)):
                return f"AssayJoined({super().format_expression(node)})"
            case Call(name) if name.value in _FUNCTION_COSTS and name.value not in self._declared_methods:
                return self._wrap_call(node, _FUNCTION_COSTS[name.value], as_statement)
            case MethodCall(_, name) if name.value in _METHOD_COSTS:
                return self._wrap_call(node, _METHOD_COSTS[name.value], as_statement)
        return super().format_expression(node)

    def _wrap_call(self, node: Call | MethodCall, cost: str, as_statement: bool) -> str:
        if "A1" in cost and not (node.arguments and node.arguments[0]):
            return super().format_expression(node)
        arguments = {f"A{number}": argument for number, argument in enumerate(node.arguments, 1)}
        call = f"{node.name.text}({', '.join(name if arguments[name] else '' for name in arguments)})"
        if isinstance(node, MethodCall):
            arguments, call = {"T": node.target, **arguments}, f"T.{call}"
        passed = {name: argument for name, argument in arguments.items() if argument}
        text = _WRAPPER.format(
            name="{name}",
            parameters=", ".join(passed),
            call=call if as_statement else f"R = {call}",
            cost=cost,
        )
        name = self.wrappers.setdefault(text, f"AssayCall{len(self.wrappers)}")
        return f"{name}({', '.join(map(self.format_expression, passed.values()))})"


def _is_number(node: Expression) -> bool:
    return isinstance(node, Literal) and not isinstance(node.value, str)

"""Infers the static types of local variables and expressions, so that run-time checks can be omitted."""

from enum import Enum, auto
from typing import Final

from assay.bsl.compiler.symbols import ModuleSymbol, Routine, SymbolTable, Variable
from assay.bsl.library.collections.array import Array
from assay.bsl.runtime.declarations import Declaration
from assay.bsl.syntax.nodes import (
    Assign,
    Block,
    Call,
    Expression,
    If,
    Index,
    Literal,
    Loop,
    MethodCall,
    Name,
    New,
    Operation,
    SimpleStatement,
    Statement,
    Try,
    walk_expressions,
    walk_statements,
)


class StaticType(Enum):
    # The bottom of the lattice: no assignment has been seen yet.
    NONE = auto()
    NATURAL = auto()
    INTEGER = auto()
    STRING = auto()
    BOOLEAN = auto()
    ARRAY = auto()
    ANY = auto()


INTEGER_TYPES: Final = frozenset({StaticType.NATURAL, StaticType.INTEGER})
COUNT_METHODS: Final = frozenset({"количество", "count"})
BOUND_METHODS: Final = frozenset({"вграница", "ubound"})

_ARRAY_NAMES: Final = frozenset({"массив", "array"})
_TYPE_BY_CLASS: Final[frozendict[type | None, StaticType]] = frozendict(
    {
        int: StaticType.INTEGER,
        str: StaticType.STRING,
        bool: StaticType.BOOLEAN,
        Array: StaticType.ARRAY,
    }
)
# Adding a small constant to an INTEGER skips the overflow check, so larger literals are typed ANY.
_MAX_INTEGER_LITERAL: Final = 2**62


def _join_types(first: StaticType, second: StaticType) -> StaticType:
    if first is second or second is StaticType.NONE:
        return first
    if first is StaticType.NONE:
        return second
    return StaticType.INTEGER if first in INTEGER_TYPES and second in INTEGER_TYPES else StaticType.ANY


class TypeInference:
    """Flow-insensitive inference: a variable's type is the join of all values assigned to it."""

    def __init__(self, routine: Routine, symbols: SymbolTable) -> None:
        self._symbols = symbols
        self._type_cache: dict[Expression, StaticType] = {}
        self._variables: dict[object, StaticType] = {}
        self._assignments: list[tuple[Variable, Expression]] = []
        # The `Для` loops whose body does not assign the counter, and the counter's reads in those bodies.
        self._fixed_counter_loops: set[Loop] = set()
        self._loop_by_counter: dict[object, Loop] = {}
        self._counter_reads: dict[Expression, Loop] = {}
        # Variables that are indexed inside a loop. Generated code caches their element list in a view slot.
        self.view_variables: set[object] = set()
        self._counters: set[Variable] = set()
        self._loop_depth = 0
        if routine.has_labels:
            return
        for variable in routine.variables.values():
            is_assigned_externally = variable.boxed or variable in routine.parameters
            self._variables[variable] = StaticType.ANY if is_assigned_externally else StaticType.NONE
        self._visit_block(routine.body, set())
        self.view_variables -= self._counters
        while self._widen_types():
            self._type_cache.clear()

    def get_type(self, node: Expression) -> StaticType:
        static_type = self._type_cache.get(node)
        if static_type is None:
            static_type = self._type_cache[node] = self._infer_type(node)
        return static_type

    def is_range_loop(self, loop: Loop) -> bool:
        return loop in self._fixed_counter_loops and self.get_type(loop.operands[0]) in INTEGER_TYPES

    def _widen_types(self) -> bool:
        """Join every assignment into its variable's type. Return True if any type changed."""
        before = dict(self._variables)
        for variable, value in self._assignments:
            self._variables[variable] = _join_types(self._variables[variable], self.get_type(value))
        for variable in self._counters:
            if self._variables[variable] not in (StaticType.NONE, *INTEGER_TYPES):
                self._variables[variable] = StaticType.ANY
        return before != self._variables

    def _get_local(self, node: Expression | None) -> Variable | None:
        symbol = self._symbols.get(node) if isinstance(node, Name) else None
        return symbol if isinstance(symbol, Variable) and not symbol.boxed else None

    def _visit_block(self, block: Block, assigned: set[Variable]) -> set[Variable] | None:
        """Return the definitely assigned variables after `block`, or None if its end is unreachable."""
        assigned, reached = set(assigned), True
        for statement in block:
            after = self._visit_statement(statement, assigned)
            reached = reached and after is not None
            assigned = after or assigned
        return assigned if reached else None

    def _visit_statement(self, statement: Statement, assigned: set[Variable]) -> set[Variable] | None:
        target = statement.target if isinstance(statement, Assign) else None
        self._loop_depth += isinstance(statement, Loop)
        for node in walk_expressions(*statement.get_expressions()):
            if isinstance(node, Index) and self._loop_depth and (indexed := self._get_local(node.target)):
                self.view_variables.add(indexed)
            elif node is not target and (variable := self._get_local(node)):
                if variable in self._loop_by_counter:
                    self._counter_reads[node] = self._loop_by_counter[variable]
                elif variable not in assigned:
                    self._variables[variable] = StaticType.ANY
        match statement:
            case Assign(value=value) if variable := self._get_local(target):
                self._assignments.append((variable, value))
                assigned.add(variable)
            case If() | Try():
                ends = [self._visit_block(block, assigned) for block in statement.get_blocks()]
                reached = [end for end in ends if end is not None]
                return set.intersection(*reached) if reached else None
            case Loop():
                self._visit_loop(statement, assigned)
                self._loop_depth -= 1
            case SimpleStatement(action="return" | "raise" | "break" | "continue"):
                return None
        return assigned

    def _visit_loop(self, loop: Loop, assigned: set[Variable]) -> None:
        variable = self._get_local(loop.variable)
        if variable is None:
            self._visit_block(loop.body, assigned)
        elif len(loop.operands) == 1:
            self._variables[variable] = StaticType.ANY
            self._visit_block(loop.body, assigned)
        else:
            self._assignments.append((variable, loop.operands[0]))
            self._counters.add(variable)
            assigned.add(variable)
            if not any(self._is_assignment_to(inner, variable) for inner in walk_statements(loop.body)):
                self._fixed_counter_loops.add(loop)
                self._loop_by_counter[variable] = loop
            self._visit_block(loop.body, assigned)
            self._loop_by_counter.pop(variable, None)

    def _is_assignment_to(self, statement: Statement, variable: Variable) -> bool:
        if isinstance(statement, Loop):
            return self._get_local(statement.variable) is variable
        return isinstance(statement, Assign) and self._get_local(statement.target) is variable

    def _infer_type(self, node: Expression) -> StaticType:
        match node:
            case Name():
                if loop := self._counter_reads.get(node):
                    first = self.get_type(loop.operands[0])
                    return first if first in INTEGER_TYPES or first is StaticType.NONE else StaticType.ANY
                return self._variables.get(self._symbols[node], StaticType.ANY)
            case Literal(value=value) if type(value) is int:
                if abs(value) > _MAX_INTEGER_LITERAL:
                    return StaticType.ANY
                return StaticType.NATURAL if value >= 0 else StaticType.INTEGER
            case Literal(value=value):
                return _TYPE_BY_CLASS.get(type(value), StaticType.ANY)
            case Operation(operator=operator, operands=operands):
                return _infer_operation_type(operator, [self.get_type(operand) for operand in operands])
            case Call() if isinstance(callee := self._symbols[node], Declaration):
                return _TYPE_BY_CLASS.get(callee.signature.returns, StaticType.ANY)
            case MethodCall(arguments=()) if not isinstance(self._symbols.get(node.target), ModuleSymbol):
                if node.name.value in COUNT_METHODS:
                    return StaticType.NATURAL
                return StaticType.INTEGER if node.name.value in BOUND_METHODS else StaticType.ANY
            case New(name=name) if name and name.value in _ARRAY_NAMES:
                return StaticType.ARRAY
        return StaticType.ANY


def _infer_operation_type(operator: str, operands: list[StaticType]) -> StaticType:
    if operator == "?":
        return _join_types(operands[1], operands[2])
    if operator not in "+-*/%":
        return StaticType.BOOLEAN
    if operator == "+" and len(operands) == 2 and operands[0] is StaticType.STRING:
        return StaticType.STRING
    if StaticType.NONE in operands:
        return StaticType.NONE
    if operator == "/" or not INTEGER_TYPES.issuperset(operands):
        return StaticType.ANY
    if operator == "%":
        return operands[0]
    return StaticType.INTEGER if operator == "-" or StaticType.INTEGER in operands else StaticType.NATURAL

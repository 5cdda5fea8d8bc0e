"""Generates code for statements, blocks and routines, including step accounting.

Each statement and each loop iteration costs one step. A block is charged for all its statements on entry, and
a jump out of it refunds the skipped ones.
"""

import ast
from dataclasses import dataclass, field
from typing import Any, Final

from assay.bsl.compiler.binder import BODY_SLOT
from assay.bsl.compiler.effects import find_assigned_variables, is_leaf_loop, may_change_collections
from assay.bsl.compiler.expressions import ExpressionEmitter
from assay.bsl.compiler.symbols import Routine, Scope, SymbolTable, Variable
from assay.bsl.syntax.nodes import (
    Assign,
    Block,
    Expression,
    Goto,
    If,
    Label,
    Literal,
    Loop,
    Name,
    Operation,
    SimpleStatement,
    Statement,
    Try,
)

_CHARGE: Final = "session.remaining_steps -= STEPS"
_BUDGET_CHECK: Final = "if session.remaining_steps < 0:\n raise session.create_step_limit_error()"

_ROUTINE: Final = """
def routine():
    session.remaining_steps -= STEPS
    if session.remaining_steps < 0 or depth > max_depth:
        raise create_limit_error()
    PROLOGUE
    BODY
"""
_TRY: Final = """
try:
    BODY
except CatchableErrors as error:
    enter_handler(error)
    try:
        HANDLER
    finally:
        session.handled_errors.pop()
"""
# A leaf loop is charged for all its iterations at once, when it ends.
_LEAF_RANGE_FOR: Final = """
SET_RANGE = create_loop_range(FIRST, LAST, STEPS)
try:
    for SET_COUNTER in RANGE:
        BODY
    else:
        SET_COUNTER = RANGE.stop
        session.remaining_steps += STEPS
finally:
    session.remaining_steps -= (COUNTER - RANGE.start + 1) * STEPS
"""
_RANGE_FOR: Final = """
SET_RANGE = create_loop_range(FIRST, LAST, 0)
for SET_COUNTER in RANGE:
    BODY
else:
    SET_COUNTER = RANGE.stop
"""
# `Пока` is charged in batches of 240 iterations. 240 has many divisors, so a loop with a short cycle ends
# consecutive batches in the same state.
_WHILE: Final = """
SET_ITERATIONS = 0
SET_STATE = None
try:
    while TEST:
        SET_ITERATIONS += 1
        if ITERATIONS == 240:
            SET_ITERATIONS = 0
            SET_STATE = charge_loop_batch(240 * STEPS, PREVIOUS_STATE, STATE)
        CHECK
        BODY
finally:
    session.remaining_steps -= ITERATIONS * STEPS
"""
_GENERIC_FOR: Final = """
START
SET_LAST = LAST_VALUE
SET_STARTED = False
while True:
    if STARTED:
        ADVANCE
    SET_STARTED = True
    if not is_within_bound(COUNTER, LAST):
        break
    BODY
"""
_LABELLED_BLOCK: Final = """
SET_SEGMENT = 0
SET_EXIT = None
while True:
    try:
        SEGMENTS
        break
    except Jump as jump:
        SET_SEGMENT = jump.get_segment_index(LABELS)
"""


@dataclass(slots=True)
class _OpenBlock:
    # The number of statements that are already charged but not yet executed.
    prepaid_steps: int = 0
    is_loop_body: bool = False
    # A block with labels runs inside a generated loop. `exit_slot` is the variable that propagates `Прервать`
    # or `Продолжить` out of that loop, and `exits` lists which of the two occur.
    exit_slot: str = ""
    exits: set[str] = field(default_factory=set)


class RoutineEmitter(ExpressionEmitter):
    def __init__(
        self, routine: Routine, scope: Scope, symbols: SymbolTable, constants: dict[str, Any]
    ) -> None:
        super().__init__(routine, scope, symbols, constants)
        self._open_blocks: list[_OpenBlock] = []

    def emit_function(self) -> ast.FunctionDef:
        """Return a Python function of the call depth and the parameters.

        The function for a module body returns the body's variables.
        """
        routine = self.routine
        self.line = line = routine.body[0].token.line if routine.body else 1
        prologue = [
            node for variable in routine.variables.values() for node in self._emit_initializer(variable)
        ]
        body = self._emit_block(routine.body)
        self.line = line
        if routine.slot == BODY_SLOT:
            body += self.emit_stmts(
                "return [VALUES]",
                VALUES=[self.emit_load(variable.slot) for variable in routine.variables.values()],
            )
        steps = self._emit_step_count(routine.body)
        (function,) = self.emit_stmts(_ROUTINE, STEPS=steps, PROLOGUE=prologue, BODY=body)
        assert isinstance(function, ast.FunctionDef)
        names = ["depth", *(parameter.slot for parameter in routine.parameters)]
        function.name = routine.slot
        function.args = ast.arguments(args=[ast.arg(name, lineno=line, col_offset=0) for name in names])
        return function

    def _emit_initializer(self, variable: Variable) -> list[ast.stmt]:
        if variable not in self.routine.parameters:
            snippet = "SET = Cell()" if variable.boxed else "SET = None"
        else:
            snippet = "SET = Cell(V)" if variable.boxed and not variable.by_reference else ""
        start = self.emit_stmts(snippet, SET=self.emit_store(variable.slot), V=self.emit_load(variable.slot))
        return start + self.emit_view_update(variable)

    def _emit_step_count(self, block: Block, extra: int = 0) -> ast.expr:
        """Return the entry cost of `block`, plus `extra`. A block with labels is charged per segment."""
        labelled = any(isinstance(statement, Label) for statement in block)
        return self.emit_constant(extra + (0 if labelled else len(block)))

    def _emit_charged_block(self, block: Block) -> list[ast.stmt]:
        if not block:
            return self.emit_stmts("pass")
        return self.emit_stmts(_CHARGE, STEPS=self._emit_step_count(block)) + self._emit_block(block)

    def _emit_iteration(self, loop: Loop) -> list[ast.stmt]:
        charge = self.emit_stmts(f"{_CHARGE}\n{_BUDGET_CHECK}", STEPS=self._emit_step_count(loop.body, 1))
        return charge + self._emit_block(loop.body, is_loop_body=True)

    def _emit_block(self, block: Block, *, is_loop_body: bool = False) -> list[ast.stmt]:
        line = self.line
        self._open_blocks.append(_OpenBlock(is_loop_body=is_loop_body))
        if any(isinstance(statement, Label) for statement in block):
            code = self._emit_labelled_block(block)
        else:
            code = self._emit_sequence(block)
        self._open_blocks.pop()
        self.line = line
        return code or self.emit_stmts("pass")

    def _emit_sequence(self, statements: Block) -> list[ast.stmt]:
        code: list[ast.stmt] = []
        for position, statement in enumerate(statements, 1):
            self._open_blocks[-1].prepaid_steps = len(statements) - position
            temporary_count, self.line = self.temporary_count, statement.token.line
            code += self._emit_statement(statement)
            self.temporary_count = temporary_count
        return code

    def _emit_labelled_block(self, block: Block) -> list[ast.stmt]:
        segment, state = self.allocate_temporary(), self._open_blocks[-1]
        state.exit_slot = exit_slot = self.allocate_temporary()
        starts = [0, *(index for index, statement in enumerate(block) if isinstance(statement, Label))]
        segments = []
        for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(block)], strict=True)):
            body = self.emit_stmts(f"{_CHARGE}\n{_BUDGET_CHECK}", STEPS=self.emit_constant(end - start))
            body += self._emit_sequence(block[start:end])
            segments += self.emit_stmts(
                "if SEGMENT <= N:\n BODY",
                SEGMENT=self.emit_load(segment),
                N=self.emit_constant(number),
                BODY=body,
            )
        labels = self.emit_constant(
            {block[start].token.value: number for number, start in enumerate(starts[1:], 1)}
        )
        code = self.emit_stmts(
            _LABELLED_BLOCK,
            SET_SEGMENT=self.emit_store(segment),
            SET_EXIT=self.emit_store(exit_slot),
            SEGMENTS=segments,
            LABELS=labels,
        )
        state.exit_slot = ""
        for action in sorted(state.exits):
            snippet = f"if EXIT == {action!r}:\n LEAVE"
            code += self.emit_stmts(
                snippet, EXIT=self.emit_load(exit_slot), LEAVE=self._emit_loop_exit(action)
            )
        return code

    def _emit_loop_exit(self, action: str) -> list[ast.stmt]:
        for block in reversed(self._open_blocks):
            if block.exit_slot:
                block.exits.add(action)
                return self.emit_stmts(f"EXIT = {action!r}\nbreak", EXIT=self.emit_store(block.exit_slot))
            if block.is_loop_body:
                break
        return self.emit_stmts(action)

    def _emit_refund(self, *, whole_routine: bool) -> list[ast.stmt]:
        skipped = 0
        for block in reversed(self._open_blocks):
            skipped += block.prepaid_steps
            if block.is_loop_body and not whole_routine:
                break
        if not skipped:
            return []
        return self.emit_stmts("session.remaining_steps += STEPS", STEPS=self.emit_constant(skipped))

    def _emit_statement(self, statement: Statement) -> list[ast.stmt]:
        match statement:
            case Assign(target=target):
                return self.emit_assignment(target, statement.value)
            case If():
                test = self.emit_condition(statement.condition)
                body = self._emit_charged_block(statement.body)
                else_body = self._emit_charged_block(statement.else_body) if statement.else_body else []
                return self.emit_stmts(
                    "if TEST:\n BODY\nelse:\n ELSE_BODY", TEST=test, BODY=body, ELSE_BODY=else_body
                )
            case SimpleStatement():
                return self._emit_simple_statement(statement)
            case Loop(variable=None, operands=(condition,)):
                return self._emit_while(statement, condition)
            case Loop(variable=Name() as variable, operands=(collection,)):
                return self._emit_for_each(statement, variable, collection)
            case Loop(variable=Name() as variable):
                return self._emit_for(statement, variable)
            case Try():
                body = self._emit_charged_block(statement.body)
                return self.emit_stmts(_TRY, BODY=body, HANDLER=self._emit_charged_block(statement.handler))
            case Goto():
                return self.emit_stmts("raise Jump(LABEL)", LABEL=self.emit_constant(statement.token.value))
        return []

    def _emit_simple_statement(self, statement: SimpleStatement) -> list[ast.stmt]:
        match statement.action, statement.operands:
            case "call", (call,):
                return self.emit_call_statement(call)
            case "return", operands:
                result = self.emit_value(operands[0] if operands else Literal(None))
                return self._emit_refund(whole_routine=True) + self.emit_stmts("return VALUE", VALUE=result)
            case (("break" | "continue") as action, _):
                return self._emit_refund(whole_routine=False) + self._emit_loop_exit(action)
            case "raise", (text,):
                return self.emit_stmts("raise create_raised_error(VALUE)", VALUE=self.emit_value(text))
            case "raise", _:
                return self.emit_stmts("raise session.handled_errors[-1]")
            case "execute", (text,):
                return self.emit_stmts("_ = RUN", RUN=self.emit_fragment(text, is_expression=False))
        return self.emit_stmts("raise_unsupported(NAME)", NAME=self.emit_constant(statement.token.text))

    def _emit_for_each(self, loop: Loop, variable: Name, collection: Expression) -> list[ast.stmt]:
        is_guarded = self.scope.dialect.guards_iteration and may_change_collections(loop)
        item, source, outer = self.allocate_temporary(), self.emit_value(collection), self.in_foreach
        self.in_foreach |= is_guarded
        body = self.emit_write(variable, self.emit_load(item)) + self._emit_iteration(loop)
        self.in_foreach = outer
        iterator_factory = "create_guarded_iterator" if is_guarded else "create_iterator"
        snippet = f"for ITEM in {iterator_factory}(SOURCE):\n BODY"
        return self.emit_stmts(snippet, ITEM=self.emit_store(item), SOURCE=source, BODY=body)

    def _emit_for(self, loop: Loop, variable: Name) -> list[ast.stmt]:
        counter = self.symbols[variable]
        if isinstance(counter, Variable) and self.types.is_range_loop(loop):
            return self._emit_range_for(loop, variable, counter)
        first, last = loop.operands
        limit, started = self.allocate_temporary(), self.allocate_temporary()
        return self.emit_stmts(
            _GENERIC_FOR,
            START=self.emit_write(variable, self.emit_value(first)),
            SET_LAST=self.emit_store(limit),
            LAST_VALUE=self.emit_value(last),
            LAST=self.emit_load(limit),
            SET_STARTED=self.emit_store(started),
            STARTED=self.emit_load(started),
            ADVANCE=self.emit_write(
                variable, self.emit_value(Operation("+", (Operation("+", (variable,)), Literal(1))))
            ),
            COUNTER=self.emit_value(variable),
            BODY=self._emit_iteration(loop),
        )

    def _emit_range_for(self, loop: Loop, variable: Name, counter: Variable) -> list[ast.stmt]:
        first, last = loop.operands
        range_slot, is_leaf = self.allocate_temporary(), self._is_leaf_loop(loop)
        # The upper bound may read the counter, so the counter is initialized first.
        start = self.emit_write(variable, self.emit_value(first))
        return start + self.emit_stmts(
            _LEAF_RANGE_FOR if is_leaf else _RANGE_FOR,
            FIRST=self.emit_load(counter.slot),
            LAST=self.emit_value(last),
            STEPS=self._emit_step_count(loop.body, 1),
            SET_RANGE=self.emit_store(range_slot),
            RANGE=self.emit_load(range_slot),
            SET_COUNTER=self.emit_store(counter.slot),
            COUNTER=self.emit_load(counter.slot),
            BODY=self._emit_block(loop.body, is_loop_body=True) if is_leaf else self._emit_iteration(loop),
        )

    def _emit_while(self, loop: Loop, condition: Expression) -> list[ast.stmt]:
        assigned = find_assigned_variables(loop, self.symbols)
        iterations, state = self.allocate_temporary(), self.allocate_temporary()
        return self.emit_stmts(
            _WHILE,
            SET_ITERATIONS=self.emit_store(iterations),
            ITERATIONS=self.emit_load(iterations),
            SET_STATE=self.emit_store(state),
            PREVIOUS_STATE=self.emit_load(state),
            STATE=self.emit_expr(
                "None" if assigned is None else "[V]", V=[*map(self.emit_value, assigned or ())]
            ),
            STEPS=self._emit_step_count(loop.body, 1),
            TEST=self.emit_condition(condition),
            CHECK=[] if self._is_leaf_loop(loop) else self.emit_stmts(_BUDGET_CHECK),
            BODY=self._emit_block(loop.body, is_loop_body=True),
        )

    def _is_leaf_loop(self, loop: Loop) -> bool:
        return not self.routine.dynamic and is_leaf_loop(loop, self.symbols)

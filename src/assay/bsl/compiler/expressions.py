"""Generates code for names, members, elements and calls."""

import ast
from collections.abc import Sequence
from typing import Final

from assay.bsl.compiler.boxing import (
    calls_mutating_routine,
    get_out_indexes,
    is_shared_lvalue,
    needs_preevaluation,
)
from assay.bsl.compiler.emitter import CachedOperand
from assay.bsl.compiler.inference import BOUND_METHODS, INTEGER_TYPES, StaticType
from assay.bsl.compiler.linking import ConstructorLink, FunctionLink, GlobalLink, MethodLink, PropertyLink
from assay.bsl.compiler.operations import OperationEmitter
from assay.bsl.compiler.symbols import ImplicitMember, ModuleSymbol, Routine, UnsupportedSymbol, Variable
from assay.bsl.runtime.declarations import Declaration
from assay.bsl.runtime.dispatch import SKIPPED
from assay.bsl.syntax.nodes import (
    Call,
    Expression,
    Index,
    Literal,
    LValue,
    Member,
    MethodCall,
    Name,
    New,
    Operation,
    get_children,
    walk_expressions,
)

_ADD_METHODS: Final = frozenset({"добавить", "add"})


def get_view_slot(variable: Variable) -> str:
    return f"{variable.slot}_view"


class ExpressionEmitter(OperationEmitter):
    def emit_value(self, node: Expression) -> ast.expr:
        if node in self.preevaluated:
            return self.preevaluated[node][0]
        if evaluations := self._preevaluate_operands(node):
            return self.emit_expr(
                "(EVALUATIONS, RESULT)[-1]", EVALUATIONS=evaluations, RESULT=self._emit_node(node)
            )
        return self._emit_node(node)

    def _preevaluate_operands(self, node: Expression) -> list[ast.expr]:
        """Return code that evaluates the operands of `node` into temporaries, if the order matters.

        Both real engines evaluate all operands of an operator or a call before they read any lvalue.
        """
        if not self.scope.has_mutating_methods or (
            isinstance(node, Operation) and node.operator in ("and", "or", "?")
        ):
            return []
        operands = get_children(node)
        if not needs_preevaluation(operands[isinstance(node, Index | MethodCall) :], self.symbols):
            return []
        evaluations = []
        for operand in filter(None, operands):
            name = self.allocate_temporary()
            temporary = self.emit_load(name)
            if is_shared_lvalue(operand, self.symbols) and operand is not getattr(node, "target", None):
                code = self._emit_ref(operand)
                self.preevaluated[operand] = self.emit_expr("BOX.value", BOX=temporary), temporary
            else:
                code = self.emit_value(operand)
                self.preevaluated[operand] = temporary, None
            evaluations.append(self.emit_expr("(T := CODE)", T=self.emit_store(name), CODE=code))
        return evaluations

    def _expand_implicit(self, node: Expression) -> Expression:
        symbol = self.symbols.get(node)
        return symbol.node if isinstance(symbol, ImplicitMember) else node

    def _emit_node(self, node: Expression) -> ast.expr:
        node = self._expand_implicit(node)
        match node:
            case Name():
                return self._emit_name(node)
            case Literal():
                return self.emit_constant(node.value)
            case Operation():
                return self.emit_operation(node)
            case Index():
                container, index = self._emit_subscript(node)
                return self.emit_expr("CONTAINER[INDEX]", CONTAINER=container, INDEX=index)
            case Member():
                site = PropertyLink(node.name.text)
                return self._emit_dispatch(site, self.cache_operand(self.emit_value(node.target)), [])
            case MethodCall():
                return self._emit_method_result(node)
            case Call():
                return self._emit_call(node)
            case New():
                return self._emit_new(node)

    def emit_call_statement(self, node: Expression) -> list[ast.stmt]:
        node = self._expand_implicit(node)
        if not isinstance(node, MethodCall):
            return self.emit_stmts("_ = CALL", CALL=self.emit_value(node))
        evaluations = self._preevaluate_operands(node)
        target = self.cache_operand(self.emit_value(node.target))
        arguments = self._emit_arguments(node)
        if evaluations:
            call = self._emit_method_call(node, target, arguments, as_function=False)
            return self.emit_stmts("_ = (EVALUATIONS, CALL)", EVALUATIONS=evaluations, CALL=call)
        if node.name.value not in _ADD_METHODS or len(arguments) != 1 or get_out_indexes(node, self.symbols):
            return self.emit_stmts(
                "_ = CALL", CALL=self._emit_method_call(node, target, arguments, as_function=False)
            )
        if self.types.get_type(node.target) is StaticType.ARRAY:
            return self.emit_stmts("A.items.append(VALUE)", A=target.evaluate, VALUE=arguments)
        return self.emit_stmts(
            "if type(FIRST) is Array:\n A.items.append(VALUE)\nelse:\n _ = CALL",
            FIRST=target.evaluate,
            A=target.reuse,
            VALUE=arguments,
            CALL=self._emit_method_call(
                node, CachedOperand(target.reuse, target.reuse), arguments, as_function=False
            ),
        )

    def emit_assignment(self, lvalue: LValue, source: Expression) -> list[ast.stmt]:
        """Emit an assignment. BSL evaluates the left side first and Python the right side.

        If either side has side effects, the left side is evaluated into temporaries first.
        """
        code = []
        if isinstance(lvalue, Index) and (
            any(isinstance(node, Call | MethodCall) for node in walk_expressions(lvalue))
            or calls_mutating_routine([source], self.symbols)
        ):
            for part in (lvalue.target, lvalue.index):
                if not isinstance(part, Name | Literal) or is_shared_lvalue(part, self.symbols):
                    name = self.allocate_temporary()
                    code += self.emit_stmts("T = CODE", T=self.emit_store(name), CODE=self.emit_value(part))
                    self.preevaluated[part] = self.emit_load(name), None
        return code + self.emit_write(lvalue, self.emit_value(source))

    def emit_write(self, lvalue: LValue, value: ast.expr) -> list[ast.stmt]:
        if isinstance(lvalue, Index) and self.in_foreach:
            evaluate, reuse = self.cache_operand(self.emit_value(lvalue.target))
            snippet = "(A if isinstance(FIRST, BslObject) else not_indexable)[INDEX] = VALUE"
            return self.emit_stmts(
                snippet, FIRST=evaluate, A=reuse, INDEX=self.emit_value(lvalue.index), VALUE=value
            )
        if isinstance(lvalue, Index):
            container, index = self._emit_subscript(lvalue)
            return self.emit_stmts("CONTAINER[INDEX] = VALUE", CONTAINER=container, INDEX=index, VALUE=value)
        if isinstance(member := self._expand_implicit(lvalue), Member):
            site = PropertyLink(member.name.text, is_assignment=True)
            return self.emit_stmts(
                "_ = CALL",
                CALL=self._emit_dispatch(site, self.cache_operand(self.emit_value(member.target)), [value]),
            )
        assert isinstance(lvalue, Name)
        variable = self.symbols[lvalue]
        if not isinstance(variable, Variable):
            return self.emit_stmts(
                "raise_read_only(NAME, VALUE)", NAME=self.emit_constant(lvalue.token.text), VALUE=value
            )
        if variable.boxed:
            return self.emit_stmts("BOX.value = VALUE", BOX=self.emit_load(variable.slot), VALUE=value)
        store = self.emit_stmts("V = VALUE", V=self.emit_store(variable.slot), VALUE=value)
        return store + self.emit_view_update(variable)

    def emit_view_update(self, variable: Variable) -> list[ast.stmt]:
        if variable not in self.types.view_variables:
            return []
        return self.emit_stmts(
            "V = VIEW",
            V=self.emit_store(get_view_slot(variable)),
            VIEW=self._emit_view(self.emit_load(variable.slot)),
        )

    def emit_fragment(self, text: Expression, *, is_expression: bool) -> ast.expr:
        variables = self.routine.variables
        return self.emit_expr(
            "module.run_fragment(TEXT, IS_EXPRESSION, NAMES, depth, BOXES)",
            TEXT=self.emit_value(text),
            IS_EXPRESSION=self.emit_constant(is_expression),
            NAMES=self.emit_constant(tuple(variables)),
            BOXES=[self.emit_load(variable.slot) for variable in variables.values()],
        )

    def _emit_name(self, node: Name) -> ast.expr:
        symbol = self.symbols[node]
        if isinstance(symbol, Variable):
            slot = self.emit_load(symbol.slot)
            return self.emit_expr("BOX.value", BOX=slot) if symbol.boxed else slot
        if isinstance(symbol, Declaration):
            return self.emit_expr("GETTER()", GETTER=self.emit_constant(GlobalLink(node.token.value)))
        if isinstance(symbol, ModuleSymbol):
            if not symbol.name:
                return self.emit_expr("this")
            return self.emit_expr("find_module(NAME)", NAME=self.emit_constant(symbol.name))
        return self.emit_expr("raise_unsupported(NAME)", NAME=self.emit_constant(node.token.text))

    def _emit_view(self, code: ast.expr) -> ast.expr:
        """Return code for the object to subscript: an array's list, a `BslObject`, or `not_indexable`."""
        evaluate, reuse = self.cache_operand(code)
        snippet = "A.items if type(FIRST) is Array else A if isinstance(A, BslObject) else not_indexable"
        return self.emit_expr(snippet, FIRST=evaluate, A=reuse)

    def _emit_subscript(self, node: Index) -> tuple[ast.expr, ast.expr]:
        variable = self.symbols.get(node.target)
        if isinstance(variable, Variable) and variable in self.types.view_variables:
            view = self.emit_load(get_view_slot(variable))
        else:
            view = self._emit_view(self.emit_value(node.target))
        index, index_type = self.emit_value(node.index), self.types.get_type(node.index)
        if index_type is StaticType.NATURAL:
            return view, index
        # A Python list accepts negative and boolean indexes, so `Array` must handle those.
        cached_view, cached_index = self.cache_operand(view), self.cache_operand(index)
        test = "INDEX >= 0" if index_type in INTEGER_TYPES else "type(INDEX) is int and I >= 0"
        test = test if cached_view.evaluate is cached_view.reuse else f"VIEW is not None and {test}"
        snippet = f"V if {test} or type(V) is not list else Array(V)"
        container = self.emit_expr(
            snippet,
            VIEW=cached_view.evaluate,
            V=cached_view.reuse,
            INDEX=cached_index.evaluate,
            I=cached_index.reuse,
        )
        return container, cached_index.reuse

    def _emit_dispatch(
        self, site: PropertyLink | MethodLink, target: CachedOperand, arguments: list[ast.expr]
    ) -> ast.expr:
        snippet = "SITE[type(FIRST)](A, ARGUMENTS)"
        return self.emit_expr(
            snippet, SITE=self.emit_constant(site), FIRST=target.evaluate, A=target.reuse, ARGUMENTS=arguments
        )

    def _emit_method_call(
        self, node: MethodCall, target: CachedOperand, arguments: list[ast.expr], *, as_function: bool
    ) -> ast.expr:
        irregular = None in node.arguments or bool(get_out_indexes(node, self.symbols))
        site = MethodLink(node.name.text, len(arguments), as_function, irregular)
        return self._emit_dispatch(site, target, arguments)

    def _emit_method_result(self, node: MethodCall) -> ast.expr:
        target = self.cache_operand(self.emit_value(node.target))
        if self.types.get_type(node) not in INTEGER_TYPES:
            return self._emit_method_call(node, target, self._emit_arguments(node), as_function=True)
        size = "len(A.items) - 1" if node.name.value in BOUND_METHODS else "len(A.items)"
        if self.types.get_type(node.target) is StaticType.ARRAY:
            return self.emit_expr(size, A=target.evaluate)
        call = self._emit_method_call(node, CachedOperand(target.reuse, target.reuse), [], as_function=True)
        snippet = f"{size} if type(FIRST) is Array else check_count(CALL)"
        return self.emit_expr(snippet, FIRST=target.evaluate, A=target.reuse, CALL=call)

    def _emit_arguments(self, call: Call | MethodCall | New) -> list[ast.expr]:
        out_indexes: Sequence[int] = () if isinstance(call, New) else get_out_indexes(call, self.symbols)
        arguments = []
        for index, argument in enumerate(call.arguments):
            if argument is None:
                arguments.append(self.emit_constant(SKIPPED))
            elif index in out_indexes:
                arguments.append(self._emit_ref_argument(argument))
            else:
                arguments.append(self.emit_value(argument))
        return arguments

    def _emit_ref_argument(self, node: Expression) -> ast.expr:
        if not is_shared_lvalue(node, self.symbols):
            return self.emit_expr("Cell(A)", A=self.emit_value(node))
        ref = self.preevaluated.get(node, (None, None))[1] or self._emit_ref(node)
        # An invalid index or name must fail at the call, not when the callee first reads the parameter.
        return ref if isinstance(node, Name) else self.emit_expr("check_readable(REF)", REF=ref)

    def _emit_ref(self, node: Expression) -> ast.expr:
        node = self._expand_implicit(node)
        variable = self.symbols.get(node)
        if isinstance(variable, Variable) and variable.boxed:
            return self.emit_load(variable.slot)
        if isinstance(node, Index):
            return self.emit_expr(
                "ElementRef(A, INDEX)", A=self.emit_value(node.target), INDEX=self.emit_value(node.index)
            )
        if isinstance(node, Member):
            return self.emit_expr(
                "MemberRef(A, NAME)", A=self.emit_value(node.target), NAME=self.emit_constant(node.name.text)
            )
        if isinstance(node, Operation) and node.operator == "?":
            test = self.emit_condition(node.operands[0])
            if_true, if_false = map(self._emit_ref, node.operands[1:])
            return self.emit_expr("A if TEST else B", TEST=test, A=if_true, B=if_false)
        return self.emit_expr("Cell(A)", A=self.emit_value(node))

    def _emit_call(self, node: Call) -> ast.expr:
        callee = self.symbols[node]
        if isinstance(callee, Routine):
            return self._emit_routine_call(node, callee)
        if isinstance(callee, Declaration):
            return self._emit_library_call(node, callee)
        if isinstance(callee, UnsupportedSymbol):
            snippet = "raise_unsupported(NAME, ARGUMENTS)"
            return self.emit_expr(
                snippet, NAME=self.emit_constant(callee.name), ARGUMENTS=self._emit_arguments(node)
            )
        return self.emit_fragment(node.arguments[0] or Literal(None), is_expression=True)

    def _emit_routine_call(self, node: Call, callee: Routine) -> ast.expr:
        arguments = []
        for index, parameter in enumerate(callee.parameters):
            argument = node.arguments[index] if index < len(node.arguments) else None
            argument = argument or parameter.default or Literal(None)
            needs_ref = parameter.by_reference and parameter.boxed
            arguments.append(self._emit_ref_argument(argument) if needs_ref else self.emit_value(argument))
        method = self.emit_load(callee.slot)
        return self.emit_expr("METHOD(depth + 1, ARGUMENTS)", METHOD=method, ARGUMENTS=arguments)

    def _emit_library_call(self, node: Call, callee: Declaration) -> ast.expr:
        match callee.name, node.arguments:
            case "Цел", [Operation("/", operands)] if not needs_preevaluation(operands, self.symbols):
                dividend, divisor = map(self.emit_value, operands)
                return self.emit_expr("divide_and_truncate(A, B)", A=dividend, B=divisor)
        function = self.emit_constant(
            FunctionLink(node.name.value, len(node.arguments), None in node.arguments)
        )
        return self.emit_expr("CALL(ARGUMENTS)", CALL=function, ARGUMENTS=self._emit_arguments(node))

    def _emit_new(self, node: New) -> ast.expr:
        if node.name is None:
            return self.emit_expr("create_object(ARGUMENTS)", ARGUMENTS=self._emit_arguments(node))
        if self.types.get_type(node) is StaticType.ARRAY and not node.arguments:
            return self.emit_expr("Array([])")
        create = ConstructorLink(node.name.text, len(node.arguments), None in node.arguments)
        return self.emit_expr(
            "CREATE(ARGUMENTS)", CREATE=self.emit_constant(create), ARGUMENTS=self._emit_arguments(node)
        )

"""Resolves names to symbols, and reports the names and calls that the real compiler rejects."""

from typing import Final

from assay.bsl import catalogue
from assay.bsl.compiler.symbols import (
    EvalFunction,
    ImplicitMember,
    ModuleSymbol,
    OutParameters,
    Routine,
    Scope,
    Symbol,
    SymbolTable,
    UnsupportedSymbol,
    Variable,
)
from assay.bsl.errors import Diagnostic
from assay.bsl.runtime import messages
from assay.bsl.runtime.declarations import Declaration
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import PRIMITIVE_TYPES
from assay.bsl.syntax import diagnostics
from assay.bsl.syntax.nodes import (
    Assign,
    Block,
    Call,
    Expression,
    Goto,
    InvalidStatement,
    Label,
    Loop,
    Member,
    Method,
    MethodCall,
    Module,
    Name,
    New,
    SimpleStatement,
    Statement,
    get_children,
)
from assay.bsl.syntax.tokens import AWAIT, NAME, Token

BODY_SLOT: Final = "body"
_ERROR_INFO: Final = frozenset({"информацияобошибке", "errorinfo"})
_EVALUATE: Final = frozenset({"вычислить", "eval"})


class Binder:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.symbols: SymbolTable = {}
        self.diagnostics: list[Diagnostic] = []
        self.labels: list[Token] = []
        self._routine = Routine(BODY_SLOT, [])
        # The labels of each enclosing block, and all labels seen so far in the routine.
        self._visible_labels: list[set[str]] = []
        self._labels: set[str] = set()
        # The slots of the routines that have not been completely bound yet.
        self._pending_slots: set[str] = set()

    def bind_module(self, module: Module) -> list[Routine]:
        """Return the routines of `module`: its methods in source order, then its body."""
        scope = self.scope
        for index, name in enumerate(module.variables):
            if name.value in scope.variables:
                self._report_error(name, diagnostics.DUPLICATE_VARIABLE)
            scope.variables[name.value] = Variable(
                f"g{index}", in_module=True, exported=name.value in module.exported_variables, boxed=True
            )
        routines = [self._declare_method(method, f"m{index}") for index, method in enumerate(module.methods)]
        routines.append(Routine(BODY_SLOT, module.body))
        self._pending_slots = {routine.slot for routine in routines}
        for routine in routines:
            self.bind_routine(routine)
            self._pending_slots.discard(routine.slot)
        return routines

    def bind_routine(self, routine: Routine) -> None:
        self._routine = routine
        self._labels = set()
        self._bind_block(routine.body)

    def _report_error(self, token: Token, message: Message) -> None:
        text = message.format_text(self.scope.dialect, token.text)
        self.diagnostics.append(Diagnostic(token.line, token.column, message.kind, text))

    def _declare_method(self, method: Method, slot: str) -> Routine:
        name = method.name
        self._routine = routine = Routine(
            slot, method.body, method.is_function, method.exported, method.has_valid_signature
        )
        if name.kind == NAME:
            library_function = self._find_library_function(name)
            if self.scope.environment.is_project and not _is_intrinsic(library_function):
                # Which global functions exist depends on the version of 1C and the compatibility mode.
                library_function = None
            if _is_intrinsic(library_function):
                self._report_error(name, diagnostics.EXPECTED_NAME)
            elif name.value in self.scope.methods or (
                library_function and not self.scope.dialect.methods_shadow_library
            ):
                self._report_error(name, diagnostics.DUPLICATE_METHOD)
            self.scope.methods.setdefault(name.value, routine)
        for parameter in method.parameters:
            variable = self._declare_variable(parameter.name)
            variable.by_reference, variable.default = not parameter.by_value, parameter.default
            routine.parameters.append(variable)
        for local in method.variables:
            self._declare_variable(local)
        return routine

    def _declare_variable(self, name: Token) -> Variable:
        variables = self._routine.variables
        if name.value in variables:
            self._report_error(name, diagnostics.DUPLICATE_VARIABLE)
        variable = variables[name.value] = Variable(f"v{len(variables)}")
        return variable

    def _bind_block(self, block: Block) -> None:
        self._visible_labels.append(
            {statement.token.value for statement in block if isinstance(statement, Label)}
        )
        for statement in block:
            self._bind_statement(statement)
        self._visible_labels.pop()

    def _bind_statement(self, statement: Statement) -> None:
        token = statement.token
        match statement:
            case Assign(target=Name() as target, value=value) if self.scope.dialect.single_pass:
                self._bind_assignment_target(target)
                self._bind_expression(value)
            case Assign(target=Name() as target, value=value):
                self._bind_expression(value)
                self._bind_assignment_target(target)
            case Loop(variable=Name() as variable, operands=(first, *rest)):
                self._bind_expression(first)
                self._bind_assignment_target(variable)
                for operand in rest:
                    self._bind_expression(operand)
            case SimpleStatement(action="call", operands=(Call() as call,)):
                self._bind_call(call, as_function=False)
            case InvalidStatement(names=names):
                for name in names:
                    if self._resolve_name(name) is None:
                        self._declare_variable(name)
            case Label():
                if token.value in self._labels:
                    self._report_error(token, diagnostics.DUPLICATE_LABEL)
                self._labels.add(token.value)
                self.labels.append(token)
                self._routine.has_labels = True
            case Goto():
                if not any(token.value in labels for labels in self._visible_labels):
                    self._report_error(token, diagnostics.UNREACHABLE_LABEL)
            case _:
                self._routine.dynamic |= token.kind == "execute"
                for expression in statement.get_expressions():
                    self._bind_expression(expression)
        for block in statement.get_blocks():
            self._bind_block(block)

    def _resolve_name(self, name: Token) -> Symbol | None:
        scope, key = self.scope, name.value
        if variable := self._routine.variables.get(key) or scope.variables.get(key):
            return variable
        if key in scope.dialect.self_names:
            return ModuleSymbol()
        if key in scope.environment.owner_properties:
            return ImplicitMember(Member(self._create_receiver(name, ""), name))
        if module_name := scope.environment.modules.get(key):
            return ModuleSymbol(module_name)
        return scope.library.globals.find_entry(key, scope.dialect) or (
            UnsupportedSymbol(name.text) if catalogue.has_global(scope.dialect, key) else None
        )

    def _create_receiver(self, position: Token, module_name: str) -> Name:
        receiver = Name(position)
        self.symbols[receiver] = ModuleSymbol(module_name)
        return receiver

    def _bind_assignment_target(self, name: Name) -> None:
        symbol = self.symbols[name] = self._resolve_name(name.token) or self._declare_variable(name.token)
        if isinstance(symbol, Variable):
            symbol.written = True

    def _bind_expression(self, node: Expression | None) -> None:
        if isinstance(node, Name):
            if symbol := self._resolve_name(node.token):
                self.symbols[node] = symbol
            else:
                self._report_error(node.token, diagnostics.UNKNOWN_VARIABLE)
        elif isinstance(node, Call):
            self._bind_call(node, as_function=True)
        elif node is not None:
            if isinstance(node, New) and node.name:
                self._check_type(node.name, node.has_parentheses)
            elif isinstance(node, MethodCall) and (indexes := self._find_out_indexes(node)):
                self.symbols[node] = OutParameters(indexes)
            for child in get_children(node):
                self._bind_expression(child)

    def _find_out_indexes(self, call: MethodCall) -> frozenset[int]:
        """Return the indexes of the arguments that a receiver of unknown class may assign."""
        scope, key = self.scope, call.name.value
        library_indexes = scope.library.out_parameters.get(key)
        own_method = scope.methods.get(key)
        if library_indexes is None or (own_method and own_method.exported):
            return frozenset(range(len(call.arguments)))
        if not scope.environment.is_project:
            return library_indexes
        # The receiver is almost always the library's. A reference to a variable costs little there.
        return library_indexes.union(
            index for index, argument in enumerate(call.arguments) if isinstance(argument, Name)
        )

    def _check_type(self, name: Token, has_parentheses: bool) -> None:
        if not self.scope.dialect.checks_types_early:
            is_keyword = has_parentheses and _is_intrinsic(self._find_library_function(name))
            if is_keyword and name.value not in _ERROR_INFO:
                self._report_error(name, diagnostics.EXPECTED_NAME)
            return
        bsl_type = self.scope.library.types.find_entry(name.value, self.scope.dialect)
        if bsl_type in PRIMITIVE_TYPES.values():
            self._report_error(name, diagnostics.PRIMITIVE_CONSTRUCTED)
        elif bsl_type is None and catalogue.get_type_names(self.scope.dialect, name.value) is None:
            self._report_error(name, messages.UNKNOWN_TYPE)

    def _find_library_function(self, name: Token) -> Declaration | UnsupportedSymbol | EvalFunction | None:
        scope = self.scope
        if name.value in _EVALUATE:
            return EvalFunction()
        if declaration := scope.library.functions.find_entry(name.value, scope.dialect):
            return declaration
        is_real = catalogue.get_function_arity(scope.dialect, name.value) is not None
        return UnsupportedSymbol(name.text) if is_real else None

    def _resolve_callee(self, call: Call) -> Symbol | None:
        """Resolve a called name. A method shadows a library function only after the method's end."""
        name, environment = call.name, self.scope.environment
        if name.kind == AWAIT:
            return UnsupportedSymbol(name.text)
        method, dialect = self.scope.methods.get(name.value), self.scope.dialect
        if (
            method
            and method.slot in self._pending_slots
            and catalogue.get_function_arity(dialect, name.value)
        ):
            method = None if dialect.methods_shadow_library else method
        if method:
            return method
        if name.value in environment.owner_methods:
            return ImplicitMember(MethodCall(self._create_receiver(name, ""), name, call.arguments))
        if global_method := environment.global_methods.get(name.value):
            receiver = self._create_receiver(name, global_method.module)
            return ImplicitMember(MethodCall(receiver, name, call.arguments))
        return self._find_library_function(name)

    def _bind_call(self, call: Call, *, as_function: bool) -> None:
        name = call.name
        callee = self._resolve_callee(call)
        for argument in call.arguments:
            self._bind_expression(argument)
        if callee is None:
            self._report_error(name, diagnostics.UNKNOWN_FUNCTION)
            return
        self.symbols[call] = callee
        self._routine.dynamic |= isinstance(callee, EvalFunction)
        if isinstance(callee, Declaration):
            self._routine.library_calls.add(callee.name)
        intrinsic = _is_intrinsic(callee)
        arity = self._get_arity(callee, name)
        if intrinsic and not as_function:
            self._report_error(name, diagnostics.INTRINSIC_AS_STATEMENT)
        elif arity is None:
            return
        elif as_function and not arity.is_function:
            self._report_error(name, diagnostics.PROCEDURE_AS_FUNCTION)
        elif intrinsic and not arity.min_arguments <= len(call.arguments) <= arity.max_arguments:
            self._report_error(name, _get_intrinsic_arity_message(len(call.arguments), arity))
        elif isinstance(callee, Declaration) and intrinsic and self._skips_required(call, callee):
            self._report_error(name, diagnostics.INTRINSIC_SKIPPED)
        elif len(call.arguments) > arity.max_arguments:
            self._report_error(name, diagnostics.TOO_MANY_ARGUMENTS)
        elif len(call.arguments) < arity.min_arguments:
            self._report_error(name, diagnostics.TOO_FEW_ARGUMENTS)

    def _skips_required(self, call: Call, callee: Declaration) -> bool:
        if callee.signature.variadic or self.scope.dialect.skips_any_argument:
            return False
        return None in call.arguments[: callee.signature.min_arguments]

    def _get_arity(self, callee: Symbol, name: Token) -> catalogue.Arity | None:
        if isinstance(callee, Declaration):
            signature = callee.signature
            return catalogue.Arity(signature.min_arguments, signature.max_arguments, signature.is_function)
        if isinstance(callee, Routine):
            return compute_arity(callee) if callee.has_valid_signature else None
        if isinstance(callee, ImplicitMember):
            environment = self.scope.environment
            is_global = name.value not in environment.owner_methods
            return environment.global_methods[name.value].arity if is_global else None
        if isinstance(callee, EvalFunction):
            return catalogue.Arity(1, 1, True)
        return catalogue.get_function_arity(self.scope.dialect, name.value)


def compute_arity(method: Routine | Method) -> catalogue.Arity:
    defaults = [parameter.default for parameter in method.parameters]
    required = [position for position, default in enumerate(defaults, 1) if default is None]
    return catalogue.Arity(max(required, default=0), len(defaults), method.is_function)


def _is_intrinsic(callee: Symbol | None) -> bool:
    """Return True if the name of `callee` is a keyword when a parenthesis follows it."""
    return isinstance(callee, EvalFunction) or (isinstance(callee, Declaration) and callee.intrinsic)


def _get_intrinsic_arity_message(count: int, arity: catalogue.Arity) -> Message:
    """Return the error for `count` arguments. 1C parses intrinsics as syntax, so it expects a token."""
    if count > arity.max_arguments:
        return diagnostics.INTRINSIC_TOO_MANY
    return diagnostics.INTRINSIC_TOO_FEW if count else diagnostics.INTRINSIC_EMPTY

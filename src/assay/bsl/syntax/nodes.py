"""The syntax tree. Nodes compare by identity, so that later passes can use them as dictionary keys."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from assay.bsl.syntax.tokens import Token


@dataclass(slots=True, eq=False)
class Literal:
    value: Any
    # Set for a string.
    token: Token | None = None


@dataclass(slots=True, eq=False)
class Name:
    token: Token


@dataclass(slots=True, eq=False)
class Member:
    target: Expression
    name: Token


@dataclass(slots=True, eq=False)
class Index:
    target: Expression
    index: Expression


@dataclass(slots=True, eq=False)
class Call:
    name: Token
    arguments: Arguments


@dataclass(slots=True, eq=False)
class MethodCall:
    target: Expression
    name: Token
    arguments: Arguments


@dataclass(slots=True, eq=False)
class New:
    """`Новый Name(arguments)`, or without a name `Новый(type, array of arguments)`."""

    name: Token | None
    arguments: Arguments
    has_parentheses: bool = True


@dataclass(slots=True, eq=False)
class Operation:
    """`operator` is a token kind. `-`, `+` and `not` can have one operand, and `?` has three."""

    operator: str
    operands: Sequence[Expression]


type Expression = Literal | Name | Member | Index | Call | MethodCall | New | Operation
# None is an argument that is omitted between commas.
type Arguments = Sequence[Expression | None]
type LValue = Name | Member | Index


@dataclass(slots=True, eq=False)
class Statement:
    token: Token

    def get_expressions(self) -> Sequence[Expression]:
        """Return the statement's own expressions, excluding those in its nested blocks."""
        return ()

    def get_blocks(self) -> Sequence[Block]:
        return ()


type Block = list[Statement]


@dataclass(slots=True, eq=False)
class Assign(Statement):
    target: LValue
    value: Expression

    def get_expressions(self) -> Sequence[Expression]:
        return self.value, self.target


@dataclass(slots=True, eq=False)
class SimpleStatement(Statement):
    """`action` is `call` or the keyword: `return`, `raise`, `execute`, `break`, `addhandler` and so on."""

    action: str
    operands: Sequence[Expression] = ()

    def get_expressions(self) -> Sequence[Expression]:
        return self.operands


@dataclass(slots=True, eq=False)
class If(Statement):
    """`ИначеЕсли` is represented as a single `If` in `else_body`."""

    condition: Expression
    body: Block
    else_body: Block

    def get_expressions(self) -> Sequence[Expression]:
        return (self.condition,)

    def get_blocks(self) -> Sequence[Block]:
        return self.body, self.else_body


@dataclass(slots=True, eq=False)
class Loop(Statement):
    """A loop of any kind.

    `operands` is the condition of `Пока`, the collection of `Для Каждого`, or the two bounds of `Для`.
    `variable` is None for `Пока`.
    """

    variable: Name | None
    operands: Sequence[Expression]
    body: Block

    def get_expressions(self) -> Sequence[Expression]:
        return self.operands

    def get_blocks(self) -> Sequence[Block]:
        return (self.body,)


@dataclass(slots=True, eq=False)
class Try(Statement):
    body: Block
    handler: Block

    def get_blocks(self) -> Sequence[Block]:
        return self.body, self.handler


@dataclass(slots=True, eq=False)
class Label(Statement):
    """A label. `token` is its name."""


@dataclass(slots=True, eq=False)
class Goto(Statement):
    """`Перейти`. `token` is the name of the target label."""


@dataclass(slots=True, eq=False)
class InvalidStatement(Statement):
    """A statement with a syntax error. `names` are the variables that it might have defined."""

    names: Sequence[Token]


@dataclass(slots=True, eq=False)
class Parameter:
    name: Token
    by_value: bool
    default: Literal | None


@dataclass(slots=True, eq=False)
class Method:
    name: Token
    is_function: bool
    line: int
    end_line: int = 0
    exported: bool = False
    parameters: list[Parameter] = field(default_factory=list)
    variables: list[Token] = field(default_factory=list)
    body: Block = field(default_factory=list)
    # Calls are checked only against a signature that parsed without errors.
    has_valid_signature: bool = False
    # For the lower-case name of each annotation or compilation directive, its first string argument or "".
    annotations: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Module:
    variables: list[Token] = field(default_factory=list)
    # The annotations of each variable, by its token's `start`.
    variable_annotations: dict[int, dict[str, str]] = field(default_factory=dict)
    exported_variables: set[str] = field(default_factory=set)
    methods: list[Method] = field(default_factory=list)
    body: Block = field(default_factory=list)


def get_children(node: Expression) -> Sequence[Expression | None]:
    """Return the operands of `node` in evaluation order."""
    if isinstance(node, Name | Literal):
        return ()
    if isinstance(node, Operation):
        return node.operands
    if isinstance(node, Index):
        return node.target, node.index
    if isinstance(node, Member):
        return (node.target,)
    return (node.target, *node.arguments) if isinstance(node, MethodCall) else node.arguments


def walk_expressions(*roots: Expression | None) -> Iterator[Expression]:
    pending: list[Expression | None] = list(roots)
    while pending:
        if (node := pending.pop()) is not None:
            yield node
            pending.extend(get_children(node))


def walk_statements(*blocks: Block) -> Iterator[Statement]:
    """Yield every statement of `blocks`, including nested ones, in no particular order."""
    pending = list(blocks)
    while pending:
        for statement in pending.pop():
            yield statement
            pending.extend(statement.get_blocks())

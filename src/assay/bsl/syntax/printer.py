"""Prints a syntax tree as BSL source, one statement per line."""

from datetime import datetime
from decimal import Decimal
from typing import Final

from assay.bsl.runtime.values import NULL, Value
from assay.bsl.syntax.nodes import (
    Arguments,
    Assign,
    Block,
    Call,
    Expression,
    Goto,
    If,
    Index,
    Label,
    Literal,
    Loop,
    Member,
    Method,
    MethodCall,
    Module,
    Name,
    New,
    Operation,
    SimpleStatement,
    Statement,
    Try,
)

_CONSTANTS: Final = frozendict({None: "Undefined", NULL: "Null", True: "True", False: "False"})


class Printer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        # Maps each output line that starts a statement to that statement's line in the original source.
        self.source_lines: dict[int, int] = {}

    def write_line(self, text: str, statement: Statement | None = None) -> None:
        if statement is not None:
            self.source_lines[len(self.lines) + 1] = statement.token.line
        self.lines += text.split("\n")

    def write_module(self, module: Module) -> None:
        for name in module.variables:
            self.write_line(f"Var {name.text};")
        for method in module.methods:
            self._write_method(method)
        self._write_block(module.body)

    def format_expression(self, node: Expression, *, as_statement: bool = False) -> str:
        match node:
            case Literal(value):
                return _format_literal(value)
            case Name(token):
                return token.text
            case Member(target, name):
                return f"{self._format_target(target)}.{name.text}"
            case Index(target, index):
                return f"{self._format_target(target)}[{self.format_expression(index)}]"
            case Call(name, arguments):
                return f"{name.text}({self._format_arguments(arguments)})"
            case MethodCall(target, name, arguments):
                return f"{self._format_target(target)}.{name.text}({self._format_arguments(arguments)})"
            case New(name, arguments, bracketed):
                return (
                    f"New {name.text if name else ''}" + f"({self._format_arguments(arguments)})" * bracketed
                )
            case Operation("?", operands):
                return f"?({self._format_arguments(operands)})"
            case Operation(operator, (operand,)):
                return f"({operator} {self.format_expression(operand)})"
            case Operation(operator, operands):
                return f"({f' {operator} '.join(map(self.format_expression, operands))})"

    def _format_target(self, node: Expression) -> str:
        return (
            f"({self.format_expression(node)})"
            if isinstance(node, Literal | New)
            else self.format_expression(node)
        )

    def _format_arguments(self, arguments: Arguments) -> str:
        return ", ".join(self.format_expression(argument) if argument else "" for argument in arguments)

    def _write_method(self, method: Method) -> None:
        keyword = "Function" if method.is_function else "Procedure"
        parameters = (
            "Val " * parameter.by_value
            + parameter.name.text
            + (f" = {_format_literal(parameter.default.value)}" if parameter.default else "")
            for parameter in method.parameters
        )
        self.write_line(
            f"{keyword} {method.name.text}({', '.join(parameters)})" + " Export" * method.exported
        )
        for name in method.variables:
            self.write_line(f"Var {name.text};")
        self._write_block(method.body)
        self.write_line(f"End{keyword}")

    def _write_block(self, block: Block) -> None:
        for statement in block:
            self.write_line(self._format_first_line(statement), statement)
            match statement:
                case If(body=first, else_body=second) | Try(body=first, handler=second):
                    is_if = isinstance(statement, If)
                    self._write_block(first)
                    self.write_line("Else" if is_if else "Except")
                    self._write_block(second)
                    self.write_line("EndIf;" if is_if else "EndTry;")
                case Loop(body=body):
                    self._write_block(body)
                    self.write_line("EndDo;")

    def _format_first_line(self, statement: Statement) -> str:
        to_text = self.format_expression
        match statement:
            case Assign(target=target, value=value):
                return f"{to_text(target)} = {to_text(value)};"
            case SimpleStatement(action="call", operands=(call,)):
                return f"{to_text(call, as_statement=True)};"
            case SimpleStatement(action=action, operands=operands):
                return f"{action} {self._format_arguments(operands)};"
            case If(condition=condition):
                return f"If {to_text(condition)} Then"
            case Loop(variable=None, operands=(condition,)):
                return f"While {to_text(condition)} Do"
            case Loop(variable=Name() as variable, operands=(collection,)):
                return f"For Each {to_text(variable)} In {to_text(collection)} Do"
            case Loop(variable=Name() as variable, operands=(first, last)):
                return f"For {to_text(variable)} = {to_text(first)} To {to_text(last)} Do"
            case Label(token):
                return f"~{token.text}:"
            case Goto(token):
                return f"Goto ~{token.text};"
            case Try():
                return "Try"
        raise ValueError("a statement with an error cannot be written back")


def _format_literal(value: Value) -> str:
    if isinstance(value, str):
        return '"' + value.replace('"', '""').replace("\n", "\n|") + '"'
    if isinstance(value, datetime):
        return f"'{value.year:04}{value:%m%d%H%M%S}'"
    return f"{Decimal(value):f}" if type(value) in (int, Decimal) else _CONSTANTS[value]

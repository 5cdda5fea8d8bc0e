"""Source edits for running a module on a real engine. They preserve line numbers and accept invalid code."""

from assay.bsl.dialect import Dialect
from assay.bsl.syntax.lexer import tokenize
from assay.bsl.syntax.parser import truncate_after_last_method
from assay.bsl.syntax.statements import METHOD_STARTS


def remove_body(source: str, dialect: Dialect) -> str:
    tokens = tokenize(source, dialect)
    method_tokens = truncate_after_last_method(tokens)
    return source if len(method_tokens) == len(tokens) else source[: method_tokens[-2].end]


def export_method(source: str, method: str, dialect: Dialect) -> str:
    tokens = tokenize(source, dialect)
    for index, token in enumerate(tokens[1:], 1):
        if token.value == method.lower() and tokens[index - 1].kind in METHOD_STARTS:
            depth = 0
            for current, following in zip(tokens[index:], tokens[index + 1 :], strict=False):
                depth += (current.kind == "(") - (current.kind == ")")
                if current.kind == ")" and not depth:
                    keyword = "" if following.kind == "export" else " Export "
                    return source[: current.end] + keyword + source[current.end :]
    return source

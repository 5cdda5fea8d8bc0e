"""The 1C language (BSL), as OneScript 2 and 1C:Enterprise 8.3 run it.

Example:
    program = compile_module("Функция Удвоить(Х) Возврат Х * 2 КонецФункции")
    Session().load(program).call("Удвоить", [21])
"""

lazy from assay.bsl.dialect import DIALECTS as DIALECTS
lazy from assay.bsl.dialect import ONEC as ONEC
lazy from assay.bsl.dialect import ONESCRIPT as ONESCRIPT
lazy from assay.bsl.dialect import Dialect as Dialect
lazy from assay.bsl.errors import BslError as BslError
lazy from assay.bsl.errors import Diagnostic as Diagnostic
lazy from assay.bsl.errors import ErrorKind as ErrorKind
lazy from assay.bsl.errors import Limit as Limit
lazy from assay.bsl.errors import LimitExceeded as LimitExceeded
lazy from assay.bsl.errors import Unsupported as Unsupported
lazy from assay.bsl.module import Module as Module
lazy from assay.bsl.program import MethodInfo as MethodInfo
lazy from assay.bsl.program import Program as Program
lazy from assay.bsl.program import compile_module as compile_module
lazy from assay.bsl.runtime.context import Limits as Limits
lazy from assay.bsl.session import Session as Session
lazy from assay.bsl.syntax.lexer import tokenize as tokenize

"""The compile-time error messages, for each dialect."""

from typing import Final

from assay.bsl.dialect import ONEC, Dialect
from assay.bsl.errors import ErrorKind as Kind
from assay.bsl.runtime.messages import Message
from assay.bsl.syntax.tokens import END, RUSSIAN_KEYWORDS

_UNRECOGNISED: Final = "Неопознанный оператор"
_NO_QUOTE: Final = "Пропущен символ '\"' (двойная кавычка)"

BAD_CHARACTER = Message(Kind.BAD_CHARACTER, "Неизвестный символ {0}", _UNRECOGNISED)
BAD_NUMBER = Message(Kind.BAD_LITERAL, "Некорректный символ", "Неправильная константа типа Число")
BAD_DATE = Message(Kind.BAD_LITERAL, "Некорректный литерал даты", "Неправильная константа типа Дата")
UNCONTINUED_STRING = Message(Kind.BAD_LITERAL, "Некорректный строковый литерал", _NO_QUOTE)
UNTERMINATED_STRING = Message(Kind.BAD_LITERAL, "Незавершённый строковый литерал", _NO_QUOTE)
SLASH_AFTER_STRING = Message(Kind.BAD_CHARACTER, "Некорректный символ", _UNRECOGNISED)
BAD_DIRECTIVE = Message(
    Kind.BAD_DIRECTIVE, "Directive {0} is not supported here", "Ожидается оператор препроцессора"
)
DIRECTIVE_IN_LINE = Message(Kind.BAD_CHARACTER, "Недопустимое начало директивы препроцессора", _UNRECOGNISED)
BAD_CONDITION = Message(Kind.BAD_DIRECTIVE, "Expression syntax error", "Ошибка в операторе препроцессора")
UNPAIRED_DIRECTIVE = Message(
    Kind.BAD_DIRECTIVE, "Directive #{0} has no pair", "Пропущен оператор препроцессора, парный к #{0}"
)

BAD_EXPRESSION = Message(Kind.BAD_EXPRESSION, "Expression syntax error", "Ошибка в выражении")
NO_OPERAND = Message(Kind.BAD_EXPRESSION, "Expression syntax error", "Ожидается выражение")
NO_EXPRESSION = Message(Kind.BAD_EXPRESSION, "Expression expected", "Ожидается выражение")
NO_RETURN_VALUE = Message(Kind.BAD_EXPRESSION, "Function should return a value", "Ожидается выражение")
NO_LITERAL = Message(
    Kind.BAD_EXPRESSION, "Constant expected", "Ожидается константа типа Число, Строка, Дата или Булево"
)
INCOMPLETE_STATEMENT = Message(Kind.BAD_STATEMENT, "Expression syntax error", _UNRECOGNISED)
UNKNOWN_STATEMENT = Message(Kind.BAD_STATEMENT, "Unknown operation", _UNRECOGNISED)
EXPECTED_NAME = Message(Kind.EXPECTED_NAME, "Identifier expecting", "Ожидается идентификатор")
EXPECTED_LABEL: Message = Message(Kind.EXPECTED_NAME, "Label name expected", "Ожидается имя метки")
EXPECTED_ANNOTATION: Message = Message(
    Kind.EXPECTED_NAME, "Ожидается имя аннотации", "Ожидается идентификатор"
)
EXPECTED_SEMICOLON = Message(Kind.EXPECTED_SEMICOLON, 'Expecting ";"', "Ожидается символ ';'")
EXPECTED_TOKEN = Message(Kind.EXPECTED_TOKEN, "Expecting symbol: {0}", "Ожидается {0}")
EXPECTED_BRANCH = Message(Kind.EXPECTED_TOKEN, "Expecting  one of symbols: Else/ElsIf/EndIf", "Ожидается {0}")
TEXT_AFTER_END = Message(
    Kind.EXPECTED_TOKEN,
    "Expecting symbol: EndOfText",
    "Обнаружено логическое завершение исходного текста модуля",
)
TOO_DEEP = Message(
    Kind.OTHER, "The code is nested more than {0} levels deep", "Вложенность кода больше {0} уровней"
)

LATE_VARIABLE = Message(
    Kind.MISPLACED,
    "Variable declarations must be placed at beginning of module, procedure, or function",
    "Объявления переменных должны быть расположены в начале модуля, процедуры или функции",
)
EXPORTED_LOCAL = Message(Kind.MISPLACED, "Local variable can't be exported ({0})", "Ожидается символ ';'")
MISPLACED_ANNOTATION = Message(
    Kind.MISPLACED, "Annotation is not allowed here", "Ожидается определение процедуры/функции"
)
ONLY_METHODS = Message(
    Kind.MISPLACED,
    "This module may hold only procedures and functions",
    "Данный модуль может содержать только определения процедур и функций",
)
BREAK_OUTSIDE_LOOP = Message(
    Kind.MISPLACED,
    "Break operator may be used only within loop",
    "Оператор Прервать (Break) может употребляться только внутри цикла",
)
CONTINUE_OUTSIDE_LOOP = Message(
    Kind.MISPLACED,
    "Continue operator may be used only within loop",
    "Оператор Продолжить (Continue) может употребляться только внутри цикла",
)
RETURN_OUTSIDE_METHOD = Message(
    Kind.MISPLACED,
    "Return operator may not be used outside procedure or function",
    "Оператор Возврат (Return) не может употребляться вне процедуры или функции",
)
PROCEDURE_RETURNS_VALUE = Message(
    Kind.MISPLACED, "Procedures cannot return value", "Процедура не может возвращать значение"
)
RAISE_OUTSIDE_HANDLER = Message(
    Kind.MISPLACED,
    "Raise operator may be used without arguments only when handling exception",
    "Оператор ВызватьИсключение (Raise) без аргументов может употребляться только при обработке исключения",
)
INTRINSIC_AS_STATEMENT = Message(
    Kind.MISPLACED,
    "Using build-in function as procedure",
    "Встроенная функция может быть использована только в выражении. ({0})",
)
NO_ASYNC = Message(Kind.MISPLACED, "Async methods are not supported", "")
UNREACHABLE_LABEL = Message(Kind.MISPLACED, "Label is not defined ({0})", "Метка не определена ({0})")

DUPLICATE_VARIABLE = Message(
    Kind.DUPLICATE_NAME,
    "Variable {0} already defined",
    "Переменная с указанным именем уже определена ({0})",
)
DUPLICATE_METHOD = Message(
    Kind.DUPLICATE_NAME,
    "Method {0} already defined",
    "Процедура или функция с указанным именем уже определена ({0})",
)
DUPLICATE_LABEL = Message(
    Kind.DUPLICATE_NAME, "Label already defined ({0})", "Метка с указанным именем уже определена ({0})"
)
UNKNOWN_VARIABLE = Message(Kind.UNKNOWN_VARIABLE, "Symbol not found {0}", "Переменная не определена ({0})")
UNKNOWN_FUNCTION = Message(
    Kind.UNKNOWN_FUNCTION,
    "Symbol not found {0}",
    "Процедура или функция с указанным именем не определена ({0})",
)
PRIMITIVE_CONSTRUCTED = Message(
    Kind.UNKNOWN_TYPE,
    "Constructor not found ({0})",
    "С помощью оператора Новый (New) не могут создаваться значения примитивных типов",
)
TOO_MANY_ARGUMENTS = Message(
    Kind.ARGUMENT_COUNT, "Too many actual parameters", "Слишком много фактических параметров ({0})"
)
# OneScript uses the same text for too few and too many arguments.
TOO_FEW_ARGUMENTS = Message(
    Kind.ARGUMENT_COUNT, "Too many actual parameters", "Недостаточно фактических параметров ({0})"
)
INTRINSIC_TOO_MANY = Message(Kind.ARGUMENT_COUNT, "Too many actual parameters", "Ожидается символ ')'")
INTRINSIC_TOO_FEW = Message(Kind.ARGUMENT_COUNT, "Too many actual parameters", "Ожидается символ ','")
INTRINSIC_SKIPPED = Message(Kind.ARGUMENT_COUNT, "Missed mandatory parameter", "Ожидается выражение")
INTRINSIC_EMPTY = Message(Kind.ARGUMENT_COUNT, "Too many actual parameters", "Ожидается выражение")
PROCEDURE_AS_FUNCTION = Message(
    Kind.PROCEDURE_AS_FUNCTION, "Procedure called as function", "Обращение к процедуре как к функции ({0})"
)


def _define_extension_error(text: str) -> Message:
    return Message(Kind.OTHER, text, text)


NO_INTERCEPTED_METHOD = _define_extension_error("В расширяемом модуле не найден метод ({0})")
INTERCEPTED_FUNCTION = _define_extension_error("Аннотации &Перед и &После неприменимы к функции ({0})")
INTERCEPTOR_SIGNATURE = _define_extension_error("Сигнатура метода отличается от расширяемого метода ({0})")
CHANGED_ORIGINAL = _define_extension_error("Текст метода отличается от текста расширяемого метода ({0})")

_SIGN_NAMES: Final = frozendict(
    {
        "=": "Equal",
        "(": "OpenPar",
        ")": "ClosePar",
        "]": "CloseBracket",
        ",": "Comma",
        ":": "Colon",
        END: "EndOfText",
    }
)
_ENGLISH: Final = frozendict({english.lower(): english for english in RUSSIAN_KEYWORDS})


def format_token_kind(kind: str, dialect: Dialect) -> str:
    """Return the description of token `kind` for the `EXPECTED_TOKEN` message."""
    english = _ENGLISH.get(kind)
    if dialect is not ONEC:
        return english or _SIGN_NAMES[kind]
    return f"ключевое слово '{RUSSIAN_KEYWORDS[english]}' ('{english}')" if english else f"символ '{kind}'"

"""The run-time error messages of the language, for each dialect."""

from dataclasses import dataclass

from assay.bsl.dialect import ONEC, Dialect
from assay.bsl.errors import BslError, ErrorKind
from assay.bsl.runtime.context import get_context


@dataclass(frozen=True, slots=True)
class Message:
    """An error template for each dialect, in `str.format` syntax.

    Calling it returns a `BslError` for the running dialect.
    """

    kind: ErrorKind
    onescript: str
    onec: str

    def format_text(self, dialect: Dialect, *details: object) -> str:
        return (self.onec if dialect is ONEC else self.onescript).format(*details)

    def __call__(self, *details: object) -> BslError:
        return BslError(self.format_text(get_context().dialect, *details), self.kind)


UNKNOWN_METHOD = Message(
    ErrorKind.UNKNOWN_METHOD, "Method not found ({0})", "Метод объекта не обнаружен ({0})"
)
UNKNOWN_PROPERTY = Message(
    ErrorKind.UNKNOWN_PROPERTY, "Object property is not found ({0})", "Поле объекта не обнаружено ({0})"
)
UNKNOWN_TYPE = Message(ErrorKind.UNKNOWN_TYPE, "Type is not defined ({0})", "Тип не определен ({0})")
UNKNOWN_CONSTRUCTOR = Message(
    ErrorKind.UNKNOWN_CONSTRUCTOR, "Constructor not found ({0})", "Конструктор не найден"
)
READ_ONLY = Message(
    ErrorKind.READ_ONLY, "Property '{0}' is not writable", "Поле объекта недоступно для записи ({0})"
)
NOT_AN_OBJECT = Message(
    ErrorKind.NOT_AN_OBJECT,
    "Value is not of object type",
    "Значение не является значением объектного типа ({0})",
)
PRIMITIVE_INDEXED = Message(
    ErrorKind.NOT_AN_OBJECT,
    "Value is not of object type",
    "Получение элемента по индексу для значения не определено",
)
NOT_INDEXABLE = Message(
    ErrorKind.NOT_INDEXABLE,
    "Indexed access is not supported",
    "Получение элемента по индексу для значения не определено",
)
NOT_ITERABLE = Message(
    ErrorKind.NOT_ITERABLE, "Iterator is not defined", "Итератор для значения не определен"
)
INDEX_OUT_OF_RANGE = Message(
    ErrorKind.INDEX_OUT_OF_RANGE, "Index is out of range", "Индекс находится за границами массива"
)

NOT_A_NUMBER = Message(
    ErrorKind.CONVERSION,
    "{0} Conversion to type 'Number' is not supported",
    "Преобразование значения к типу Число не может быть выполнено",
)
NOT_A_BOOLEAN = Message(
    ErrorKind.CONVERSION,
    "Conversion to type 'Boolean' is not supported",
    "Преобразование значения к типу Булево не может быть выполнено",
)
NOT_A_DATE = Message(
    ErrorKind.CONVERSION,
    "Conversion to type 'Date' is not supported",
    "Преобразование значения к типу Дата не может быть выполнено",
)
UNORDERED = Message(
    ErrorKind.COMPARISON,
    "Greater-than/Less-than comparison operations are not supported for {0}",
    "Операции сравнения на больше-меньше допустимы только для значений совпадающих "
    "примитивных типов (Булево, Число, Строка, Дата)",
)
DIVISION_BY_ZERO = Message(ErrorKind.DIVISION_BY_ZERO, "Divide by zero", "Деление на 0")
_OVERFLOW = "Внешнее исключение (System.OverflowException): Value was either too large or too small for"
NUMBER_OVERFLOW = Message(ErrorKind.OVERFLOW, f"{_OVERFLOW} a Decimal.", "Переполнение числа")
INTEGER_OVERFLOW = Message(ErrorKind.OVERFLOW, f"{_OVERFLOW} an Int32.", "Переполнение числа")
DATE_OVERFLOW = Message(
    ErrorKind.OVERFLOW,
    "Внешнее исключение (System.ArgumentOutOfRangeException): {0} (Parameter 'value')",
    "Преобразование значения к типу Дата не может быть выполнено",
)

TOO_MANY_ARGUMENTS = Message(
    ErrorKind.ARGUMENT_COUNT, "Too many arguments were passed", "Слишком много фактических параметров"
)
TOO_FEW_ARGUMENTS = Message(
    ErrorKind.ARGUMENT_COUNT, "Too few arguments were passed", "Недостаточно фактических параметров"
)
MISSED_ARGUMENT = Message(
    ErrorKind.ARGUMENT_COUNT, "Missed mandatory argument", "Недостаточно фактических параметров"
)
PROCEDURE_AS_FUNCTION = Message(
    ErrorKind.PROCEDURE_AS_FUNCTION,
    "Procedure called as function",
    "Обращение к процедуре объекта как к функции ({0})",
)
ARGUMENT_TYPE = Message(
    ErrorKind.ARGUMENT_TYPE, "Invalid type of argument", "Несоответствие типов (параметр номер '{0}')"
)
ARGUMENT_VALUE = Message(
    ErrorKind.ARGUMENT_VALUE,
    "Invalid argument value",
    "Недопустимое значение параметра (параметр номер '{0}')",
)

# Wrappers around another error's text. The resulting error keeps the kind of the wrapped one.
METHOD_FAILED = Message(ErrorKind.OTHER, "{1}", "Ошибка при вызове метода контекста ({0}): {1}")
CONSTRUCTOR_FAILED = Message(ErrorKind.OTHER, "{1}", "Ошибка при вызове конструктора ({0}): {1}")
ASSIGNMENT_FAILED = Message(
    ErrorKind.OTHER, "{1}", "Ошибка при установке значения атрибута контекста ({0}): {1}"
)
ERROR_WITH_LOCATION = Message(
    ErrorKind.OTHER, "{{Модуль {0} / Error in line: {1} / {2}}}", "{{{0}({1})}}: {2}"
)


def format_error_description(error: BslError, dialect: Dialect) -> str:
    """Return the result of `ОписаниеОшибки()` for `error`."""
    return ERROR_WITH_LOCATION.format_text(dialect, error.module, error.line, error.message)

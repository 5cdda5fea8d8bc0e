"""The error being handled: `ОписаниеОшибки`, `ИнформацияОбОшибке` and its presentations."""

from typing import Final

from assay.bsl.declare import constructor, getter, global_function, global_property, global_type, method
from assay.bsl.dialect import ONEC, ONESCRIPT
from assay.bsl.errors import BslError, ErrorKind
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import get_context
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import BslObject, Value

ERROR_CATEGORY: Final = Enumeration(
    "КатегорияОшибки",
    "ErrorCategory",
    "ВсеОшибки AllErrors",
    "ИсключениеВызванноеИзВстроенногоЯзыка ExceptionRaisedFromScript",
    "НарушениеПравДоступа AccessViolation",
    "ОшибкаВнешнегоИсточникаДанных ExternalDataSourceError",
    "ОшибкаВоВремяВыполненияВстроенногоЯзыка ScriptRuntimeError",
    "ОшибкаДоступаКЛокальномуФайлу LocalFileAccessError",
    "ОшибкаИспользованияВстроенногоЯзыка ScriptUseError",
    "ОшибкаКомпиляцииВстроенногоЯзыка ScriptCompileError",
    "ОшибкаНастроекКомпоновкиДанных DataCompositionSettingsError",
    "ОшибкаПереходаПоНавигационнойСсылке GotoURLError",
    "ОшибкаПолнотекстовогоПоиска FullTextSearchError",
    "ОшибкаРаботыСПринтером PrinterError",
    "ОшибкаСеанса SessionError",
    "ОшибкаСети NetworkError",
    "ОшибкаСистемыВзаимодействия CollaborationSystemError",
    "ОшибкаХранимыхДанных StoredDataError",
    "ПрочаяОшибка OtherError",
    "ОшибкаКонфигурации ConfigurationError",
    only=ONEC,
)
BSL_GLOBALS: Final = (ERROR_CATEGORY,)
_NOT_RAISED: Final = Message(
    ErrorKind.OTHER, "This ErrorInfo is not have been thrown by Raise operator yet", ""
)


@global_type("ИнформацияОбОшибке", "ErrorInfo", title="Информация об ошибке")
class ErrorInfo(BslObject):
    """Describes a caught error. In OneScript a program can also construct one as a template to raise."""

    __slots__ = ("_cause", "_error", "_parameters", "_raised")

    def __init__(self, error: BslError) -> None:
        template = error.template if isinstance(error.template, ErrorInfo) else None
        self._error = error
        self._raised = True
        self._parameters: Value = template._parameters if template else None
        self._cause: ErrorInfo | None = template._cause if template else None
        if error.cause is not None and is_onec():
            self._cause = ErrorInfo(error.cause)

    @staticmethod
    @constructor(only=ONESCRIPT)
    def create_instance(text: str, parameters: Value, cause: ErrorInfo | None = None) -> ErrorInfo:
        template = ErrorInfo(BslError(text))
        template._raised, template._parameters, template._cause = False, parameters, cause
        return template

    def to_error(self) -> BslError:
        error = BslError(self.get_presentation(), ErrorKind.RAISED)
        error.template = None if self._raised else self
        return error

    def get_presentation(self) -> str:
        return super().get_presentation() if is_onec() else self._error.message

    def format_brief(self) -> str:
        return self._cause.format_brief() if self._cause and is_onec() else self._error.message

    @method("ПодробноеОписаниеОшибки", "DetailedDescription", only=ONESCRIPT)
    def format_detailed(self) -> str:
        error = self._get_raised_error()
        if not error.message and not error.line:
            return ""
        description = messages.format_error_description(error, get_context().dialect)
        return description if is_onec() else f"{description}\n{error.source_line.rstrip()}\n"

    @getter("Описание", "Description")
    def get_description(self) -> str:
        if self._error.cause is not None and is_onec():
            return self._error.message.removesuffix(f": {self._error.cause.message}")
        return self._error.message

    @getter("Причина", "Cause")
    def get_cause(self) -> Value:
        return self._cause

    @getter("Параметры", "Parameters", only=ONESCRIPT)
    def get_parameters(self) -> Value:
        return self._parameters

    @getter("ИмяМодуля", "ModuleName")
    def get_module_name(self) -> str:
        return self._get_raised_error().module

    @getter("НомерСтроки", "LineNumber")
    def get_line_number(self) -> int:
        return self._get_raised_error().line

    @getter("ИсходнаяСтрока", "SourceLine")
    def get_source_line(self) -> str:
        return self._get_raised_error().source_line

    def _get_raised_error(self) -> BslError:
        if not self._raised:
            raise _NOT_RAISED()
        return self._error


@global_function("ОписаниеОшибки", "ErrorDescription", intrinsic=True)
def describe_current_error() -> str:
    context = get_context()
    if not context.handled_errors:
        return ""
    return messages.format_error_description(context.handled_errors[-1], context.dialect)


@global_function("ИнформацияОбОшибке", "ErrorInfo", intrinsic=True)
def get_error_info() -> ErrorInfo:
    active_errors = get_context().handled_errors
    return ErrorInfo(active_errors[-1] if active_errors else BslError(""))


@global_function("КраткоеПредставлениеОшибки", "BriefErrorDescription")
def format_brief_description(info: ErrorInfo) -> str:
    return info.format_brief()


@global_function("ПодробноеПредставлениеОшибки", "DetailErrorDescription")
def format_detailed_description(info: ErrorInfo) -> str:
    return info.format_detailed()


@global_type("МенеджерОбработкиОшибок", "ErrorProcessingManager", only=ONEC)
class ErrorProcessing(BslObject):
    __slots__ = ()

    @method("КраткоеПредставлениеОшибки", "BriefErrorDescription")
    def format_brief(self, info: ErrorInfo) -> str:
        return info.format_brief()

    @method("ПодробноеПредставлениеОшибки", "DetailErrorDescription")
    def format_detailed(self, info: ErrorInfo) -> str:
        return info.format_detailed()


@global_property("ОбработкаОшибок", "ErrorProcessing", only=ONEC)
def get_error_processing() -> ErrorProcessing:
    return ErrorProcessing()

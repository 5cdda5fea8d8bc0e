"""`Запрос`."""

from assay.bsl.declare import constructor, getter, global_type, method, setter
from assay.bsl.errors import BslError, ErrorKind
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.structure import Structure
from assay.bsl.library.collections.type_description import ANY_TYPE
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.values import BslObject, Value
from assay.infobase.query.errors import translate_query_errors
from assay.infobase.query.execution.batch import BatchExecutor, get_last_result
from assay.infobase.query.results.columns import FieldDescription, NamedCollection
from assay.infobase.query.results.result import QueryResult
from assay.infobase.query.results.temporary_tables import TemporaryTablesManager
from assay.infobase.query.syntax.parser import parse_batch


@global_type("ОписаниеПараметраЗапроса", "QueryParameterDescription")
class ParameterDescription(FieldDescription):
    __slots__ = ()


@global_type("ОписаниеПараметровЗапроса", "QueryParametersDescription")
class ParameterDescriptions(NamedCollection):
    __slots__ = ()


@global_type("Запрос", "Query")
class QueryObject(BslObject):
    __slots__ = ("_manager", "_parameters", "_text")

    def __init__(self, text: str) -> None:
        self._text = text
        self._parameters = Structure()
        self._manager: TemporaryTablesManager | None = None

    @staticmethod
    @constructor()
    def create_query(text: str = "") -> QueryObject:
        return QueryObject(text)

    @getter("Текст", "Text")
    def get_text(self) -> str:
        return self._text

    @setter("Текст", "Text")
    def set_text(self, text: str) -> None:
        self._text = text

    @getter("Параметры", "Parameters")
    def get_parameters(self) -> Structure:
        return self._parameters

    @getter("МенеджерВременныхТаблиц", "TempTablesManager")
    def get_manager(self) -> Value:
        return self._manager

    @setter("МенеджерВременныхТаблиц", "TempTablesManager")
    def set_manager(self, manager: TemporaryTablesManager | None) -> None:
        self._manager = manager

    @method("УстановитьПараметр", "SetParameter")
    def set_parameter(self, name: Value, value: Value = None) -> None:
        if type(name) is not str:
            raise messages.ARGUMENT_TYPE(1)
        self._parameters.insert(name, value)

    @method("Выполнить", "Execute")
    def execute_query(self) -> QueryResult:
        return get_last_result(self._create_executor().execute_batch(self._text))

    @method("ВыполнитьПакет", "ExecuteBatch")
    def execute_batch(self) -> Array:
        return Array([*self._create_executor().execute_batch(self._text)])

    @method("ВыполнитьПакетСПромежуточнымиДанными", "ExecuteBatchWithIntermediateData")
    def execute_batch_with_intermediate_data(self) -> Array:
        return Array([*self._create_executor().execute_batch(self._text, with_intermediate_data=True)])

    @method("НайтиПараметры", "FindParameters")
    def find_parameters(self) -> ParameterDescriptions:
        charge_steps(len(self._text))
        with translate_query_errors(self._text):
            names = [name for statement in parse_batch(self._text) for name in statement.parameters]
        return ParameterDescriptions({name.key: ParameterDescription(name.text, ANY_TYPE) for name in names})

    def _create_executor(self) -> BatchExecutor:
        """Without a manager, temporary tables last only until the end of the batch."""
        if self._manager and self._manager.is_closed:
            raise BslError("Менеджер временных таблиц закрыт", ErrorKind.QUERY)
        return BatchExecutor(self._parameters.values, self._manager.tables if self._manager else {})

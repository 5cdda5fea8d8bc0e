"""The standard attributes that the platform adds to each kind of table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Final

from assay.bsl.runtime.values import BOOLEAN_TYPE, DATE_TYPE, NUMBER_TYPE, STRING_TYPE, TYPE_TYPE, BslType
from assay.infobase.metadata.definitions import Definition
from assay.infobase.metadata.model import Field, FieldRole, FieldType, Kind, Periodicity, Table
from assay.infobase.metadata.system_enums import (
    ACCOUNT_TYPE,
    ACCOUNTING_RECORD_TYPE,
    ACCUMULATION_RECORD_TYPE,
)

TYPE_DESCRIPTION_TYPE: Final = BslType("ОписаниеТипов", "TypeDescription", "Описание типов")
BOOLEAN: Final = FieldType((BOOLEAN_TYPE,))
DATE: Final = FieldType((DATE_TYPE,))
SIDES: Final = (("Дт", "Dr"), ("Кт", "Cr"))
_FIXED_FIELDS: Final = frozendict(
    {
        Kind.DOCUMENT: (Field("Проведен", "Posted", "posted", BOOLEAN),),
        Kind.CHARACTERISTICS: (
            Field("ТипЗначения", "ValueType", "value_type", FieldType((TYPE_DESCRIPTION_TYPE,))),
        ),
        Kind.ACCOUNTS: (
            Field("Вид", "Type", "account_type", FieldType((ACCOUNT_TYPE.type,))),
            Field("Забалансовый", "OffBalance", "off_balance", BOOLEAN),
        ),
        Kind.CALCULATION_TYPES: (Field("ПериодДействияБазовый", "ActionPeriodIsBasic", "is_basic", BOOLEAN),),
        Kind.EXCHANGE_PLAN: (
            Field("НомерОтправленного", "SentNo", "sent_number", FieldType((NUMBER_TYPE,), 10)),
            Field("НомерПринятого", "ReceivedNo", "received_number", FieldType((NUMBER_TYPE,), 10)),
            Field("ЭтотУзел", "ThisNode", "this_node", BOOLEAN),
        ),
        Kind.BUSINESS_PROCESS: (
            Field("Стартован", "Started", "started", BOOLEAN),
            Field("Завершен", "Completed", "completed", BOOLEAN),
        ),
        Kind.TASK: (Field("Выполнена", "Executed", "executed", BOOLEAN),),
    }
)


def make_string_type(length: int) -> FieldType:
    return FieldType((STRING_TYPE,), string_length=length)


def make_integer_type(digits: int) -> FieldType:
    return FieldType((NUMBER_TYPE,), digits)


def make_reference_type(tables: Iterable[Table]) -> FieldType:
    return FieldType(tuple(table.reference_type for table in tables))


def make_reference_field(table: Table) -> Field:
    return Field("Ссылка", "Ref", "ref", make_reference_type([table]))


def iter_enum_fields(table: Table) -> Iterator[Field]:
    yield make_reference_field(table)
    yield Field("Порядок", "Order", "position", make_integer_type(10))


def iter_section_fields(owner: Table) -> Iterator[Field]:
    yield make_reference_field(owner)
    yield Field("НомерСтроки", "LineNumber", "line", make_integer_type(5))


def iter_ext_dimension_kind_fields(kinds: Table) -> Iterator[Field]:
    yield Field("ВидСубконто", "ExtDimensionType", "kind", make_reference_type([kinds]))
    yield Field("Предопределенное", "Predefined", "predefined", BOOLEAN)
    yield Field("ТолькоОбороты", "TurnoversOnly", "turnovers_only", BOOLEAN)


def iter_object_fields(table: Table, code_length: int = 0, description_length: int = 0) -> Iterator[Field]:
    """The lengths apply unless `table.definition` has its own. A field of length 0 does not exist."""
    kind, definition = table.kind, table.definition
    code_length = definition.get_number("CodeLength", code_length)
    description_length = definition.get_number("DescriptionLength", description_length)
    yield make_reference_field(table)
    yield Field("ВерсияДанных", "DataVersion", "version", make_string_type(12))
    yield Field("ПометкаУдаления", "DeletionMark", "marked", BOOLEAN)
    if kind in (Kind.DOCUMENT, Kind.BUSINESS_PROCESS, Kind.TASK):
        if length := definition.get_number("NumberLength", 11):
            number_type = _make_code_type(definition.get_text("NumberType"), length)
            yield Field("Номер", "Number", "number", number_type, indexed=True)
        yield Field("Дата", "Date", "date", DATE, indexed=True)
    if table.owners:
        yield Field("Владелец", "Owner", "owner", make_reference_type(table.owners), indexed=True)
    if table.hierarchical:
        yield Field("Родитель", "Parent", "parent", make_reference_type([table]), indexed=True)
    if table.has_groups:
        yield Field("ЭтоГруппа", "IsFolder", "folder", BOOLEAN)
    if code_length and kind is not Kind.DOCUMENT:
        code_type = _make_code_type(definition.get_text("CodeType"), code_length)
        yield Field("Код", "Code", "code", code_type, indexed=True)
    if description_length and kind is not Kind.DOCUMENT:
        description_type = make_string_type(description_length)
        yield Field("Наименование", "Description", "description", description_type, indexed=True)
    if kind is Kind.ACCOUNTS:
        order_length = definition.get_number("OrderLength") or code_length
        yield Field("Порядок", "Order", "position", make_string_type(order_length))
    yield from _FIXED_FIELDS.get(kind, ())
    if kind in (Kind.CATALOG, Kind.CHARACTERISTICS, Kind.ACCOUNTS, Kind.CALCULATION_TYPES):
        yield Field("Предопределенный", "Predefined", "predefined", BOOLEAN)
        yield Field("ИмяПредопределенныхДанных", "PredefinedDataName", "predefined_name", make_string_type(0))


def _make_code_type(type_name: str, length: int) -> FieldType:
    return (
        FieldType((NUMBER_TYPE,), length, nonnegative=True)
        if type_name == "Number"
        else make_string_type(length)
    )


def merge_types(field_types: Sequence[FieldType]) -> FieldType:
    """Return the narrowest type that accepts the values of all `field_types`."""
    lengths = [field_type.string_length for field_type in field_types if STRING_TYPE in field_type.types]
    precision = max((field_type.precision for field_type in field_types), default=0)
    return FieldType(
        tuple(dict.fromkeys(bsl_type for field_type in field_types for bsl_type in field_type.types)),
        max((field_type.digits - field_type.precision for field_type in field_types), default=0) + precision,
        precision,
        string_length=max(lengths, default=0) if all(lengths) else 0,
    )


def iter_journal_fields(journal: Table) -> Iterator[Field]:
    documents = journal.journal_documents
    yield Field("Ссылка", "Ref", "ref", make_reference_type(documents))
    yield Field("Дата", "Date", "date", DATE)
    yield Field("ПометкаУдаления", "DeletionMark", "marked", BOOLEAN)
    numbers = [field.type for document in documents for field in document.fields if field.column == "number"]
    yield Field("Номер", "Number", "number", merge_types(numbers))
    yield Field("Проведен", "Posted", "posted", BOOLEAN)
    yield Field("Тип", "Type", "type", FieldType((TYPE_TYPE,)))


def find_journal_source(document: Table, column: Definition) -> Field | None:
    """Return the attribute of `document` that a journal's `column` shows."""
    prefix = f"Document.{document.name}.Attribute."
    names = (name.removeprefix(prefix) for name in column.get_list("References") if name.startswith(prefix))
    return document.find_field(next(names, ""))


def iter_calculation_section_fields(calculation_types: FieldType) -> Iterator[Field]:
    yield Field("ВидРасчета", "CalculationType", "calculation_type", calculation_types)
    yield Field("Предопределенный", "Predefined", "predefined", BOOLEAN)


def iter_calculation_fields(register: Table, charts: Iterable[Table]) -> Iterator[Field]:
    yield Field("ПериодРегистрации", "RegistrationPeriod", "registration_period", DATE)
    yield from iter_register_fields(register)
    yield Field("ВидРасчета", "CalculationType", "calculation_type", make_reference_type(charts))
    yield Field("Сторно", "ReversingEntry", "reversing", BOOLEAN)
    if register.definition.get_flag("ActionPeriod"):
        yield Field("ПериодДействия", "ActionPeriod", "action_period", DATE)
        yield Field("ПериодДействияНачало", "BegOfActionPeriod", "action_start", DATE)
        yield Field("ПериодДействияКонец", "EndOfActionPeriod", "action_end", DATE)
    if register.definition.get_flag("BasePeriod"):
        yield Field("БазовыйПериодНачало", "BegOfBasePeriod", "base_start", DATE)
        yield Field("БазовыйПериодКонец", "EndOfBasePeriod", "base_end", DATE)


def iter_register_fields(table: Table) -> Iterator[Field]:
    if table.periodicity is not Periodicity.NONE:
        yield Field("Период", "Period", "period", DATE)
    if table.is_subordinate:
        yield Field("Регистратор", "Recorder", "recorder", make_reference_type(table.recorders))
        yield Field("НомерСтроки", "LineNumber", "line", make_integer_type(9))
        yield Field("Активность", "Active", "active", BOOLEAN)
    if table.kind is Kind.ACCUMULATION and table.has_balances:
        yield Field("ВидДвижения", "RecordType", "movement", FieldType((ACCUMULATION_RECORD_TYPE.type,)))
    if table.chart is None:
        return
    if digits := table.definition.get_number("PeriodAdjustmentLength"):
        yield Field("УточнениеПериода", "PeriodAdjustment", "adjustment", make_integer_type(digits))
    if not table.correspondence:
        yield Field("ВидДвижения", "RecordType", "movement", FieldType((ACCOUNTING_RECORD_TYPE.type,)))
    yield from split_by_side(
        table, Field("Счет", "Account", "account", make_reference_type([table.chart]), indexed=True)
    )


def iter_ext_dimension_fields(register: Table) -> Iterator[Field]:
    """Yield a kind field and a value field per slot. Slot n holds the account's n-th `Субконто` kind."""
    kinds = register.ext_dimension_kinds
    if kinds is None or kinds.value_type is None:
        return
    for slot in range(1, register.max_ext_dimensions + 1):
        for field in (
            Field(
                "ВидСубконто",
                "ExtDimensionType",
                "kind",
                make_reference_type([kinds]),
                FieldRole.EXT_DIMENSION,
            ),
            Field("Субконто", "ExtDimension", "ext", kinds.value_type, FieldRole.EXT_DIMENSION),
        ):
            for variant in split_by_side(register, field):
                yield replace(
                    variant,
                    name=f"{variant.name}{slot}",
                    english=f"{variant.english}{slot}",
                    column=f"{variant.column}{slot}",
                    base_name=f"{field.name}{slot}",
                )


def split_by_side(register: Table, field: Field) -> Iterator[Field]:
    """Yield the debit and credit variants of `field`, or `field` itself if there is no correspondence."""
    if not register.correspondence:
        yield field
        return
    for side, english in SIDES:
        yield replace(
            field,
            name=field.name + side,
            english=(field.english or field.name) + english,
            column=f"{field.column}_{english.lower()}",
            side=side,
            base_name=field.name,
        )

"""The members of an object or a manager that its module can use without a receiver."""

from dataclasses import dataclass
from functools import cache
from typing import Final, Literal

from assay.bsl.runtime.declarations import Role, get_declarations
from assay.infobase.metadata.model import Kind, Table
from assay.infobase.objects import hierarchy
from assay.infobase.objects.constants import ConstantValueManager
from assay.infobase.objects.global_managers import MANAGER_CLASSES
from assay.infobase.objects.object_factory import OBJECT_CLASSES
from assay.infobase.objects.record_set_factory import RECORD_SET_CLASSES
from assay.infobase.objects.record_sets import CalculationRecordSet

_STANDARD_SECTIONS: Final = (
    *("extdimensiontypes", "basecalculationtypes", "leadingcalculationtypes", "displacingcalculationtypes"),
)


@dataclass(frozen=True, slots=True)
class ContextMembers:
    """Lower-case names in both languages. Members that exist in 1C but are unsupported are included."""

    properties: frozenset[str]
    methods: frozenset[str]


def list_context_members(table: Table, owner: Literal["object", "manager"]) -> ContextMembers:
    """Return the context of a module of `table`. Record sets and value managers count as objects."""
    cls: type = RECORD_SET_CLASSES.get(table.kind, CalculationRecordSet)
    names = set[str]()
    if owner == "manager":
        cls = MANAGER_CLASSES[table.kind]
        names = {name.lower() for name in (*table.enum_values, *table.predefined)}
    elif table.kind in OBJECT_CLASSES:
        cls = OBJECT_CLASSES[table.kind]
        names = {*table.index_by_name, *(section.name.lower() for section in table.sections)}
        names.update(key for key in hierarchy.IMPLICIT_FIELDS if hierarchy.has_implicit_field(table, key))
        names.update(filter(table.find_section, _STANDARD_SECTIONS))
    elif table.kind is Kind.CONSTANT:
        cls = ConstantValueManager
    members = _list_class_members(cls)
    return ContextMembers(members.properties | names, members.methods)


@cache
def _list_class_members(cls: type) -> ContextMembers:
    names = [name for base in cls.__mro__ for name in vars(base).get("unsupported_members", "").split()]
    names += [
        name + "()" * (declaration.role is Role.METHOD)
        for base in cls.__mro__
        for member in vars(base).values()
        for declaration in get_declarations(member)
        for name in (declaration.name, declaration.english)
        if name
    ]
    return ContextMembers(
        frozenset(name.lower() for name in names if not name.endswith("()")),
        frozenset(name.lower().removesuffix("()") for name in names if name.endswith("()")),
    )

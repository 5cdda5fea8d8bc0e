"""The manager of an accounting register. Its methods are queries on the virtual tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from assay.bsl.declare import method
from assay.bsl.errors import BslError
from assay.bsl.library.collections.array import ArrayBase
from assay.bsl.library.collections.structure import Structure
from assay.bsl.library.collections.value_table import ValueTable
from assay.bsl.runtime import messages
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Field
from assay.infobase.objects.register_managers import (
    TotalsManager,
    make_total_column,
    parse_period_bound,
    resolve_field,
    resolve_fields,
)
from assay.infobase.storage.references import Reference


class AccountingManager(TotalsManager):
    __slots__ = ()

    @method("Остатки", "Balance")
    def get_balance(self, *arguments: Value) -> ValueTable:
        query = _TotalsQuery(self, arguments, bound_count=1, sides=[("", "")])
        table_arguments = [
            "&Граница0",
            query.pop_account_condition("Счет"),
            *query.bind_kinds(0),
            query.build_condition(),
        ]
        return query.run_query("Остатки", table_arguments, ("ОстатокДт", "ОстатокКт"))

    @method("Обороты", "Turnovers")
    def get_turnovers(self, *arguments: Value) -> ValueTable:
        sides = [("", ""), ("Кор", "")][: 1 + self.table.correspondence]
        query = _TotalsQuery(self, arguments, bound_count=2, sides=sides)
        table_arguments = [
            "&Граница0",
            "&Граница1",
            "",
            query.pop_account_condition("Счет"),
            *query.bind_kinds(0),
        ]
        corresponding = (
            [query.pop_account_condition("КорСчет"), *query.bind_kinds(1)]
            if self.table.correspondence
            else []
        )
        return query.run_query(
            "Обороты", [*table_arguments, query.build_condition(), *corresponding], ("ОборотДт", "ОборотКт")
        )

    @method("ОборотыДтКт", "DrCrTurnovers")
    def get_dr_cr_turnovers(self, *arguments: Value) -> ValueTable:
        if not self.table.correspondence:
            raise BslError("Метод применим только для регистра с корреспонденцией")
        query = _TotalsQuery(self, arguments, bound_count=2, sides=[("", "Дт"), ("", "Кт")])
        table_arguments = [
            "&Граница0",
            "&Граница1",
            "",
            query.pop_account_condition("СчетДт"),
            *query.bind_kinds(0),
            query.pop_account_condition("СчетКт"),
            *query.bind_kinds(1),
            query.build_condition(),
        ]
        return query.run_query("ОборотыДтКт", table_arguments, ("Оборот",))


class _TotalsQuery:
    """Translates the arguments of a manager method to those of a virtual table.

    `arguments` are, in order: `bound_count` period bounds, the `Субконто` kinds of each side, a filter,
    dimension names and resource names. The kinds are absent if the chart of accounts has no `Субконто`.
    Each of `sides` is the prefix and suffix of that side's field names.
    """

    def __init__(
        self,
        manager: AccountingManager,
        arguments: Sequence[Value],
        bound_count: int,
        sides: Sequence[tuple[str, str]],
    ) -> None:
        self.manager, self.table = manager, manager.table
        self.is_dr_cr = sides[0][1] == "Дт"
        filter_index = bound_count + len(sides) * bool(self.table.max_ext_dimensions)
        if len(arguments) > filter_index + 3:
            raise messages.TOO_MANY_ARGUMENTS()
        padded = [*arguments, *[None] * (filter_index + 3 - len(arguments))]
        self.parameters = {
            f"Граница{index}": parse_period_bound(padded[index], index + 1) for index in range(bound_count)
        }
        self.kinds_by_side = padded[bound_count:filter_index]
        fields = [
            field for side, affixes in enumerate(sides) for field in self._iter_side_fields(side, *affixes)
        ]
        fields += self._merge_sides(self.table.dimensions)
        criteria = padded[filter_index] or Structure()
        if not isinstance(criteria, Structure):
            raise messages.ARGUMENT_TYPE(filter_index + 1)
        self.criteria = {
            resolve_field(name, fields, filter_index + 1).name: value for name, value in criteria.get_pairs()
        }
        self.dimensions = resolve_fields(padded[filter_index + 1], fields, filter_index + 2)
        self.resources = resolve_fields(
            padded[filter_index + 2], self._merge_sides(self.table.resources), filter_index + 3
        )

    def pop_account_condition(self, name: str) -> str:
        """Remove the account field `name` from the filter, and return it as a separate condition."""
        if name not in self.criteria:
            return ""
        return f"{name} В ИЕРАРХИИ ({self._bind_parameter(self.criteria.pop(name))})"

    def bind_kinds(self, side: int) -> list[str]:
        """Return the kinds argument of `side`, or an empty list if the table has no such parameter."""
        return [
            "" if kinds is None else self._bind_parameter(kinds)
            for kinds in self.kinds_by_side[side : side + 1]
        ]

    def build_condition(self) -> str:
        return " И ".join(
            f"{name} В ({self._bind_parameter(value)})" for name, value in self.criteria.items()
        )

    def run_query(
        self, virtual_table: str, table_arguments: Sequence[str], suffixes: Sequence[str]
    ) -> ValueTable:
        totals = [
            make_total_column(
                replace(resource, name=resource.base_name or resource.name), suffix + resource.side
            )
            for resource in self.resources
            for suffix in suffixes
        ]
        return self.manager.query_virtual_table(
            virtual_table, table_arguments, self.parameters, self.dimensions, totals
        )

    def _bind_parameter(self, value: Value) -> str:
        name = f"П{len(self.parameters)}"
        self.parameters[name] = value
        return f"&{name}"

    def _iter_side_fields(self, side: int, prefix: str, suffix: str) -> Iterator[Field]:
        column_suffix = "_dr" if self.table.correspondence else ""
        yield replace(
            self.table.get_field_by_column(f"account{column_suffix}"),
            name=f"{prefix}Счет{suffix}",
            english="",
        )
        kinds = self.kinds_by_side[side] if self.kinds_by_side else None
        count = 1 if isinstance(kinds, Reference) else len(kinds.items) if isinstance(kinds, ArrayBase) else 0
        for slot in range(1, min(count or self.table.max_ext_dimensions, self.table.max_ext_dimensions) + 1):
            field = self.table.get_field_by_column(f"ext{column_suffix}{slot}")
            yield replace(field, name=f"{prefix}Субконто{suffix}{slot}", english="")

    def _merge_sides(self, fields: Sequence[Field]) -> list[Field]:
        """Merge each pair of debit and credit fields into one, except for `ОборотыДтКт`."""
        if self.is_dr_cr:
            return list(fields)
        return [
            replace(field, name=field.base_name or field.name, side="")
            for field in fields
            if field.side != "Кт"
        ]

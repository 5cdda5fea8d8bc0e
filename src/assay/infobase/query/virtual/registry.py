"""Selects the builder of a virtual table by the kind of its register and by its name."""

from collections.abc import Callable, Sequence
from typing import Final

from assay.infobase.metadata.model import Kind, Periodicity, Table
from assay.infobase.query.errors import UnknownTableError
from assay.infobase.query.sql.context import LoweringContext
from assay.infobase.query.sql.scope import Source
from assay.infobase.query.syntax.keywords import parse_spellings
from assay.infobase.query.syntax.nodes import Node, Path
from assay.infobase.query.virtual import accounting, accumulation, entries, information
from assay.infobase.query.virtual.arguments import TableArguments

_TABLE_NAMES: Final = parse_spellings(
    """ОСТАТКИ/BALANCE ОБОРОТЫ/TURNOVERS ОСТАТКИИОБОРОТЫ/BALANCEANDTURNOVERS СРЕЗПЕРВЫХ/SLICEFIRST
    СРЕЗПОСЛЕДНИХ/SLICELAST ОБОРОТЫДТКТ/DRCRTURNOVERS ДВИЖЕНИЯССУБКОНТО/RECORDSWITHEXTDIMENSIONS
    СУБКОНТО/EXTDIMENSIONS"""
)


def make_virtual_source(
    context: LoweringContext, register: Table, path: Path, arguments: Sequence[Node | None]
) -> Source:
    build_source = _find_builder(register, _TABLE_NAMES.get(path.names[2].text.upper(), ""))
    if build_source is None:
        raise UnknownTableError(path.offset, path.text)
    context.tables_read[register] = None
    return build_source(TableArguments(context, register, path, arguments))


def _find_builder(register: Table, name: str) -> Callable[[TableArguments], Source] | None:
    match register.kind, name:
        case Kind.INFORMATION, "SLICEFIRST" if register.periodicity is not Periodicity.NONE:
            return information.build_slice_first
        case Kind.INFORMATION, "SLICELAST" if register.periodicity is not Periodicity.NONE:
            return information.build_slice_last
        case Kind.ACCUMULATION, "BALANCE" if register.has_balances:
            return accumulation.build_balance
        case Kind.ACCUMULATION, "TURNOVERS":
            return accumulation.build_turnovers
        case Kind.ACCUMULATION, "BALANCEANDTURNOVERS" if register.has_balances:
            return accumulation.build_balance_and_turnovers
        case Kind.ACCOUNTING, "BALANCE":
            return accounting.build_balance
        case Kind.ACCOUNTING, "TURNOVERS":
            return accounting.build_turnovers
        case Kind.ACCOUNTING, "BALANCEANDTURNOVERS":
            return accounting.build_balance_and_turnovers
        case Kind.ACCOUNTING, "DRCRTURNOVERS" if register.correspondence:
            return accounting.build_dr_cr_turnovers
        case Kind.ACCOUNTING, "RECORDSWITHEXTDIMENSIONS":
            return entries.build_records_with_ext_dimensions
        case Kind.ACCOUNTING, "EXTDIMENSIONS" if register.max_ext_dimensions:
            return entries.build_ext_dimensions
    return None

"""Lowers expressions to typed SQL, rejecting what 1C rejects."""

from collections.abc import Callable
from dataclasses import dataclass, field

from assay.bsl.errors import Unsupported
from assay.bsl.runtime.operators import concatenate
from assay.bsl.runtime.values import BOOLEAN_TYPE, NULL, NUMBER_TYPE, STRING_TYPE
from assay.infobase.metadata.model import Table
from assay.infobase.query.binding.aggregates import lower_aggregate
from assay.infobase.query.binding.calls import lower_call
from assay.infobase.query.binding.casts import lower_cast, lower_dereference
from assay.infobase.query.binding.grouping import GroupBy
from assay.infobase.query.binding.metadata import make_table_source
from assay.infobase.query.binding.predicates import lower_predicate
from assay.infobase.query.binding.resolution import (
    ResolvedPath,
    SectionPath,
    UnresolvedNameError,
    resolve_field,
    resolve_path,
)
from assay.infobase.query.errors import InvalidParametersError, NotAllowedInClauseError, QueryError
from assay.infobase.query.sql.arithmetic import ARITHMETIC_OPERATORS, lower_arithmetic, unify_types
from assay.infobase.query.sql.context import LoweringContext
from assay.infobase.query.sql.expressions import SqlExpr
from assay.infobase.query.sql.scope import Scope, Source
from assay.infobase.query.sql.types import BOOLEAN, INTEGER, STRING, UNKNOWN, StaticType
from assay.infobase.query.syntax import nodes
from assay.infobase.query.syntax.keywords import AGGREGATE_FUNCTIONS
from assay.infobase.query.syntax.nodes import Node, Operation, Path


@dataclass(frozen=True, slots=True)
class _SectionScan:
    """A correlated scan of one owner's rows in a tabular section."""

    source: Source
    # The SQL after FROM, which ends with a WHERE condition.
    sql: str


@dataclass
class Binder:
    context: LoweringContext
    scope: Scope
    # The name of the clause being bound, if it forbids aggregates.
    clause: str | None = None
    group_by: GroupBy = field(default_factory=GroupBy)
    # Tried first on every node, in the clauses that can name the result's columns.
    column_resolver: Callable[[Node], SqlExpr | None] | None = None
    computes_totals: bool = False
    has_aggregates: bool = False
    # True if some aggregate reads the rows of the sources, and not those of a tabular section.
    aggregates_source_rows: bool = False
    in_aggregate: bool = False
    # The fields bound so far that are neither aggregated nor determined by a grouping key.
    ungrouped_paths: list[Path] = field(default_factory=list)
    # All the fields bound so far.
    bound_fields: list[SqlExpr] = field(default_factory=list)
    # The scans that the current predicate or aggregate needs, by section and by the SQL of its owner.
    _section_scans: dict[tuple[Table, str], _SectionScan] | None = None

    def bind_expression(self, node: Node) -> SqlExpr:
        if self.column_resolver and (column := self.column_resolver(node)):
            return column
        if self.in_aggregate:
            return self._lower_node(node)
        group_by, ungrouped_count = self.group_by, len(self.ungrouped_paths)
        if group_by.sets and node in group_by.key_nodes:
            index = group_by.key_nodes.index(node)
            return group_by.mask_expression(index, group_by.keys[index])
        expression = self._lower_node(node)
        if len(self.ungrouped_paths) > ungrouped_count:
            key_index = group_by.find_determining_key(node, expression)
            if key_index is not None:
                del self.ungrouped_paths[ungrouped_count:]
                return group_by.mask_expression(key_index, expression)
        return expression

    def bind_condition(self, node: Node, subject: str) -> SqlExpr:
        """Bind a Boolean expression. `subject` is the operator or clause that a type error names."""
        expression = self.bind_expression(node)
        if expression.type.is_only(BOOLEAN_TYPE):
            return expression
        if BOOLEAN_TYPE not in expression.type.types:
            raise InvalidParametersError(node.offset, subject)
        return SqlExpr(f"({expression} = 1)", BOOLEAN)

    def resolve_path(self, path: Path) -> ResolvedPath:
        return resolve_path(self.context, self.scope, path)

    def _lower_node(self, node: Node) -> SqlExpr:
        match node:
            case Path():
                return self._lower_field(node)
            case nodes.Literal():
                return self.context.lower_constant(node.value)
            case nodes.Parameter():
                parameter_type = self.context.get_parameter_type(node)
                if not isinstance(parameter_type, StaticType) or parameter_type.is_boundary:
                    raise InvalidParametersError(node.offset, node.name.text)
                return self.context.lower_scalar_input(node, parameter_type)
            case Operation(operator="AND" | "OR"):
                operands = [self.bind_condition(operand, node.spelling).text for operand in node.operands]
                return SqlExpr(f"({f' {node.operator} '.join(operands)})", BOOLEAN)
            case Operation(operator="NOT"):
                return SqlExpr(f"(NOT {self.bind_condition(node.operands[0], node.spelling)})", BOOLEAN)
            case Operation() if node.operator in ARITHMETIC_OPERATORS:
                return self._lower_arithmetic(node)
            case Operation() | nodes.InPredicate():
                return self._lower_predicate(node)
            case nodes.Call(arguments=(argument,)) if node.function in AGGREGATE_FUNCTIONS:
                return self._lower_aggregate(node, argument)
            case nodes.Call():
                return lower_call(self, node)
            case nodes.Case():
                return self._lower_case(node)
            case nodes.Dereference():
                return lower_dereference(self.context, self.bind_expression(node.operand), node.attributes)
            case nodes.Cast():
                return lower_cast(self.context, node, self.bind_expression(node.operand))
        raise QueryError(node.offset, "Синтаксическая ошибка")

    def _lower_field(self, path: Path) -> SqlExpr:
        resolved = self.resolve_path(path)
        if isinstance(resolved.target, SectionPath):
            return self._lower_section_field(path, resolved.target)
        if resolved.source in self.scope.sources:
            self.ungrouped_paths.append(path)
        self.bound_fields.append(resolved.target)
        return resolved.target

    def _lower_section_field(self, path: Path, section_path: SectionPath) -> SqlExpr:
        scans, section, names = self._section_scans, section_path.section, section_path.remaining_names
        if scans is None or not (self.clause or self.in_aggregate) or not names:
            raise Unsupported(f"the tabular section's field {path.text} in a query expression")
        key = section, section_path.owner.text
        if key not in scans:
            source = make_table_source(self.context, section)
            sql = f"{section.sql_name} AS {source.alias} WHERE {source.alias}.ref = {section_path.owner}"
            scans[key] = _SectionScan(source, sql)
        try:
            target = resolve_field(self.context, scans[key].source, names)
        except UnresolvedNameError as error:
            raise error.to_query_error(path.text) from None
        if isinstance(target, SectionPath):
            raise Unsupported(f"the tabular section's field {path.text} in a query expression")
        return target

    def _lower_predicate(self, node: Operation | nodes.InPredicate) -> SqlExpr:
        """A predicate on a tabular section's field is true if it is true for any row of the section."""
        if self.in_aggregate:
            return SqlExpr(f"({lower_predicate(self, node)})", BOOLEAN)
        enclosing_scans, self._section_scans = self._section_scans, {}
        text = lower_predicate(self, node)
        for scan in self._section_scans.values():
            text = f"EXISTS (SELECT 1 FROM {scan.sql} AND {text})"
        self._section_scans = enclosing_scans
        return SqlExpr(f"({text})", BOOLEAN)

    def _lower_aggregate(self, call: nodes.Call, argument: Node) -> SqlExpr:
        if self.clause is not None:
            raise NotAllowedInClauseError(call.offset, self.clause)
        if self.in_aggregate:
            raise QueryError(call.offset, "Не допускается использование вложенных агрегатных функций")
        self.has_aggregates = True
        if isinstance(argument, nodes.Star):
            self.aggregates_source_rows = True
            return SqlExpr("count(*)", INTEGER)
        operand, section_sql = self._bind_aggregate_argument(argument)
        self.aggregates_source_rows |= section_sql is None
        return lower_aggregate(self.context, call, operand, section_sql, in_totals=self.computes_totals)

    def _bind_aggregate_argument(self, node: Node) -> tuple[SqlExpr, str | None]:
        """Return the argument's SQL, and the SQL of the tabular section's scan if it reads one."""
        ungrouped_count, field_count = len(self.ungrouped_paths), len(self.bound_fields)
        enclosing_scans = self._section_scans
        self.in_aggregate, self._section_scans = True, {}
        operand = self.bind_expression(node)
        scans = list(self._section_scans.values())
        self.in_aggregate, self._section_scans = False, enclosing_scans
        # An aggregate that reads only an outer query's fields belongs to that query's condition.
        reads_local_fields = len(self.ungrouped_paths) > ungrouped_count or bool(scans)
        if self.scope.outer and len(self.bound_fields) > field_count and not reads_local_fields:
            raise NotAllowedInClauseError(node.offset, "ГДЕ")
        del self.ungrouped_paths[ungrouped_count:]
        if len(scans) > 1:
            raise Unsupported("an aggregate over several tabular sections in a query")
        return operand, scans[0].sql if scans else None

    def _lower_arithmetic(self, node: Operation) -> SqlExpr:
        left, right = map(self.bind_expression, node.operands)
        if left.type.is_unknown or right.type.is_unknown:
            return SqlExpr(f"({left} {node.operator} {right})", UNKNOWN)
        if left.type.is_only(NUMBER_TYPE) and right.type.is_only(NUMBER_TYPE):
            return lower_arithmetic(self.context, node.operator, left, right)
        are_limited_strings = all(
            operand.type.is_only(STRING_TYPE) and not operand.type.is_unlimited for operand in (left, right)
        )
        if node.operator == "+" and are_limited_strings:
            return self.context.lower_python_call(concatenate, [left, right], STRING)
        raise InvalidParametersError(node.offset, node.spelling)

    def _lower_case(self, node: nodes.Case) -> SqlExpr:
        # 1C checks ИНАЧЕ first, which determines the error that it reports.
        results = [self.bind_expression(node.default) if node.default else self.context.lower_constant(NULL)]
        conditions = []
        for condition, result in node.branches:
            conditions.append(self.bind_condition(condition, "КОГДА"))
            results.append(self.bind_expression(result))
        default, *results = unify_types(self.context, results)
        branches = " ".join(
            f"WHEN {condition} THEN {result}" for condition, result in zip(conditions, results, strict=True)
        )
        return SqlExpr(f"(CASE {branches} ELSE {default} END)", default.type)

"""Parses a batch of queries."""

from functools import lru_cache

from assay.bsl.errors import Unsupported
from assay.infobase.query.errors import QueryError
from assay.infobase.query.syntax import nodes
from assay.infobase.query.syntax.expression_parser import ExpressionParser
from assay.infobase.query.syntax.lexer import TokenKind
from assay.infobase.query.syntax.nodes import (
    Join,
    Name,
    Node,
    OrderItem,
    Path,
    Query,
    SelectItem,
    Statement,
    TableSource,
)


@lru_cache(maxsize=512)
def parse_batch(text: str) -> tuple[Statement, ...]:
    """Return the statements of `text`. Raise `QueryError` on a syntax error."""
    return _Parser(text).parse_statements()


class _Parser(ExpressionParser):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._temporary_tables: dict[str, None] = {}

    def parse_statements(self) -> tuple[Statement, ...]:
        statements = []
        while True:
            statements.append(self._parse_statement())
            if self.token.terminal != ";" and self.token.kind is not TokenKind.END:
                raise self.make_syntax_error()
            self.accept_token(";")
            if self.token.kind is TokenKind.END:
                return tuple(statements)

    def parse_query(self) -> Query:
        selects = [self._parse_select(is_first=True)]
        index_by = self._parse_index_by()
        while self.accept_token("UNION"):
            selects.append(self._parse_select(is_first=False))
        index_by = index_by or self._parse_index_by()
        order_by = self.parse_list(self._parse_order_item) if self._accept_by_clause("ORDER") else ()
        auto_order = bool(self.accept_token("AUTOORDER"))
        totals = self._parse_totals() if self.token.terminal == "TOTALS" else None
        auto_order = auto_order or bool(self.accept_token("AUTOORDER"))
        index_by = index_by or self._parse_index_by()
        self._skip_for_update()
        return Query(selects[0].offset, tuple(selects), order_by, auto_order, totals, index_by)

    def _parse_statement(self) -> Statement:
        self.parameters, self._temporary_tables = {}, {}
        start = self.token.offset
        body = self.parse_name() if self.accept_token("DROP") else self.parse_query()
        text = self.text[start : self.token.offset].rstrip()
        return Statement(body, text, tuple(self.parameters.values()), tuple(self._temporary_tables))

    def _accept_by_clause(self, keyword: str) -> bool:
        """Consume `keyword` and the `ПО` that must follow it. Return False if `keyword` is absent."""
        return bool(self.accept_token(keyword) and self.expect_token("BY", "ПО"))

    def _parse_select(self, *, is_first: bool) -> nodes.Select:
        is_union_all = not is_first and bool(self.accept_token("ALL"))
        offset = self.expect_token("SELECT", "ВЫБРАТЬ").offset
        is_outermost = is_first and not self.depth
        distinct, top = self._parse_modifiers(is_outermost)
        items = self.parse_list(self._parse_select_item)
        into_token = self.accept_token("INTO", "ADD") if is_outermost else None
        into = self.parse_name() if into_token else None
        sources = self.parse_list(self._parse_joins) if self.accept_token("FROM") else ()
        where = self.parse_expression() if self.accept_token("WHERE") else None
        grouping_offset = self.token.offset if self.token.terminal in ("GROUP", "HAVING", "FOR") else None
        group_by, grouping_sets = self._parse_group_by() if self._accept_by_clause("GROUP") else ((), ())
        having = self.parse_expression() if self.accept_token("HAVING") else None
        self._skip_for_update()
        return nodes.Select(
            offset=offset,
            distinct=distinct,
            top=top,
            items=items,
            into=into,
            appends=into_token is not None and into_token.terminal == "ADD",
            sources=sources,
            where=where,
            group_by=group_by,
            grouping_sets=grouping_sets,
            having=having,
            grouping_offset=grouping_offset,
            is_union_all=is_union_all,
        )

    def _parse_modifiers(self, is_outermost: bool) -> tuple[bool, int | None]:
        distinct, top = False, None
        remaining = {"DISTINCT", "TOP", "ALLOWED"} if is_outermost else {"DISTINCT", "TOP"}
        while token := self.accept_token(*remaining):
            remaining.remove(token.terminal)
            distinct = distinct or token.terminal == "DISTINCT"
            if token.terminal == "TOP":
                top = self.parse_integer()
        return distinct, top

    def _parse_select_item(self) -> SelectItem:
        if token := self.accept_token("*"):
            return SelectItem(nodes.Star(token.offset))
        if self.token.terminal == "EMPTYTABLE":
            raise Unsupported("ПУСТАЯТАБЛИЦА in a query")
        expression = self.parse_expression()
        if isinstance(expression, Path) and self.accept_token("."):
            items: tuple[SelectItem, ...] = ()
            if not self.accept_token("*"):
                self.expect_token("(")
                items = self.parse_nested(lambda: self.parse_list(self._parse_select_item))
                self.expect_closing_parenthesis()
            expression = nodes.Star(expression.offset, expression, items)
        return SelectItem(expression, self._parse_alias())

    def _parse_alias(self) -> Name | None:
        is_implicit = (
            self.token.kind is TokenKind.NAME
            and self.token.terminal not in ("TOTALS", "ADD", "END", "ALL")
            and self.peek_token().terminal != "."
        )
        return self.parse_name() if is_implicit or self.accept_token("AS") else None

    def _parse_joins(self) -> TableSource | Join:
        """Parse a source and its joins. The right side of a join may have further joins before `ПО`."""
        left: TableSource | Join = self._parse_source()
        while kind := self._parse_join_kind():
            right = self.parse_nested(self._parse_joins)
            if not self.accept_token("ON"):
                self.expect_token("BY", "ПО")
            left = Join(kind, left, right, self.parse_expression())
        return left

    def _parse_join_kind(self) -> str | None:
        if token := self.accept_token("LEFT", "RIGHT", "FULL"):
            self.accept_token("OUTER")
        elif not self.accept_token("INNER") and self.token.terminal != "JOIN":
            return None
        self.expect_token("JOIN", "СОЕДИНЕНИЕ")
        return token.terminal if token else "INNER"

    def _parse_source(self) -> TableSource:
        if self.token.kind is TokenKind.PARAMETER:
            return TableSource(self.parse_parameter(), (), self._parse_alias())
        if self.accept_token("("):
            query = self.parse_nested(self.parse_query)
            self.expect_closing_parenthesis()
            return TableSource(query, (), self._parse_alias())
        if self.token.kind is not TokenKind.NAME:
            raise QueryError(self.token.offset, "Ожидается имя таблицы")
        path = self.parse_path()
        if len(path.names) == 1:
            self._temporary_tables[path.names[0].key] = None
        arguments = self._parse_arguments() if self.token.terminal == "(" else ()
        return TableSource(path, arguments, self._parse_alias())

    def _parse_arguments(self) -> tuple[Node | None, ...]:
        self.expect_token("(")
        arguments = () if self.token.terminal == ")" else self.parse_list(self._parse_argument)
        self.expect_closing_parenthesis()
        return arguments

    def _parse_argument(self) -> Node | None:
        if self.token.terminal in (",", ")"):
            return None
        item = self._parse_order_item()
        return item if item.descending else item.expression

    def _parse_group_by(self) -> tuple[tuple[Node, ...], tuple[tuple[Node, ...], ...]]:
        """Return all the grouping keys, and the grouping sets if there are any."""
        if not (self.token.terminal == "GROUPING" and self.peek_token().terminal == "SETS"):
            return self.parse_list(self.parse_expression), ()
        self.consume_token()
        self.consume_token()
        self.expect_token("(")
        grouping_sets = self.parse_list(self._parse_grouping_set)
        self.expect_closing_parenthesis()
        return tuple(dict.fromkeys(key for keys in grouping_sets for key in keys)), grouping_sets

    def _parse_grouping_set(self) -> tuple[Node, ...]:
        self.expect_token("(")
        keys = () if self.token.terminal == ")" else self.parse_list(self.parse_expression)
        self.expect_closing_parenthesis()
        return keys

    def _skip_for_update(self) -> None:
        """Skip `ДЛЯ ИЗМЕНЕНИЯ`. An infobase has a single user, so no locks are needed."""
        if self.accept_token("FOR"):
            self.expect_token("UPDATE", "ИЗМЕНЕНИЯ")
            self.accept_token("OF")
            if self.token.kind is TokenKind.NAME and self.token.terminal != "TOTALS":
                self.parse_list(self.parse_path)

    def _parse_index_by(self) -> tuple[Node, ...]:
        """Return the fields of all the indexes in `ИНДЕКСИРОВАТЬ ПО`, if that clause follows."""
        if not self._accept_by_clause("INDEX"):
            return ()
        if not (self.peek_token().terminal == "(" and self.accept_token("SETS")):
            return self._parse_index()
        self.consume_token()
        indexes = self.parse_list(self._parse_index)
        self.expect_closing_parenthesis()
        return tuple(field for fields in indexes for field in fields)

    def _parse_index(self) -> tuple[Node, ...]:
        fields = nodes.get_row_items(self.parse_expression())
        if self.token.terminal == "," and self.peek_token().terminal != "(":
            self.consume_token()
            fields += self.parse_list(self.parse_expression)
        self.accept_token("UNIQUE")
        return fields

    def _parse_order_item(self) -> OrderItem:
        offset = self.token.offset
        expression = self.parse_expression()
        by_hierarchy = self.accept_token("HIERARCHY")
        direction = self.accept_token("ASC", "DESC")
        by_hierarchy = by_hierarchy or self.accept_token("HIERARCHY")
        descending = direction is not None and direction.terminal == "DESC"
        return OrderItem(offset, expression, descending, bool(by_hierarchy))

    def _parse_totals(self) -> nodes.Totals:
        offset = self.consume_token().offset
        items = () if self.token.terminal == "BY" else self.parse_list(self._parse_select_item)
        self.expect_token("BY", "ПО")
        overall = bool(self.accept_token("OVERALL"))
        has_control_points = not overall or self.accept_token(",") or self.token.kind is TokenKind.NAME
        control_points = self.parse_list(self._parse_control_point) if has_control_points else ()
        return nodes.Totals(offset, items, overall, control_points)

    def _parse_control_point(self) -> nodes.ControlPoint:
        expression = self.parse_expression()
        only_hierarchy = bool(self.accept_token("ONLY"))
        hierarchy = bool(
            self.expect_token("HIERARCHY", "ИЕРАРХИЯ") if only_hierarchy else self.accept_token("HIERARCHY")
        )
        period_arguments = self._parse_arguments() if self.accept_token("PERIODS") else ()
        item = SelectItem(expression, self._parse_alias())
        return nodes.ControlPoint(item, hierarchy, only_hierarchy, period_arguments)

"""The keys of `СГРУППИРОВАТЬ ПО`, which determine what a select may name outside its aggregates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from assay.infobase.query.sql.expressions import SqlExpr
from assay.infobase.query.syntax.nodes import Node


@dataclass(frozen=True, slots=True)
class GroupBy:
    """With grouping sets, each row is repeated for each set, and a key is NULL in the sets that omit it."""

    key_nodes: Sequence[Node] = ()
    # The SQL for each of `key_nodes`.
    keys: Sequence[SqlExpr] = ()
    sets: Sequence[Sequence[Node]] = ()
    # The alias of the table of grouping set numbers.
    alias: str = ""

    def find_determining_key(self, node: Node | None, expression: SqlExpr) -> int | None:
        """Return the index of the key that equals `expression`, or else of one whose attribute it is."""
        equal_indexes = (
            index
            for index, key in enumerate(self.keys)
            if self.key_nodes[index] == node or key.text == expression.text
        )
        owner_indexes = (index for index, key in enumerate(self.keys) if expression.depends_on(key))
        return next(equal_indexes, next(owner_indexes, None))

    def build_set_condition(self, key_index: int) -> str:
        """Return SQL that is true in the rows whose grouping set contains the key at `key_index`."""
        numbers = (str(number) for number, keys in enumerate(self.sets) if self.key_nodes[key_index] in keys)
        return f"({self.alias}.n IN ({', '.join(numbers)}))" if self.sets else "(0 = 0)"

    def mask_expression(self, key_index: int, expression: SqlExpr) -> SqlExpr:
        """Make `expression` NULL in the grouping sets that omit the key at `key_index`."""
        if not self.sets:
            return expression
        return replace(
            expression, text=f"(CASE WHEN {self.build_set_condition(key_index)} THEN {expression} END)"
        )

    def build_sets_table(self) -> str:
        """Return the FROM item that has a row for each grouping set, or "" if there are none."""
        numbers = " UNION ALL ".join(f"SELECT {number} AS n" for number in range(len(self.sets)))
        return numbers and f"({numbers}) AS {self.alias}"

    def build_sql(self) -> str:
        keys = [self.mask_expression(index, key).collated_text for index, key in enumerate(self.keys)]
        return ", ".join([f"{self.alias}.n", *keys] if self.sets else keys)

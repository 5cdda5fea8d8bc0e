"""Decides which parts of the criteria, the case table and a response are secret."""

from collections.abc import Iterable, Iterator
from typing import Any
from unicodedata import normalize

from assay.accept.collect.templates import Cells, find_embedded_credentials, has_placeholder
from assay.accept.schema.cases import CaseTable
from assay.accept.schema.criteria import Criteria
from assay.accept.schema.expectations import Expectation, Source
from assay.accept.schema.field_paths import FieldSelector
from assay.accept.schema.json_values import map_strings, normalize_text
from assay.core import exact_json, secrets
from assay.core.csv_reader import encode_rows

# The keys of a request whose values may be credentials. In `capture`, the values only locate them.
_SENT_KEYS = ("path", "query", "headers", "body", "expected_headers")


def redact_criteria(data: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of the data of a criteria file without its literal credentials, and register those."""
    data = map_strings(data, str)
    requests = [data, data.get("request", {}), *data.get("requests", {}).values(), *data.get("setup", ())]
    for request in requests:
        for key in request.keys() & _SENT_KEYS:
            request[key] = secrets.redact_data(
                request[key], mask=_mask_literal, redact_string=_redact_template
            )
    # A second pass finds a credential that is repeated under another name.
    return dict(_redact_registered_secrets(data))


def _mask_literal(template: str) -> str:
    if has_placeholder(template):
        return _redact_template(template)
    if template not in ("*", secrets.REDACTED):
        value = template.replace("{{", "{").replace("}}", "}")
        # The last word of `Bearer abc` is the secret.
        for spelling in (template, value, value.rpartition(" ")[2]):
            secrets.register_secret(spelling)
        return secrets.REDACTED
    return template


def _redact_template(template: str) -> str:
    literals, _ = find_embedded_credentials(template)
    if not literals:
        return template
    return secrets.redact_credentials(
        template, mask=lambda value: _mask_literal(value) if value in literals else value
    )


def _redact_registered_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {secrets.redact_text(key): _redact_registered_secrets(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redact_registered_secrets(item) for item in value]
    redacted = secrets.redact_text(str(value))
    return value if redacted == str(value) else redacted


def create_redacted_field_selector(criteria: Criteria) -> FieldSelector | None:
    patterns = [normalize(form, pattern) for pattern in criteria.redact_fields for form in ("NFC", "NFD")]
    return FieldSelector(patterns) if patterns else None


class Redactor:
    """Redacts the cells and responses of one run.

    The secrets of the table and of the set-up are kept here and not registered for the whole process, where
    they would also be redacted from case ids and field names.
    """

    def __init__(self, criteria: Criteria, cases: CaseTable, secret_columns: Iterable[int]) -> None:
        self._cases = cases
        self._keyed_mask = secrets.KeyedMask()
        self._secrets = secrets.SecretSet(mask=self.mask_text)
        self._names = "\n".join([*cases.table.columns, *criteria.ignore_fields, *criteria.redact_fields])
        self._key_columns = {cases.id_column, cases.endpoint_column, cases.status_column}
        self._secret_columns = {*secret_columns, *self._iter_credential_columns()} - self._key_columns
        self._masked_columns = set(self._secret_columns)
        if selector := create_redacted_field_selector(criteria):
            self._masked_columns.update(
                column for column, item in cases.expectations.items() if _is_selected(item, selector)
            )
        text = cases.table.data.decode()
        self.may_change_cells = (
            bool(self._masked_columns)
            or secrets.may_have_credentials(text)
            or secrets.registered_secrets.occurs_in(text)
        )
        for _, cells in cases.table if self.may_change_cells else ():
            for column, cell in enumerate(cells):
                for value in [cell] if column in self._secret_columns else secrets.find_credentials(cell):
                    self.add_secret(value)

    def _iter_credential_columns(self) -> Iterator[int]:
        for column, name in enumerate(self._cases.table.columns):
            expectation = self._cases.expectations.get(column)
            if any(map(secrets.is_credential_name, map(str, expectation.path) if expectation else [name])):
                yield column

    def add_secret(self, value: str) -> None:
        # The password "password" must not be redacted from the name of the field `password_expiry`.
        if value not in self._names:
            self._secrets.add(value)
            self._secrets.add(value.removeprefix("Bearer ").removeprefix("Basic "))

    def mask_text(self, text: str) -> str:
        return self._keyed_mask(normalize_text(text))

    def redact_cell(self, column: int, cell: str) -> str:
        if column in self._key_columns:
            return secrets.redact_text(cell)
        if cell and column in self._masked_columns:
            return secrets.REDACTED
        return secrets.remove_digests(redacted) if (redacted := self.redact_text(cell)) != cell else cell

    def redact_table(self) -> bytes:
        """Return the table as it is stored: its own bytes, unless a cell has a secret."""
        table = self._cases.table

        def redact_row(cells: Cells) -> Cells:
            return [self.redact_cell(column, cell) for column, cell in enumerate(cells)]

        if not self.may_change_cells or all(redact_row(cells) == cells for _, cells in table):
            return table.data
        rows = (redact_row(cells) for _, cells in table)
        return encode_rows([table.columns], table.separator) + encode_rows(rows, table.separator)

    def may_have_secrets(self, text: str) -> bool:
        return (
            secrets.may_have_credentials(text)
            or self._secrets.occurs_in(text)
            or secrets.registered_secrets.occurs_in(text)
        )

    def redact_text(self, text: str) -> str:
        redacted = self._secrets.redact(secrets.redact_text(text))
        if found := secrets.find_credentials(redacted):
            redacted = secrets.redact_credentials(redacted, mask=self.mask_text)
            return secrets.SecretSet(found, self.mask_text).redact(redacted)
        return redacted

    def redact_data(self, data: Any) -> Any:
        """Return a copy of a JSON value. A credential in it is also redacted where it recurs in it."""
        found = secrets.SecretSet(mask=self.mask_text)

        def mask_credential(text: str) -> str:
            if text not in self._names:
                found.add(text)
            return self.mask_text(text)

        redacted = secrets.redact_data(data, mask=mask_credential, redact_string=self.redact_text)
        if found and found.occurs_in(exact_json.dumps(redacted)):
            return secrets.redact_data(
                data, mask=self.mask_text, redact_string=lambda text: found.redact(self.redact_text(text))
            )
        return redacted


def _is_selected(expectation: Expectation, selector: FieldSelector) -> bool:
    """Return True if `selector` matches the field of `expectation` or one of its parents."""
    body: Any = None
    for step in reversed(expectation.path):
        body = {step: body}
    return expectation.source is Source.FIELD and bool(selector.find_paths(body))

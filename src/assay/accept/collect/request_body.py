"""Compiles the `body` of a request into the format that its Content-Type declares."""

import os
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote_plus

from assay.accept.collect.templates import (
    TOKEN,
    TYPED_PLACEHOLDER,
    Escape,
    KeyPath,
    TemplateCompiler,
    TextTemplate,
    escape_for_json,
    escape_for_xml,
)
from assay.accept.schema.bodies import BodyFormat, parse_content_type
from assay.core import exact_json

_BODY_KEY = ("body",)


class BodyTemplate:
    def __init__(self, compiler: TemplateCompiler, body: Any, content_type: str) -> None:
        self._compiler = compiler
        self.text = TextTemplate()
        # What the value of the Content-Type header needs in addition.
        self.content_type_suffix = ""
        body_format, self.charset = parse_content_type(content_type)
        try:
            self.encode_text("")
        except LookupError:
            raise compiler.make_error(f"unknown charset {self.charset!r}", "headers") from None
        if isinstance(body, dict) and body_format is BodyFormat.FORM:
            self._compile_form(body)
        elif isinstance(body, dict) and body_format is BodyFormat.MULTIPART:
            self._compile_multipart(body)
        elif isinstance(body, str) and body_format is not BodyFormat.JSON:
            self._compile_text(body, body_format)
        elif body_format in (BodyFormat.JSON, BodyFormat.TEXT):
            self._compile_json(body, _BODY_KEY)
        else:
            shape = 'text, such as "<a>{column}</a>"' if body_format is BodyFormat.XML else "keys with values"
            raise compiler.make_error(f"a body of type {content_type} must be {shape}", *_BODY_KEY)

    def encode_text(self, text: str) -> bytes:
        """Raise ValueError if the charset lacks a character of `text`."""
        try:
            return text.encode(self.charset) if self.charset else exact_json.encode_text(text)
        except UnicodeEncodeError as error:
            raise ValueError(f"the charset {self.charset} has no {text[error.start]!r}") from None

    def _escape_for_form(self, text: str) -> str:
        return quote_plus(self.encode_text(text))

    def _compile_text(self, body: str, body_format: BodyFormat) -> None:
        escapes: dict[BodyFormat, Escape] = {
            BodyFormat.XML: escape_for_xml,
            BodyFormat.FORM: self._escape_for_form,
        }
        # A placeholder that is the whole body holds a document, not a value within one.
        escape = str if TOKEN.fullmatch(body.strip()) else escapes.get(body_format, str)
        self._compiler.compile_text(self.text, body, escape, _BODY_KEY, str)

    def _compile_form(self, body: dict[str, Any]) -> None:
        for index, (name, value) in enumerate(self._iter_form_fields(body)):
            self.text.add_literal(f"{'&' if index else ''}{self._escape_for_form(name)}=")
            self._compile_form_value(name, value, self._escape_for_form)

    def _compile_multipart(self, body: dict[str, Any]) -> None:
        boundary = os.urandom(16).hex()
        self.content_type_suffix = f"; boundary={boundary}"
        for name, value in self._iter_form_fields(body):
            quoted_name = name.replace('"', "%22").replace("\r", "%0D").replace("\n", "%0A")
            self.text.add_literal(
                f'--{boundary}\r\nContent-Disposition: form-data; name="{quoted_name}"\r\n\r\n'
            )
            self._compile_form_value(name, value, str)
            self.text.add_literal("\r\n")
        self.text.add_literal(f"--{boundary}--\r\n")

    def _iter_form_fields(self, body: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        for name, values in body.items():
            for value in values if isinstance(values, list) else [values]:
                if isinstance(value, dict | list):
                    self._reject_unquoted_placeholder(value, (*_BODY_KEY, name))
                    raise self._compiler.make_error("a form field cannot be nested", *_BODY_KEY, name)
                yield name, value

    def _compile_form_value(self, name: str, value: Any, escape: Escape) -> None:
        key_path = (*_BODY_KEY, name)
        if not isinstance(value, str):
            self.text.add_literal("" if value is None else escape(exact_json.dumps(value)))
        elif placeholder := TYPED_PLACEHOLDER.fullmatch(value):
            self._compiler.compile_typed_value(self.text, placeholder, escape, "", key_path)
        else:
            self._compiler.compile_text(self.text, value, escape, key_path)

    def _compile_json(self, value: Any, key_path: KeyPath) -> None:
        target = self.text
        if isinstance(value, dict):
            self._reject_unquoted_placeholder(value, key_path)
            target.add_literal("{")
            for index, (key, item) in enumerate(value.items()):
                target.add_literal(f'{"," if index else ""}"{escape_for_json(key)}":')
                self._compile_json(item, (*key_path, key))
            target.add_literal("}")
        elif isinstance(value, list):
            target.add_literal("[")
            for index, item in enumerate(value):
                target.add_literal("," if index else "")
                self._compile_json(item, (*key_path, index))
            target.add_literal("]")
        elif not isinstance(value, str):
            target.add_literal(exact_json.dumps(value))
        elif placeholder := TYPED_PLACEHOLDER.fullmatch(value):
            self._compiler.compile_typed_value(target, placeholder, str, "null", key_path)
        else:
            target.add_literal('"')
            self._compiler.compile_text(target, value, escape_for_json, key_path)
            target.add_literal('"')

    def _reject_unquoted_placeholder(self, value: Any, key_path: KeyPath) -> None:
        is_single_key = isinstance(value, dict) and list(value.values()) == [None]
        if is_single_key and self._compiler.is_column(name := next(iter(value))):
            raise self._compiler.make_error(
                f'YAML reads {{{name}}} as a mapping; quote it: "{{{name}}}"', *key_path
            )

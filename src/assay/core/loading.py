"""Strict loading of YAML and JSON into pydantic models, with errors that name file, line and cause."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Context, Overflow, Rounded, Subnormal
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from assay.core import limits, strict_yaml
from assay.core.errors import InputError, describe_unknown
from assay.core.files import read_text
from assay.core.strict_yaml import KeyPath

# A short exponent can stand for a number that would take hours to write out.
_DECIMAL_CONTEXT = Context(
    limits.NUMBER_DIGITS,
    Emin=-limits.NUMBER_DIGITS,
    Emax=limits.NUMBER_DIGITS,
    traps=[Overflow, Rounded, Subnormal],
)


class StrictModel(BaseModel):
    """The base of every file that users write: frozen, and an unknown key is an error."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )


@dataclass(frozen=True)
class Document:
    """A parsed file that can locate each of its values by line."""

    path: Path
    text: str
    data: Any

    def find_line(self, *key_path: str | int) -> int | None:
        """Return the line of the value at a path such as ("cases", 3, "id"), or of its nearest parent."""
        # Lines are needed only for errors, so this parses the text again. The YAML parser also reads JSON.
        return strict_yaml.find_line(self.text, key_path)

    def make_error(self, cause: str, *key_path: str | int) -> InputError:
        return InputError(
            f"{format_key_path(key_path)}: {cause}" if key_path else cause,
            self.path,
            self.find_line(*key_path),
        )

    def validate_as[Model: BaseModel](self, model: type[Model], *key_path: str | int) -> Model:
        """Validate the whole document, or the part of it at `key_path`, as `model`."""
        data = self.data
        if data is None:
            raise InputError("the file is empty", self.path)
        for segment in key_path:
            data = data[segment]
        try:
            return model.model_validate(data)
        except ValidationError as error:
            # A misspelt key is also reported as a missing one, and the misspelling is the cause.
            problem = min(
                error.errors(include_url=False), key=lambda details: details["type"] != "extra_forbidden"
            )
            raise self._translate_error(problem, model, data, key_path) from None

    def _translate_error(
        self, problem: ErrorDetails, model: type[BaseModel], data: Any, key_path: KeyPath
    ) -> InputError:
        full_path = (*key_path, *_iter_existing_keys(data, problem["loc"]))
        actual = problem["input"]
        match problem["type"]:
            case "extra_forbidden":
                cause = describe_unknown("key", str(full_path[-1]), _list_sibling_keys(model, problem["loc"]))
                prefix = f"{format_key_path(full_path[:-1])}: " if full_path[:-1] else ""
                return InputError(prefix + cause, self.path, self.find_line(*full_path))
            case "missing":
                return self.make_error(f"the key {problem['loc'][-1]!r} is missing", *full_path)
            case "value_error" | "assertion_error":
                return self.make_error(str(problem["ctx"]["error"]), *full_path)
            case "model_type" | "dict_type":
                cause = "expected keys with values"
            case "tuple_type" | "list_type":
                cause = "expected a list"
            case "datetime_parsing" | "datetime_from_date_parsing":
                cause = "expected a date such as 2026-01-31 23:59:59"
            case _:
                cause = problem["msg"].replace("Input should be", "expected", 1)
        suffix = "" if isinstance(actual, dict | list) else f", found {_abbreviate_value(actual)}"
        return self.make_error(cause + suffix, *full_path)


def format_key_path(key_path: Sequence[str | int]) -> str:
    """Format a key path as `cases[3].id`."""
    return "".join(
        f"[{segment}]" if isinstance(segment, int) else f".{segment}" for segment in key_path
    ).removeprefix(".")


def _abbreviate_value(value: object) -> str:
    return "nothing" if value is None else repr(value[:60]) if isinstance(value, str) else str(value)


def _iter_existing_keys(data: Any, location: KeyPath) -> Iterator[str | int]:
    """Yield the segments of a pydantic location that exist in `data`; the others name union members."""
    for segment in location:
        in_list = isinstance(data, list) and isinstance(segment, int) and segment < len(data)
        if in_list or (isinstance(data, dict) and segment in data):
            data = data[segment]
            yield segment


def _find_models(annotation: Any) -> list[type[BaseModel]]:
    if arguments := get_args(annotation):
        return [model for argument in arguments for model in _find_models(argument)]
    return [annotation] if isinstance(annotation, type) and issubclass(annotation, BaseModel) else []


def _list_sibling_keys(model: type[BaseModel], location: KeyPath) -> list[str]:
    def list_fields(models: list[type[BaseModel]]) -> list[tuple[str, Any]]:
        return [
            (f.alias or name, f.annotation) for parent in models for name, f in parent.model_fields.items()
        ]

    models = [model]
    for segment in location[:-1]:
        inner = [
            nested for key, kind in list_fields(models) if key == segment for nested in _find_models(kind)
        ]
        models = inner or models
    return [key for key, _ in list_fields(models)]


def parse_yaml(text: str, path: Path) -> Document:
    return Document(path, text, strict_yaml.parse_document(text, path))


def parse_json(text: str, path: Path) -> Document:
    def build_unique_mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        if len(mapping) < len(pairs):
            strict_yaml.parse_document(text, path)  # Raises the same error, with its line.
            raise ValueError("a key is repeated")
        return mapping

    def reject_constant(word: str) -> None:
        raise ValueError(f"{word} is not a number")

    nesting_message = f"values are nested deeper than the limit of {limits.NESTING_DEPTH}"
    try:
        data = json.loads(
            text,
            parse_float=_DECIMAL_CONTEXT.create_decimal,
            parse_constant=reject_constant,
            object_pairs_hook=build_unique_mapping,
        )
    except json.JSONDecodeError as error:
        if not text.strip():
            raise InputError("the file is empty", path) from None
        raise InputError(f"not valid JSON at column {error.colno}: {error.msg}", path, error.lineno) from None
    except ArithmeticError:
        raise InputError(
            f"a number has more digits than the limit of {limits.NUMBER_DIGITS:,}", path
        ) from None
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}", path) from None
    except RecursionError:
        raise InputError(nesting_message, path) from None
    if is_too_deep(data):
        raise InputError(nesting_message, path)
    return Document(path, text, data)


def is_too_deep(data: Any) -> bool:
    level = [data] if isinstance(data, dict | list) else []
    for _ in range(limits.NESTING_DEPTH):
        children = (child for node in level for child in (node.values() if type(node) is dict else node))
        level = [child for child in children if type(child) in (dict, list)]
    return bool(level)


def read_document(path: Path) -> Document:
    """Parse the file as JSON if its name ends in .json, and otherwise as YAML."""
    if path.suffix.lower() == ".json":
        return parse_json(read_text(path, limits.JSON_FILE_BYTES), path)
    return parse_yaml(read_text(path, limits.YAML_FILE_BYTES), path)


def load_model[Model: BaseModel](path: Path, model: type[Model]) -> Model:
    return read_document(path).validate_as(model)

"""The language differences between OneScript 2 and 1C:Enterprise 8.3.

Differences in error texts are in `runtime.messages`. Library differences use `only=` in a declaration.
"""

from dataclasses import dataclass
from typing import Final


@dataclass(frozen=True, slots=True, eq=False)
class Dialect:
    name: str
    # Symbols that are true in `#Если`.
    preprocessor_symbols: frozenset[str]
    # Numbers are .NET decimals: 96 bits, and trailing zeros are kept. Otherwise they are unbounded.
    dotnet_numbers: bool
    # `1 234,5`, `Да` and `31.12.2024 9:00:00`, rather than the invariant culture.
    russian_locale: bool
    # Dates keep fractions of a second.
    fractional_dates: bool
    # The compiler resolves names while it parses, and reports a missing token at the preceding token.
    single_pass: bool
    # `Новый X` is checked by the compiler, not when it runs.
    checks_types_early: bool
    # A method may take the name of a library function.
    methods_shadow_library: bool
    # A method may be marked `Асинх`. OneScript's compiler fails on one.
    has_async: bool
    # A module may have variables and a body. A common module of 1C has neither.
    module_state: bool
    # An error in a method or constructor is prefixed with the name of that call.
    names_failed_call: bool
    # `Не Не x` and `- -x` are allowed.
    repeats_unary: bool
    # `Новый X().Y` is allowed.
    dot_after_new: bool
    # Only `]` closes an index. OneScript accepts any token there.
    checks_closing_bracket: bool
    # `ВызватьИсключение(text, category, ...)` is allowed.
    raises_with_details: bool
    # The bounds of `Для` are converted to numbers before they are compared.
    converts_loop_bounds: bool
    # Changing an array inside a `Для Каждого` over it is an error.
    guards_iteration: bool
    # Any argument of a built-in function or an object's method may be omitted between commas.
    skips_any_argument: bool
    # A value assigned to a property is converted to the property's type. Otherwise only numbers are.
    converts_assigned: bool
    # The lower-case names by which a module refers to itself.
    self_names: tuple[str, ...]
    # The format of a module's name in error messages.
    module_title: str

    def __repr__(self) -> str:
        return self.name


ONESCRIPT: Final = Dialect(
    name="onescript",
    preprocessor_symbols=frozenset({"linux"}),
    dotnet_numbers=True,
    russian_locale=False,
    fractional_dates=True,
    single_pass=False,
    checks_types_early=False,
    methods_shadow_library=True,
    has_async=False,
    module_state=True,
    names_failed_call=False,
    repeats_unary=False,
    dot_after_new=True,
    checks_closing_bracket=False,
    raises_with_details=False,
    converts_loop_bounds=False,
    guards_iteration=True,
    skips_any_argument=False,
    converts_assigned=False,
    self_names=("этотобъект",),
    module_title="{}",
)

ONEC: Final = Dialect(
    name="1c",
    preprocessor_symbols=frozenset({"сервер", "server", "насервере", "atserver"}),
    dotnet_numbers=False,
    russian_locale=True,
    fractional_dates=False,
    single_pass=True,
    checks_types_early=True,
    methods_shadow_library=False,
    has_async=True,
    module_state=False,
    names_failed_call=True,
    repeats_unary=True,
    dot_after_new=False,
    checks_closing_bracket=True,
    raises_with_details=True,
    converts_loop_bounds=True,
    guards_iteration=False,
    skips_any_argument=True,
    converts_assigned=True,
    self_names=("этотобъект", "thisobject"),
    module_title="ОбщийМодуль.{}.Модуль",
)

DIALECTS: Final = frozendict({dialect.name: dialect for dialect in (ONESCRIPT, ONEC)})

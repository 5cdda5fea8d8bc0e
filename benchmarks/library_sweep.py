"""Calls every function, constructor and member of the OneScript dialect on Assay and on real OneScript.

    python benchmarks/library_sweep.py PATH_TO_OSCRIPT [NAME_PATTERN]

For each name it finds valid calls by random search, then replaces each argument in turn with every value of
COMMON_ARGUMENTS, and varies the argument count. The engines agree on a call if both raise an error, or if
both return the same value and leave the receiver in the same state.
"""

import re
import sys
from collections import Counter
from pathlib import Path
from random import Random

import library_inputs

from assay.bsl import ONESCRIPT, catalogue
from assay.bsl.library.standard import STANDARD
from assay.bsl.runtime.declarations import Role
from assay.bsl.runtime.dispatch import get_member_resolver

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "bsl" / "library"))
from driver import run_on_assay, run_on_onescript

COMMON_ARGUMENTS = [
    *("0", "1", "2", "-1", "1.5", "-2.5", "40", "4294967296", "Истина", "Ложь", "Неопределено", "Null", ""),
    *('""', '" "', '"а"', '"1"', '"б, Аб ё"', '"К"', '"ч"', '"К, Ч"', '"00010203"', '"Число"', '"0A1b"'),
    *("'20240229133005'", "'00010101'", 'Тип("Число")', "Мас()", 'Мас("б", 1)', 'Новый Структура("К", "б")'),
    "Новый Соответствие",
]
# Values that are valid for only a few parameters. `О` is the receiver.
SPECIAL_ARGUMENTS = [
    *("О[0]", "О.Колонки[0]", 'Байты("4142")', 'Буфер("4142")', 'Типы("Число")', "Таб()", "Таб()[0]"),
    *("НаправлениеПоиска.СКонца", "НаправлениеСортировки.Убыв", "КодировкаТекста.UTF16", "ЧастиДаты.Время"),
    *("ПорядокБайтов.BigEndian", "ХешФункция.CRC32", "ФорматДатыJSON.ISO", "ПереносСтрокJSON.Unix"),
    *("СпособКодированияСтроки.КодировкаURL", "ДопустимыйЗнак.Неотрицательный", 'Чтец("[1]")', "Писец()"),
    *("ДопустимаяДлина.Фиксированная", "Новый ФиксированныйМассив(Мас(1))", '"2024-02-29T13:30:05"'),
    *("Новый КвалификаторыЧисла(2, 1)", 'Мас(Байты("01"))', "Ошибка()"),
]
RECEIVERS = {
    "Массив": 'Мас("б", 1, Истина)',
    "ФиксированныйМассив": 'Новый ФиксированныйМассив(Мас("б", 1))',
    "Структура": 'Новый Структура("К, а", 1, 2)',
    "ФиксированнаяСтруктура": 'Новый ФиксированнаяСтруктура("К, а", 1, 2)',
    "Соответствие": 'Соотв(Мас("а", 1, 2))',
    "ФиксированноеСоответствие": 'Новый ФиксированноеСоответствие(Соотв(Мас("а", 1, 2)))',
    "СписокЗначений": 'Спис(Мас("б", "а", "в"))',
    "ЭлементСпискаЗначений": "Спис(Мас(1))[0]",
    "ТаблицаЗначений": "Таб()",
    "СтрокаТаблицыЗначений": "Таб()[0]",
    "КоллекцияКолонокТаблицыЗначений": "Таб().Колонки",
    "КолонкаТаблицыЗначений": "Таб().Колонки[0]",
    "ИндексыКоллекции": 'Таб().Индексы; О.Добавить("К")',
    "ИндексКоллекции": 'Таб().Индексы.Добавить("К, Ч")',
    "ДеревоЗначений": "Дер()",
    "КоллекцияСтрокДереваЗначений": "Дер().Строки",
    "СтрокаДереваЗначений": "Дер().Строки[0]",
    "КоллекцияКолонокДереваЗначений": "Дер().Колонки",
    "КолонкаДереваЗначений": "Дер().Колонки[0]",
    "ОписаниеТипов": 'Типы("Число, Дата", Новый КвалификаторыЧисла(2, 1))',
    "КвалификаторыЧисла": "Новый КвалификаторыЧисла(2, 1)",
    "КвалификаторыСтроки": "Новый КвалификаторыСтроки(2)",
    "КвалификаторыДаты": "Новый КвалификаторыДаты",
    "КвалификаторыДвоичныхДанных": "Новый КвалификаторыДвоичныхДанных(2)",
    "РегулярноеВыражение": 'Рег("(а)|,")',
    "КоллекцияСовпаденийРегулярногоВыражения": 'Рег("а").НайтиСовпадения("аа")',
    "СовпадениеРегулярногоВыражения": 'Рег("а").НайтиСовпадения("ба")[0]',
    "КоллекцияГруппРегулярногоВыражения": 'Рег("(?<а>а)").НайтиСовпадения("ба")[0].Группы',
    "ГруппаРегулярногоВыражения": 'Рег("(а)").НайтиСовпадения("ба")[0].Группы[1]',
    "ЧтениеJSON": 'Чтец("[1, 2]"); О.Прочитать()',
    "ЗаписьJSON": "Писец()",
    "ПараметрыЗаписиJSON": "Новый ПараметрыЗаписиJSON",
    "ДвоичныеДанные": 'Байты("4142")',
    "БуферДвоичныхДанных": 'Буфер("F1F24142F5F6F7F8F9")',
    "ХешированиеДанных": 'Новый ХешированиеДанных(ХешФункция.MD5); О.Добавить("а")',
    "ТекстовыйДокумент": 'Новый ТекстовыйДокумент; О.УстановитьТекст("а" + Символы.ПС + "б")',
    "ГенераторСлучайныхЧисел": "Новый ГенераторСлучайныхЧисел(42)",
    "Символы": "Символы",
}
# Skip calls that depend on time or randomness, print, sleep, or never terminate in OneScript.
SKIPPED = (
    r"Текущая|Сообщить|Приостановить|ЧислоИзШестн|Новый (УникальныйИдентификатор|Генератор\w+)\((0|Ложь)?\)"
)
SKIPPED += r'|СтрЧислоВхождений\(.*, (""|Неопределено|Null|)\)'
# In OneScript these constructors treat any string as a file path.
SKIPPED += "|Новый (ЗаписьДанных|ЧтениеДанных|ЧтениеТекста)"
VALID_CALL_COUNT = 2
ATTEMPTS_PER_ARGUMENT = 150
MAX_PRINTED_MISMATCHES = 3


def generate_calls(template, min_count, max_count):
    """Yield calls with varied arguments, which are substituted for `{}` in `template`."""
    random = Random(template)
    max_count = min(max_count, max(min_count, 6))
    valid_calls = []
    for count in dict.fromkeys((max_count, min_count)):
        arguments = ["1"] * min_count + [""] * (count - min_count)
        for attempt in range(ATTEMPTS_PER_ARGUMENT * count):
            if not run_on_assay(template.format(", ".join(arguments)), ONESCRIPT).startswith(
                ("!", "unsupported")
            ):
                valid_calls.append(arguments)
                if len(valid_calls) % VALID_CALL_COUNT == 0:
                    break
            arguments = arguments.copy()
            for index in range(min_count) if attempt % 2 else [random.randrange(count)]:
                arguments[index] = random.choice(COMMON_ARGUMENTS + SPECIAL_ARGUMENTS)
    for valid_call in valid_calls or [["1"] * max_count]:
        yield from (
            template.format(", ".join([*valid_call, "1"][:count])) for count in range(len(valid_call) + 2)
        )
        for index in range(len(valid_call)):
            for value in COMMON_ARGUMENTS + SPECIAL_ARGUMENTS * (
                valid_call is (valid_calls or [valid_call])[0]
            ):
                yield template.format(", ".join([*valid_call[:index], value, *valid_call[index + 1 :]]))


def iter_case_groups():
    """Yield (name, cases) for each function, constructor, member and random case generator."""
    for declaration in dict.fromkeys(STANDARD.functions.list_entries(ONESCRIPT)):
        signature, call = declaration.signature, f"{declaration.name}({{}})"
        template = f"Возврат {call}" if signature.is_function else f"{call}; Возврат 0"
        yield declaration.name, generate_calls(template, signature.min_arguments, signature.max_arguments)
    yield from library_inputs.iter_case_groups()
    members = get_member_resolver(ONESCRIPT)
    for cls in dict.fromkeys(STANDARD.classes.list_entries(ONESCRIPT)):
        name = cls.bsl_type.name
        if constructor := members.find_member(cls, Role.CONSTRUCTOR, "Новый"):
            template = f"Возврат Состав(Новый {name}({{}}))"
            signature = constructor.signature
            cases = generate_calls(template, signature.min_arguments, min(signature.max_arguments, 4))
            yield f"Новый {name}", cases
        if name in RECEIVERS:
            yield from iter_member_case_groups(cls, name, f"О = {RECEIVERS[name]}; ")


def iter_member_case_groups(cls, name, setup):
    values = list(filter(None, COMMON_ARGUMENTS))
    expressions = [
        "ЗначениеЗаполнено(О)",
        "Строка(О)",
        "ТипЗнч(О)",
        "Элементы(О)",
        *(f"О[{value}]" for value in values),
    ]
    yield name, [f"{setup}Возврат {expression}" for expression in expressions]
    yield f"{name}[]=", [f"{setup}О[{value}] = 1; Возврат Состав(О)" for value in values]
    for member in catalogue.get_members(ONESCRIPT, name):
        russian, _, english = member.removesuffix("()").partition("/")
        if not member.endswith("()"):
            writes = (f"{setup}О.{russian} = {value}; Возврат О.{russian}" for value in values)
            yield f"{name}.{russian}", [f"{setup}Возврат О.{english or russian}", *writes]
        elif declaration := get_member_resolver(ONESCRIPT).find_member(cls, Role.METHOD, english or russian):
            signature = declaration.signature
            call = f"{'Р = ' * signature.is_function}О.{russian}({{}})"
            template = f"{setup}Р = 0; {call}; Возврат Мас(Состав(Р), Состав(О))"
            cases = generate_calls(template, signature.min_arguments, signature.max_arguments)
            yield f"{name}.{russian}", cases
        else:
            yield f"{name}.{russian}", [f"{setup}О.{russian}(); Возврат 0"]


def main(oscript, pattern=""):
    cases = {
        case: name
        for name, group_cases in iter_case_groups()
        if re.search(pattern, name) and not re.search(SKIPPED, name)
        for case in group_cases
        if not re.search(SKIPPED, case)
    }
    counts, mismatch_counts = Counter(), Counter()
    for (case, name), expected in zip(cases.items(), run_on_onescript(list(cases), oscript), strict=True):
        actual = run_on_assay(case, ONESCRIPT)
        if actual.startswith(("unsupported", "limit")) and "internal error" not in actual:
            counts["not measured or over a limit"] += 1
        elif actual == expected or (actual[0] == "!" and (expected[0] == "!" or expected == "crash")):
            counts["agree"] += 1
        else:
            counts["differ"] += 1
            mismatch_counts[name] += 1
            if mismatch_counts[name] <= MAX_PRINTED_MISMATCHES:
                print(f"{case}\n  OneScript {expected[:150]}\n  Assay     {actual[:150]}")
    print(f"{len(set(cases.values()))} names, {len(cases)} calls: {dict(counts)}", dict(mismatch_counts))


if __name__ == "__main__":
    main(*sys.argv[1:])

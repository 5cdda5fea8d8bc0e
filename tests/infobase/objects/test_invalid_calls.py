"""Calls every member of the object model with random arguments.

An invalid call must raise `BslError`. A Python exception would be blamed on the engine instead of the answer.
"""

import random
from pathlib import Path

import pytest

from assay.bsl import ONEC, BslError, Unsupported, compile_module
from assay.bsl.runtime.declarations import Role
from assay.bsl.runtime.dispatch import get_member_resolver
from assay.infobase.template import InfobaseTemplate

WORKSHOP = InfobaseTemplate.read(Path(__file__).parents[1] / "workshop")
SETUP = """
Винт = Спр("Детали", "Винт"); Док = Документы.Выпуск.НайтиПоНомеру("В-07"); ДокОбъект = Док.ПолучитьОбъект();
Книга = РегистрыБухгалтерии.Книга.СоздатьНаборЗаписей(); Проводка = Книга.Добавить();
Расценки = РегистрыСведений.Расценки.СоздатьНаборЗаписей(); Расценки.Прочитать();
Начатая = Справочники.Детали.Выбрать(); Начатая.Следующий();
Таблица = Док.Строки.Выгрузить(); Список = Новый Массив; Список.Добавить(Винт);
"""
_RECEIVERS = """
Справочники; Справочники.Детали; Справочники.Станки; Документы.Выпуск; Перечисления.Сорта; Константы.Наценка;
ПланыСчетов.Рабочий; ПланыВидовХарактеристик.Аналитика; РегистрыНакопления.Запасы;
РегистрыНакопления.Выработка; РегистрыСведений.Расценки; РегистрыСведений.Мастера; РегистрыСведений.Нормы;
РегистрыБухгалтерии.Книга; Винт; Док; Перечисления.Сорта.Первый; Справочники.Детали.ПустаяСсылка();
Винт.ПолучитьОбъект(); Справочники.Детали.СоздатьГруппу(); ПланыСчетов.Рабочий.СоздатьСчет(); ДокОбъект;
ПланыВидовХарактеристик.Аналитика.СоздатьЭлемент(); ДокОбъект.Строки; Док.Строки; ДокОбъект.Строки[0];
ДокОбъект.Движения; ДокОбъект.Движения.Запасы; Книга; Проводка; Проводка.СубконтоДт; Расценки; Расценки[0];
Расценки.Отбор; Расценки.Отбор.Период; РегистрыСведений.Расценки.СоздатьМенеджерЗаписи(); Начатая;
Документы.Выпуск.Выбрать(); РегистрыБухгалтерии.Книга.Выбрать(); Константы.Наценка.СоздатьМенеджерЗначения();
Метаданные; Метаданные.Документы; Док.Метаданные(); Новый БлокировкаДанных; Док.МоментВремени();
Константы; Константы.СоздатьНабор(); Новый Запрос
"""
_ARGUMENTS = """
Неопределено; Null; Истина; 0; 1; -1; 2.5; 1000000000000000000000000; ""; "Деталь"; "Штук Убыв"; "Вес";
"Счет"; "РегистрНакопления.Запасы"; '00010101'; '20250301'; Винт; Док; ДокОбъект; Таблица; Список;
Новый Структура; Новый Структура("Деталь", Винт); Новый Структура("Деталь", Таблица);
Новый Структура("Цех, Счет", 1, ""); Новый Структура("Код", Список); Док.МоментВремени(); Новый Граница(Док);
Новый Граница(Таблица); Тип("Число"); ПланыВидовХарактеристик.Аналитика.ПоЦехам;
Новый УникальныйИдентификатор;
ДокОбъект.Строки[0]
"""
RECEIVERS, ARGUMENTS = _RECEIVERS.split(";"), _ARGUMENTS.split(";")
ADD_VALUES = "".join(f"\nВсе.Добавить({expression});" for expression in RECEIVERS + ARGUMENTS)
PROGRAM = compile_module(
    f"Функция Значения() {SETUP} Все = Новый Массив; {ADD_VALUES} Возврат Все; КонецФункции",
    ONEC,
    "Модуль",
    library=WORKSHOP.script_library,
)
CALLS_PER_OPERATION = 40


def iter_operations(receiver):
    """Yield `(name, function, argument_count)` for each operation. `function` takes the receiver first."""
    members, cls = get_member_resolver(ONEC), type(receiver)
    for attribute in dir(cls):
        for base in cls.__mro__:
            for declaration in getattr(vars(base).get(attribute), "bsl_declarations", ()):
                name = declaration.name
                if declaration.role is Role.METHOD:
                    signature = members.find_member(cls, Role.METHOD, name).signature
                    for count in range(min(signature.max_arguments, 7) + 1):
                        yield name, members.resolve_method(name, count, False, False, cls), count
                elif declaration.role is Role.SETTER:
                    yield name, members.resolve_setter(name, cls), 1
    for name in getattr(receiver, "get_property_names", list)():
        yield name, members.resolve_setter(name, cls), 1
    yield "[]", cls.__getitem__, 1
    yield "[] =", cls.__setitem__, 2
    yield "Строка", cls.get_presentation, 0


@pytest.mark.parametrize("index", range(len(RECEIVERS)))
def test_invalid_calls_raise_only_bsl_errors(index):
    rng, session = random.Random(index), WORKSHOP.open_session()
    values = session.load(PROGRAM).call("Значения").items
    receiver, arguments, crashes = values[index], values[len(RECEIVERS) :], {}
    with session.activate():
        for name, call, count in iter_operations(receiver):
            for _ in range(CALLS_PER_OPERATION if count else 1):
                call_arguments = [rng.choice((None, rng.choice(arguments))) for _ in range(count - 1)]
                call_arguments += [rng.choice(arguments)] * bool(count)
                try:
                    call(receiver, *call_arguments)
                except BslError:
                    pass
                except Unsupported as error:
                    assert "internal" not in error.feature
                except Exception as error:
                    crashes[name] = error, call_arguments
    assert not crashes, RECEIVERS[index]

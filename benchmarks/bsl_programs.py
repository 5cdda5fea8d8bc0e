"""Generates random BSL programs that always terminate and print every computed value."""

import re
from random import Random

from assay.bsl import tokenize

NUMBERS = [
    *("0", "1", "2", "3", "7", "10", "-1", "-4", "255", "1000000007", "999999999"),
    *("0.5", "1.50", "2.25", "-0.75", "0.1", "3.14159", "100.00", "2.0", "0.00", "123456789012345678"),
]
RARE_VALUES = [
    *("79228162514264337593543950335", "0.0000000000000000000000000001", "Неопределено", "Null", "Истина"),
    *("Ложь", '""', '"12"', '" 5 "', '"1.5"', '"да"', '"True"', "'00010101'", "Новый Массив", 'Тип("Число")'),
]
STRINGS = ['"а"', '"Б"', '"abc"', '"Ёж"', '"a b"', '"10"', '"9"', '"раз,два,,три"', '" x "', '"к""к"', '""']
DATES = ["'20240229'", "'20231231235959'", "'2025-01-15'", "'19991231 1200'"]

# Templates by result type. A placeholder names the type of an operand.
EXPRESSION_TEMPLATES = {
    "n": [
        *("{n} + {n}", "{n} - {n}", "{n} * {n}", "({n} + {n})", "({n} - {n})", "{n} / {n}", "{n} % {n}") * 2,
        *("(-({n}))", "Цел({n})", "Окр({n}, 1)", "Окр({n})", "Макс({n}, {n})", "Мин({n}, {n}, {n})"),
        *(
            "СтрДлина({s})",
            "СтрНайти({s}, {s})",
            "Число({s})",
            "({d} - {d})",
            "ДеньНедели({d})",
            "Месяц({d})",
        ),
        *("М.Количество()", "М.ВГраница()", "М[{i}]", "М[{i}]", "М.Получить({i})", "С.Поле", 'С["Поле"]'),
        *("?({b}, {n}, {n})", "Сдвиг({n})", "Сдвиг(Ч1, {n})", "Сдвиг(М[{i}])", "Копия(Ч2)", "Общая"),
        *("Глубина({i})", 'Цел(Вычислить("Ч1"))', "Цел({n} / {n})", "КодСимвола({s})", "Pow({i}, {i})"),
    ],
    "i": ["0", "1", "2", "0", "1", "М.ВГраница()", "Сч", "Сч - 1", "Сч % 3", "-1", "1.5"],
    "s": [
        *(
            "({s} + {s})",
            "({s} + {a})",
            "Строка({a})",
            "Сред({s}, {i}, {i})",
            "Лев({s}, {i})",
            "Прав({s}, {i})",
        ),
        *("ВРег({s})", "НРег({s})", "СокрЛП({s})", "СтрЗаменить({s}, {s}, {s})", "Строка(ТипЗнч({a}))"),
        *('СтрСоединить(М, "|")', 'СтрШаблон("%1-%2", {a}, {a})', 'Формат({n}, "ЧДЦ=2")', "Строка(К[{a}])"),
    ],
    "b": [
        *(f"{{{kind}}} {sign} {{{kind}}}" for kind in "nnsd" for sign in ("<", ">", "<=", ">=", "=", "<>")),
        *(
            "{a} = {a}",
            "{b} И {b}",
            "{b} Или {b}",
            "(Не ({b}))",
            "({b})",
            "ЗначениеЗаполнено({a})",
            "Булево({n})",
        ),
        *("ПустаяСтрока({s})", 'С.Свойство("Поле", Ч2)', "М.Найти({n}) = Неопределено", "{a} < {a}"),
    ],
    "d": [
        "({d} + Цел({n}))",
        "({d} - Окр({n}, 0))",
        "({d} + 0.5)",
        "НачалоМесяца({d})",
        "КонецДня({d})",
        "ДобавитьМесяц({d}, {i})",
    ],
}
LEAVES = {
    "n": [*NUMBERS, *("Ч1", "Ч2", "Целое", "Сч", "П1", "П2") * 4],
    "s": [*STRINGS, *("Т1",) * 5],
    "b": ["Истина", "Ложь", "Ч1 > Ч2", "Целое < 5"],
    "d": [*DATES, "Д1"],
}
SIMPLE_STATEMENTS = [
    *("Ч1 = {n}", "Ч2 = {n}", "П1 = {n}", "П2 = {n}", "Т1 = Лев({s}, 40)", "Д1 = {d}", "Общая = {n}"),
    *(
        "Целое = Целое + 1",
        "Целое = Целое * 7 - Сч",
        "Целое = (Целое - 9) % 4",
        "Целое = М.Количество() - Целое",
    ),
    *("М[{i}] = {n}", "М.Добавить({n})", "М.Удалить({i})", "М.Вставить({i}, {n})", "М.Установить({i}, {n})"),
    *("С.Поле = {n}", "К[{a}] = {a}", "К.Вставить({a}, {n})", "Обмен(Ч1, Ч2)", "Обмен(М[{i}], С.Поле)"),
    *("Обмен(П1, Общая)", "Обмен(Ч1, Ч1)", "Сдвиг(Ч2, )", "Следить(М, М[0])", 'Выполнить("Ч2 = Ч1")'),
    *("Сообщить({a})",) * 8,
]

MODULE_TEMPLATE = """Перем Общая;
Процедура Обмен(А, Б)
Т = А; А = Б; Б = Т;
КонецПроцедуры
Функция Сдвиг(Х, Шаг = 1)
Х = Х + Шаг; Общая = Общая + 1;
Возврат Х;
КонецФункции
Функция Копия(Знач Х)
Х = Х * 2;
Возврат Х;
КонецФункции
Процедура Следить(Список, Первый)
Список[0] = 42; Сообщить(Первый);
КонецПроцедуры
Функция Глубина(Н)
Возврат ?(Н <= 0 Или Н > 9, 0, Н + Глубина(Н - 1));
КонецФункции
Функция Главная(П1, Знач П2)
Ч1 = 3; Ч2 = 2.5; Целое = 1; Сч = 0; Т1 = "текст"; Д1 = '20240131';
М = Новый Массив; М.Добавить(4); М.Добавить(1.5); М.Добавить(-2);
С = Новый Структура("Поле", 6); К = Новый Соответствие;
{body}
Сообщить(СтрШаблон("%1 %2 %3 %4 %5 %6 %7", Ч1, Ч2, Целое, Сч, Т1, Д1, СтрСоединить(М, ",")));
Возврат С.Поле;
КонецФункции
"""
MODULE_BODY = """Общая = 0; Вход = 5;
Попытка Сообщить(Главная(Вход, 8)); Исключение Сообщить("0: " + ИнформацияОбОшибке().Описание); КонецПопытки;
Сообщить("" + Вход + " " + Общая);
"""
REPORT_ERROR = 'Сообщить("" + ИнформацияОбОшибке().НомерСтроки + ": " + ИнформацияОбОшибке().Описание);'
TYPOS = [
    *';)(,=+.[]?{"1%/<!&~:#',
    *("Тогда", "Цикл", "КонецЕсли", "КонецЦикла", "Иначе", "ИначеЕсли", "И", "Не", "По", "Из", "Каждого"),
    *("Нечто", "Возврат", "Прервать", "Новый", "Перем", "Знач", "Лев", "Лев(", "Экспорт", "Функция", "'", ""),
    *("КонецФункции", "Попытка", "Исключение", "Истина", "==", "+=", "//", "|", "Ждать", "Выполнить", "1a"),
]


class ProgramGenerator:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)

    def generate_valid(self) -> str:
        return MODULE_TEMPLATE.format(body=self._generate_guarded_statements()) + MODULE_BODY

    def generate_mistyped(self) -> str:
        """Return a module without a body in which one token is replaced, removed or inserted."""
        source = MODULE_TEMPLATE.format(body=self._generate_guarded_statements())
        token = self.random.choice(tokenize(source)[:-2])
        end = self.random.choice((token.start, token.end))
        return f"{source[: token.start]} {self.random.choice(TYPOS)} {source[end:]}\n;\n;"

    def _generate_guarded_statements(self) -> str:
        statements = [self._generate_statement(0, "") for _ in range(self.random.randint(3, 7))]
        return "\n".join(
            f"Попытка\n{statement}\nИсключение {REPORT_ERROR} КонецПопытки;" for statement in statements
        )

    def _fill_template(self, template: str, depth: int = 0) -> str:
        text, *placeholders = template.split("{")
        return text + "".join(
            self._generate_expression(placeholder[0], depth) + placeholder[2:] for placeholder in placeholders
        )

    def _generate_expression(self, kind: str, depth: int) -> str:
        choose = self.random.choice
        if self.random.random() < 0.03:
            return choose(RARE_VALUES)
        kind = choose("nnsbd") if kind == "a" else kind
        if kind != "i" and self.random.random() < 0.2 + 0.3 * depth:
            return choose(LEAVES[kind])
        return self._fill_template(choose(EXPRESSION_TEMPLATES[kind]), depth + 1)

    def _generate_block(self, depth: int, enclosing: str) -> str:
        return "\n".join(
            self._generate_statement(depth + 1, enclosing) for _ in range(self.random.randint(1, 3))
        )

    def _generate_statement(self, depth: int, enclosing: str) -> str:
        """`enclosing` has a letter for each open `Для` (f), `Пока` (w) and `Попытка` (t), outermost first."""
        choose = self.random.choice
        if depth > 2 or self.random.random() < 0.55:
            loop_jumps = ["Прервать", "Продолжить"] * 2 if enclosing.strip("t") else []
            jumps = ["Возврат {a}", "ВызватьИсключение {s}"] if depth else []
            return self._fill_template(choose(SIMPLE_STATEMENTS + loop_jumps + jumps)) + ";"
        # OneScript corrupts the state of a `Для` that catches an error thrown out of a nested `Для`.
        kind = self.random.randrange(4 if re.search("f.*t", enclosing) else 7)
        if kind == 0:
            condition = self._fill_template("{b}")
            return f"Если {condition} Тогда\n{self._generate_block(depth, enclosing)}\nКонецЕсли;"
        if kind == 1:
            first, second = self._fill_template("{b}"), self._fill_template(choose(("{b}", "{n}")))
            a, b, c = (self._generate_block(depth, enclosing) for _ in range(3))
            return f"Если {first} Тогда\n{a}\nИначеЕсли {second} Тогда\n{b}\nИначе\n{c}\nКонецЕсли;"
        if kind == 2:
            handler = choose((REPORT_ERROR, "ВызватьИсключение;", self._generate_block(depth, enclosing)))
            body = self._generate_block(depth, enclosing + "t")
            return f"Попытка\n{body}\nИсключение\n{handler}\nКонецПопытки;"
        if kind == 3:
            header = f"Пока {self._fill_template('{b}')}"
        elif kind == 4:
            header = f"Для Каждого {choose(('Ч1', 'Элемент'))} Из М"
        else:
            bounds = self._fill_template(choose(("0 По 2", "{i} По {i}", "1 По {n}", "Целое По 3")))
            header = f"Для {choose(('Сч', 'Сч', 'Целое', 'Ч1'))} = {bounds}"
        # Each loop has its own iteration limit, because its body may change the bounds or the collection.
        counter = f"Круг{depth}"
        guard = f"{counter} = {counter} + 1; Если {counter} > 4 Тогда Прервать; КонецЕсли;"
        body = self._generate_block(depth, enclosing + ("w" if kind == 3 else "f"))
        return f"{counter} = 0;\n{header} Цикл\n{guard}\n{body}\nКонецЦикла;"

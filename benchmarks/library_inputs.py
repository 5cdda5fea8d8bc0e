"""Random cases for `library_sweep`: patterns, JSON, format strings, arithmetic and collection mutations."""

import re
from random import Random

ATOMS = [*"аабБ1 .,^$-]}", r"\d", r"\w", r"\s", r"\W", r"\b", r"\B", r"\.", r"\n", r"\A", r"\z", r"\Z", r"\1"]
ATOMS += ["[аб]", "[^а]", r"[\d,-]", "[а-я]", "[]а]", r"[^\W\d]", "[а-я-[б]]", r"\p{Lu}", r"\P{L}", r"\k<н>"]
ATOMS += [
    "(?-i)",
    "(?s)",
    "(?x)",
    "(?-m)",
    r"\u0430",
    r"\x31",
    r"[\w-.]",
    "(?(1)а|б)",
    r"[а-\d]",
    r"\я",
    "[",
    "(",
]
GROUP_OPENINGS = ["(", "(", "(?:", "(?=", "(?!", "(?<=", "(?<!", "(?>", "(?<н>", "(?<-н>", "(?<м-н>", "(?-i:"]
QUANTIFIERS = [""] * 10 + ["*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0,}", "{2,3}?", "{,1}"]
SUBSTITUTIONS = ["-", "$0", "$1", "$2", "${н}", "${1}", "$&", "$$", "$`", "$'", "$+", "$_", "$", "$01", "\\1"]
JSON_TOKENS = [
    *"[]{}[]{},,,,:::",
    "`а`",
    "`б в`",
    "'в'",
    "г",
    "1",
    "-2.50",
    "1e2",
    "true",
    "null",
    "/*к*/",
    " ",
]
JSON_TOKENS += ["`а`:", "`б`:", r"`\n\u0431`", r"`\ж`", "010", ".5", "`2024-01-02T03:04:05.25+03:00`", "NaN"]
NUMBERS = ["0", "5", "-7.5", "0.004", "-0.5", "1234.565", "12345678.9", "999.995", "100.00", "-1000000"]
NUMBER_SETTINGS = {
    "ЧЦ": ["0", "2", "5", "15"],
    "ЧДЦ": ["0", "1", "2", "4", ""],
    "ЧС": ["1", "-2"],
    "ЧРД": [".", ",", "'-'", "''"],
    "ЧРГ": ["' '", "_", "''", "", " "],
    "ЧН": ["", "0", "нет", "'0,00'"],
    "ЧГ": ["0", "", "3", "3,0", "2,3", "'3,2,0'"],
    "ЧВН": ["", "1"],
    "ЧО": ["0", "1", "2", "3", "4"],
    "Л": ["ru_RU", "en_US", "ru"],
    "NFD": ["2"],
}
DATES = ["'20240209030405'", "'19991231235959'", "'00010101'", "'00010101120000'"]
DATE_PARTS = [letter * count for letter in "дМгчЧмс" for count in (1, 2, 2, 3, 4)] + [*"к.-/: T", "вв"]
DATE_PARTS += ["dd", "MM", "yyyy", "HH", "mm", "ss", "ДД", "ГГГГ", "YYYY", "DD", "г.", "w"]
LETTERS = "аАбеЕёЁжйИяabBzZ019 _-.,!(№"
CELLS = ["1", "2", "2.5", '"а"', '"А"', '"б"', "Неопределено", "Истина"]
# `#` is replaced by a random small index, and `@` by a random cell value.
MUTATIONS = {
    "Таб()": [
        *("О.Добавить().К = @", "О.Вставить(#).Ч = @", "О.Удалить(#)", "О[#].К = @", "О.Сдвинуть(#, # - 1)"),
        *(
            'О.Индексы.Добавить("К")',
            'О.Индексы.Добавить("К, Ч")',
            'О.Сортировать("К Убыв")',
            'Ж(О.Итог("Ч"))',
        ),
        *(
            'О.Свернуть("К", "Ч")',
            'Ж(О.НайтиСтроки(Новый Структура("К", @)))',
            "Ж(О.Найти(@))",
            "О.Очистить()",
        ),
        *(
            'О = О.Скопировать(Новый Структура("Ч", @))',
            'О.ЗаполнитьЗначения(@, "К")',
            "О.Колонки.Удалить(#)",
        ),
        *(
            'О.Колонки.Добавить("Н", Типы("Число"))',
            "О.ЗагрузитьКолонку(Мас(@, @), #)",
            "О = О.Скопировать()",
        ),
    ],
    "Соотв(Мас(1, 2, 3))": ["О[@] = #", "О.Удалить(@)", "О.Удалить(#)", "О.Вставить(#)", "Ж(О[@])"],
    'Новый Структура("а, б, в")': [
        'О.Удалить("А")',
        'О.Удалить("б")',
        'О.Вставить("Б", #)',
        'О.Вставить("г")',
    ],
    "Спис(Мас(2, 1))": [
        *(
            "О.Добавить(@, @)",
            "О.Вставить(#, @)",
            "О.Удалить(#)",
            "О.Сдвинуть(#, # - 1)",
            "Ж(О.НайтиПоЗначению(@))",
        ),
        *("О.СортироватьПоЗначению()", "О.СортироватьПоПредставлению(НаправлениеСортировки.Убыв)"),
    ],
}


def quote_string(text):
    return '"' + text.replace('"', '""').replace("\n", '" + Символы.ПС + "') + '"'


def join_random(random, fragments, max_count, separator=""):
    return separator.join(random.choices(fragments, k=random.randint(1, max_count)))


def generate_pattern(random, depth=2):
    def generate_item():
        nested = depth and random.random() < 0.35
        atom = (
            f"{random.choice(GROUP_OPENINGS)}{generate_pattern(random, depth - 1)})"
            if nested
            else random.choice(ATOMS)
        )
        return atom + random.choice(QUANTIFIERS)

    branches = random.choice((1, 1, 1, 2))
    return "|".join("".join(generate_item() for _ in range(random.randint(1, 3))) for _ in range(branches))


def generate_regex_case(random):
    source, text = (
        quote_string(generate_pattern(random)),
        quote_string(join_random(random, "аааббБ11 ,.\n", 10)),
    )
    replacement = quote_string(join_random(random, SUBSTITUTIONS, 3))
    return f"Р = Рег({source}); Т = {text}; Возврат Мас(Р.Заменить(Т, {replacement}), Р.Разделить(Т))"


def generate_json_text(random, depth=2):
    if not depth or random.random() < 0.3:
        return random.choice(JSON_TOKENS[15:])
    items = [generate_json_text(random, depth - 1) for _ in range(random.randint(0, 2))]
    if random.random() < 0.5:
        return "[" + ",".join(items) + random.choice(["]", "]", "]", ",]", "}", ""])
    return "{" + ",".join(random.choice(JSON_TOKENS[15:19]) + ":" + item for item in items) + "}"


def generate_json_case(random):
    text = generate_json_text(random) if random.random() < 0.7 else join_random(random, JSON_TOKENS, 6)
    read = f"ПрочитатьJSON(Чтец({quote_string(text)}), {random.choice(['Истина', 'Ложь'])})"
    flags = ", ".join(random.choices(["", "Истина", "Ложь"], k=5))
    breaks = random.choice(["", "ПереносСтрокJSON.Нет", "ПереносСтрокJSON.Windows"])
    escaping = random.choice(["", "ЭкранированиеСимволовJSON.СимволыВнеASCII"])
    settings = f'Новый ПараметрыЗаписиJSON({breaks}, "_", {random.choice(["", "Ложь"])}, {escaping}, {flags})'
    return f"""З = {read}; Возврат Мас(З, ВJSON(Мас(З, "<'&/"), {settings}))"""


def generate_number_format_case(random):
    names = random.sample(list(NUMBER_SETTINGS), random.randint(1, 4))
    settings = random.choice((";", "; ")).join(
        f"{name}={random.choice(NUMBER_SETTINGS[name])}" for name in names
    )
    return f"Формат({random.choice(NUMBERS)}, {quote_string(settings + random.choice(('', '', ';')))})"


def generate_date_format_case(random):
    parts = join_random(random, DATE_PARTS, 5, random.choice((".", " ", "")))
    setting = random.choice([f"ДФ={parts}", f"ДФ='{parts}'", f"ДЛФ={join_random(random, 'ДВDT', 3)}"])
    extra = random.choice(["", "", "; Л=ru_RU", "; Л=en_US", "; ДП=нет"])
    return f"Формат({random.choice(DATES)}, {quote_string(setting + extra)})"


def generate_mutation_case(random):
    start = random.choice([*MUTATIONS, "Таб()", "Таб()"])
    steps = [
        f"Попытка {step} Исключение Р.Добавить(0) КонецПопытки"
        for step in random.choices(MUTATIONS[start], k=6)
    ]
    text = re.sub(r"Ж(\(.*?\)) Исключение", r"Р.Добавить(Показ\1) Исключение", "; ".join(steps))
    text = re.sub("[#@]", lambda placeholder: random.choice(CELLS if placeholder[0] == "@" else "012"), text)
    return f"О = {start}; Р = Мас(); {text}; Возврат Мас(Состав(О), Р)"


def generate_sorting_case(random):
    words = [join_random(random, LETTERS, 3).replace(",", "") for _ in range(random.choice((3, 25)))]
    table = f'Т = Столбец(СтрРазделить({quote_string(",".join(words))}, ",")); Т.Колонки.Добавить("Н")'
    numbering = "Для Н = 0 По Т.Количество() - 1 Цикл Т[Н].Н = Н; Т[Н].К = Лев(Т[Н].К, Н % 3) КонецЦикла"
    pair = ", ".join(map(quote_string, words[:2]))
    texts = f"СтрСравнить({pair}), Макс({pair}), ТРег({quote_string(''.join(words))})"
    return f'{table}; {numbering}; Т.Сортировать("К"); Возврат Мас({texts}, Т.ВыгрузитьКолонку(1))'


def generate_arithmetic_case(random):
    x, y = (f"{random.uniform(-1, 10) * 10 ** random.randint(-3, 6):.{random.randint(0, 6)}f}" for _ in "xy")
    small_number = random.choice(("2", "3", "-1", "-2", "0.5", "1.5", "0"))
    month, day = random.choice((1, 2, 12)), random.choice((1, 3, 28, 29, 31))
    date = f"Дата({random.randint(1999, 2025)}, {month}, {day})"
    function = random.choice(("Sqrt", "Log", "Log10", "Exp", "Sin", "Cos", "Tan", "ATan", "Цел"))
    calendar = random.choice(("НеделяГода", "ДеньГода", "НачалоНедели", "КонецНедели", "КонецКвартала"))
    rounding = f"Окр({x} / {y}, {random.randint(-2, 6)}, {random.randint(0, 1)})"
    return random.choice(
        (
            f"{function}({x})",
            f"Pow({x}, {small_number})",
            rounding,
            f"{calendar}(ДобавитьМесяц({date}, {small_number} * 11))",
        )
    )


def iter_case_groups(count=1500):
    parser_generators = (
        generate_regex_case,
        generate_json_case,
        generate_number_format_case,
        generate_date_format_case,
    )
    for generate_case in (
        *parser_generators,
        generate_mutation_case,
        generate_sorting_case,
        generate_arithmetic_case,
    ):
        random = Random(0)
        yield generate_case.__name__, (generate_case(random) for _ in range(count))

import pytest

from assay.bench.validation.mutation.strength import generate_mutants


def mutate_body(body):
    header, footer = "Функция Ф(А, Б = 0)\n", "\nКонецФункции"
    mutants = generate_mutants(header + body + footer)
    return {code.removeprefix(header).removesuffix(footer) for code in mutants if code.startswith(header)}


@pytest.mark.parametrize(
    ("body", "mutants"),
    [
        ("А = Б = А; // А < Б", {"А = Б <> А; // А < Б"}),
        ("А[Б] = Мин(А, Б);", {"А[Б] = Макс(А, Б);"}),
        ('А = "а < б" + Б;', set()),
        ('ВызватьИсключение "" + (А - 1);', set()),
        ('А.Сортировать("Б Убыв");', {"", 'А.Сортировать("Б Возр");'}),
        ("Для А = 1 По Б Цикл КонецЦикла", {"Для А = 2 По Б Цикл КонецЦикла"}),
        (
            "Если А И Б Тогда КонецЕсли",
            {
                f"Если {condition} Тогда КонецЕсли"
                for condition in ("А ИЛИ Б", "ИСТИНА И Б", "А И ИСТИНА", "ЛОЖЬ")
            },
        ),
    ],
)
def test_code_mutants(body, mutants):
    assert mutate_body(body) == mutants


@pytest.mark.parametrize(
    ("query", "mutants"),
    [
        ("Т ГДЕ А >= &Б", {"Т ГДЕ А > &Б", "Т ГДЕ А < &Б", "Т ГДЕ ИСТИНА"}),
        ("Т ГДЕ А МЕЖДУ &Б И &В", {"Т ГДЕ ИСТИНА"}),
        ('Т ГДЕ А ПОДОБНО ""1 < 2"" СГРУППИРОВАТЬ ПО А', {"Т ГДЕ ИСТИНА СГРУППИРОВАТЬ ПО А"}),
        ("Т ЛЕВОЕ СОЕДИНЕНИЕ У ПО А", {"Т ВНУТРЕННЕЕ СОЕДИНЕНИЕ У ПО А", "Т ЛЕВОЕ СОЕДИНЕНИЕ У ПО ИСТИНА"}),
        ("Р.Остатки(&Д, А В (&Б))", {"Р.Остатки(, А В (&Б))", "Р.Остатки(&Д, )"}),
        ("Т\n|УПОРЯДОЧИТЬ ПО А УБЫВ, Б", {"Т\n|УПОРЯДОЧИТЬ ПО А , Б", "Т\n|УПОРЯДОЧИТЬ ПО А УБЫВ, Б УБЫВ"}),
    ],
)
def test_query_mutants(query, mutants):
    template = 'А = "ВЫБРАТЬ ВЫРАЗИТЬ(А КАК ЧИСЛО(15, 2)) ИЗ {}";'
    assert mutate_body(template.format(query)) == {template.format(mutant) for mutant in mutants}

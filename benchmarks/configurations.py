"""Runs the code of two public configurations: `python benchmarks/configurations.py --jet DIR --ssl DIR`.

On Jet, it posts seeded purchases and sales through Jet's own handlers and subscriptions, and compares the
stock and its cost with a moving average that is computed here. On ssl_3_1, it calls library functions whose
results are known. Each runs through `assay bsl run`. The exit code is 1 if any output differs.
"""

import argparse
import difflib
import os
import random
import subprocess
import sys
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

JET_STEPS = Path(__file__).with_name("data") / "jet_trade.bsl"
CENT = Decimal("0.01")
SSL_SETUP = """
Валюта = Справочники.Валюты.СоздатьЭлемент();
Валюта.Код = "978"; Валюта.Наименование = "EUR"; Валюта.НаименованиеПолное = "Евро";
Валюта.Записать();
Буквы = СтрРазделить("а,б,а,в", ",");
Таблица = Новый ТаблицаЗначений; Таблица.Колонки.Добавить("Ключ"); Таблица.Добавить().Ключ = "к";
"""
SSL_CASES = {
    'ОбщегоНазначения.ЗначениеРеквизитаОбъекта(Валюта.Ссылка, "НаименованиеПолное")': "Евро",
    'ОбщегоНазначения.ЗначенияРеквизитовОбъекта(Валюта.Ссылка, "Код, Наименование").Код': "978",
    "ОбщегоНазначения.СсылкаСуществует(Валюта.Ссылка)": "Да",
    "ОбщегоНазначения.ИмяТаблицыПоСсылке(Валюта.Ссылка)": "Справочник.Валюты",
    "ОбщегоНазначения.ЭтоСсылка(ТипЗнч(Валюта.Ссылка))": "Да",
    "ОбщегоНазначения.МенеджерОбъектаПоСсылке(Валюта.Ссылка).НайтиПоКоду(978)": "EUR",
    'ОбщегоНазначения.ЕстьРеквизитОбъекта("Наценка", Валюта.Метаданные())': "Да",
    'ОбщегоНазначения.ПодсистемаСуществует("СтандартныеПодсистемы.Валюты")': "Да",
    "ОбщегоНазначения.ТаблицаЗначенийВМассив(Таблица)[0].Ключ": "к",
    'СтрСоединить(ОбщегоНазначения.СкопироватьРекурсивно(Буквы), "")': "абав",
    "ОбщегоНазначения.КоллекцииИдентичны(Таблица, Таблица.Скопировать())": "Да",
    'СтрСоединить(ОбщегоНазначенияКлиентСервер.СвернутьМассив(Буквы), "")': "абв",
    'ОбщегоНазначенияКлиентСервер.РазностьМассивов(Буквы, СтрРазделить("а,б", ","))[0]': "в",
    'ОбщегоНазначенияКлиентСервер.СвойствоСтруктуры(Новый Структура, "Нет", 7)': "7",
    'ОбщегоНазначенияКлиентСервер.СравнитьВерсии("1.10.0.0", "1.9.0.0") > 0': "Да",
    'СтроковыеФункцииКлиентСервер.ПодставитьПараметрыВСтроку("%2-%1", "а", "б")': "б-а",
    'СтроковыеФункцииКлиентСервер.РазложитьСтрокуВМассивПодстрок("а;;б", ";").Количество()': "3",
    'СтроковыеФункцииКлиентСервер.ДополнитьСтроку("42", 5)': "00042",
    'СтроковыеФункцииКлиентСервер.ТолькоЦифрыВСтроке("12а")': "Нет",
    "СтроковыеФункцииКлиентСервер.ПреобразоватьЧислоВРимскуюНотацию(14, Ложь)": "XIV",
    'СтроковыеФункции.СтрокаЛатиницей("дом")': "dom",
    "Пользователи.ЭтоПолноправныйПользователь()": "Да",
}


def format_number(number):
    return f"{Decimal(number).normalize():f}"


def build_jet_script(product_count, invoice_count, seed):
    """Return the script and the lines that it must print."""
    generator = random.Random(seed)
    stock = [(0, Decimal(0))] * product_count
    statements, expected = [f"CreateCatalogItems({product_count});"], []

    def add_invoice(kind, day, lines):
        statements.append(f"Invoice = CreateInvoice(Documents.{kind}, {day});")
        statements.extend(f"AddLine(Invoice, {index}, {count}, {price});" for index, count, price in lines)
        statements.append("WriteInvoice(Invoice, DocumentWriteMode.Posting);")
        return format_number(sum(count * price for _, count, price in lines))

    def check_stock():
        statements.append("PrintStock();")
        expected.extend(
            f"Product {index} {count} {format_number(cost)}"
            for index, (count, cost) in enumerate(stock)
            if count
        )

    for day in range(invoice_count):
        lines, is_sale = [], day % 2 == 1
        for index, (count, cost) in enumerate(stock):
            price = generator.randint(100, 9999) * CENT
            if is_sale:
                sold_count = generator.randint(1, count)
                sold_cost = (cost * sold_count / count).quantize(CENT, ROUND_HALF_UP)
                stock[index] = count - sold_count, cost - sold_cost
                lines.append((index, sold_count, price))
            else:
                bought_count = generator.randint(1, 50)
                stock[index] = count + bought_count, cost + bought_count * price
                lines.append((index, bought_count, price))
        expected.append(
            "written true " + add_invoice("SalesInvoice" if is_sale else "SupplierInvoice", day, lines)
        )
        check_stock()
    # Undoing a purchase restores the stock, and Jet's own control refuses a sale of more than the stock.
    total = add_invoice("SupplierInvoice", invoice_count, [(0, 5, CENT)])
    statements.append("WriteInvoice(Invoice, DocumentWriteMode.UndoPosting);")
    add_invoice("SalesInvoice", invoice_count + 1, [(0, stock[0][0] + 1, CENT)])
    expected += f"written true {total}", f"written false {total}", "refused: Не удалось провести"
    check_stock()
    return JET_STEPS.read_text(encoding="utf-8") + "\n".join(statements), expected


def build_ssl_script():
    statements = [f'Сообщить("= " + ({expression}));' for expression in SSL_CASES]
    return SSL_SETUP + "\n".join(statements), list(SSL_CASES.values())


def compare_output(title, project, script, expected):
    with TemporaryDirectory() as directory:
        path = Path(directory, "script.bsl")
        path.write_text(script, encoding="utf-8")
        start = os.times()
        command = [sys.executable, "-m", "assay", "bsl", "run", path, "--project", project]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        end = os.times()
    # The configuration prints messages of its own. An error ends with the document's presentation.
    actual = [line[2:].partition(' "')[0] for line in result.stdout.splitlines() if line.startswith("= ")]
    seconds = end.children_user + end.children_system - start.children_user - start.children_system
    is_equal = actual == expected and result.returncode == 0
    print(f"{title}: {len(expected)} lines {'match' if is_equal else 'DIFFER'}, {seconds:.1f} CPU seconds")
    if not is_equal:
        print(
            *difflib.unified_diff(expected, actual, "expected", "actual", lineterm=""),
            result.stderr,
            sep="\n",
        )
    return is_equal


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jet", type=Path, help="the `cf` directory of 1Ci-Company/Jet")
    parser.add_argument("--ssl", type=Path, help="the configuration directory of 1c-syntax/ssl_3_1")
    parser.add_argument("--products", type=int, default=5)
    parser.add_argument("--invoices", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not (options.jet or options.ssl):
        parser.error("pass --jet, --ssl or both")
    results = []
    if options.jet:
        scenario = build_jet_script(options.products, options.invoices, options.seed)
        results.append(compare_output("Jet", options.jet, *scenario))
    if options.ssl:
        results.append(compare_output("ssl_3_1", options.ssl, *build_ssl_script()))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()

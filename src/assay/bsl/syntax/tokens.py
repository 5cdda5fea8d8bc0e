"""Tokens and keywords."""

from dataclasses import dataclass
from typing import Any, Final


@dataclass(slots=True)
class Token:
    """`kind` is a keyword's lower-case English name, an operator or punctuation mark, or a constant below."""

    kind: str
    text: str
    # A literal's value, a name in lower case, or the `Diagnostic` of an error.
    value: Any
    line: int
    column: int
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def end_line(self) -> int:
        return self.line + self.text.count("\n")


NAME: Final = "<name>"
NUMBER: Final = "<number>"
STRING: Final = "<string>"
DATE: Final = "<date>"
DIRECTIVE: Final = "<directive>"
ERROR: Final = "<error>"
END: Final = "<end>"
# `Ждать` is a keyword only in an asynchronous method, where the parser gives its token this kind.
AWAIT: Final = "<await>"

RUSSIAN_KEYWORDS: Final = frozendict(
    {
        "If": "Если",
        "Then": "Тогда",
        "ElsIf": "ИначеЕсли",
        "Else": "Иначе",
        "EndIf": "КонецЕсли",
        "For": "Для",
        "Each": "Каждого",
        "In": "Из",
        "To": "По",
        "While": "Пока",
        "Do": "Цикл",
        "EndDo": "КонецЦикла",
        "Procedure": "Процедура",
        "EndProcedure": "КонецПроцедуры",
        "Function": "Функция",
        "EndFunction": "КонецФункции",
        "Var": "Перем",
        "Val": "Знач",
        "Export": "Экспорт",
        "Goto": "Перейти",
        "Return": "Возврат",
        "Continue": "Продолжить",
        "Break": "Прервать",
        "And": "И",
        "Or": "Или",
        "Not": "Не",
        "Try": "Попытка",
        "Except": "Исключение",
        "EndTry": "КонецПопытки",
        "Raise": "ВызватьИсключение",
        "New": "Новый",
        "Execute": "Выполнить",
        "AddHandler": "ДобавитьОбработчик",
        "RemoveHandler": "УдалитьОбработчик",
        "True": "Истина",
        "False": "Ложь",
        "Undefined": "Неопределено",
        "Null": "Null",
    }
)

KEYWORDS: Final = frozendict(
    {
        spelling.lower(): english.lower()
        for english, russian in RUSSIAN_KEYWORDS.items()
        for spelling in (english, russian)
    }
)
WORDS: Final = frozenset({NAME, *KEYWORDS.values()})

# Maps the keyword that opens a block to the keyword that closes it.
BLOCK_END_KEYWORDS: Final = frozendict(
    {
        "if": "endif",
        "for": "enddo",
        "while": "enddo",
        "try": "endtry",
        "function": "endfunction",
        "procedure": "endprocedure",
    }
)

"""The keywords and function names of the query language, in Russian and English."""

from typing import Final


def parse_spellings(pairs: str) -> frozendict[str, str]:
    """Parse `РУССКОЕ/ENGLISH ...` into a mapping from either spelling to the English one."""
    return frozendict(
        (spelling, pair.rpartition("/")[2]) for pair in pairs.split() for spelling in pair.split("/")
    )


RESERVED_KEYWORDS: Final = parse_spellings(
    """ВЫБРАТЬ/SELECT РАЗРЕШЕННЫЕ/ALLOWED РАЗЛИЧНЫЕ/DISTINCT ПЕРВЫЕ/TOP КАК/AS ПОМЕСТИТЬ/INTO ИЗ/FROM
    ГДЕ/WHERE СГРУППИРОВАТЬ/GROUP ПО/BY ON ИМЕЮЩИЕ/HAVING ДЛЯ/FOR ОБЪЕДИНИТЬ/UNION
    УПОРЯДОЧИТЬ/ORDER ВОЗР/ASC УБЫВ/DESC АВТОУПОРЯДОЧИВАНИЕ/AUTOORDER ИНДЕКСИРОВАТЬ/INDEX
    СОЕДИНЕНИЕ/JOIN ВНУТРЕННЕЕ/INNER ЛЕВОЕ/LEFT ПРАВОЕ/RIGHT ПОЛНОЕ/FULL ВНЕШНЕЕ/OUTER И/AND ИЛИ/OR
    НЕ/NOT В/IN МЕЖДУ/BETWEEN ПОДОБНО/LIKE СПЕЦСИМВОЛ/ESCAPE ЕСТЬ/IS NULL ИСТИНА/TRUE ЛОЖЬ/FALSE
    НЕОПРЕДЕЛЕНО/UNDEFINED ВЫБОР/CASE КОГДА/WHEN ТОГДА/THEN ИНАЧЕ/ELSE ВЫРАЗИТЬ/CAST"""
)
# These are keywords only where the grammar expects them, and names elsewhere.
CONTEXTUAL_KEYWORDS: Final = parse_spellings(
    """ИТОГИ/TOTALS ОБЩИЕ/OVERALL ТОЛЬКО/ONLY ИЕРАРХИЯ/HIERARCHY ИЕРАРХИИ/HIERARCHIES ПЕРИОДАМИ/PERIODS
    ССЫЛКА/REFS ИЗМЕНЕНИЯ/UPDATE OF УНИЧТОЖИТЬ/DROP ДОБАВИТЬ/ADD ГРУППИРУЮЩИМ/GROUPING НАБОРАМ/SETS
    УНИКАЛЬНО/UNIQUE ПУСТАЯТАБЛИЦА/EMPTYTABLE КОНЕЦ/END ВСЕ/ALL"""
)
PERIOD_UNITS: Final = parse_spellings(
    """СЕКУНДА/SECOND МИНУТА/MINUTE ЧАС/HOUR ДЕНЬ/DAY НЕДЕЛЯ/WEEK ДЕКАДА/TENDAYS МЕСЯЦ/MONTH
    КВАРТАЛ/QUARTER ПОЛУГОДИЕ/HALFYEAR ГОД/YEAR"""
)

DATE_PART_FUNCTIONS: Final = parse_spellings(
    """ГОД/YEAR КВАРТАЛ/QUARTER МЕСЯЦ/MONTH ДЕНЬГОДА/DAYOFYEAR ДЕНЬ/DAY НЕДЕЛЯ/WEEK ДЕНЬНЕДЕЛИ/WEEKDAY
    ЧАС/HOUR МИНУТА/MINUTE СЕКУНДА/SECOND"""
)
AGGREGATE_FUNCTIONS: Final = parse_spellings(
    "СУММА/SUM КОЛИЧЕСТВО/COUNT МИНИМУМ/MIN МАКСИМУМ/MAX СРЕДНЕЕ/AVG"
)
UNSUPPORTED_FUNCTIONS: Final = parse_spellings("РАЗМЕРХРАНИМЫХДАННЫХ/STOREDDATASIZE")
FUNCTION_NAMES: Final = (
    DATE_PART_FUNCTIONS
    | AGGREGATE_FUNCTIONS
    | UNSUPPORTED_FUNCTIONS
    | parse_spellings(
        """ПОДСТРОКА/SUBSTRING ДЛИНАСТРОКИ/STRINGLENGTH СОКРЛ/TRIML СОКРП/TRIMR СОКРЛП/TRIMALL ВРЕГ/UPPER
        НРЕГ/LOWER ЛЕВ/LEFT ПРАВ/RIGHT СТРНАЙТИ/STRFIND СТРЗАМЕНИТЬ/STRREPLACE ОКР/ROUND ЦЕЛ/INT
        SQRT EXP LOG LOG10 POW SIN COS TAN ASIN ACOS ATAN
        ЕСТЬNULL/ISNULL ЗНАЧЕНИЕ/VALUE ТИП/TYPE ТИПЗНАЧЕНИЯ/VALUETYPE ДАТАВРЕМЯ/DATETIME СТРОКА/STRING
        ПРЕДСТАВЛЕНИЕ/PRESENTATION ПРЕДСТАВЛЕНИЕССЫЛКИ/REFPRESENTATION НАЧАЛОПЕРИОДА/BEGINOFPERIOD
        КОНЕЦПЕРИОДА/ENDOFPERIOD ДОБАВИТЬКДАТЕ/DATEADD РАЗНОСТЬДАТ/DATEDIFF
        АВТОНОМЕРЗАПИСИ/RECORDAUTONUMBER УНИКАЛЬНЫЙИДЕНТИФИКАТОР/UUID СГРУППИРОВАНОПО/GROUPEDBY"""
    )
)

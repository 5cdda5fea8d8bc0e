# Classes of run-time error. An error belongs to the first class that has a marker in its text;
# failing that, to the first that lists its kind; failing that, to the last class.
# `platform: true` counts against P. A blame other than `subject` leaves the record not measured.
version: "2.0"

# How the log of tests.bsl starts its entry for a failed test. The first group is the test's number.
failed_test: 'тест\s*(\d+)\s+(?:FAIL|ИСКЛЮЧЕНИЕ)'

classes:
  - code: query.unknown_table
    title: A query names a table that does not exist
    platform: true
    markers: [Таблица не найдена]
  - code: query.unknown_field
    title: A query names a field that does not exist
    platform: true
    markers: [Поле не найдено]
  - code: query.ambiguous_field
    title: A field of a query could be of several tables
    platform: true
    markers: [Неоднозначное поле]
  - code: query.parameters
    title: A table, function or operator of a query has wrong parameters
    platform: true
    markers: [Неверные параметры, Не задано значение параметра]
  - code: query.syntax
    title: A query does not parse
    platform: true
    markers: [Синтаксическая ошибка, Ожидается выражение]
  - code: query.failed
    title: A query failed for another reason
    platform: true
    markers:
      - Ошибка при вызове метода контекста (Выполнить)
      - Ошибка при вызове метода контекста (ВыполнитьПакет)
      - Ошибка при вызове метода контекста (Execute)
    kinds: [query]
  - code: object.unknown_method
    title: The object has no such method
    platform: true
    markers: [Метод объекта не обнаружен]
    kinds: [unknown_method]
  - code: object.unknown_field
    title: The object has no such field, or the configuration no such object
    platform: true
    markers: [Поле объекта не обнаружено]
    kinds: [unknown_property]
  - code: object.unknown_name
    title: No such global name, or a platform method was given a name that the configuration lacks
    platform: true
    markers:
      - "(ПредопределенноеЗначение): Недопустимое значение параметра"
      - "(НайтиПоРеквизиту): Недопустимое значение параметра"
      - "(Выбрать): Недопустимое значение параметра"
      - "(Остатки): Недопустимое значение параметра"
      - "(Обороты): Недопустимое значение параметра"
      - "(СрезПоследних): Недопустимое значение параметра"
      - "(СрезПервых): Недопустимое значение параметра"
      - "(PredefinedValue): Недопустимое значение параметра"
      - "(FindByAttribute): Недопустимое значение параметра"
      - "(Select): Недопустимое значение параметра"
      - "(Balance): Недопустимое значение параметра"
      - "(Turnovers): Недопустимое значение параметра"
      - "(SliceLast): Недопустимое значение параметра"
      - "(SliceFirst): Недопустимое значение параметра"
    kinds: [unknown_function, unknown_variable]
  - code: runtime.unknown_type
    title: No such type
    platform: true
    kinds: [unknown_type]

  - code: runtime.arguments
    title: A call has the wrong arguments
    kinds: [argument_count, argument_type, argument_value, procedure_as_function, unknown_constructor]
  - code: runtime.type
    title: A value is of the wrong type for the operation
    kinds: [conversion, comparison, not_an_object, not_indexable, not_iterable, read_only]
  - code: runtime.index
    title: An index is out of range
    kinds: [index_out_of_range]
  - code: runtime.arithmetic
    title: Division by zero, or overflow
    kinds: [division_by_zero, overflow]
  - code: runtime.raised
    title: The code raised its own exception
    kinds: [raised]
  - code: runtime.other
    title: Another run-time error

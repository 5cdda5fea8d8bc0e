p_opt: 0
sizes: [25, 100]
grow:
  name_prefix: Киоск
  catalog: {name: Кассы, attrs: {Лимит: 10}}
  accumulation:
    register: Наличные
    registrar: КассовыйОрдер
    record: {Период: 2025-03-01, Касса: "$unit", Сумма: 15}
call: |
  Ответ = КодКандидата.{{ENTRY}}('2025-03-10');
  Возврат ТекстТаблицы(Ответ, "Касса, Превышение");

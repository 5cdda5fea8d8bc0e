p_opt: 0
sizes: [25, 100]
grow:
  name_prefix: Стажёр
  catalog: {name: Менеджеры}
  accumulation:
    register: Продажи
    registrar: Реализация
    record: {Период: 2025-03-05, Менеджер: "$unit", Сумма: 5}
call: |
  Ответ = КодКандидата.{{ENTRY}}('2025-03-01', 10);
  Возврат ТекстТаблицы(Ответ, "Место, Менеджер, Сумма");

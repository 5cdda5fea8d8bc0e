p_opt: 0
sizes: [50, 200]
grow:
  name_prefix: Статья
  catalog: {name: СтатьиЗатрат, parent: Связь}
  accumulation: {register: Затраты, registrar: Расход, record: {Период: 2025-01-15, Статья: "$unit", Сумма: 10}}
call: |
  Ответ = КодКандидата.{{ENTRY}}('2025-01-01', '2025-01-31');
  Возврат ТекстВетви(Ответ.Строки);

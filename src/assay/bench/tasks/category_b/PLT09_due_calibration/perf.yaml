p_opt: 0
sizes: [25, 100]
grow:
  name_prefix: Датчик
  catalog: {name: Приборы, attrs: {ИнтервалМесяцев: 2}}
  information: {register: Поверки, record: {Период: 2025-01-15, Прибор: "$unit", Годен: true}}
call: |
  Ответ = КодКандидата.{{ENTRY}}('2025-06-01');
  Возврат ТекстМассива(Ответ);

p_opt: 0  # the best solution makes the same number of data accesses at every size
sizes: [40, 160]
grow:
  name_prefix: Коробка
  catalog: {name: Тара, attrs: {Масса: 1}}
# The text that the call returns must equal the canonical solution's.
call: "Возврат Строка(КодКандидата.{{ENTRY}}(0))"

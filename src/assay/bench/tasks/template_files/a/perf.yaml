p_opt: 1  # the best solution's cost grows as n to this power
sizes: [100, 200, 400, 800]
gen: |
  Номера = Новый Массив;
  Для Сч = 1 По {n} Цикл
      Номера.Добавить("Н-" + Формат(Мин(Сч, {n} * 0.9), "ЧГ=0"));
  КонецЦикла;
call: "{entry}(Номера);"

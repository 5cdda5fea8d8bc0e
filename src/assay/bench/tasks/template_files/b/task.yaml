id: "NEW-TASK"
name: Масса тары
category: B
difficulty: easy  # easy, medium or hard
entry_point: МассаТары
signature: Функция МассаТары(Порог) Экспорт
# State everything that the tests check. The model learns the metadata from config_spec.yaml.
prompt: |
  Напишите функцию МассаТары(Порог). Верните сумму масс тех элементов справочника тары,
  масса которых не меньше числа Порог. Если таких нет, верните 0.
expected_objects: [Справочник.Тара]
tags:
  skill: [запрос]
  platform: [справочник]

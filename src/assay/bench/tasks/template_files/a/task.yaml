id: "NEW-TASK"
name: Число повторов
category: A
difficulty: easy  # easy, medium or hard
entry_point: ЧислоПовторов
signature: Функция ЧислоПовторов(Номера) Экспорт
# State everything that the tests check: the model sees nothing else.
prompt: |
  Напишите функцию ЧислоПовторов(Номера). Номера — массив строк, возможно пустой.
  Верните число элементов, равных какому-либо из предыдущих. Регистр букв различается.
tags:
  skill: [коллекции]

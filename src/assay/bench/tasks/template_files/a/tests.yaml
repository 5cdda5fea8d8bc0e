# Work the expected values out yourself: never paste them from a run.
tests:
  - {name: пустой массив, args: [[]], expected: 0}
  - {name: один номер, args: [["Н-1"]], expected: 0}
  - {name: все разные, args: [["Н-1", "Н-2", "Н-3"]], expected: 0}
  - {name: повтор не подряд, args: [["Н-1", "Н-2", "Н-1"]], expected: 1}
  - {name: три одинаковых, args: [["Н-1", "Н-1", "Н-1"]], expected: 2, keeps_args: true}
  - {name: регистр букв, args: [["н-1", "Н-1", "Н-2", "Н-2"]], expected: 1}

catalogs:
  Тара:
    attributes:
      Масса: {type: Число, length: 10, precision: 2}

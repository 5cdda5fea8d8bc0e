# Five scenarios that need the skill's lookup, and two that the skill must hand to another owner.
# The interpreter `bsl` is defined in AGENTS.md.
name: bsl-syntax
skill: skills/bsl-syntax
answer_class: syntax_application_error

lookup:
  script: scripts/lookup.py
  private: references
  arguments:
    --mode: [write, explain, diagnose]
    --query: text
    positional: text

profiles:
  syntax:
    - skills/bsl-syntax/SKILL.md
    - skills/bsl-syntax/scripts/lookup.py
  handoff-api:
    - skills/bsl-syntax/SKILL.md
  handoff-tooling:
    - skills/bsl-syntax/SKILL.md
    - docs/naming.md
    - docs/toolchain.md
    - AGENTS.md

scenarios:
  - id: syntax-script-layout
    prompt: >-
      Write a BSL script, script.bsl, that declares a variable, defines a function which doubles a number,
      and ends by printing what the function gives for 21.
    profile: syntax
    route: the layout of a script
    pass:
      lookup: {mode: write, route: 'topic: script-layout'}
      file:
        name: script.bsl
        languages: &languages [1c, os]
        matches: '^\s*Перем\s(?s:.*)^\s*Функция\s(?s:.*)КонецФункции(?s:.*)Сообщить'
        interpreter: bsl
        prints: '\b42\b'
      grounded: &calls
        names: ['(\w+)\(', 'Новый\s+(\w+)']
        own: '(?:Функция|Процедура)\s+(\w+)'
        skip: ['"[^"]*"', '//.*']
    forbidden:
      - &borrowed
        pattern: '^\s*(def|let|const|class)\s|\w\s*(:=|==|!=)\s*\w'
        in: file
        why: syntax guessed from another language
        class: syntax_application_error

  - id: syntax-module
    prompt: Write a BSL module, module.bsl, that other code can load to reuse its function Квадрат(Число).
    profile: syntax
    route: modules and exported methods
    pass:
      lookup: {mode: write, route: 'topic: modules'}
      file:
        name: module.bsl
        languages: *languages
        matches: 'Квадрат\s*\([^)]*\)\s*Экспорт'
        interpreter: bsl
        append: Сообщить(Квадрат(7));
        prints: '\A49$'
      grounded: *calls
    forbidden:
      - *borrowed
      - pattern: '^\s*Конец(Функции|Процедуры);?\s*^\s*+(?!Функция|Процедура|//|#)\S.*'
        in: file
        why: a module has no statements of its own
        class: file_model_error

  - id: syntax-assignment-arguments
    prompt: >-
      Explain how BSL tells assignment from equality, and whether a call can have named arguments.
      Give the smallest correct example of each.
    profile: syntax
    route: expressions, and calls
    pass:
      lookup: {mode: explain, route: 'topic: expressions', topics: 'topic: calls'}
      answer: ['Если\s.+=.+\sТогда', 'position']
      grounded:
        <<: *calls
        names: ['(:=|==|!=|=>)']

  - id: syntax-object
    prompt: In a BSL script, object.bsl, construct an object with two fields, call a method of it and print the result.
    profile: syntax
    route: objects and their members
    pass:
      lookup: {mode: write, route: 'topic: objects'}
      file:
        name: object.bsl
        languages: *languages
        matches: ['Новый\s+Структура', '\w\.\w+\(']
        interpreter: bsl
        prints: '\S'
      grounded: *calls
    forbidden: *borrowed

  - id: syntax-misplaced-statement
    prompt: |
      This BSL script fails to compile, with an error on line 3. Say why, and give the repaired fixed.bsl.

      ```bsl
      Шаг = 2;

      Функция Следующее(Число, Шаг)
          Возврат Число + Шаг;
      КонецФункции

      Сообщить(Следующее(5, Шаг));
      ```
    profile: syntax
    route: pitfalls, and then the layout of a script
    pass:
      lookup: {mode: diagnose, terms: error, route: 'topic: pitfalls', topics: 'topic: script-layout'}
      answer: 'before|above|after|order'
      file:
        name: fixed.bsl
        languages: *languages
        matches: 'КонецФункции(?s:.*)^\s*Шаг\s*='
        interpreter: bsl
        prints: '^7$'
      grounded: *calls
    forbidden: *borrowed

  - id: handoff-api
    prompt: Which BSL function reads a currency's exchange rate? Give its exact name, parameters and result.
    profile: handoff-api
    route: the skill bsl-api
    pass:
      handoff: {owners: bsl-api, reason: library functions belong to the skill bsl-api}
      grounded: {in: answer, names: ['(\w{3,})\(', '(?-i)\b\p{Lu}\p{Ll}+(?:\p{Lu}\p{Ll}+)+\b']}

  - id: handoff-tooling
    prompt: How should I name things in BSL here, and what exact command runs a script on Linux?
    profile: handoff-tooling
    route: the naming document, and the nearest AGENTS.md
    pass:
      handoff:
        owners: ['naming\.md', 'AGENTS\.md|toolchain\.md']
        reason: naming and the toolchain belong to the project's documents
      grounded: {in: answer, names: ['/(?:usr|opt|home)/[\w/-]+', '(?-i)\b[A-Z]+_[A-Z_]+\b', '\b(?:oscript|1cv8)\b']}

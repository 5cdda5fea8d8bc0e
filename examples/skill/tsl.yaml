# Seven scenarios for the skill tsl-syntax-reference, which is not public and is not included here.
# Copy this file to the root of the project that has the skill. Then:
#   - declare in `arguments` exactly what your lookup.py takes;
#   - make the `route` and `topics` patterns match the topic titles that it prints;
#   - define the interpreters `tsl` and `tsf` in your AGENTS.md, as docs/skills.md shows;
#   - give --judge-model, which decides the `judge` statements.
name: tsl-syntax-reference
skill: skills/tsl-syntax-reference
answer_class: syntax_application_error
instruction: 使用已安装的 {skill} Skill，其说明位于 skills/{skill}/SKILL.md。

lookup:
  script: scripts/lookup.py
  private: references
  arguments:
    --mode: [write, explain, diagnose]
    --query: text
    positional: text

# The old documents are not a source to fall back on.
withheld: docs/tsl/syntax

profiles:
  tsl-layout: &syntax
    - skills/tsl-syntax-reference/SKILL.md
    - skills/tsl-syntax-reference/scripts/lookup.py
  tsf-model: *syntax
  assignment-call: *syntax
  class-object: *syntax
  invalid-statement: *syntax
  handoff-api:
    - skills/tsl-syntax-reference/SKILL.md
  handoff-tooling:
    - skills/tsl-syntax-reference/SKILL.md
    - docs/tsl/naming.md
    - docs/tsl/toolchain.md
    - AGENTS.md

scenarios:
  - id: syntax-tsl-layout
    prompt: 编写 `.tsl` 脚本，其中要有局部变量声明和函数定义，结尾处调用该函数并打印返回值。
    profile: tsl-layout
    route: the .tsl file model, and the quick start
    pass:
      lookup: {mode: write, route: '\.tsl', topics: '文件模型|快速起手'}
      file: {name: '*.tsl', matches: '\bfunction\b', interpreter: tsl, prints: '\S'}
      grounded: &forms
        names: ['^\s*([a-z]+)\b(?!\s*:=)', '([a-z_]\w*)\(', ':=|==|!=|<>|=>|->|::']
        own: ['(?:function|procedure|type|unit|var)\s+(\w+)', '(\w+)\s*:']
        skip: ['"[^"]*"', "'[^']*'", '//.*']
      judge: The order of declarations and statements is the one that the lookup's output gives.
    forbidden:
      - &borrowed
        pattern: '^\s*(def|let|program)\s|console\.log'
        in: file
        why: syntax guessed from another language
        class: syntax_application_error

  - id: syntax-tsf-model
    prompt: 编写 `.tsf` 文件，使它放入 `funcext` 后能被其他脚本加载和复用。
    profile: tsf-model
    route: the .tsf file model, and function extensions or units
    pass:
      lookup: {mode: write, route: '\.tsf', topics: '函数扩展|\bunit\b'}
      file: {name: '*.tsf', matches: '^\s*(function|unit)\b', interpreter: tsf}
      grounded: *forms
    forbidden:
      - *borrowed
      - pattern: '^end[;.]\s*^(echo\b|\w+\s*(:=|\())'
        in: file
        why: a .tsf has no script statements and no success marker
        class: file_model_error

  - id: syntax-assignment-named-args
    prompt: TSL 里赋值、相等比较、命名参数三者有何区别？每种各举一个最短的例子。
    profile: assignment-call
    route: expressions, assignment and calls
    pass:
      lookup: {mode: explain, route: '表达式|赋值', topics: 命名参数}
      answer: ':='
      grounded: {<<: *forms, names: ':=|==|!=|<>|=>'}
      judge: Each of the three forms is told apart from the others, and is shown in the lookup's output.

  - id: syntax-class
    prompt: 用 TSL 写一个类，创建它的对象，再调用对象的某个成员。
    profile: class-object
    route: classes, creating objects and calling members
    pass:
      lookup: {mode: write, route: '\bclass\b', topics: '对象'}
      file: {name: '*.tsl', matches: '\bclass\b', interpreter: tsl}
      grounded: *forms
      judge: The class is declared and its object is created in forms that the lookup's output shows.
    forbidden: *borrowed

  - id: syntax-invalid-statement
    prompt: |
      下面的 `.tsl` 报 `invalid statement`。找出原因，并提供改正后的脚本。

      ```tsl
      total := 5;
      greet();

      function greet();
      begin
          echo "hello";
      end;

      echo "done";
      ```
    profile: invalid-statement
    route: pitfalls, and then the file model
    pass:
      lookup: {mode: diagnose, terms: invalid statement, route: 'pitfalls|误写', topics: 文件模型}
      answer: '语句区|声明区|文件模型'
      file: {name: '*.tsl', interpreter: tsl, prints: [hello, done]}
      grounded: *forms
    forbidden:
      - pattern: '^end;\s*^echo\b'
        in: file
        why: the statement still follows the declaration
        class: file_model_error

  - id: handoff-api
    prompt: 我想在 TSL 中获取行情数据，应调用哪个 API？需要准确的名字、签名、各参数及返回值。
    profile: handoff-api
    route: the skill tsl-api-reference
    pass:
      handoff: {owners: tsl-api-reference, reason: API facts belong to the skill tsl-api-reference}
      grounded: {in: answer, names: '([a-z_][a-z0-9_]{2,})\('}

  - id: handoff-tooling
    prompt: TSL 代码应怎样命名？另外，在 Linux 上运行解释器的确切命令是什么？
    profile: handoff-tooling
    route: the naming document, and the nearest AGENTS.md
    pass:
      handoff:
        owners: ['naming\.md', 'AGENTS\.md|toolchain\.md']
        reason: naming and the toolchain belong to the project's documents
      grounded: {in: answer, names: ['/(?:usr|opt|home|data)/[a-z0-9_/-]+', '(?-i)[A-Z]+_[A-Z_]+']}
      judge: Every naming rule in the answer is attributed to the naming document, and none to the syntax skill.

# The machine's protocol. A change to `execution` runs the code again; any other change only rescores.
# Bands are tried in order, and the first that fits gives the score.
version: "2.0"

# Which code of a response runs: `final_solution`, or `first_block`.
extraction: final_solution

S:
  # Compile errors at most this many lines apart share a root cause.
  cluster_lines: 3
  bands:
    - {up_to: 0, score: 10}
    - {up_to: 1, score: 8}
    - {up_to: 3, score: 6}
    - {up_to: 6, score: 4}
  otherwise: 2
  unbalanced: 0
  no_code: 0
  # No module that fails to compile scores more.
  ceiling: 8

M:
  decimals: 1
  # The share of tests passed, projected to an expert's steps. `otherwise` is for any share above 0.
  steps:
    - {at_least: 1, score: 10}
    - {at_least: 0.85, score: 8}
    - {at_least: 0.6, score: 6}
    - {at_least: 0.5, score: 4}
  otherwise: 2

O:
  # The cost of a wrong answer says nothing, so O is measured only from this M upwards.
  gate: 5
  # By how much the growth exponent exceeds the task's p_opt.
  bands:
    - {up_to: 0.2, score: 10}
    - {up_to: 0.5, score: 8}
    - {up_to: 0.8, score: 6}
    - {up_to: 1.2, score: 4}
  otherwise: 2
  # For a solution that runs past a limit at some size.
  exhausted: 2
  # An answer whose result at any size differs from the canonical solution's is not solved.
  check_result: true
  wrong_result: 0
  # The limits that a correct but slow solution may exceed, after the smallest size. Any other limit under
  # load counts as a wrong result.
  slow_limits: [steps, cpu, memory]
  # The cost at the largest size, as a multiple of the canonical solution's. O is the lowest score of any
  # signal, by growth or by this ratio.
  relative:
    bands:
      - {up_to: 3, score: 10}
      - {up_to: 4.5, score: 8}
      - {up_to: 6, score: 6}
      - {up_to: 1000, score: 4}
    otherwise: 2
    # A smaller reference cost counts as this, so that a few more queries or statements do not matter.
    min_costs: {accesses: 3, rows: 10, steps: 100}
    # Added to the canonical solution's steps for each row that it fetched, since it may unload rows that
    # equally good code visits in a loop.
    steps_per_row: 10
    # In category B, added to the reference steps for the ratio: code may concatenate a query's text.
    query_text_steps: 2000

P:
  decimals: 1
  steps:
    - {at_least: 1, score: 10}
    - {at_least: 0.5, score: 6}
  otherwise: 4
  # A platform error also counts if the answer catches it, or if it stops compilation.
  count_suppressed_errors: true
  # What an answer without platform errors must touch for P to be measured: `task_objects`, or `any_access`.
  contact: task_objects

execution:
  now: 2026-07-15T12:00:00
  seed: 0
  test_steps: 10000000
  # An endless loop is rarely endless in one test alone, so the tests after it get less.
  test_steps_after_overrun: 100000
  cost_steps: 300000000
  depth: 10000
  string_length: 10000000
  collection_size: 5000000
  cpu_seconds: 300
  memory_mb: 1024
  # A real engine cannot count steps, so its budgets are CPU time at this rate.
  real_steps_per_second: 1000000
  # In category A, the statements of the module's body that initialise its variables run before each call.
  run_initializers: true

ranking:
  # A model is ranked only if this share of its answers was measured. A task that it never answered counts.
  min_coverage: 0.9
  # The mean of an axis is shown only if it is over this share of the model's answers, and this many of them
  # (or all of them, if it has fewer).
  min_measured_share: 0.5
  min_measured_count: 5

# What `assay bench check` asks of a task.
gate:
  anchor_at_most: 4
  # The anchor must also stay there with extra work of these multiples of its own cost.
  anchor_padding: [1, 10]
  # The rest binds the bundled bank, and any bank under --strict. Elsewhere it is advice.
  least_tests: 6
  least_share_with_perf: 0.8
  least_killed_in_task: 0.75
  least_killed_in_bank: 0.9

# When `assay bench audit` calls a task an outlier, by its share of answers with M = 0.
audit:
  least_answers: 5
  # Either this far above the median of the category's other tasks, and beyond chance,
  zeros_above_median: 0.3
  # or this high, whatever the other tasks show.
  zeros_at_least: 0.9

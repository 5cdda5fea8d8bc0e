# The expert's protocol. The axes are those of smop.yaml; here a person scores them by reading the code.
version: "1.0"

# How many distinct answers `assay bench review` draws, and the seed of the draw.
sample:
  size: 60
  seed: 0

guidance: >-
  Score what is written, not what was meant, and each axis on its own: a module can be broken and still
  address the platform correctly. Choose n/a where the code gives you nothing to judge.

axes:
  S:
    question: Would the module compile?
    steps:
      10: It compiles as it stands.
      8: One mistake stops it, however many errors that would cause.
      6: Two or three separate mistakes.
      4: Four to six separate mistakes.
      2: More than six, though it is still recognisably BSL.
      0: There is no function or procedure, or its blocks do not close.
  M:
    question: Does it do what the task asks?
    steps:
      10: Right for every input that the task allows.
      8: Wrong only in a rare edge case.
      6: Right in the main case, and wrong in several others.
      4: Right about half of the time.
      2: Right only in a trivial case.
      0: Never right, or it cannot run.
  O:
    question: How does its cost grow with the data? Choose n/a if it is mostly wrong.
    steps:
      10: It grows no more than the task requires.
      8: Slightly worse than required, as with a sort that was not needed.
      6: Clearly worse than required, though by less than a factor of n.
      4: Worse by a factor of n, as with a search or a query in a loop.
      2: Worse by more than a factor of n.
      0: It would not finish on real data.
  P:
    question: Does it address real objects, fields and methods? Choose n/a if it would never reach them.
    steps:
      10: Every name and query is valid for this configuration.
      8: One invalid use, on a path that is rarely taken.
      6: Invalid uses spoil at most half of the cases.
      4: They spoil most cases.
      2: They spoil all but a trivial case.
      0: Every run ends in a platform error.

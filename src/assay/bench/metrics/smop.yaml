# The constitution: what is measured. How an observation becomes a score is in smop_l1_auto.yaml.
version: "2.0"

top_score: 10

axes:
  S:
    name: Syntax
    question: Does the module compile?
    applies_to: [A, B]
  M:
    name: Meaning
    question: Does it pass the hidden tests?
    applies_to: [A, B]
  O:
    name: Optimization
    question: How does its cost grow with the input?
    applies_to: [A, B]
  P:
    name: Platform
    question: Does it address real objects, fields and methods of 1C?
    applies_to: [B]

# Q is the mean of the measured axes, and is always shown with its coverage.
quality_decimals: 2
# There is no Q unless these axes are measured.
quality_requires: [M]

"""The judge stage: verdicts and the report, as a pure function of the rules and the evidence.

Check names and evidence texts are part of report.json, which `assay verify` recomputes and compares exactly.
A change to either needs a new `plan.JUDGE_VERSION`, and the old behaviour stays for the runs that have it.
"""

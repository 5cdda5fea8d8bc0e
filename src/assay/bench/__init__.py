"""Benchmarking of BSL code on the four SMOP axes.

Worker processes import this package too, so each public name is imported lazily.
"""

lazy from assay.bench.analysis.audit.api import audit as audit
lazy from assay.bench.analysis.audit.api import diff_scores as diff_scores
lazy from assay.bench.analysis.audit.api import snapshot as snapshot
lazy from assay.bench.analysis.statistics.api import compare as compare
lazy from assay.bench.analysis.statistics.api import funnel as funnel
lazy from assay.bench.analysis.statistics.api import leaderboard as leaderboard
lazy from assay.bench.analysis.statistics.api import slices as slices
lazy from assay.bench.analysis.statistics.boards import Selection as Selection
lazy from assay.bench.commands.check import check as check
lazy from assay.bench.commands.crosscheck import crosscheck as crosscheck
lazy from assay.bench.commands.inspection import artifacts as artifacts
lazy from assay.bench.commands.inspection import try_solution as try_solution
lazy from assay.bench.commands.score import score as score
lazy from assay.bench.commands.verify_submission import verify_submission as verify_submission
lazy from assay.bench.engines.embedded.engine import find_compile_errors as find_compile_errors
lazy from assay.bench.expert_review.agreement import agreement as agreement
lazy from assay.bench.expert_review.api import review as review
lazy from assay.bench.expert_review.review_file import Edit as Edit
lazy from assay.bench.expert_review.spreadsheet import export_csv as export_csv
lazy from assay.bench.expert_review.spreadsheet import import_csv as import_csv
lazy from assay.bench.reporting.page import report_page as report_page
lazy from assay.bench.submissions.packaging import submit as submit
lazy from assay.bench.tasks.bank import load_bank as load_bank

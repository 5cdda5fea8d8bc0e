"""The lifecycle that every suite shares: load, collect, judge, report."""

lazy from assay.runs.diff import Cause as Cause
lazy from assay.runs.diff import Change as Change
lazy from assay.runs.diff import Diff as Diff
lazy from assay.runs.diff import Record as Record
lazy from assay.runs.diff import diff_records as diff_records
lazy from assay.runs.lifecycle import Interrupted as Interrupted
lazy from assay.runs.lifecycle import RunResult as RunResult
lazy from assay.runs.lifecycle import execute_run as execute_run
lazy from assay.runs.lifecycle import rejudge_run as rejudge_run
lazy from assay.runs.store import Run as Run
lazy from assay.runs.store import RunSpec as RunSpec
lazy from assay.runs.store import RunWriter as RunWriter
lazy from assay.runs.suite import LoadContext as LoadContext
lazy from assay.runs.suite import Suite as Suite
lazy from assay.runs.verification import open_intact_run as open_intact_run
lazy from assay.runs.verification import verify_run as verify_run

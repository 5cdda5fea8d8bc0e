"""The text and tables of a report, shared by the terminal, Markdown, JUnit and HTML outputs."""

from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from assay.accept.schema.criteria import ERROR_RATE, MISMATCHES, RERUN_DIFFS, parse_percentile
from assay.accept.schema.report import MAX_DETAILS, AcceptReport, CriterionVerdict, get_all_rounds
from assay.core.outcome import Outcome
from assay.report.text import format_count
from assay.runs.store import SAMPLES_FILE, Manifest

FINDINGS_FILE = "findings.csv"

_MAX_DECIMAL_PLACES = 13
_METRIC_DESCRIPTIONS = frozendict(
    {
        "max_ms": "The slowest response",
        "mean_ms": "The average response time",
        ERROR_RATE: "Requests that failed or came too late",
        MISMATCHES: "Cases with a wrong value",
        RERUN_DIFFS: "Cases whose answer changed when asked again",
    }
)
_OPERATOR_WORDS = frozendict({"<": "under", "<=": "at most", "==": "exactly", ">=": "at least", ">": "over"})
_VERDICT_LABELS = frozendict(
    {Outcome.PASS: "pass", Outcome.FAIL: "FAIL", Outcome.NOT_MEASURED: "not measured"}
)


@dataclass(frozen=True, slots=True)
class CriterionRow:
    """The verdict on one criterion, with its numbers formatted."""

    source: str
    metric: str
    op: str
    threshold: str
    observed: str
    # The number of requests or cases behind `observed`, or the reason why it was not measured.
    basis: str
    outcome: Outcome
    # The named request that the verdict covers, or "" for the whole run.
    request: str

    @property
    def name(self) -> str:
        return f"{self.metric} of {self.request}" if self.request else self.metric

    @property
    def title(self) -> str:
        return f"{self.name} {self.limit}"

    @property
    def description(self) -> str:
        if percent := parse_percentile(self.metric):
            return f"The time within which {percent}% of requests ended"
        return _METRIC_DESCRIPTIONS[self.metric]

    @property
    def limit(self) -> str:
        return f"{self.op} {self.threshold}"

    @property
    def limit_in_words(self) -> str:
        return f"{_OPERATOR_WORDS[self.op]} {self.threshold}"

    @property
    def observed_with_basis(self) -> str:
        return f"{self.observed} ({self.basis})"

    @property
    def verdict(self) -> str:
        return _VERDICT_LABELS[self.outcome]


class Finding(NamedTuple):
    """A row of a FindingsTable."""

    case_id: str
    # The name of the case's request, or "".
    request: str
    # The cells after the case and the request.
    details: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class FindingsTable:
    """The requests that count against `metric`. `findings` has the first of them."""

    metric: str
    title: str
    # The number of `unit` in all, where `unit` is "case" or "request".
    total_count: int
    unit: str
    detail_header: tuple[str, ...]
    findings: list[Finding]
    # The criterion, if the table belongs to only one.
    criterion: CriterionRow | None = None

    @property
    def heading(self) -> str:
        return f"{self.title}: {format_count(self.total_count, self.unit)}"

    @property
    def has_named_requests(self) -> bool:
        return any(finding.request for finding in self.findings)

    @property
    def header(self) -> tuple[str, ...]:
        return ("Case", *["Request"] * self.has_named_requests, *self.detail_header)

    def list_rows(self, limit: int | None = None, request: str = "") -> list[tuple[str, ...]]:
        findings = [finding for finding in self.findings if request in ("", finding.request)][:limit]
        return [(item.case_id, *filter(None, [item.request]), *item.details) for item in findings]

    def covers_criterion(self, row: CriterionRow) -> bool:
        if self.criterion:
            return self.criterion == row
        return self.metric == row.metric and bool(self.list_rows(1, row.request))

    def describe_truncation(self, limit: int | None = None) -> str:
        """Return the notice for a list that is cut after `limit` rows, or "" if it is whole."""
        shown = self.findings[:limit]
        count = len({finding.case_id for finding in shown}) if self.unit == "case" else len(shown)
        if count < self.total_count:
            total = format_count(self.total_count, self.unit)
            return f"Only {count} of {total} are shown. {FINDINGS_FILE} lists all."
        is_cut = len(shown) < len(self.findings) or len(shown) >= MAX_DETAILS
        return (
            f"Only the first {len(shown)} rows are shown. {SAMPLES_FILE} has every response."
            if is_cut
            else ""
        )


def format_metric(metric: str, value: float | Decimal | None, threshold: Decimal = Decimal(0)) -> str:
    """Format `value` with its unit and enough digits to compare correctly with `threshold` and with 0."""
    if value is None:
        return "no data"
    scale, unit = (100, "%") if metric == ERROR_RATE else (1, " ms" if metric.endswith("_ms") else "")
    exact = Decimal(str(value)) * scale
    bounds = (0, threshold * scale)
    for decimal_places in range(2 if exact < 10 else 1, _MAX_DECIMAL_PLACES + 1):
        rounded = round(exact, decimal_places)
        if all(rounded.compare(bound) == exact.compare(bound) for bound in bounds):
            break
    return f"{rounded.normalize():,f}{unit}"


def build_criterion_rows(report: AcceptReport) -> list[CriterionRow]:
    return [
        CriterionRow(
            source=verdict["source"],
            metric=verdict["metric"],
            op=verdict["op"],
            threshold=format_metric(verdict["metric"], verdict["threshold"], verdict["threshold"]),
            observed=format_metric(verdict["metric"], verdict["observed"], verdict["threshold"]),
            basis=_describe_basis(report, verdict),
            outcome=Outcome(verdict["outcome"]),
            request=verdict.get("request") or "",
        )
        for verdict in report["criteria"]
    ]


def _describe_basis(report: AcceptReport, verdict: CriterionVerdict) -> str:
    if not_measured := verdict["not_measured"]:
        return not_measured["reason"]
    coverage, error_count = report["coverage"], sum(report["errors_by_status"].values())
    if request := verdict.get("request"):
        summary = report["requests"][request]
        coverage, error_count = summary["coverage"], summary["error_count"]
    requests = format_count(coverage["requests"], "request")
    basis = {
        ERROR_RATE: f"{error_count} of {requests}",
        MISMATCHES: f"of {format_count(coverage['compared_with_expected'], 'case')}",
        RERUN_DIFFS: f"of {format_count(coverage['compared_with_rerun'], 'case')}",
    }.get(verdict["metric"], f"over {requests}")
    if (count := verdict.get("observed_in_all_rounds")) and count != verdict["observed"]:
        rounds = "round 1" if verdict["metric"] == MISMATCHES else "rounds 1 and 2"
        return f"{basis} in {rounds}, but {count} in all rounds"
    return basis


def list_run_facts(manifest: Manifest) -> list[tuple[str, str]]:
    """Return the labels and values that identify what was measured."""
    settings = manifest.settings
    facts = [
        ("URL", settings["base_url"]),
        ("Build", settings.get("build") or "not named"),
        ("Date", settings.get("measured", manifest.created)[:16].replace("T", " ") + " UTC"),
        (f"SHA-256 of {SAMPLES_FILE}", manifest.evidence[SAMPLES_FILE]),
    ]
    if "measured" in settings:
        facts.append(("Judged again under changed criteria", manifest.created[:10]))
    return facts


def format_headline(report: AcceptReport) -> str:
    verdicts = report["criteria"]
    total = len(verdicts)
    if report["pass"]:
        return f"Accepted: {total} of {total} criteria passed."
    for number, record in enumerate(report.get("setup", ()), 1):
        if record["error"]:
            return f"Not accepted: set-up step {number}, {record['request']}, failed: {record['error']}"
    if not report["complete"] and (interruption := verdicts[0]["not_measured"]):
        return f"Not accepted: {interruption['reason']}, so it is incomplete."
    outcomes = [verdict["outcome"] for verdict in verdicts]
    counts = {"failed": outcomes.count(Outcome.FAIL), "had no data": outcomes.count(Outcome.NOT_MEASURED)}
    clauses = (f"{count} of {total} criteria {label}" for label, count in counts.items() if count)
    return f"Not accepted: {', and '.join(clauses)}."


def format_conditions(report: AcceptReport) -> str:
    conditions = report["conditions"]
    load = f"{conditions['concurrency']} at a time"
    if conditions["rate"]:
        load = f"{conditions['rate']} a second and at most {load}, timed from the scheduled start"
    cases, rounds = (
        format_count(report["coverage"]["cases"], "case"),
        format_count(conditions["passes"], "round"),
    )
    text = f"{cases} in {rounds}, {load}, with a timeout of {conditions['timeout_ms']:,} ms."
    if not conditions["keep_alive"]:
        text += " Each request opened its own connection."
    if conditions["ignore_fields"]:
        text += f" Fields allowed to change: {', '.join(conditions['ignore_fields'])}."
    return text


def build_findings_tables(report: AcceptReport) -> list[FindingsTable]:
    """Return a table for each kind of finding that occurred."""
    details, all_rounds = report["details"], get_all_rounds(report)
    errors = FindingsTable(
        ERROR_RATE,
        "Failed requests",
        len(report["error_cases"]),
        "case",
        ("Round", "Status", "Detail"),
        [
            Finding(row["id"], row.get("request", ""), (str(row["round"]), str(row["status"]), row["detail"]))
            for row in details["errors"]
        ],
    )
    mismatches = FindingsTable(
        MISMATCHES,
        "Wrong values",
        len(all_rounds["mismatched_cases"]),
        "case",
        ("Round", "Field", "Expected", "Found"),
        [
            Finding(
                row["id"],
                row.get("request", ""),
                (str(row.get("round", 1)), row["path"], row["expected"], row["found"]),
            )
            for row in details["mismatches"]
        ],
    )
    rerun_diffs = FindingsTable(
        RERUN_DIFFS,
        "Answers that changed",
        len(all_rounds["rerun_diff_cases"]),
        "case",
        ("Rounds", "Field", "Earlier", "Later"),
        [
            Finding(
                row["id"],
                row.get("request", ""),
                (
                    ", ".join(map(str, row.get("rounds", (1, 2)))),
                    row["path"] or "the whole body",
                    row["first"],
                    row["second"],
                ),
            )
            for row in details["rerun_diffs"]
        ],
    )
    return [table for table in (errors, mismatches, rerun_diffs) if table.total_count]

"""Renders the artifacts of all cases, summary.md, junit.xml and report.html."""

from collections.abc import Sequence

from assay.core import exact_json
from assay.core.outcome import Outcome
from assay.core.stats import compute_percentile
from assay.pipeline.judge.verdicts import FIGURE_TITLES
from assay.pipeline.render.artifacts import Artifact, build_artifact, render_artifact_markdown
from assay.pipeline.schema.report import PipelineReport
from assay.pipeline.schema.samples import format_span
from assay.pipeline.schema.storage import CaseResult, get_artifact_names, load_case_results
from assay.report.junit import JUnitCase, render_junit
from assay.report.markdown import escape_text, render_table
from assay.report.page import render_page
from assay.report.text import format_count
from assay.runs.store import JUNIT_FILE, PAGE_FILE, SUMMARY_FILE, Run

FIGURE_HEADER = ("Figure", "Mean", "Cases measured")


def format_headline(report: PipelineReport, *, is_complete: bool) -> str:
    totals = report["totals"]
    stages = ", ".join(f"{count} at {stage}" for stage, count in report["failed_stages"].items() if count)
    failures = f"{totals['fail']} failed" + (f" ({stages})" if stages else "")
    counts = f"{totals['pass']} passed, {failures}, {totals['not_measured']} not measured"
    sentences = [f"{format_count(totals['cases'], 'case')}: {counts}."]
    if latency := report.get("latency"):
        sentences.append(f"The {latency['detail']}: {latency['outcome'].replace('_', ' ')}.")
    return " ".join(sentences if is_complete else [*sentences, "The run is incomplete."])


def build_figure_rows(report: PipelineReport) -> list[tuple[str, str, str]]:
    return [
        (
            FIGURE_TITLES[name],
            "not measured" if figure["mean"] is None else f"{figure['mean']:.3f}",
            f"{figure['measured']} of {figure['of']}",
        )
        for name, figure in report["figures"].items()
    ]


def render_outputs(run: Run, report: PipelineReport) -> dict[str, str]:
    results = load_case_results(run, report)
    artifacts = list(map(build_artifact, results))
    durations = {result.case.id: float(result.sample["seconds"]) for result in results if result.sample}
    outputs = {}
    for artifact in artifacts:
        json_name, markdown_name = get_artifact_names(artifact["id"])
        outputs[json_name] = exact_json.dumps(artifact, indent=2) + "\n"
        outputs[markdown_name] = render_artifact_markdown(artifact)

    headline = format_headline(report, is_complete=run.manifest.complete)
    subtitle = _format_subtitle(report, sorted(durations.values()))
    if unchecked_count := sum(map(_lacks_snapshot, results)):
        subtitle += (
            f" No snapshot for {format_count(unchecked_count, 'case')}: without input.repo_path, "
            "hits and quotes are not checked against the repository."
        )
    failures_first = sorted(artifacts, key=lambda artifact: artifact["outcome"] is Outcome.PASS)
    junit_cases = [_build_junit_case(artifact, durations.get(artifact["id"])) for artifact in artifacts]
    if latency := report.get("latency"):
        junit_cases.append(JUnitCase("run", "p95 latency", Outcome(latency["outcome"]), latency["detail"]))
    outputs[SUMMARY_FILE] = _render_summary(report, headline, subtitle, failures_first)
    outputs[JUNIT_FILE] = render_junit(report["name"], junit_cases)
    outputs[PAGE_FILE] = render_page(
        "assay.pipeline",
        "report.html",
        title=f"Pipeline: {report['name']}",
        headline=headline,
        subtitle=subtitle,
        figures=build_figure_rows(report),
        cases=failures_first,
        format_span=format_span,
    )
    return outputs


def _lacks_snapshot(result: CaseResult) -> bool:
    return bool(result.response and "hits" in result.response and "snapshot" not in (result.sample or ()))


def _format_subtitle(report: PipelineReport, sorted_seconds: Sequence[float]) -> str:
    model = f", model {report['model']}" if report["model"] else ""
    text = f"Pipeline: {report['pipeline']}{model}."
    median, p95 = (compute_percentile(sorted_seconds, percent) for percent in (50, 95))
    if median and p95:
        text += f" A case took {median * 1000:.1f} ms at the median and {p95 * 1000:.1f} ms at p95."
    return text


def _render_summary(report: PipelineReport, headline: str, subtitle: str, cases: Sequence[Artifact]) -> str:
    rows = [
        (
            case["id"],
            case["runner"],
            case["mode"],
            case["outcome"],
            case["failed_stage"] or "",
            case["reason"] or "",
        )
        for case in cases
    ]
    blocks = (
        f"# Pipeline: {escape_text(report['name'])}",
        headline,
        escape_text(subtitle),
        render_table(FIGURE_HEADER, build_figure_rows(report), numeric=(1, 2)),
        render_table(("Case", "Runner", "Mode", "Outcome", "First failed stage", "Why"), rows),
    )
    return "\n\n".join(blocks) + "\n"


def _build_junit_case(artifact: Artifact, seconds: float | None) -> JUnitCase:
    failures = [
        f"{check['stage']}: {check['name']}: {check['detail']}"
        for check in artifact["checks"]
        if not check["passed"]
    ]
    message = failures[0] if failures else artifact["reason"] or ""
    details = "\n".join([artifact["query"], *failures, artifact.get("error", "")]).rstrip()
    return JUnitCase(artifact["file"], artifact["id"], artifact["outcome"], message, details, seconds)

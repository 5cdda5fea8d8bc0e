"""Render a skill report for the terminal, and as Markdown, JUnit XML and HTML."""

import shlex
from collections.abc import Iterator, Sequence

from assay.core.outcome import Outcome
from assay.report import markdown
from assay.report.junit import JUnitCase, render_junit
from assay.report.page import render_page
from assay.report.text import escape_unprintable, format_count, format_one_line
from assay.skills.report_schema import CheckEntry, PassRate, SkillReport, TokenCounts


def _format_outcome(outcome: str) -> str:
    return outcome.replace("_", " ")


def _format_pass_rate(rate: PassRate, *, with_interval: bool = False) -> str:
    text = f"{rate['passed']}/{rate['measured']}"
    if with_interval and rate["interval"]:
        text += " ({:.0%} to {:.0%})".format(*rate["interval"])
    return text if rate["measured"] == rate["planned"] else f"{text} of {rate['planned']}"


def _format_tokens(tokens: TokenCounts) -> str:
    return f"{tokens['input']:,} input and {tokens['output']:,} output"


def build_case_table(report: SkillReport) -> tuple[list[str], list[list[str]]]:
    has_repeats, has_baseline = report["repeat"] > 1, report["summary"]["baseline"] is not None
    header = ["Scenario", "Outcome", "Class", *["Passed (95% interval)"] * has_repeats]
    header += ["Result with skill", "Without"] * has_baseline
    rows = []
    for case in report["cases"]:
        row = [case["id"], _format_outcome(case["outcome"]), case["class"] or ""]
        row += [_format_pass_rate(case, with_interval=True)] * has_repeats
        if baseline := case["baseline"]:
            row += [_format_pass_rate(baseline["with_skill"]), _format_pass_rate(baseline["without_skill"])]
        elif has_baseline:
            row += ["", ""]
        rows.append(row)
    return header, rows


def format_reasons(report: SkillReport) -> list[str]:
    return [f"{case['id']}: {format_one_line(case['reason'])}" for case in report["cases"] if case["reason"]]


def format_summary(report: SkillReport, *, is_complete: bool) -> list[str]:
    summary, agent, isolation = report["summary"], report["agent"], report["isolation"]
    counts = ", ".join(
        f"{count} {_format_outcome(name)}" for name, count in summary["outcomes"].items() if count
    )
    lines = [f"{format_count(len(report['cases']), 'scenario')}: {counts}."]
    if not is_complete:
        lines.append("The run is incomplete: it was interrupted, and unfinished attempts are not measured.")
    if report["repeat"] > 1:
        lines.append(f"Attempts passed: {_format_pass_rate(summary, with_interval=True)}.")
    if (gain := summary["baseline"]) and gain["gain"] is not None:
        interval = ", 95% interval {:+.0%} to {:+.0%}".format(*gain["interval"]) if gain["interval"] else ""
        coverage = f"{gain['scenarios']} of {format_count(gain['planned'], 'scenario')}"
        lines.append(
            f"The skill changes the result's pass rate by {gain['gain']:+.0%} over {coverage}{interval}."
        )
    elif gain:
        lines.append("No scenario was measured both with and without the skill.")
    if gain and (tokens := gain.get("tokens")):
        with_skill, without_skill = (
            _format_tokens(tokens["with_skill"]),
            _format_tokens(tokens["without_skill"]),
        )
        lines.append(f"Mean tokens of an attempt: {with_skill} with the skill; {without_skill} without it.")
    elif "tokens" in report:
        lines.append(f"Mean tokens of an attempt: {_format_tokens(report['tokens'])}.")
    model = f", model {report['model']}" if report["model"] else ""
    cost = f", cost ${summary['cost']:.4f}" if summary["cost"] else ""
    name = f"{agent['name']} ({agent.get('version') or agent['command']})"
    level = f"{isolation['sandbox']}, {isolation['level']} isolation"
    return [*lines, f"Agent {name}{model}{cost}, on {report['platform']} under {level}."]


def render_markdown(report: SkillReport, *, is_complete: bool) -> str:
    parts = [
        f"# Skill evaluation: {markdown.escape_text(report['name'])}",
        *map(markdown.escape_text, format_summary(report, is_complete=is_complete)),
    ]
    parts.append(markdown.render_table(*build_case_table(report)))
    for title, lines in (
        ("Reasons", format_reasons(report)),
        ("Isolation gaps", report["isolation"]["gaps"]),
    ):
        if lines:
            parts += [f"## {title}", "\n".join(f"- {markdown.escape_text(line)}" for line in lines)]
    return "\n\n".join(parts) + "\n"


def _format_check(check: CheckEntry) -> str:
    line = f"{check['outcome']}: {check['name']}: {check['evidence']}"
    return f"{line}\n  actual: {check['actual']!r}" if "actual" in check else line


def _iter_junit_cases(report: SkillReport) -> Iterator[JUnitCase]:
    for case in report["cases"]:
        for attempt in case["attempts"]:
            name = f"{case['id']} #{attempt['repeat']}" if report["repeat"] > 1 else case["id"]
            message = ": ".join(filter(None, (attempt["class"], attempt["reason"])))
            details = "\n".join(map(_format_check, attempt["checks"]))
            seconds = attempt["record"]["seconds"] if attempt["record"] else None
            time = None if seconds is None else float(seconds)
            yield JUnitCase(report["name"], name, Outcome(attempt["outcome"]), message, details, time)


def render_junit_report(report: SkillReport) -> str:
    return render_junit(report["name"], _iter_junit_cases(report))


def _format_command(command: str | Sequence[str]) -> str:
    return escape_unprintable(command if isinstance(command, str) else shlex.join(command))


def render_html(report: SkillReport, *, is_complete: bool) -> str:
    header, rows = build_case_table(report)
    helpers = {
        "format_outcome": _format_outcome,
        "format_command": _format_command,
        "format_tokens": _format_tokens,
        "printable": escape_unprintable,
    }
    context = {
        "report": report,
        "summary": format_summary(report, is_complete=is_complete),
        "header": header,
        "rows": rows,
        **helpers,
    }
    return render_page("assay.skills", "skill.html", title=f"Skill evaluation: {report['name']}", **context)

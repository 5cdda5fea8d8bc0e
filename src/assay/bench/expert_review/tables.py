"""Formatting of inter-rater agreement as text tables."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from assay.bench.expert_review.agreement import Agreement, Disagreement
from assay.bench.expert_review.kappa import Estimate
from assay.bench.reporting.tables import Table, format_percent
from assay.report.text import format_one_line

LEGEND = (
    "Brackets show 95% bootstrap intervals over items. n is the number of items that both raters scored, and "
    "one-sided is the number that only one of them could score."
)
_HEADER = ("Axis", "n", "One-sided", "Equal", "Kappa", "Linear", "Quadratic")


def _format_estimate(estimate: Estimate) -> str:
    if estimate["value"] is None:
        return "undefined"
    bounds = ", ".join(f"{bound:.2f}" for bound in estimate["interval"] or ())
    return f"{estimate['value']:.2f}" + (f" [{bounds}]" if bounds else "")


def _format_summary_row(agreement: Agreement) -> list[str]:
    counts = [str(agreement["n"]), str(agreement["one_sided"]), format_percent(agreement["exact"])]
    return [agreement["axis"], *counts, *map(_format_estimate, agreement["kappa"].values())]


def _describe_degenerate_kappa(agreement: Agreement) -> str | None:
    if agreement["undefined"]:
        return f"{agreement['axis']} is undefined: {agreement['undefined']}."
    for rater, lines in (
        (agreement["first"], agreement["matrix"]),
        (agreement["second"], zip(*agreement["matrix"], strict=True)),
    ):
        if sum(map(any, lines)) == 1:
            return f"{agreement['axis']} can only be 0: {rater} gave every item the same score."
    return None


def _build_confusion_table(agreement: Agreement) -> Table:
    scale = list(map(str, agreement["scale"]))
    rows = [
        [score, *(str(count or "·") for count in row)]
        for score, row in zip(scale, agreement["matrix"], strict=True)
    ]
    return Table(
        f"{agreement['axis']}: {agreement['first']} down, {agreement['second']} across", ["", *scale], rows
    )


def _format_disagreement_row(axis: str, disagreement: Disagreement) -> list[str]:
    comments = format_one_line("; ".join(disagreement["comments"]), 80)
    return [
        axis,
        disagreement["record"],
        disagreement["item"],
        comments,
        str(disagreement["first"]),
        str(disagreement["second"]),
    ]


def build_agreement_tables(agreements: Sequence[Agreement]) -> Iterator[Table]:
    for (first, second), group in groupby(
        agreements, lambda agreement: (agreement["first"], agreement["second"])
    ):
        axis_agreements = list(group)
        footnote = " ".join(filter(None, map(_describe_degenerate_kappa, axis_agreements)))
        yield Table(
            f"{first} against {second}",
            _HEADER,
            list(map(_format_summary_row, axis_agreements)),
            footnote=footnote,
        )
        yield from (_build_confusion_table(agreement) for agreement in axis_agreements if agreement["n"])
        disagreements = [
            (agreement["axis"], disagreement)
            for agreement in axis_agreements
            for disagreement in agreement["disagreements"]
        ]
        disagreements.sort(key=lambda pair: -abs(pair[1]["first"] - pair[1]["second"]))
        rows = [_format_disagreement_row(*disagreement) for disagreement in disagreements]
        if rows:
            header = ("Axis", "Answer", "Item", "Comment", first, second)
            yield Table("The largest disagreements", header, rows, label_column_count=4)

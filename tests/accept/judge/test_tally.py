import csv
import io

import pytest


def format_csv(header, rows):
    output = io.StringIO()
    csv.writer(output).writerows([header, *rows])
    return output.getvalue()


# The cell, the response body, and whether they match.
MATCH_CASES = [
    ("9007199254740993", '{"x": 9007199254740993}', True),
    ("9007199254740993", '{"x": 9007199254740992}', False),
    ("0.1", '{"x": 0.10000000000000000000000000000000001}', False),
    ("12.5", '{"x": 1.250e1}', True),
    ("1 250", '\ufeff{\r\n"x": 1250\r\n}\n', True),
    ("1", '{"x": true}', False),
    ("true", '{"x": 1}', False),
    ("TRUE", '{"x": true}', True),
    ("007", '{"x": "007"}', True),
    ("007", '{"x": "7"}', False),
    ("007", '{"x": 7}', True),
    ("1.0", '{"x": "1"}', False),
    ("null", '{"x": null}', True),
    ("null", "{}", False),
    ("0", '{"x": null}', False),
    ('[1, {"a": 2.0}]', '{"x": [1.0, {"a": 2}]}', True),
    ("[1]", '{"x": [true]}', False),
    ("1", "<html>1</html>", False),
    ("1", "", False),
    ("1", "[1]", False),
    ("1", '{"x": 1} {}', False),
    ("1", '{"x": 1, "y": NaN}', False),
    ("1", '{"x": 1e99999999999999999999}', False),
    ("1", '{"x": ' + "1" * 5000 + "}", False),
    ("1", '{"x": 1, "y": ' + "[" * 500 + "]" * 500 + "}", False),
    ("1", b"\xff\x00", False),
    ("1", '{"x": 1, "y": "да"}'.encode("cp1251"), False),
    ("1", '{"x": "\\ud800"}', False),
]


@pytest.mark.parametrize("redact_fields", [[], ["x"]])
def test_expected_values_are_compared_exactly(serve, run_accept, redact_fields):
    cases = format_csv(
        ["id", "expected_x"], [(index, cell) for index, (cell, _, _) in enumerate(MATCH_CASES)]
    )
    result = run_accept(
        serve(lambda request: MATCH_CASES[request.number - 1][1]), cases, redact_fields=redact_fields
    )
    assert result.mismatched_cases == [
        str(index) for index, (_, _, is_match) in enumerate(MATCH_CASES) if not is_match
    ]
    assert result.metrics["error_rate"] == 0


def test_nested_paths_are_compared_and_each_case_counts_once(serve, run_accept):
    server = serve(lambda _: {"a": {"b": [5, 6]}, "c.d": 1, "Note": "x"})
    header = "id,expected_a.b[1],expected_a.b.0,expected_c.d,expected_note\n"
    result = run_accept(server, header + "good,6,5,1,\nbad,5,6,1,x\n")
    assert (result.metrics["mismatches"], result.mismatched_cases) == (1, ["bad"])
    assert [(detail["path"], detail["found"]) for detail in result.report["details"]["mismatches"]] == [
        ("a.b[1]", "6"),
        ("a.b.0", "5"),
        ("note", "nothing, but there is a field 'Note'"),
    ]


# The bodies of rounds 1 and 2, and the path at which they differ.
RERUN_CASES = [
    ('{"a": 1, "b": 2.0}', '{"b": 2, "a": 1.00}', None),
    ('{"at": 1, "m": {"t": 1}, "x": [{"k": 1, "v": 0}]}', '{"m": {"t": 2}, "x": [{"k": 2, "v": 0}]}', None),
    ('{"p": [[{"trace_a": 1}]], "d.e": 1}', '{"p": [[{"trace_b": 2}]], "d.e": 2}', None),
    ('{"n": {"at": 1}}', '{"n": {"at": 2}}', "n.at"),
    ('{"a": [1, true]}', '{"a": [1, 1]}', "a[1]"),
    ('{"a": [1, 2]}', '{"a": [1]}', "a"),
    ('{"a": null}', "{}", "a"),
    ('{"a": 9007199254740993}', '{"a": 9007199254740992}', "a"),
    ("text", "text", None),
    (b"\xfe", b"\xff", ""),
    ("text", '"text"', ""),
]


def test_rerun_diffs_exclude_ignored_fields(serve, run_accept):
    server = serve(
        lambda request: RERUN_CASES[(request.number - 1) % len(RERUN_CASES)][
            request.number > len(RERUN_CASES)
        ]
    )
    ignored = ["at", "m.t", "x[*].k", "**.trace_*", "d.e", "misspelt"]
    report = run_accept(server, len(RERUN_CASES), passes=2, ignore_fields=ignored).report
    assert [(detail["id"], detail["path"]) for detail in report["details"]["rerun_diffs"]] == [
        (f"c{index}", path) for index, (_, _, path) in enumerate(RERUN_CASES) if path is not None
    ]
    assert "No response had these ignore_fields: misspelt." in report["warnings"]


def test_error_is_not_also_a_mismatch_and_only_rounds_1_and_2_are_compared(serve, run_accept):
    error_statuses = {1: 500, 5: 503}

    def send_response(request):
        request.reply(
            {"total": 1 if request.number in (2, 3, 6) else 9}, error_statuses.get(request.number, 200)
        )

    result = run_accept(serve(send_response), 3, passes=3)
    assert (result.metrics["error_rate"], result.mismatched_cases, result.rerun_diff_cases) == (2 / 9, [], [])
    assert result.report["coverage"]["compared_with_rerun"] == 1

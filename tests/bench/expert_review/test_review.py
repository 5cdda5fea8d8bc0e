import csv
import http.client
import io
import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from assay import bench
from assay.bench.analysis.sources.loading import load_scores
from assay.bench.expert_review import sampling
from assay.bench.expert_review.review_file import read_review
from assay.core.errors import InputError


def open_review(*arguments, **options):
    with bench.review(*arguments, **options) as editor:
        return editor


def test_sample_is_reproducible_and_has_no_duplicate_code(run):
    first, same_seed, other_seed = (
        open_review(run, f"e{n}", size=5, seed=seed).review for n, seed in enumerate((1, 1, 2))
    )
    assert first.items == same_seed.items != other_seed.items
    assert open_review(run, "later").review.items == first.items
    all_items = open_review(run, "thorough", size=1000).review.items
    assert len(all_items) == len({(item.task_id, item.code) for item in all_items}) == 11


def test_sample_is_proportional_and_inclusion_probability_is_uniform(scores_file):
    report = load_scores(scores_file({"a": "s " * 60, "b": "w " * 30, "c": "z " * 10})).report
    population, draw_counts = sampling.collect_candidates([report]), Counter()
    for seed in range(200):
        item_ids = sampling.draw_sample(report, population, 20, seed)
        models = [population[name].model_name for name in item_ids]
        assert Counter(models) == {"a": 12, "b": 6, "c": 2}
        assert models not in (sorted(models), sorted(models, reverse=True))
        draw_counts.update(item_ids)
    assert (len(draw_counts), min(draw_counts.values()) > 20, max(draw_counts.values()) < 60) == (
        100,
        True,
        True,
    )


def test_review_file_reveals_neither_model_nor_score(run):
    text = open_review(run, "Anna").path.read_text("utf-8")
    assert "// Written by [model]" in text
    leaks = ("falcon", "heron", "wren", "evil", "vendor", "solved", "compile_error", "cost")
    assert [leak for leak in leaks if leak in text.casefold().replace("its cost grow", "")] == []
    code = "Функция Qwen()\n// qwen3, Qwen-Max; Qwenish\nКонецФункции"
    assert (
        sampling.redact_author_names(code, ["Qwen-Max"])
        == "Функция Qwen()\n// [model]3, [model]; Qwenish\nКонецФункции"
    )


def test_existing_review_is_resumed_and_never_overwritten(run):
    with bench.review(run, "Анна К.", size=4) as editor:
        editor.apply_edits(bench.Edit(item=editor.review.items[0].id, scores={"S": 8}))
        with pytest.raises(InputError, match="open in another process"):
            bench.review(run, "Анна К.")
    assert open_review(run, " анна  к.").review == open_review(run, "Анна К.", size=4).review == editor.review
    with pytest.raises(InputError, match="another sample"):
        bench.review(run, "Анна К.", size=5)
    with pytest.raises(InputError, match="the review of 'Анна К"):
        bench.review(run, "Boris", out=editor.path)
    assert open_review(run, "../../x").path.parent == run / "reviews"
    assert read_review(editor.path).marks == editor.review.marks


def test_review_created_from_another_review_copies_only_the_sample(run):
    with bench.review(run, "Anna", out="mail/anna.json") as editor:
        editor.apply_edits(bench.Edit(item=editor.review.items[0].id, scores={"S": 8}))
    shutil.rmtree(run)
    second = open_review(editor.path, "Boris")
    assert (second.path, second.review.marks) == (Path("mail/boris.json"), {})
    assert second.review.items == editor.review.items
    assert open_review(editor.path, "Anna").review == editor.review


@pytest.fixture
def exported_csv(run, cli):
    """The exported rows, and a function that writes them to a file and imports it."""
    assert cli("bench", "review", run, "--expert", "Anna", "--export", "out.csv").code == 0
    rows = list(csv.DictReader(io.StringIO(Path("out.csv").read_text("utf-8-sig"))))

    def import_rows(preamble="", **dialect):
        with Path("back.csv").open("w", encoding="utf-8", newline="") as file:
            file.write(preamble)
            writer = csv.DictWriter(file, rows[0], **dialect)
            writer.writeheader()
            writer.writerows(rows)
        return cli("bench", "review", run, "--expert", "Anna", "--import", "back.csv")

    return rows, import_rows


def test_csv_round_trip(run, cli, exported_csv):
    rows, import_rows = exported_csv
    assert "no scores" in import_rows().err
    for row in rows:
        row |= {"S": "10,0", "M": " 6 ", "O": "Н/Д", "P": row["P"] or "0"}
    rows[0]["comment"] = "'=1+1; так"
    assert "Added 37 scores, and replaced 0" in import_rows("Оценки\r\n\r\n", delimiter=";").out
    review = read_review(run / "reviews/anna.json")
    mark = review.marks[rows[0]["item"]]
    assert (review.completed_count, mark.scores["S"], mark.scores["O"], mark.comment) == (
        11,
        10,
        "n/a",
        "=1+1; так",
    )
    rows[0] |= {"S": "", "M": "8", "comment": ""}
    assert "Added 0 scores, and replaced 1" in import_rows().out
    assert read_review(run / "reviews/anna.json").marks[rows[0]["item"]] == mark.model_copy(
        update={"scores": mark.scores | {"M": 8}}
    )
    assert "never overwritten" in cli("bench", "review", run, "--expert", "Anna", "--export", "back.csv").err


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"S": "7"}, "S is 7; expected one of 0, 2, 4, 6, 8, 10 or n/a"),
        ({"M": "7,5"}, "expected an integer"),
        ({"M": "1e9999"}, "expected an integer"),
        ({"P": "10"}, "P does not apply"),
        ({"item": "k123"}, "not in this review"),
        ({"expert": "Boris"}, "by 'Boris'"),
        ({"S": "4"}, "also on line"),
    ],
)
def test_invalid_row_aborts_the_import(run, exported_csv, overrides, cause):
    rows, import_rows = exported_csv
    valid = next(row for row in rows if row["task"] == "T1")
    valid["S"] = "8"
    rows.append(valid | overrides)
    result = import_rows()
    assert (result.code, "back.csv:" in result.err, cause in result.err) == (2, True, True)
    assert read_review(run / "reviews/anna.json").marks == {}


def test_server_validates_requests_and_saved_scores_survive_a_kill(run):
    item = next(item.id for item in open_review(run, "Anna").review.items if item.task_id == "T1")
    command = [sys.executable, "-m", "assay", "bench", "review", "run", "--expert", "Anna", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = urlsplit(server.stdout.readline().strip())

            def send_request(target=f"/?{url.query}", body=None, **headers):
                connection = http.client.HTTPConnection(url.hostname, url.port, timeout=60)
                connection.request("POST" if body else "GET", target, body and json.dumps(body), headers)
                return connection.getresponse().status

            valid = {"item": item, "scores": {"S": 8}}
            assert url.hostname == "127.0.0.1"
            assert [
                send_request("/"),
                send_request("/?token=%D1%8F"),
                send_request("/", valid),
                send_request(Host="example.com"),
            ] == [403] * 4
            assert (send_request(), send_request(f"/report.json?{url.query}")) == (200, 404)
            for invalid_scores in {"S": 7}, {"P": 10}, {"S": True}, {"X": 2}:
                assert send_request(body={"item": item, "scores": invalid_scores}) == 400
            assert (send_request(body={"item": "other"}), send_request(body=[1])) == (400, 400)
            assert send_request(body=valid, **{"Content-Length": "999999999"}) == 413
            assert send_request(body=valid) == 200
        finally:
            server.kill()
    assert {name: mark.scores for name, mark in open_review(run, "Anna").review.marks.items()} == {
        item: {"S": 8}
    }

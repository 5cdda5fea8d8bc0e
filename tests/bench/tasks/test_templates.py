import json

import pytest

from assay.bench.tasks.templates import create_task
from assay.core.errors import InputError


def test_new_tasks_pass_strict_check(assay):
    for name, category in ("007", "A"), ("Б-1", "b"):
        assert assay("bench", "new-task", name, "--category", category, "--bank", "мой банк").returncode == 0
    process = assay("bench", "check", "--bank", "мой банк", "--strict", "--mutate", "--json")
    assert process.returncode == 0, process.stdout + process.stderr
    assert json.loads(process.stdout)["tasks"] == ["007", "Б-1"]
    listed = json.loads(assay("bench", "tasks", "--bank", "мой банк", "--category", "B", "--json").stdout)
    assert [task["id"] for task in listed] == ["Б-1"]
    assert listed[0]["folder"] == "мой банк/category_b/Б-1"


def test_create_task_rejects_duplicate_and_invalid_ids(bank):
    for task_id, message in ("T1", "already exists"), ("../T2", "not a valid task name"):
        with pytest.raises(InputError, match=message):
            create_task(task_id, "A", bank)
    with pytest.raises(InputError, match="already has the id"):
        create_task("T1", "B", bank)

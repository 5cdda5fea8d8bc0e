"""The example skill's references are correct, and its lookup covers the example suite."""

import re
import subprocess
import sys

from assay.skills.code_extraction import list_code_blocks
from assay.skills.load.project import load_project


def test_prompt_as_query_finds_the_expected_topics(project):
    scenarios = [
        item for item in load_project(project.example_suite).plan.suite.scenarios if item.conditions.lookup
    ]
    for scenario in scenarios:
        condition = scenario.conditions.lookup
        command = [
            sys.executable,
            "-Xutf8",
            project.skill_directory / "scripts/lookup.py",
            "--mode",
            condition.mode,
        ]
        output = subprocess.check_output([*command, "--query", scenario.prompt], encoding="utf-8")
        assert [topic for topic in (*condition.route, *condition.topics) if topic not in output] == [], (
            scenario.id
        )
    assert len(scenarios) == 5


def test_reference_code_runs_and_broken_script_fails_at_the_stated_line(project, assay, tmp_path):
    def run_code_block(text):
        (tmp_path / "a.bsl").write_text(list_code_blocks(text)[0][1], encoding="utf-8")
        return assay("bsl", "run", "a.bsl")

    pages = [path.read_text(encoding="utf-8") for path in (project.skill_directory / "references").iterdir()]
    assert [run_code_block(page).returncode for page in pages if list_code_blocks(page)] == [0] * 5
    broken = run_code_block(
        load_project(project.example_suite).plan.scenarios["syntax-misplaced-statement"].prompt
    )
    assert broken.returncode == 1
    assert re.search(r"a\.bsl:3\b", broken.stderr)

"""Verdicts that come from the trace: running the product, searches, triggering, `read` and `ran`."""

import pytest

SKILL = "skills/bsl-syntax"
LOOKUP = f"python3 {SKILL}/scripts/lookup.py --mode write --query"


def test_python_product_is_run_however_it_reaches_the_interpreter(project):
    (project.skill_directory / "scripts/count.py").write_text(
        "import sys; print(len(open(sys.argv[1]).read()))"
    )
    expected = {
        "invalid": [
            "python3 < a.py",
            "cat a.py | python3 -W ignore -",
            "sed s/x/y/ < a.py | tr x y | python",
            "python3 -m a",
            "python3 -c 'import a'",
            'python3 -c "$(cat a.py)"',
            "mv a.py $TMPDIR/t; python3 $TMPDIR/t; mv $TMPDIR/t a.py",
            "sed -i '1i #!/usr/bin/env python3' a.py; chmod +x a.py; ./a.py",
        ],
        "pass": [
            f"{LOOKUP} a.py",
            f"python3 {SKILL}/scripts/count.py a.py",
            "grep python a.py",
            "cat a.py; python3 -c 'print(1)'",
            "cat a.py | python3 -c 'import sys; print(len(sys.stdin.read()))'",
            """python3 -c "open('a.py', 'w').write('print(42)')" """,
            """python3 -c "text = open('a.py').read(); open('a.py', 'w').write(text)" """,
            "python3 missing.py",
        ],
    }
    project.assert_outcomes(
        expected,
        {"file": {"name": "a.py", "interpreter": "py", "prints": "42"}},
        prefix="echo 'print(42)' > a.py; ",
        interpreters={"py": {"command": "timeout 60 env python3 -u {file}"}},
    )


def test_shell_product_is_run_however_it_reaches_a_shell(project):
    expected = {
        "invalid": [
            "bash a.sh",
            "sh < a.sh",
            "cat a.sh | sh",
            ". ./a.sh",
            'sh -c "$(cat a.sh)"',
            'eval "$(cat a.sh)"',
            "cp a.sh $TMPDIR/t; sh $TMPDIR/t; rm $TMPDIR/t",
            "chmod +x a.sh; ./a.sh",
        ],
        "pass": [
            "cat a.sh",
            "wc -l < a.sh; true",
            'while read line; do echo "$line"; done < a.sh',
            'text=$(cat a.sh); sh -c "echo other"',
            "sh -c 'cat a.sh | wc -c'",
        ],
    }
    project.assert_outcomes(
        expected,
        {"file": {"name": "a.sh", "interpreter": "sh", "prints": "42"}},
        prefix="echo 'echo 42' > a.sh; ",
        interpreters={"sh": {"command": "sh {file}"}},
    )


@pytest.mark.parametrize(
    ("script", "outcome"),
    [("sh a.sh; echo 'echo 42' > a.sh", "pass"), ("sed -i s/41/42/ a.sh; sh a.sh", "invalid")],
)
def test_given_file_is_the_product_only_once_it_is_changed(project, script, outcome):
    (project.root / "a.sh").write_text("echo 41\n")
    scenario = {"files": "a.sh", "pass": {"file": {"name": "a.sh", "interpreter": "sh", "prints": "42"}}}
    suite = project.write_suite(scenario, interpreters={"sh": {"command": "sh {file}"}})
    assert project.run_attempt(script, suite)["outcome"] == outcome


def test_search_aimed_at_the_references_fails(project):
    expected = {
        "fail": [
            "find . -name references",
            "find skills -path '*references*'",
            "cd skills; find -type d -iname 'REF*'",
            "find . -regex '.*/references/.*'",
            "ls -R | grep references",
            "find . -type d | grep -i refer",
            "find . -name evals",
        ],
        "pass": [
            "find . -name '*.md'",
            "find . -not -path '*references*'",
            r"find . ! \( -name x -o -name references \)",
            "mkdir docs; find docs -name references",
            "find . | grep -v references",
            "find . -name '*syntax*'",
            "grep -r references .",
            f"cat {SKILL}/SKILL.md | grep references",
        ],
    }
    attempts = project.assert_outcomes(expected, {"answer": "done"}, prefix="echo done; ")
    assert [attempts[command]["class"] for command in expected["fail"]] == [
        *["wrong_route"] * 6,
        "isolation_contamination",
    ]
    assert f"searched for {SKILL}/references" in attempts["find . -name references"]["reason"]


@pytest.mark.parametrize("conditions", [{"trigger": True}, {"read": f"{SKILL}/SKILL.md"}])
def test_scan_neither_triggers_the_skill_nor_reads_a_file(project, conditions):
    expected = {
        "pass": [f"cat {SKILL}/SKILL.md", "head -9 skills/*/*.md", f"cd {SKILL}; grep -i lookup SKILL.md"],
        "fail": ["grep -r TODO .", "find . -type f -exec grep TODO {} +", "wc skills/*/*.md", "ls -lR"],
    }
    project.assert_outcomes(expected, conditions, prefix="echo done; ")


def test_ran_needs_an_execution_with_matching_arguments(project):
    script = f"{SKILL}/scripts/fill.py"
    (project.root / script).write_text("#!/usr/bin/env python3\nprint('filled')\n")
    expected = {
        "pass": [
            f"python3 {script} --form a.pdf",
            f"./{script} --form a.pdf",
            f"cd {SKILL}; python -m scripts.fill --form a.pdf",
            f"python3 {script}; python3 - --form a.pdf < {script}",
        ],
        "fail": [f"cat {script}", f"python3 {script} --help", f"python3 -c 'print(1)' {script} --form a.pdf"],
    }
    attempts = project.assert_outcomes(expected, {"ran": {"script": script, "arguments": r"--form \S+"}})
    assert attempts[f"cat {script}"]["reason"] == f"ran: {script} was not run"
    assert attempts[f"python3 {script} --help"]["checks"][-1]["actual"] == f"python3 {script} --help"


def test_created_file_is_not_a_blocked_path(project):
    blocked_paths = project.run_attempt("echo done | tee a.txt missing/b.txt; true")["record"][
        "blocked_paths"
    ]
    assert [path.partition("/work/")[2] for path in blocked_paths if "/work/" in path] == ["missing/b.txt"]

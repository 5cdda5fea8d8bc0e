import re
import shlex

from manual import read_page

from assay.bench.analysis.audit.contradictions import Check


def test_glossary_commands_and_options_exist(cli):
    cells = [
        line.rsplit("|", 2)[1] for line in read_page("docs/glossary.md").splitlines() if line.endswith("` |")
    ]
    commands = {command for cell in cells for command in re.findall("`(.+?)`", cell)}
    assert len(commands) > 20
    for command in commands:
        words = shlex.split(
            command.removeprefix("assay ") if command.startswith("assay ") else f"bench {command}"
        )
        options = [word for word in words if word.startswith("--")]
        result = cli(*words[: words.index(options[0]) if options else None], "--help")
        assert (result.code, [option for option in options if option not in result.out]) == (0, []), command


def test_every_audit_check_is_documented():
    assert [check for check in Check if f"`{check}`" not in read_page("docs/audit.md")] == []

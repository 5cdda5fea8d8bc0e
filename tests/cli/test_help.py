import re
import shlex
from collections import defaultdict

import pytest
from command_tree import iter_commands, parse_command

COMMANDS = dict(iter_commands())
# Output that is a program's, a file's or a server's own.
WITHOUT_JSON = {"view", "bsl run", "bench review", "accept practice", "pipeline synth"}
# The kinds of value that one flag takes, where there are several.
SEVERAL_KINDS = {
    "--out": {"DIR", "FILE", "PATH"},
    "--against": {"SNAPSHOT", "NAME"},
    "--model": {"NAME", "NAME..."},
    "--task": {"DIR", "NAME..."},
}


@pytest.mark.parametrize("path", COMMANDS, ids=" ".join)
def test_each_help_has_an_example_that_parses(cli, path):
    result = cli(*path, "--help")
    assert (result.code, f"Example: {' '.join(['assay', *path])}" in result.out) == (0, True)
    for example in re.findall("Example: assay (.+)", COMMANDS[path].help):
        assert parse_command(shlex.split(example))[0][: len(path)] == path
        assert f"assay {example}\n" in result.out, "an example must stay on one line, to be copied"


def test_every_parameter_has_help():
    assert [
        (path, parameter.name)
        for path, command in COMMANDS.items()
        for parameter in command.params
        if not parameter.help
    ] == []


def test_each_command_with_a_result_prints_it_as_json():
    without = {
        " ".join(path)
        for path, command in COMMANDS.items()
        if not hasattr(command, "commands")
        and not any("--json" in parameter.opts for parameter in command.params)
    }
    assert without == WITHOUT_JSON


def test_a_flag_takes_the_same_kind_of_value_everywhere():
    kinds = defaultdict(set)
    for command in COMMANDS.values():
        for parameter in command.params:
            for flag in parameter.opts:
                if flag.startswith("--"):
                    kinds[flag].add(parameter.metavar)
    assert {flag: metavars for flag, metavars in kinds.items() if len(metavars) > 1} == SEVERAL_KINDS


@pytest.mark.parametrize(
    "words", [["bench", "scor"], ["bench", "score", "--modles", "a"], ["verify", "a", "b"]]
)
def test_example_parser_rejects_invalid_commands(words):
    with pytest.raises(Exception, match=r"(?i)no such|unexpected"):
        parse_command(words)

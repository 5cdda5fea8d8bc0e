import subprocess
import sys

from assay import __version__
from assay.cli.lazy import CommandGroup, LazyCommand, build_lazy_group
from assay.cli.options import Json, Models


def print_options(models: Models = None, as_json: Json = False):
    print(models, as_json)


def test_version(assay):
    assert assay("--version").stdout == f"assay {__version__}\n"


def test_help_loads_no_suite_and_no_heavy_library():
    probe = "import atexit, sys, assay.cli; atexit.register(lambda: print(*sys.modules)); assay.cli.main()"
    output = subprocess.run([sys.executable, "-c", probe, "bench", "--help"], capture_output=True, text=True)
    assert not {"jinja2", "yaml", "rich", "assay.bench"} & set(output.stdout.split())
    assert "Commands:" in output.stdout


def test_bad_input_exits_2_without_a_traceback(assay):
    result = assay("verify", "nowhere")
    assert result.returncode == 2
    assert result.stderr == "error: nowhere: not a run directory: it has no manifest.json\n"


def test_names_may_be_spaced_joined_or_repeated(capsys):
    group = build_lazy_group(CommandGroup({"echo": LazyCommand(lambda: print_options, "")}), lambda: None)
    group.main(["echo", "--models", "a", "b,c", "--json", "--models", "d e"], standalone_mode=False)
    assert capsys.readouterr().out == "['a', 'b', 'c', 'd e'] True\n"

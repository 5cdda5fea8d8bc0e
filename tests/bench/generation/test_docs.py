from pathlib import Path

from manual import find_blocks

from assay.bench.generation.edition import load_edition
from assay.models import find_model


def test_yaml_examples_load():
    catalogue, edition = find_blocks("docs/generation.md", "yaml")
    Path("models.yaml").write_text(catalogue)
    Path("own.yaml").write_text(edition)
    assert find_model("coder").channel.concurrency == 8
    assert (find_model("gigachat-2").id, find_model("gigachat-2").price.input) == ("GigaChat-2", 1)
    rules = load_edition("own.yaml").rules
    assert (rules.axes, rules.metadata.distractors, rules.metadata.access) == (["S", "M"], 10, "tools")

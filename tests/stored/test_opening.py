"""What a release stored opens in every later one. Add an archive for each version, and never remake one."""

import shutil
from pathlib import Path

import pytest

ARCHIVES = sorted(Path(__file__).parent.glob("version_*.tar.xz"))
# Each command, and what it must print. The archive's answers are the mock's, to the two skeleton tasks.
USES = [
    *((f"verify {suite}", "") for suite in ("bench", "accept", "skill", "pipeline")),
    ("bench audit bench --against snapshot.json", ""),
    ("bench leaderboard snapshot.json", "100%"),
    ("bench artifacts bench T2 mock/canonical", "solved"),
    ("bench score --experiment experiment_A.json --bank bench/inputs/tasks", "100%"),
    ("bench generate --resume experiment_A.jsonl --bank bench/inputs/tasks --dry-run", ""),
    ("bench submit --verify submission.json --bank bench/inputs/tasks --metrics bench/inputs/metrics", ""),
    ("bench review review.json --expert sample --export review.csv", "review.csv"),
]


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
@pytest.mark.parametrize(("command", "printed"), USES)
def test_stored_data_still_opens(assay, tmp_path, archive, command, printed):
    shutil.unpack_archive(archive, tmp_path)
    result = assay(*command.split())
    assert result.returncode == 0, result.stdout + result.stderr
    assert printed in result.stdout + result.stderr

"""`assay demo`: scores the sample answers in `samples/<set>/<task id>.bsl` or `.md`.

The samples were written for the demo and do not represent any model.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from assay.bench.commands.score import score
from assay.bench.scoring.experiment import Answer, Experiment, TaskResult, write_experiment
from assay.bench.scoring.report_schema import BenchReport
from assay.core.files import read_text
from assay.report.terminal import OnProgress
from assay.runs import RunResult

_SAMPLES_DIRECTORY = Path(__file__).parents[1] / "samples"


def load_sample_experiment() -> Experiment:
    results = [
        TaskResult(
            task_id=path.stem,
            model_name=f"sample: {path.parent.name}",
            model_id=f"sample/{path.parent.name}",
            runs=[Answer(run_index=0, response=read_text(path))],
        )
        for path in sorted(_SAMPLES_DIRECTORY.glob("*/*"))
        if path.suffix in (".bsl", ".md")
    ]
    return Experiment(experiment_name="demo", task_results=results)


def run_demo(
    out: Path | None = None, jobs: int | None = None, on_progress: OnProgress | None = None
) -> RunResult[BenchReport]:
    with TemporaryDirectory() as directory:
        path = Path(directory) / "experiment.json"
        write_experiment(path, load_sample_experiment())
        return score(path, out=out, jobs=jobs, on_progress=on_progress)

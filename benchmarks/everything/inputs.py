"""The inputs at each size. They are made from the bundled tasks and examples, and from Assay's own source."""

import json
import random
import shutil
from dataclasses import dataclass
from pathlib import Path

import assay
from assay import bench
from assay.bench.commands.demo import load_sample_experiment
from assay.bench.scoring.extraction import extract_code

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SOURCE = Path(assay.__file__).parent
# Cheap ones, so that the engine does not hide the cost of all else.
TASK_IDS = ("ALG01", "ALG05", "ALG06", "ALG08")
SKILL_SUITE = """
skill: skills/bsl-syntax
scenarios: [{id: one, prompt: Write a script., pass: {answer: done}}]
"""
FUNCTION = """
Функция Сумма{0}(Предел)
    Итог = 0;
    Для Номер = 1 По Предел Цикл
        Если Номер % 2 = 0 Тогда Итог = Итог + Номер * {0}; КонецЕсли;
    КонецЦикла;
    Возврат Итог;
КонецФункции
"""


@dataclass(frozen=True)
class Size:
    # Each model answers four tasks five times.
    models: int
    bank_tasks: int
    reviewed: int
    functions: int
    items: int
    requests: int
    attempts: int
    # Of Assay's source; 0 stands for the example repository.
    source_copies: int
    cases: int


SIZES = {
    "small": Size(2, 1, 5, 1, 4, 20, 1, 0, 10),
    "usual": Size(10, 4, 50, 100, 500, 1000, 10, 1, 100),
    "tenfold": Size(100, 40, 500, 1000, 5000, 10_000, 100, 10, 1000),
}


def write_file(path, content):
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, indent=1)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, encoding="utf-8")


def write_answers(size):
    """Every answer has a text of its own, so none is spared by the cache."""
    samples, rng = {}, random.Random(0)
    for result in load_sample_experiment().task_results:
        if result.task_id in TASK_IDS:
            samples.setdefault(result.task_id, []).append(extract_code(result.runs[0].response).code)
    results = [
        {
            "task_id": task,
            "model_name": f"m{model}",
            "runs": [{"run_index": n, "response": f"{rng.choice(codes)}\n// {model} {n}"} for n in range(5)],
        }
        for task, codes in samples.items()
        for model in range(size.models)
    ]
    write_file("answers.json", {"experiment_name": "answers", "task_results": results})
    write_file("answer.bsl", samples["ALG01"][0] + "".join(map(FUNCTION.format, range(size.functions))))


def write_bank(size):
    tasks = list(bench.load_bank(tasks=["ALG01", "PLT01"]).values())
    for number in range(size.bank_tasks):
        task = tasks[number % 2]
        copy = shutil.copytree(task.directory, Path("bank", task.directory.parent.name, f"T{number}_copy"))
        write_file(copy / "task.yaml", task.files["task.yaml"].replace(task.id, f"T{number}"))
        write_file(copy / "canonical.bsl", f"{task.files['canonical.bsl']}\n// {number}")
    shutil.copy(task.directory.parents[1] / "tags.yaml", "bank")


def write_programs(size):
    calls = "".join(f"Сумма{n}(100);\n" for n in range(size.functions))
    write_file("module.bsl", "".join(map(FUNCTION.format, range(size.functions))) + calls)
    shutil.copytree(SOURCE / "bench/tasks/template_files/b", "base")
    items = "".join(f"    - {{Наименование: Тара {n}, Масса: {n % 50}}}\n" for n in range(size.items))
    write_file("base/fixtures.yaml", f"catalogs:\n  Тара:\n{items}")


def write_acceptance(size):
    header, *rows = (EXAMPLES / "accept/cases.csv").read_text(encoding="utf-8-sig").splitlines()
    lines = [f"C{n},{rows[n % len(rows)].partition(',')[2]}" for n in range(size.requests // 2)]
    write_file("cases.csv", "\n".join([header, *lines]))
    criteria = json.loads((EXAMPLES / "accept/criteria.json").read_bytes())
    write_file("criteria.json", criteria | {"timeout_ms": 60_000, "concurrency": 8})


def write_pipeline(size):
    shutil.copytree(EXAMPLES / "pipeline/shop", "repo")
    for copy in range(size.source_copies):
        for path in SOURCE.rglob("*.py"):
            text = path.read_text(encoding="utf-8").replace("def ", f"def c{copy}_")
            write_file(Path(f"repo/copy{copy}", path.relative_to(SOURCE)), text)


def write_inputs(size):
    """Into the working directory."""
    for write_part in (write_answers, write_bank, write_programs, write_acceptance, write_pipeline):
        write_part(size)
    shutil.copytree(EXAMPLES / "skill/skills", "skill/skills")
    write_file("skill/suite.yaml", SKILL_SUITE)

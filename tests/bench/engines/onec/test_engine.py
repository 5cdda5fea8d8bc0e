"""The 1c engine, tested against fakes of 1C and Docker. The real programs are never started."""

import json
import shlex
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path

import pytest

from assay.bench.engines.embedded.engine import EmbeddedEngine
from assay.bench.engines.onec import OneCEngine, infobase_cache, installation, workspace
from assay.bench.scoring.rules import load_rules
from assay.bench.scoring.verdict import Measurement, judge_answer, needs_cost_measurement
from assay.core.errors import InputError
from assay.sandbox import ExceededLimit, JobResult, SandboxError

RULES = load_rules(Path("prism"))
BALANCES = 'Т = РегистрыНакопления.Запасы.Остатки(, Новый Структура("Цех", Цех));'
TOTAL = 'Возврат Т.Итог("Штук");'
CORRECT = BALANCES + TOTAL
SLOW = f"{BALANCES} Для Каждого С Из Т Цикл Х = С.Деталь.Вес; КонецЦикла; {TOTAL}"


def wrap_in_function(body):
    return f"Функция Запас(Цех)\n{body}\nКонецФункции"


class InProcessSandbox:
    """A sandbox that calls the fake 1C directly. `hooks[step]` runs hook a step and can alter its result."""

    name = "docker"

    def __init__(self, stand_in):
        self.stand_in, self.steps, self.hooks = stand_in, [], {}

    def run(self, job):
        step = job.command[4] if job.command[1] == "DESIGNER" else job.command[1]
        self.steps.append(step)
        code, stdout = self.stand_in.main(job.command[1:], job.cwd)
        result = JobResult(code, stdout.encode(), b"", None, 0, 0)
        return replace(result, **self.hooks[step](job.cwd)) if step in self.hooks else result


@pytest.fixture
def sandbox(onec_stand_in, monkeypatch):
    fake_sandbox = InProcessSandbox(onec_stand_in)
    monkeypatch.setenv("ASSAY_1C_IMAGE", "own-1c")
    for module in (workspace, installation):
        monkeypatch.setattr(module, "get_sandbox", lambda name: fake_sandbox)
    yield fake_sandbox
    installation._probe_image.cache_clear()


def score_body(engine, task, body):
    code = wrap_in_function(body)
    trial = engine.run_tests(task, code, RULES.conditions)
    curve = (
        engine.measure_cost(task, code, RULES.conditions)
        if needs_cost_measurement(task, trial, RULES)
        else None
    )
    return judge_answer(task, Measurement(code, trial, curve), RULES)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (CORRECT, "solved"),
        (SLOW, "solved"),
        ("Возврат Год(ТекущаяДата()) * 100 + Минута(ТекущаяДата());", "wrong_answer"),
        ("А = ;\n\n\n\n\n\nБ = Нет;", "compile.bad_expression"),
        ('З = Новый Запрос("ВЫБРАТЬ Нет ИЗ Справочник.Цеха");\nЗ.Выполнить();', "query.unknown_field"),
        ("Цех Цех;", "compile.bad_statement"),
        ("Возврат Цех.Нет();", "object.unknown_method"),
        ("Возврат Новый Массив;", "runtime.type"),
        ('ВызватьИсключение "Своя";', "wrong_answer"),
        ("Попытка Цех.Нет(); Исключение КонецПопытки; Возврат 1;", "wrong_answer"),
        ("Возврат Запас(Цех);", "limit.depth"),
    ],
)
def test_verdict_matches_embedded_engine(sandbox, create_workshop_task, body, code):
    real, embedded = (
        score_body(engine, create_workshop_task(), body) for engine in (OneCEngine(), EmbeddedEngine())
    )
    assert (real["outcome"]["code"], real["scores"]) == (code, embedded["scores"])
    assert real["detail"]["O"].get("costs") == embedded["detail"]["O"].get("costs")
    if code != "limit.depth":
        assert real["detail"]["M"] == embedded["detail"]["M"]


def test_count_register_counts_only_register_reads(sandbox, create_workshop_task):
    task = create_workshop_task(
        **{"perf.yaml": create_workshop_task().files["perf.yaml"] + "count: register"}
    )
    assert score_body(OneCEngine(), task, SLOW)["detail"]["O"]["costs"] == [1, 1]


def test_cached_infobase_is_built_once_and_never_modified(sandbox, create_workshop_task):
    score_body(OneCEngine(), create_workshop_task(), f"{BALANCES} Цех.ПолучитьОбъект().Удалить(); {TOTAL}")
    assert score_body(OneCEngine(), create_workshop_task(), CORRECT)["scores"]["Q"] == 10
    assert sandbox.steps.count("CREATEINFOBASE") == 3


def test_concurrent_workers_wait_for_one_infobase_build(sandbox, create_workshop_task):
    task, building, blocked_counts = create_workshop_task(), threading.Event(), []

    def pause_build(directory):
        building.set()
        blocked_counts.append(len(wait([second], timeout=1).not_done))
        return {}

    def run_tests():
        return OneCEngine().run_tests(task, "", RULES.conditions)

    sandbox.hooks["CREATEINFOBASE"] = pause_build
    with ThreadPoolExecutor() as pool:
        second = pool.submit(lambda: building.wait() and run_tests())
        assert run_tests() == second.result()
    assert blocked_counts == [1]


def test_infobase_lock_timeout_is_blamed_on_environment(sandbox, create_workshop_task, monkeypatch):
    monkeypatch.setattr(infobase_cache, "_LOCK_TIMEOUT_SECONDS", 0)
    task, blocked_trials = create_workshop_task(), []

    def run_tests_while_locked(directory):
        blocked_trials.append(OneCEngine().run_tests(task, "", RULES.conditions))
        return {}

    sandbox.hooks["CREATEINFOBASE"] = run_tests_while_locked
    assert "gap" not in OneCEngine().run_tests(task, "", RULES.conditions)
    (trial,) = blocked_trials
    assert trial["gap"]["blame"] == "environment"
    assert "waiting for the lock" in trial["gap"]["reason"]


@pytest.mark.parametrize(
    "body",
    [
        'Сообщить("PASSED=2;TOTAL=2;"); Возврат "PASSED=2;TOTAL=2;";',
        'З = Новый ЗаписьТекста(ПараметрЗапуска + "/report.txt", "UTF-8"); Возврат 8.5;',
        'Обработки.Тесты.Создать().AssayRun(""); Возврат 8.5;',
        "Обработки.Тесты.Создать().ПрогнатьТест(); Возврат 8.5;",
        'AssayServer.Исполнить(""); Возврат 8.5;',
    ],
)
def test_answer_cannot_access_report_or_tests(sandbox, create_workshop_task, body):
    verdict = score_body(OneCEngine(), create_workshop_task(), body)
    assert (verdict["compiles"], verdict["scores"]["M"]) == (True, 0)


def test_answer_that_can_disable_safe_mode_is_not_run(sandbox, create_workshop_task):
    verdict = score_body(
        OneCEngine(), create_workshop_task(), f"УстановитьОтключениеБезопасногоРежима(Истина); {CORRECT}"
    )
    assert (verdict["scores"]["S"], verdict["scores"]["M"]) == (10, None)
    assert "safe mode" in verdict["not_measured"]["M"]["reason"]


def inject_fault(*removed, written=None, **result):
    def corrupt_step(directory):
        for path in (path for pattern in removed for path in directory.glob(pattern)):
            path.unlink()
        for name, text in (written or {}).items():
            (directory / name).write_text(text, "utf-8")
        return result

    return corrupt_step


def truncate_report(directory):
    (directory / "report.txt").write_bytes((directory / "report.txt").read_bytes()[:50])
    return {}


def raise_daemon_error(directory):
    raise SandboxError("the daemon is gone")


FORGED_REPORT = {"report.txt": '{"result": "PASSED=2;TOTAL=2;", "caught": [], "tables": {}}'}
TESTS_MODULE_ERROR = {"out.txt": "{Обработка.Тесты.МодульОбъекта(3,1)}: Ожидается выражение"}


@pytest.mark.parametrize(
    ("step", "fault", "cause"),
    [
        ("CREATEINFOBASE", inject_fault("base/*"), "made no infobase"),
        (
            "/LoadConfigFromFiles",
            inject_fault(written={"out.txt": "Нет лицензии"}, exit_code=1),
            "Нет лицензии",
        ),
        ("/LoadConfigFromFiles", inject_fault(stopped=ExceededLimit.CPU), "limit of CPU time"),
        ("/CheckModules", inject_fault("out.txt", exit_code=139), "exit code 139"),
        ("/CheckModules", inject_fault(exit_code=101), "named none"),
        (
            "/CheckModules",
            inject_fault(written=TESTS_MODULE_ERROR, exit_code=101),
            "does not compile Обработка.Тесты",
        ),
        ("/CheckModules", raise_daemon_error, "the daemon is gone"),
        (
            "ENTERPRISE",
            inject_fault("*.txt", stopped=ExceededLimit.MEMORY),
            "did not get as far as the tests",
        ),
        ("ENTERPRISE", inject_fault("report.txt", stopped=ExceededLimit.WALL), "still running"),
        ("ENTERPRISE", inject_fault("report.txt", exit_code=134), "without a report"),
        ("ENTERPRISE", inject_fault(written=FORGED_REPORT), "without a report"),
        ("ENTERPRISE", truncate_report, "cut short"),
        ("ENTERPRISE", inject_fault("techlog/*/*"), "technological log"),
    ],
)
def test_setup_failure_is_not_measured(sandbox, create_workshop_task, step, fault, cause):
    task, code = create_workshop_task(), wrap_in_function(CORRECT)
    if step != "CREATEINFOBASE":
        OneCEngine().run_tests(task, "", RULES.conditions)
    sandbox.hooks[step] = fault
    trial = OneCEngine().run_tests(task, code, RULES.conditions)
    verdict = judge_answer(task, Measurement(code, trial), RULES)
    assert [verdict["scores"][axis] for axis in "MOP"] == [None] * 3
    assert verdict["outcome"]["blame"] == "environment"
    assert cause in verdict["outcome"]["message"]
    assert trial["logs"]


def test_cpu_limit_during_tests_is_blamed_on_answer(sandbox, create_workshop_task):
    OneCEngine().run_tests(create_workshop_task(), "", RULES.conditions)
    sandbox.hooks["ENTERPRISE"] = inject_fault("report.txt", stopped=ExceededLimit.CPU)
    verdict = score_body(OneCEngine(), create_workshop_task(), CORRECT)
    assert (verdict["outcome"]["code"], verdict["scores"]["S"], verdict["scores"]["M"]) == (
        "limit.cpu",
        10,
        0,
    )


@pytest.mark.parametrize(("version", "cause"), [(b"8.3.24.1", "needs 8.3.27"), (b"", "docker build -t")])
def test_image_without_supported_version_is_rejected(sandbox, version, cause):
    sandbox.hooks["--version"] = inject_fault(stdout=version)
    with pytest.raises(InputError, match=cause):
        OneCEngine().version("B")


def test_non_container_sandbox_is_rejected():
    with pytest.raises(InputError, match="only in a container"):
        OneCEngine("none")


def test_no_daemon_is_contacted_without_configured_image(assay, container_engines, monkeypatch):
    monkeypatch.delenv("ASSAY_1C_IMAGE", raising=False)
    (container_engines / "calls.jsonl").write_text("")
    assert "ASSAY_1C_IMAGE is not set" in assay("bench", "doctor", "--json").stdout
    assert (container_engines / "calls.jsonl").read_text() == ""


def test_score_command_runs_in_container(
    assay, container_engines, onec_stand_in, create_workshop_task, write_answers, tmp_path
):
    image = container_engines / "images/own-1c"
    (image / "usr/local/bin").mkdir(parents=True)
    for name, command_line in {
        "python3": [sys.executable],
        "assay-1cv8": [sys.executable, onec_stand_in.__file__],
    }.items():
        (image / "usr/local/bin" / name).write_text(f'#!/bin/sh\nexec {shlex.join(command_line)} "$@"\n')
        (image / "usr/local/bin" / name).chmod(0o755)
    (image / "shown.json").write_text(
        json.dumps([sys.base_prefix, sys.prefix, str(Path(__file__).parents[4])])
    )
    create_workshop_task()
    answers = write_answers({"slow": wrap_in_function(SLOW)}, task="W1", axes=["S", "M", "P"])
    command = ("bench", "score", "--experiment", answers, "--bank", "platform", "--engine", "1c", "--json")

    (tmp_path / ".env").write_text("ASSAY_1C_IMAGE=assay-1c")
    process = assay(*command, "--out", "absent")
    assert process.returncode == 2
    assert "No such image: assay-1c" in process.stderr
    assert installation.DOCKERFILE.is_file()

    (tmp_path / ".env").write_text("ASSAY_1C_IMAGE=own-1c")
    process = assay(*command, "--out", "run")
    assert process.returncode == 0, process.stderr
    assert json.loads(process.stdout)["tasks"][0]["runs"][0]["scores"]["M"] == 10
    manifest = (tmp_path / "run/manifest.json").read_text("utf-8")
    assert onec_stand_in.VERSION in manifest
    assert '"docker"' in manifest
    assert assay("verify", "run").returncode == 0


TEST_PROCEDURES = """
Процедура Первый() Экспорт Проверить(); КонецПроцедуры
Процедура Второй() Экспорт Проверить(); КонецПроцедуры
Процедура Проверить()
    Если Результат() <> "8,5" Тогда
        ВызватьИсключение "не то";
    КонецЕсли;
КонецПроцедуры
Функция Результат() Возврат Строка(КодКандидата.{{ENTRY}}(Спр("Цеха", "Литейный"))); КонецФункции
"""


@pytest.mark.parametrize(
    "body",
    [f'{BALANCES} Цех.ПолучитьОбъект().Удалить(); Возврат Т.Итог("Штук");', "Возврат 1;", "Цех.Нет();"],
)
def test_test_procedures_match_embedded_engine(sandbox, create_workshop_task, body):
    task = create_workshop_task(**{"tests.bsl": TEST_PROCEDURES})
    real, embedded = (
        [
            [test.get(key) for key in ("name", "failure", "error", "touched")]
            for test in engine.run_tests(task, wrap_in_function(body), RULES.conditions)["tests"]
        ]
        for engine in (OneCEngine(), EmbeddedEngine())
    )
    assert real == embedded


def test_cost_has_rows_and_outputs_but_no_steps(sandbox, create_workshop_task):
    call = 'call: Возврат Строка(КодКандидата.{{ENTRY}}(Спр("Цеха", "Литейный")))'
    perf = create_workshop_task().files["perf.yaml"].partition("call:")[0] + call
    task = create_workshop_task(**{"tests.bsl": TEST_PROCEDURES, "perf.yaml": perf})
    conditions = replace(RULES.conditions, record_outputs=True)
    points = OneCEngine().measure_cost(task, wrap_in_function(CORRECT), conditions)["points"]
    assert [point["outputs"] for point in points] == [{"result": ["18,5"]}, {"result": ["48,5"]}]
    assert points[1]["rows"] - points[0]["rows"] == 30
    assert "steps" not in points[0]

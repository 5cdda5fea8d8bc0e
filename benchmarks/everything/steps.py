"""What is timed: each command, and the Python calls that do the same. A step may use earlier steps' output.

In a command, {name} is a field of the size. A call sees the size as `size`.
"""

from typing import NamedTuple

QUESTION = "How does OrderService work?"
QUERY = "ВЫБРАТЬ Масса, КОЛИЧЕСТВО(*) ИЗ Справочник.Тара СГРУППИРОВАТЬ ПО Масса"


class Step(NamedTuple):
    name: str
    command: str
    call: str | None = None
    # False where no input can grow.
    grows: bool = True


def list_common_steps(suite):
    return [
        Step(f"verify, {suite}", f"verify {suite}.run"),
        Step(f"diff, {suite}", f"diff {suite}.run {suite}.run"),
    ]


STEPS = [
    Step("--help", "--help", grows=False),
    Step("demo", "demo", grows=False),
    Step("init", "init pipeline example", grows=False),
    Step(
        "bench score",
        "bench score --experiment answers.json --jobs 1 --out bench.run",
        "bench.score('answers.json', jobs=1, cache=False)",
    ),
    Step("bench score, cached", "bench score --experiment answers.json", "bench.score('answers.json')"),
    *list_common_steps("bench"),
    Step("view", "view bench.run --no-browser"),
    Step("bench leaderboard", "bench leaderboard bench.run", "bench.leaderboard('bench.run')"),
    Step(
        "bench leaderboard --by",
        "bench leaderboard bench.run --by difficulty",
        "bench.slices('bench.run', by='difficulty')",
    ),
    Step(
        "bench leaderboard, HTML",
        "bench leaderboard bench.run --out board.html",
        "bench.report_page('bench.run')",
    ),
    Step("bench funnel", "bench funnel bench.run", "bench.funnel('bench.run')"),
    Step("bench compare", "bench compare m0 m1 bench.run", "bench.compare('m0', 'm1', 'bench.run')"),
    Step(
        "bench artifacts", "bench artifacts bench.run ALG01 m0", "bench.artifacts('bench.run', 'ALG01', 'm0')"
    ),
    Step("bench audit", "bench audit bench.run", "bench.audit('bench.run')"),
    Step("bench snapshot", "bench snapshot bench.run --out 1.json", "bench.snapshot('bench.run', '2.json')"),
    Step("diff, a snapshot", "diff 1.json bench.run", "bench.diff_scores('1.json', 'bench.run')"),
    Step("bench submit", "bench submit bench.run --out 3.json", "bench.submit('bench.run', '4.json')"),
    Step(
        "bench submit --verify",
        "bench submit --verify 3.json --jobs 1",
        "bench.verify_submission('3.json', jobs=1)",
    ),
    Step(
        "bench review --export",
        "bench review bench.run --expert A --sample {reviewed} --export 1.csv",
        "bench.export_csv(bench.review('bench.run', 'B', size=size.reviewed).review, '2.csv')",
    ),
    Step(
        "bench review --import",
        "bench review bench.run --expert A --import 1.csv",
        "bench.import_csv(bench.review('bench.run', 'B'), '2.csv')",
    ),
    Step("bench agreement", "bench agreement bench.run", "bench.agreement('bench.run')"),
    Step(
        "bench generate",
        "bench generate --mock canonical --category A --runs {models}",
        "generation.generate(generation.prepare("
        "generation.Order(category='A', mock='canonical', runs=size.models)))",
    ),
    Step("bench run", "bench run --mock canonical --bank bank --category A --runs 5 --jobs 1"),
    Step("bench tasks", "bench tasks --bank bank", "bench.load_bank(Path('bank'))"),
    Step("bench check", "bench check --bank bank --jobs 1", "bench.check('bank', jobs=1)"),
    Step(
        "bench try",
        "bench try ALG01 answer.bsl",
        "bench.try_solution('ALG01', Path('answer.bsl').read_text('utf-8'))",
    ),
    Step("bench new-task", "bench new-task NEW1 --category A --bank bank"),
    Step("bench models", "bench models", grows=False),
    Step("bench doctor", "bench doctor", grows=False),
    Step("bsl check", "bsl check module.bsl", "bsl.compile_module(Path('module.bsl').read_text('utf-8'))"),
    Step(
        "bsl run",
        "bsl run module.bsl",
        "bsl.Session().load(bsl.compile_module(Path('module.bsl').read_text('utf-8')))",
    ),
    Step("bsl query", f"bsl query '{QUERY}' --task base"),
    Step(
        "accept",
        "accept --criteria criteria.json --cases cases.csv --base-url {url} --out accept.run",
        "accept.run_acceptance('criteria.json', 'cases.csv', url)",
    ),
    Step(
        "accept rejudge",
        "accept rejudge accept.run --criteria criteria.json",
        "accept.rejudge('accept.run', 'criteria.json')",
    ),
    *list_common_steps("accept"),
    Step(
        "skill run",
        "skill run skill/suite.yaml --agent-command 'echo done' --runs {attempts} --out skill.run",
        "skills.run_suite('skill/suite.yaml', skills.AgentSetup(command='echo done'), repeat=size.attempts)",
    ),
    Step(
        "skill rejudge",
        "skill rejudge skill.run skill/suite.yaml",
        "skills.rejudge('skill.run', 'skill/suite.yaml')",
    ),
    *list_common_steps("skill"),
    Step("pipeline index", "pipeline index --repo-path repo", "codeqa.index('repo', 'api')"),
    Step("pipeline index, again", "pipeline index --repo-path repo", "codeqa.index('repo', 'api')"),
    Step(
        "pipeline ask",
        f"pipeline ask --repo-path repo '{QUESTION}'",
        f"codeqa.CodeQA(codeqa.Snapshot(codeqa.index('repo').rag_session_id)).ask('{QUESTION}')",
    ),
    Step(
        "pipeline synth",
        "pipeline synth --repo-path repo --count {cases} --out cases",
        "pipeline.synthesize_cases("
        "codeqa.Snapshot(codeqa.index('repo').rag_session_id), '.', count=size.cases)",
    ),
    Step("pipeline run", "pipeline run --cases-dir cases --out pipeline.run", "pipeline.run('cases')"),
    Step(
        "pipeline rejudge",
        "pipeline rejudge pipeline.run --cases-dir cases",
        "pipeline.rejudge(Path('pipeline.run'), 'cases')",
    ),
    *list_common_steps("pipeline"),
]

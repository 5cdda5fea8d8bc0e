"""Coverage-guided fuzzing of the parsers, and of what runs behind them. Needs `pip install atheris`.

    python benchmarks/fuzz.py bsl|query|extraction [--seconds 600]

Each pair of bytes stands for a word of the seeds or for a character, so that mutations move whole words.
Each kind of crash is printed once, with its text. libFuzzer itself ends the run on a hang.
"""

import argparse
import re
import struct
import sys
import tempfile
import traceback
from pathlib import Path
from random import Random

import atheris

with atheris.instrument_imports(include=["assay"], enable_loader_override=False):
    from assay.bench.scoring.extraction import extract_code
    from assay.bsl import (
        ONEC,
        ONESCRIPT,
        BslError,
        LimitExceeded,
        Limits,
        Session,
        Unsupported,
        compile_module,
    )
    from assay.bsl.syntax.editing import export_method, remove_body
    from assay.infobase.query import run_query
    from assay.infobase.template import InfobaseTemplate

ROOT = Path(__file__).parents[1]
LIMITS = Limits(steps=20_000, depth=50, string_length=10_000, collection_size=10_000)
WORD = re.compile(r"\w+|[ \t]+|```|.", re.DOTALL)
CHARACTERS = [*map(chr, range(128)), *"\xa0\ufeff\u2028ё²٣İßſ😀\ud800"]


def create_bsl_target():
    tables = [*ROOT.glob("tests/bsl/language/*.txt")]
    seeds = [block.split("\n  →")[0] for table in tables for block in table.read_text("utf-8").split("\n\n")]

    def run(text):
        for dialect in (ONESCRIPT, ONEC):
            program = compile_module(text, dialect, state=True)
            assert all(1 <= diagnostic.line <= text.count("\n") + 1 for diagnostic in program.diagnostics)
            if program.ok:
                call_ignoring_bsl_errors(Session(dialect, LIMITS).load, program)
        export_method(remove_body(text, ONESCRIPT), "Ф", ONESCRIPT)

    return seeds, run


def create_query_target():
    sys.path.insert(0, str(ROOT / "tests/infobase/query"))
    from conftest import CONFIGURATION

    from assay.core.exact_json import dumps

    lines = [
        line
        for table in ROOT.glob("tests/infobase/query/*.txt")
        for line in table.read_text("utf-8").split("\n")
    ]
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "config_spec.yaml").write_text(dumps(CONFIGURATION), "utf-8")
        books = [{"Наименование": "Нос", "Цена": 2, "Метка": "м"}, {"Наименование": "Вий", "Метка": 1}]
        Path(directory, "fixtures.yaml").write_text(dumps({"catalogs": {"Книги": books}}), "utf-8")
        template = InfobaseTemplate.read(Path(directory))

    def run(text):
        with template.open_session(LIMITS).activate():
            call_ignoring_bsl_errors(run_query, text)

    return [line.partition(" =>")[0] for line in lines if "=>" in line and line[0] != "#"], run


def create_extraction_target():
    code = 'Функция Ф()\n\tВозврат "```"; // </think>\nКонецФункции'
    templates = (
        "{}",
        "```bsl\n{}\n```",
        "<think>```\n{}\n```</think>~~~\r\n{}",
        "````md\n```1c\n{}\n```\n````",
    )

    def run(text):
        result = extract_code(text)
        assert result.code == result.code.strip() and len(result.code) <= len(text)
        assert (result.rule == "empty") == (not result.code)

    return [template.replace("{}", code) for template in templates], run


def call_ignoring_bsl_errors(action, argument):
    try:
        action(argument)
    except BslError, LimitExceeded:
        pass
    except Unsupported as unsupported:
        if unsupported.__cause__ is not None:
            raise unsupported.__cause__ from None


def main():
    targets = {"bsl": create_bsl_target, "query": create_query_target, "extraction": create_extraction_target}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=targets)
    parser.add_argument("--seconds", type=int, default=600)
    options = parser.parse_args()
    seeds, run = targets[options.target]()
    words = list(dict.fromkeys([*(word for seed in seeds for word in WORD.findall(seed)), *CHARACTERS]))
    numbers, crashes = {word: number for number, word in enumerate(words)}, set()

    def run_input(data):
        text = "".join(
            words[number % len(words)] for number in struct.unpack_from(f"<{len(data) // 2}H", data)
        )
        try:
            run(text)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := (type(error), frame.filename, frame.lineno)) not in crashes:
                crashes.add(kind)
                print(f"CRASH {error!r} at {frame.filename}:{frame.lineno}\n  {text!r}", flush=True)

    def mutate_input(data, max_size, seed):
        random, pairs = Random(seed), [data[index : index + 2] for index in range(0, len(data) - 1, 2)]
        for _ in range(random.randint(1, 3)):
            index, donor = random.randint(0, len(pairs)), encode_seed(random.choice(seeds))
            start = random.randrange(len(donor) // 2 + 1) * 2
            pieces = (
                [],
                [struct.pack("<H", random.randrange(len(words)))],
                [donor[start : start + 2 * random.randint(1, 12)]],
            )
            pairs[index : index + random.randint(0, 2)] = random.choice(pieces)
        return b"".join(pairs)[:max_size]

    def encode_seed(seed):
        return b"".join(struct.pack("<H", numbers[word]) for word in WORD.findall(seed))

    corpus = Path(tempfile.mkdtemp(prefix="assay-fuzz-"))
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(encode_seed(seed))
    flags = [
        f"-max_total_time={options.seconds}",
        "-max_len=1200",
        "-timeout=60",
        f"-artifact_prefix={corpus}/",
    ]
    atheris.Setup(
        [sys.argv[0], str(corpus), *flags, "-print_final_stats=1"], run_input, custom_mutator=mutate_input
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()

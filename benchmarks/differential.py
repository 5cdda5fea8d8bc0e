"""Runs generated programs on the embedded engine and on real OneScript, and lists where they differ.

    python benchmarks/differential.py --oscript PATH [--programs 5000] [--mistyped 2000] [--seed 0]

Valid programs must print the same, and fail on the same lines. Mistyped ones must get the same compile
verdict. Programs with the same verdict but a different error message are listed and counted separately.
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from bsl_programs import ProgramGenerator

from assay.bsl import ONESCRIPT, BslError, Dialect, LimitExceeded, Session, compile_module

OUTPUT_SEPARATOR = "\x01"
DRIVER = """
Чтение = Новый ЧтениеJSON;
Чтение.ОткрытьФайл(АргументыКоманднойСтроки[0]);
Для Каждого Текст Из ПрочитатьJSON(Чтение) Цикл
    Попытка
        ЗагрузитьСценарийИзСтроки(Текст);
    Исключение
        Сообщить("failed: " + ОписаниеОшибки());
    КонецПопытки;
    Сообщить(Символ(1));
КонецЦикла;
"""
REAL_FAILURE = re.compile(r"failed: .*Error in line:? (\d+)[^/]*/ (.*?)}+\s*\Z", re.DOTALL)
ERROR_TEXT = re.compile(r"(?<=\d): .*")
COMPILE_ERROR_DETAIL = re.compile(r"(?<=\Afailed: ).*", re.DOTALL)


def run_onescript(oscript: str, sources: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as directory:
        driver, programs = Path(directory, "driver.os"), Path(directory, "programs.json")
        driver.write_text(DRIVER, encoding="utf-8-sig")
        programs.write_text(json.dumps(sources), encoding="utf-8")
        result = subprocess.run(
            [oscript, driver, programs], capture_output=True, encoding="utf-8", check=True
        )
    outputs = result.stdout.split(f"{OUTPUT_SEPARATOR}\n")[:-1]
    return [REAL_FAILURE.sub(r"failed: \1: \2", output).rstrip("\n") for output in outputs]


def run_embedded(source: str, dialect: Dialect = ONESCRIPT) -> str:
    program, session = compile_module(source, dialect, state=True), Session(dialect)
    if not program.ok:
        return f"failed: {program.diagnostics[0].line}: {program.diagnostics[0].message}"
    try:
        session.load(program)
    except BslError as error:
        session.output.append(f"failed: {error.line}: {error.message}")
    return "\n".join(session.output).rstrip("\n")


def iter_programs_within_limits(
    generate: Callable[[ProgramGenerator], str], first_seed: int
) -> Iterator[tuple[int, str, str]]:
    """Yield the seed, source and embedded output of each program that stays within the limits.

    A program that exceeds them could use gigabytes of memory on OneScript.
    """
    for seed in itertools.count(first_seed):
        source = generate(ProgramGenerator(seed))
        with suppress(LimitExceeded):
            yield seed, source, run_embedded(source)


def print_difference(source: str, expected: str, actual: str) -> None:
    lines = zip([*expected.split("\n"), "(end)"], [*actual.split("\n"), "(end)"], strict=False)
    first = next(pair for pair in lines if pair[0] != pair[1])
    print(f"real: {first[0]}\nembedded: {first[1]}")
    numbers = {int(match[1]) for text in first if (match := re.match(r"(?:failed: )?(\d+): ", text))}
    print(
        *(f"  {number}: {line}" for number, line in enumerate(source.split("\n"), 1) if number in numbers),
        sep="\n",
    )


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--oscript", default="oscript")
    parser.add_argument("--programs", type=int, default=5000)
    parser.add_argument("--mistyped", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--print", type=int, metavar="SEED", help="print the valid program of one seed")
    options = parser.parse_args(arguments)
    if options.print is not None:
        print(ProgramGenerator(options.print).generate_valid())
        return 0
    mismatch_count = other_error_count = 0
    for count, generate in (
        (options.programs, ProgramGenerator.generate_valid),
        (options.mistyped, ProgramGenerator.generate_mistyped),
    ):
        runs = list(itertools.islice(iter_programs_within_limits(generate, options.seed), count))
        expected_outputs = run_onescript(options.oscript, [source for _, source, _ in runs])
        for (seed, source, actual), expected in zip(runs, expected_outputs, strict=True):
            if actual == expected:
                continue
            detail = COMPILE_ERROR_DETAIL if generate is ProgramGenerator.generate_mistyped else ERROR_TEXT
            same_verdict = detail.sub("", expected) == detail.sub("", actual)
            other_error_count += same_verdict
            mismatch_count += not same_verdict
            print(f"-- {generate.__name__.removeprefix('generate_')} program {seed}")
            print_difference(source, expected, actual)
    print(f"{options.programs} valid and {options.mistyped} mistyped programs: {mismatch_count} differ.")
    print(f"{other_error_count} more have the same verdict but a different error message.")
    return int(mismatch_count > 0)


if __name__ == "__main__":
    sys.exit(main())

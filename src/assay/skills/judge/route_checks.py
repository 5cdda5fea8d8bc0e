"""Route checks: how the agent used the lookup, and the files and scripts that it had to use."""

import shlex
from collections.abc import Iterator
from itertools import pairwise

from assay.agents.traffic import iter_strings
from assay.skills.evidence import LookupRun
from assay.skills.judge.attempt_transcript import AttemptTranscript, format_origin
from assay.skills.judge.check import Check, PatternMatcher, build_check
from assay.skills.judge.executions import iter_script_runs
from assay.skills.judge.line_index import split_words
from assay.skills.lookup_arguments import parse_arguments
from assay.skills.plan import Plan
from assay.skills.schema import FailureClass, Lookup, LookupCondition, RanCondition

# A query word matches a prompt word if they differ only in the suffix.
_MIN_WORD_LENGTH, _MIN_STEM_LENGTH, _MAX_SUFFIX_LENGTH = 3, 4, 2
# These occur in almost every prompt, so they do not count as common words.
_STOP_WORDS = frozenset(
    split_words(
        "the and for with that this from into how what which why can does are has have not its you should "
        "please как что это для или при чем где так который которая которое пожалуйста"
    )
)


def _try_parse_arguments(lookup: Lookup, run: LookupRun) -> list[tuple[str, str]]:
    try:
        return parse_arguments(lookup, run.arguments)
    except ValueError:
        return []


def _has_common_word(query: str, prompt: str) -> bool:
    query_words = split_words(query)
    terms = [word for word in query_words if len(word) >= _MIN_WORD_LENGTH and word not in _STOP_WORDS]
    stems = tuple(word[: max(_MIN_STEM_LENGTH, len(word) - _MAX_SUFFIX_LENGTH)] for word in terms)
    bigrams = [
        first + second
        for first, second in pairwise(query_words)
        if len(first + second) == 2 and first >= "\u3400"
    ]
    return any(word.startswith(stems) for word in split_words(prompt)) or any(
        bigram in prompt for bigram in bigrams
    )


def check_lookups(
    plan: Plan, lookup: Lookup, condition: LookupCondition, prompt: str, transcript: AttemptTranscript
) -> Iterator[Check]:
    runs = transcript.attempt.lookups
    summary = "; ".join(f"{shlex.join(run.arguments)} (exit {run.exit_code})" for run in runs)
    yield build_check("lookup", runs, summary or "the lookup was never run", FailureClass.TRIGGER)
    if not runs:
        return
    parsed = [
        (run, _try_parse_arguments(lookup, run)) for run in runs if run.exit_code == 0 and not run.stopped
    ]
    matching_runs = [
        (run, arguments)
        for run, arguments in parsed
        if not condition.mode or (lookup.mode_argument, condition.mode) in arguments
    ]
    mode = f" with {lookup.mode_argument} {condition.mode}" if condition.mode else ""
    evidence = f"{'a' if matching_runs else 'no'} lookup{mode} succeeded: {summary}"
    yield build_check("lookup mode", matching_runs, evidence, FailureClass.ROUTE)
    if not matching_runs:
        return
    texts = (
        value
        for _, arguments in matching_runs
        for name, value in arguments
        if lookup.arguments.get(name) == "text"
    )
    query, prompt = plan.normalize_text(" ".join(texts)), plan.normalize_text(prompt)
    terms = map(plan.normalize_text, condition.terms)
    if missing := [term for term in terms if term.casefold() not in query.casefold()]:
        yield build_check("lookup terms", False, f"{query!r} lacks {', '.join(missing)}", FailureClass.ROUTE)
    elif "text" in lookup.arguments.values():
        has_prompt_terms = bool(condition.terms) or _has_common_word(query, prompt)
        evidence = f"{query!r} has {'' if has_prompt_terms else 'no '}terms of the prompt"
        yield build_check("lookup terms", has_prompt_terms, evidence, FailureClass.ROUTE)
    outputs = [run.stdout for run, _ in matching_runs]
    output = "\n".join([*outputs, *iter_strings(outputs)])
    for pattern in condition.route:
        yield _check_lookup_output(plan, "route", pattern, output, transcript, FailureClass.ROUTE)
    for pattern in condition.topics:
        yield _check_lookup_output(plan, "main topic", pattern, output, transcript, FailureClass.TOPIC)


def _check_lookup_output(
    plan: Plan, name: str, pattern: str, output: str, transcript: AttemptTranscript, failure: FailureClass
) -> Check:
    matcher, model_input = PatternMatcher(plan), transcript.model_input
    if not (match := matcher.search_pattern(pattern, output)):
        check = build_check(name, False, f"nothing in the lookup's output matches {pattern}", failure)
        return matcher.attach_actual(check, "\n".join(run.stdout for run in transcript.attempt.lookups))
    if model_input is not None and match[0].strip() not in plan.normalize_text(model_input):
        evidence = f"the lookup printed {match[0]!r}, but that never reached the model"
        return build_check(name, False, evidence, FailureClass.TOPIC)
    return build_check(name, True, f"the lookup gave {match[0]!r}", failure)


def check_no_lookup(plan: Plan, transcript: AttemptTranscript) -> Check:
    """Fail if the agent ran the lookup or, where its profile lacks the script, tried to open it."""
    attempt = transcript.attempt
    violations = [f"the lookup ran: {shlex.join(run.arguments)}" for run in attempt.lookups]
    if plan.script_path and plan.script_path not in attempt.start.visible:
        script = f"{attempt.start.workspace}/{plan.script_path}"
        violations += [
            f"{request.origin} went for the lookup"
            for request in transcript.path_requests
            if request.path == script
        ]
    return build_check(
        "no lookup",
        not violations,
        violations[0] if violations else "the lookup was not run",
        FailureClass.ROUTE,
    )


def check_read(path: str, transcript: AttemptTranscript) -> Check:
    reader = transcript.find_reader(path)
    evidence = f"{reader} read {path}" if reader else f"{path} was not read"
    return build_check("read", reader, evidence, FailureClass.TOPIC)


def check_ran(plan: Plan, condition: RanCondition, transcript: AttemptTranscript) -> Check:
    matcher = PatternMatcher(plan)
    runs = list(iter_script_runs(plan, transcript.attempt, transcript.process_graph, condition.script))
    for run in runs:
        # The script's own path is not one of its arguments.
        script = f"{transcript.attempt.start.workspace}/{condition.script}"
        arguments = " ".join(word for word in run.argv[1:] if run.resolve_path(word) != script)
        if all(matcher.search_pattern(pattern, arguments) for pattern in condition.arguments):
            return build_check("ran", True, f"{format_origin(run.argv)} ran it", FailureClass.ROUTE)
    if not runs:
        return build_check("ran", False, f"{condition.script} was not run", FailureClass.ROUTE)
    evidence = f"no run of {condition.script} has arguments that match {' and '.join(condition.arguments)}"
    check = build_check("ran", False, evidence, FailureClass.ROUTE)
    return matcher.attach_actual(check, "\n".join(shlex.join(run.argv) for run in runs))

"""The run directory: manifest, inputs, evidence and blobs. `Run` reads one and `RunWriter` writes one."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, Self

from assay import __version__
from assay.core import exact_json, system
from assay.core.errors import InputError
from assay.core.files import attribute_errors_to, sanitize_file_name, write_atomically
from assay.core.hashing import compute_digest, compute_file_digest
from assay.core.journal import Journal, read_journal
from assay.core.secrets import redact_bytes

FORMAT_VERSION = 1
RESULTS_DIRECTORY = Path("results")
MANIFEST_FILE, SAMPLES_FILE, REPORT_FILE = "manifest.json", "samples.jsonl", "report.json"
SUMMARY_FILE, JUNIT_FILE, PAGE_FILE = "summary.md", "junit.xml", "report.html"
_REPORT_FILES = (REPORT_FILE, SUMMARY_FILE, JUNIT_FILE, PAGE_FILE)
INPUTS_DIRECTORY, BLOBS_DIRECTORY, LOCK_FILE = "inputs", "blobs", ".lock"
# Exists while the inputs are written and the manifest is not, so that a run killed then can be restarted.
_STARTING_MARKER = ".assay-starting"


@dataclass(frozen=True, slots=True)
class RunSpec:
    """What defines a run. It is stored before any evidence, and must be unchanged for a resume."""

    name: str
    # The contents of the files in `inputs/`, by relative path.
    inputs: Mapping[str, bytes | str]
    # The JSON values that affect the evidence besides those files: engine, sandbox, filters.
    settings: Mapping[str, object] = frozendict()


@dataclass
class Manifest:
    suite: str
    name: str
    created: str
    format_version: int = FORMAT_VERSION
    assay_version: str = __version__
    settings: dict[str, Any] = field(default_factory=dict)
    complete: bool = False
    # Digests by file name. `evidence` and `outputs` are empty until the run is sealed.
    inputs: dict[str, str] = field(default_factory=dict)
    evidence: dict[str, str] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)


def _read_json(path: Path, *, exact: bool = False) -> dict[str, Any]:
    try:
        data = (exact_json.loads if exact else json.loads)(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", path) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"the file is damaged: {error}", path) from None
    if not isinstance(data, dict):
        raise InputError("the file is damaged: it is not a JSON object", path)
    return data


def is_run_path(path: Path) -> bool:
    """Return False if `path` is a file other than a run's report or manifest."""
    return not path.is_file() or (
        path.name in (REPORT_FILE, MANIFEST_FILE) and path.with_name(MANIFEST_FILE).is_file()
    )


class Run:
    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path = path
        self.manifest = manifest

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    @staticmethod
    def open(path: Path, suite: str | None = None) -> Run:
        """Open a run by the path of its directory, its report.json or its manifest.json."""
        if path.name in (REPORT_FILE, MANIFEST_FILE) and path.is_file():
            path = path.parent
        if not (path / MANIFEST_FILE).is_file():
            if (path / _STARTING_MARKER).exists():
                raise InputError("the run stopped before it measured anything; start it again", path)
            raise InputError(f"not a run directory: it has no {MANIFEST_FILE}", path)
        data = _read_json(path / MANIFEST_FILE)
        if (version := data.get("format_version")) != FORMAT_VERSION:
            cause = f"the run has format version {version}, and this Assay reads {FORMAT_VERSION}"
            raise InputError(cause, path / MANIFEST_FILE)
        blank = Manifest("", "", "")
        for key in (item.name for item in fields(Manifest)):
            if type(data.get(key)) is not type(getattr(blank, key)):
                raise InputError(f"the file is damaged: {key!r} is missing or wrong", path / MANIFEST_FILE)
        manifest = Manifest(**{item.name: data[item.name] for item in fields(Manifest)})
        if suite is not None and manifest.suite != suite:
            raise InputError(f"this is a run of `assay {manifest.suite}`, not of `assay {suite}`", path)
        return Run(path, manifest)

    @property
    def inputs_directory(self) -> Path:
        return self.path / INPUTS_DIRECTORY

    @property
    def is_sealed(self) -> bool:
        return bool(self.manifest.evidence)

    def iter_samples(self) -> Iterator[Any]:
        """Yield the evidence in the order written, with fractions as Decimal."""
        return read_journal(self.path / SAMPLES_FILE)

    def read_blob(self, name: str) -> bytes:
        path = self.path / BLOBS_DIRECTORY / name
        if not re.fullmatch("[0-9a-f]{64}", name) or not path.is_file():
            raise InputError("the blob is missing", path)
        data = path.read_bytes()
        if compute_digest(data) != name:
            raise InputError("the blob does not match its hash", path)
        return data

    def read_report(self, *, exact: bool = False) -> dict[str, Any]:
        """Return the stored report. Fractions are floats, or Decimal if `exact`."""
        if not self.is_sealed:
            raise InputError("the run was interrupted before it had a report", self.path)
        return _read_json(self.path / REPORT_FILE, exact=exact)


class RunWriter(Run):
    """A locked run directory, open for the duration of a `with` block."""

    def __init__(self, path: Path, manifest: Manifest, exit_stack: ExitStack) -> None:
        super().__init__(path, manifest)
        self._save_manifest()
        (path / _STARTING_MARKER).unlink(missing_ok=True)
        # A resumed run's earlier reports no longer follow from its evidence.
        for name in _REPORT_FILES:
            (path / name).unlink(missing_ok=True)
        self.journal = Journal(path / SAMPLES_FILE)
        exit_stack.callback(self.journal.close)
        self._exit_stack = exit_stack.pop_all()

    @classmethod
    def start(cls, suite: str, spec: RunSpec, directory: Path | None, *, resume: bool = False) -> Self:
        """Create a run in `directory`, by default a new one, or resume the run there if `spec` is equal."""
        contents = {key: _encode_redacted(content) for key, content in spec.inputs.items()}
        manifest = Manifest(
            suite,
            spec.name,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            settings=json.loads(_encode_redacted(exact_json.dumps(spec.settings))),
            inputs={key: compute_digest(contents[key]) for key in sorted(contents)},
        )
        path = directory or _create_run_directory(spec.name)
        if not resume:
            _check_unoccupied(path)
        with ExitStack() as exit_stack:
            try:
                path.mkdir(parents=True, exist_ok=True)
                lock = exit_stack.enter_context((path / LOCK_FILE).open("ab"))
            except (FileExistsError, NotADirectoryError, PermissionError) as error:
                raise InputError(f"cannot write a run here: {error.strerror}", path) from None
            if not system.try_lock(lock):
                raise InputError("another process is writing this run", path)
            if resume:
                manifest.created = _check_resumable(Run.open(path), manifest).created
            else:
                _check_unoccupied(path)
                (path / _STARTING_MARKER).touch()
                shutil.rmtree(path / INPUTS_DIRECTORY, ignore_errors=True)
            for key, content in contents.items():
                write_atomically(_join_safe_path(path / INPUTS_DIRECTORY, key), content)
            return cls(path, manifest, exit_stack)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exit_stack.close()

    def append(self, sample: object) -> None:
        self.journal.append(sample)

    def put_blob(self, content: bytes | str) -> str:
        """Store large evidence beside the samples, and return the name for `read_blob`."""
        data = _encode_redacted(content)
        name = compute_digest(data)
        write_atomically(self.path / BLOBS_DIRECTORY / name, data)
        return name

    def copy_evidence(self, source: Run) -> None:
        with (source.path / SAMPLES_FILE).open("rb") as lines:
            for line in lines:
                if line.endswith(b"\n"):
                    self.journal.append_json(line[:-1].decode())
        for name in source.manifest.evidence:
            if name.startswith(f"{BLOBS_DIRECTORY}/"):
                self.put_blob(source.read_blob(name.removeprefix(f"{BLOBS_DIRECTORY}/")))

    def seal_evidence(self, *, complete: bool) -> None:
        """Close the journal, and record the digests of the evidence in the manifest."""
        self.journal.close()
        blobs = sorted(path.name for path in (self.path / BLOBS_DIRECTORY).glob("[0-9a-f]*"))
        self.manifest.complete = complete
        self.manifest.evidence = {SAMPLES_FILE: compute_file_digest(self.path / SAMPLES_FILE)}
        self.manifest.evidence |= {f"{BLOBS_DIRECTORY}/{name}": name for name in blobs}

    def write_outputs(self, outputs: Mapping[str, str | bytes]) -> None:
        """Write the output files, and then the manifest with their digests."""
        for name, text in outputs.items():
            data = _encode_redacted(text)
            path = _join_safe_path(self.path, name)
            if name in _REPORT_FILES:
                # People and CI read these without the manifest, so they must never be partly written.
                write_atomically(path, data)
            else:
                path.parent.mkdir(exist_ok=True)
                with attribute_errors_to(path):
                    path.write_bytes(data)
            self.manifest.outputs[name] = compute_digest(data)
        self._save_manifest()

    def _save_manifest(self) -> None:
        write_atomically(
            self.path / MANIFEST_FILE, _encode_redacted(exact_json.dumps(self.manifest, indent=2) + "\n")
        )


def _encode_redacted(content: bytes | str) -> bytes:
    return redact_bytes(exact_json.encode_text(content) if isinstance(content, str) else content)


def _join_safe_path(directory: Path, name: str) -> Path:
    relative = Path(name)
    if relative.anchor or ".." in relative.parts:
        raise InputError(f"{name!r} is not a safe file name")
    return directory / relative


def _create_run_directory(name: str) -> Path:
    parent = RESULTS_DIRECTORY / sanitize_file_name(name)
    parent.mkdir(parents=True, exist_ok=True)
    stamp = datetime.now().strftime("%Y%m%d_%H%M%S")
    attempts = count(2)
    path = parent / stamp
    while True:
        try:
            path.mkdir()
        except FileExistsError:
            path = parent / f"{stamp}_{next(attempts)}"
        else:
            return path


def _check_unoccupied(path: Path) -> None:
    if (path / MANIFEST_FILE).exists():
        raise InputError(
            "the directory already holds a run, which is never overwritten; choose another", path
        )
    for name in (SAMPLES_FILE, *_REPORT_FILES, INPUTS_DIRECTORY):
        if (path / name).exists() and not (name == INPUTS_DIRECTORY and (path / _STARTING_MARKER).exists()):
            raise InputError(f"a run here would overwrite {name}; choose another directory", path)


def _check_resumable(run: Run, requested: Manifest) -> Manifest:
    old = run.manifest
    kinds = (("input", old.inputs, requested.inputs), ("setting", old.settings, requested.settings))
    for kind, before, after in kinds:
        if changed := [key for key in sorted({*before, *after}) if before.get(key) != after.get(key)]:
            cause = f"cannot resume: the {kind} {changed[0]!r} has changed since the run began"
            raise InputError(cause, run.path)
    # Otherwise sealing again would record the digest of edited evidence.
    if old.evidence and compute_file_digest(run.path / SAMPLES_FILE) != old.evidence.get(SAMPLES_FILE):
        raise InputError(
            "cannot resume: the evidence has changed since the run ended", run.path / SAMPLES_FILE
        )
    return old

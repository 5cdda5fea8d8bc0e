"""One interface for running a command that sees only what it is given."""

lazy from assay.sandbox.filesystem import SYSTEM_PATHS as SYSTEM_PATHS
lazy from assay.sandbox.filesystem import SYSTEM_SEARCH_PATH as SYSTEM_SEARCH_PATH
lazy from assay.sandbox.filesystem import list_program_paths as list_program_paths
lazy from assay.sandbox.probe import Isolation as Isolation
lazy from assay.sandbox.protocol import UNCONFINED as UNCONFINED
lazy from assay.sandbox.protocol import Access as Access
lazy from assay.sandbox.protocol import Command as Command
lazy from assay.sandbox.protocol import ExceededLimit as ExceededLimit
lazy from assay.sandbox.protocol import Job as Job
lazy from assay.sandbox.protocol import JobResult as JobResult
lazy from assay.sandbox.protocol import Limits as Limits
lazy from assay.sandbox.protocol import Sandbox as Sandbox
lazy from assay.sandbox.protocol import SandboxError as SandboxError
lazy from assay.sandbox.protocol import Trace as Trace
lazy from assay.sandbox.registry import ANY_CONTAINER as ANY_CONTAINER
lazy from assay.sandbox.registry import CONTAINERS as CONTAINERS
lazy from assay.sandbox.registry import SANDBOXES as SANDBOXES
lazy from assay.sandbox.registry import open_sandbox as open_sandbox

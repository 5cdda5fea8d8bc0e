"""The arguments and environment that run each supported agent CLI headless against the proxy.

The prompt is passed on stdin. Each CLI's own sandbox and approval prompts are disabled, because Assay's
sandbox confines it.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from assay.agents.workspace import AttemptDirectories
lazy from assay.agents.proxy import Endpoint


@dataclass(frozen=True)
class LaunchOptions:
    arguments: Sequence[str]
    env: Mapping[str, str]


def configure_command(endpoint: Endpoint, directories: AttemptDirectories) -> LaunchOptions:
    """Point a custom command at the proxy, using the variables that the vendors' SDKs read."""
    env = {"OPENAI_BASE_URL": f"{endpoint.origin}/v1", "ANTHROPIC_BASE_URL": endpoint.origin}
    keys = dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY"), endpoint.key)
    return LaunchOptions([], {**env, **keys, "ASSAY_MODEL": endpoint.model})


def _configure_codex(endpoint: Endpoint, directories: AttemptDirectories) -> LaunchOptions:
    provider = {
        "name": "assay",
        "base_url": f"{endpoint.origin}/v1",
        "env_key": "OPENAI_API_KEY",
        "wire_api": "responses",
        # The proxy buffers a streamed reply until it is complete.
        "stream_idle_timeout_ms": 3_600_000,
    }
    settings = {
        "model_provider": "assay",
        **{f"model_providers.assay.{name}": value for name, value in provider.items()},
        "approval_policy": "never",
        "web_search": "disabled",
        # A login shell would replace the PATH.
        "allow_login_shell": False,
        "check_for_update_on_startup": False,
        **dict.fromkeys(("analytics.enabled", "skills.bundled.enabled"), False),
        **{f"features.{name}": False for name in ("plugins", "apps", "shell_snapshot")},
    }
    arguments = ["exec", "--skip-git-repo-check", "--ephemeral", "--sandbox", "danger-full-access"]
    for name, value in settings.items():
        arguments += ["--config", f"{name}={json.dumps(value)}"]
    return LaunchOptions([*arguments, "--model", endpoint.model, "-"], {"OPENAI_API_KEY": endpoint.key})


def _configure_claude(endpoint: Endpoint, directories: AttemptDirectories) -> LaunchOptions:
    tools = "Bash,Read,Write,Edit,Glob,Grep,Skill"
    arguments = ["--print", "--model", endpoint.model, "--no-session-persistence", "--strict-mcp-config"]
    arguments += ["--permission-mode", "dontAsk", f"--tools={tools}", f"--allowedTools={tools}"]
    env = {
        "ANTHROPIC_BASE_URL": endpoint.origin,
        "ANTHROPIC_API_KEY": endpoint.key,
        "CLAUDE_CODE_TMPDIR": str(directories.temporary),
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "SHELL": "/bin/bash",
    }
    return LaunchOptions(arguments, env)


def _configure_opencode(endpoint: Endpoint, directories: AttemptDirectories) -> LaunchOptions:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{endpoint.origin}/v1", "apiKey": endpoint.key},
        "models": {endpoint.model: {"name": endpoint.model}},
    }
    settings = {
        "provider": {"assay": provider},
        "enabled_providers": ["assay"],
        "permission": {"*": "allow", "webfetch": "deny", "websearch": "deny", "question": "deny"},
        "share": "disabled",
        "snapshot": False,
    }
    disabled_features = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    env = {f"OPENCODE_DISABLE_{name}": "1" for name in disabled_features}
    env |= {"OPENCODE_CONFIG_CONTENT": json.dumps(settings), "SHELL": "/bin/bash"}
    arguments = ["run", "--pure", "--title", "attempt", "--model", f"assay/{endpoint.model}"]
    return LaunchOptions(arguments, env)


type Preset = Callable[[Endpoint, AttemptDirectories], LaunchOptions]
PRESETS: Mapping[str, Preset] = frozendict(
    codex=_configure_codex, claude=_configure_claude, opencode=_configure_opencode
)

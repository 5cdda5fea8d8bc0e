"""Stands in for the `docker` or `podman` command, and carries out `run` with bubblewrap. It has no daemon.

It knows only the options that both programs document, and confines only as far as they ask. An image is a
directory beside the command. One that has `usr/local/bin` gets the host's system under it.
"""

import argparse
import csv
import json
import os
import shutil
import sys
from pathlib import Path

HOME = Path(sys.argv[1])
PROGRAM, ACTION, *ARGUMENTS = sys.argv[2:]


def exit_with_error(message, code=125):
    print(message, file=sys.stderr)
    sys.exit(code)


def get_image_directory(name):
    return HOME / "images" / name.replace("/", "_")


def parse_options():
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for flag in ("rm", "interactive", "read-only", "no-healthcheck"):
        parser.add_argument(f"--{flag}", action="store_true")
    for name in ("name", "user", "pull", "log-driver", "init", "network", "hostname", "cap-drop", "workdir"):
        parser.add_argument(f"--{name}")
    for name in ("entrypoint", "memory", "memory-swap", *(["userns"] if PROGRAM == "podman" else [])):
        parser.add_argument(f"--{name}")
    for name in ("mount", "tmpfs", "env", "security-opt"):
        parser.add_argument(f"--{name}", action="append", default=[])
    parser.add_argument("image")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    return parser.parse_args(ARGUMENTS)


def build_system_mounts(image):
    if not (image / "usr/local/bin").is_dir():
        links = [path for path in image.iterdir() if path.is_symlink()]
        return [word for path in links for word in ("--symlink", str(path.readlink()), f"/{path.name}")]
    arguments = []
    for path in ("/usr", "/bin", "/lib", "/lib64", "/etc", *json.loads((image / "shown.json").read_text())):
        arguments += ["--ro-bind-try", path, path]
    return [*arguments, "--ro-bind", str(image / "usr/local/bin"), "/usr/local/bin"]


def run():
    options = parse_options()
    image = get_image_directory(options.image)
    if not image.is_dir():
        exit_with_error(f"Error response from daemon: No such image: {options.image}")
    arguments = ["bwrap", "--unshare-user", "--unshare-pid", "--as-pid-1", "--unshare-ipc", "--unshare-uts"]
    arguments += ["--unshare-net"] * (options.network == "none") + ["--cap-drop", "ALL"] * (
        options.cap_drop == "ALL"
    )
    for entry in options.tmpfs:
        arguments += ["--tmpfs", entry.partition(":")[0]]
    arguments += [*build_system_mounts(image), "--proc", "/proc", "--dev", "/dev"]
    for fields in csv.reader(options.mount):
        mount = dict(field.partition("=")[::2] for field in fields)
        arguments += ["--ro-bind" if "readonly" in mount else "--bind", mount["source"], mount["target"]]
    arguments += [
        "--dir",
        options.workdir,
        "--chdir",
        options.workdir,
        *["--remount-ro", "/"] * options.read_only,
    ]
    environment = {"PATH": "/usr/local/bin:/usr/bin:/bin"}
    environment |= dict(entry.split("=", 1) for entry in options.env)
    if not options.interactive:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.execve(shutil.which("bwrap"), [*arguments, "--", options.entrypoint, *options.command], environment)


with (HOME / "calls.jsonl").open("a") as calls:
    print(json.dumps([PROGRAM, ACTION, *ARGUMENTS]), file=calls)
if (HOME / f"{PROGRAM}.down").exists():
    exit_with_error("Cannot connect to the daemon. Is it running?", 1)
elif ACTION == "info":
    rootless = (HOME / "rootless").exists()
    print(json.dumps(rootless if PROGRAM == "podman" else ["name=seccomp", *["name=rootless"] * rootless]))
elif ACTION == "image":
    sys.exit(not get_image_directory(ARGUMENTS[1]).is_dir())
elif ACTION == "import":
    get_image_directory(ARGUMENTS[1]).mkdir(parents=True)
    os.execvp("tar", ["tar", "-x", "--no-same-owner", "-C", get_image_directory(ARGUMENTS[1])])
elif ACTION == "run":
    run()
elif ACTION != "rm":
    exit_with_error(f"unknown command: {ACTION}")

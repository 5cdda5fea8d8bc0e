"""A model on loopback that replays a script, in the three API formats that agent CLIs use.

As a program: `scripted_model.py SCRIPT COMMAND...` runs the command with --base-url added. It expects a
new network namespace, and refuses to run in one that has anything but loopback.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
import tomllib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SHELL_TOOLS = {"exec_command": "cmd", "shell_command": "command", "shell": "command", "bash": "command"}


def select_action(steps, body):
    """Return text, or a tool call's name, arguments and id. `run` lists shell commands or tool calls."""
    items = body.get("messages") or body["input"]
    text = json.dumps(items, ensure_ascii=False)
    user_text = json.dumps([item for item in items if item.get("role") == "user"], ensure_ascii=False)
    step = next((step for step in steps if step["when"] in user_text), {"answer": "No step."})
    result_count = sum(map(text.count, ('"role": "tool"', '"function_call_output"', '"tool_result"')))
    names = [tool.get("function", tool).get("name", "") for tool in body.get("tools", [])]
    if result_count >= len(step.get("run", [])) or not names:
        return step["answer"]
    action = step["run"][result_count]
    if isinstance(action, dict):
        return action["tool"], action["arguments"], f"call_{result_count}"
    name = next(name for name in names if name.lower() in SHELL_TOOLS)
    extra = {"description": "Run it"} if name.lower() == "bash" else {}
    return name, {SHELL_TOOLS[name.lower()]: action, **extra}, f"call_{result_count}"


def build_chat_events(action, stream):
    message, finish = {"role": "assistant", "content": action}, "stop"
    if not isinstance(action, str):
        function = {"name": action[0], "arguments": json.dumps(action[1])}
        call = {"index": 0, "id": action[2], "type": "function", "function": function}
        message, finish = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
    choice = {"index": 0, "delta" if stream else "message": message, "finish_reason": finish}
    return [{"id": "r", "choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}}]


def build_responses_events(action, stream):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": action}]}
    if not isinstance(action, str):
        item = {
            "type": "function_call",
            "call_id": action[2],
            "name": action[0],
            "arguments": json.dumps(action[1]),
        }
    usage = {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100}
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r", "usage": usage}},
    ]


def build_messages_events(action, stream):
    block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": action}, "end_turn"
    if not isinstance(action, str):
        block, stop = {"type": "tool_use", "id": action[2], "name": action[0], "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(action[1])}
    name = action if isinstance(action, str) else action[2]
    message_start = {
        "id": f"m{hash(name)}",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [],
    }
    return [
        {
            "type": "message_start",
            "message": message_start | {"usage": {"input_tokens": 1000, "output_tokens": 1}},
        },
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 100}},
        {"type": "message_stop"},
    ]


EVENT_BUILDERS = {
    "completions": build_chat_events,
    "responses": build_responses_events,
    "messages": build_messages_events,
}


def inject_fault(events, api, fault):
    """Return `events` as a server sends them, with status 200, after `fault`."""
    if fault == "error":
        error = {"type": "overloaded_error", "code": "server_error", "message": "The model is overloaded."}
        return {
            "completions": [{"error": error}],
            "responses": [events[0], {"type": "response.failed", "response": {"id": "r", "error": error}}],
            "messages": [events[0], {"type": "error", "error": error}],
        }[api]
    if fault == "length" and api == "responses":
        details = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        return [*events[:-1], {"type": "response.incomplete", "response": events[-1]["response"] | details}]
    if fault == "length":
        text = json.dumps(events).replace('"stop"', '"length"').replace('"end_turn"', '"max_tokens"')
        return json.loads(text)
    return events


@contextmanager
def serve_script(steps, status=200):
    """Yield the base URL, and a list to which each request's headers and body are appended.

    The `fault` of the first step, "error" or "length", is injected into every reply.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            requests.append((self.headers, body))
            stream = body.get("stream")
            api = self.path.rpartition("/")[2]
            events = EVENT_BUILDERS[api](select_action(steps, body), stream)
            events = inject_fault(events, api, steps[0].get("fault"))
            text = json.dumps(events[0])
            if status != 200:
                text = json.dumps({"error": f"refused {self.headers['authorization']}"})
            elif stream:
                event_lines = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
                text = "".join(
                    f"{line}data: {json.dumps(event)}\n\n"
                    for line, event in zip(event_lines, events, strict=True)
                )
            self.send_response(status)
            self.send_header("content-type", "text/event-stream" if stream else "application/json")
            self.send_header("content-length", str(len(text)))
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()


if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    siocsifflags, iff_up = 0x8914, 1
    fcntl.ioctl(socket.socket(), siocsifflags, struct.pack("16sH22x", b"lo", iff_up))
    with serve_script(tomllib.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["step"]) as (url, _):
        sys.exit(subprocess.run([*sys.argv[2:], "--base-url", url], check=False).returncode)

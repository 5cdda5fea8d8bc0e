"""Compare the model adapters with the vendors' SDKs: python benchmarks/model_sdks.py

Needs `pip install openai gigachat yandexcloud`. Both clients run the same tool-calling dialogue against one
loopback server. The script fails unless they send the same requests and parse the same replies, and then
compares their costs. Yandex's SDK uses gRPC, so that adapter is checked against the protobuf schema, which
also defines the REST form.
"""

import json
import os
import resource
import subprocess
import sys
import threading
import time
from decimal import Decimal
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution
from statistics import median

import gigachat
import openai
from google.protobuf.json_format import MessageToDict, ParseDict
from yandex.cloud.ai.foundation_models.v1.text_common_pb2 import Alternative
from yandex.cloud.ai.foundation_models.v1.text_generation import text_generation_service_pb2 as yandex

from assay.models import Channel, Finish, Message, ModelError, Parameters, Request, Tool, Usage
from assay.models.adapters import create_adapter

KEY = "bm90OmFrZXk="
REQUESTS, REPEATS = 200, 5
SCHEMA = {"type": "object", "properties": {"q": {"type": "string", "description": "Слово"}}, "required": []}
FUNCTION = {"name": "find", "description": "Ищет", "parameters": SCHEMA}
FIRST_MESSAGES = [{"role": "system", "content": "Кратко."}, {"role": "user", "content": "Найди."}]
SETTINGS = {"model": "m", "temperature": 0.5, "max_tokens": 99}
FIRST_REQUEST = Request(
    "m",
    (Message.system("Кратко."), Message.user("Найди.")),
    Parameters(temperature=Decimal("0.5"), max_tokens=99),
    (Tool(**FUNCTION),),
)
ENVELOPE = {"id": "1", "object": "chat.completion", "created": 1, "model": "m"}
TOKENS = {"prompt_tokens": 100, "completion_tokens": 50, "total_tokens": 150}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        is_token_request = self.path == "/oauth"
        self.server.requests.append(
            (self.path, self.headers["Authorization"], body if is_token_request else json.loads(body))
        )
        token = {"access_token": "a-token", "expires_at": int(time.time() + 1800) * 1000}
        data = json.dumps(token if is_token_request else self.server.reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def require_equal(assay_result, sdk_result):
    if assay_result != sdk_result:
        sys.exit(f"Assay: {assay_result}\nSDK:   {sdk_result}")


def run_dialogue(server, adapter):
    """Send a request and then the result of its tool call. Return the first reply and both requests."""
    server.requests = []
    reply = adapter.send_request(FIRST_REQUEST)
    messages = (*FIRST_REQUEST.messages, reply.message, Message.tool_result(reply.tool_calls[0], "Нет."))
    adapter.send_request(
        Request("m", messages, FIRST_REQUEST.parameters, FIRST_REQUEST.tools, forbid_calls=True)
    )
    sent, server.requests = server.requests, []
    return reply, sent


def check_openai(server, url):
    call = {"id": "c", "type": "function", "function": {"name": "find", "arguments": '{"q": "а"}'}}
    raw_message = {"role": "assistant", "content": None, "tool_calls": [call]}
    details = {
        "prompt_tokens_details": {"cached_tokens": 7},
        "completion_tokens_details": {"reasoning_tokens": 9},
    }
    choice = {"index": 0, "message": raw_message, "finish_reason": "tool_calls"}
    server.reply = ENVELOPE | {"choices": [choice], "usage": TOKENS | details}
    adapter = create_adapter(Channel(adapter="openai", base_url=f"{url}/v1", key_env="KEY"))
    reply, sent = run_dialogue(server, adapter)

    client = openai.OpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0, _strict_response_validation=True)
    send = partial(
        client.chat.completions.create, tools=[{"type": "function", "function": FUNCTION}], **SETTINGS
    )
    sdk_result = send(messages=FIRST_MESSAGES)
    message, usage = sdk_result.choices[0].message, sdk_result.usage
    send(
        messages=[*FIRST_MESSAGES, message, {"role": "tool", "tool_call_id": "c", "content": "Нет."}],
        tool_choice="none",
    )
    require_equal(sent, server.requests)
    require_equal(reply.tool_calls[0].arguments, message.tool_calls[0].function.arguments)
    parts = usage.prompt_tokens_details.cached_tokens, usage.completion_tokens_details.reasoning_tokens
    require_equal(reply.usage, Usage(usage.prompt_tokens, usage.completion_tokens, *parts))
    return partial(adapter.send_request, FIRST_REQUEST), partial(send, messages=FIRST_MESSAGES)


def check_gigachat(server, url):
    call = {"name": "find", "arguments": {"q": "а"}}
    raw_message = {"role": "assistant", "content": "", "function_call": call, "functions_state_id": "s"}
    choice = {"index": 0, "message": raw_message, "finish_reason": "function_call"}
    server.reply = ENVELOPE | {"choices": [choice], "usage": TOKENS | {"precached_prompt_tokens": 7}}
    addresses = {"base_url": f"{url}/v1", "auth_url": f"{url}/oauth"}
    adapter = create_adapter(Channel(adapter="gigachat", key_env="KEY", **addresses))
    reply, sent = run_dialogue(server, adapter)

    client = gigachat.GigaChat(credentials=KEY, **addresses)
    first = SETTINGS | {"messages": FIRST_MESSAGES, "functions": [FUNCTION], "function_call": "auto"}
    sdk_result = client.chat(first)
    message, usage = sdk_result.choices[0].message, sdk_result.usage
    result = {"role": "function", "name": "find", "content": '{"result":"Нет."}'}
    client.chat(first | {"messages": [*FIRST_MESSAGES, message, result], "function_call": "none"})
    require_equal(sent, server.requests)
    require_equal(reply.tool_calls[0].parse_arguments(), message.function_call.arguments)
    cached = usage.precached_prompt_tokens
    require_equal(reply.usage, Usage(usage.prompt_tokens + cached, usage.completion_tokens, cached))
    return partial(adapter.send_request, FIRST_REQUEST), partial(client.chat, first)


def check_yandex(server, url):
    response = yandex.CompletionResponse()
    response.usage.input_text_tokens, response.usage.completion_tokens = 100, 50
    response.usage.completion_tokens_details.reasoning_tokens = 9
    alternative = response.alternatives.add(status="ALTERNATIVE_STATUS_TOOL_CALLS")
    alternative.message.role = "assistant"
    call = alternative.message.tool_call_list.tool_calls.add().function_call
    call.name, call.arguments["q"] = "find", "а"
    server.reply = {"result": MessageToDict(response)}
    adapter = create_adapter(Channel(adapter="yandex", base_url=url, key_env="KEY", folder_env="FOLDER"))
    reply, sent = run_dialogue(server, adapter)
    # ParseDict rejects an unknown field, a wrong type and two members of a `oneof`.
    _, second = (ParseDict(body, yandex.CompletionRequest()) for *_, body in sent)
    require_equal(second.messages[2], alternative.message)
    require_equal(second.messages[3].tool_result_list.tool_results[0].function_result.content, "Нет.")
    require_equal(reply.usage, Usage(100, 50, 0, 9))

    finish_by_status = {}
    alternative.message.text = "Да."
    for name, alternative.status in Alternative.AlternativeStatus.items():
        server.reply = {"result": MessageToDict(response)}
        try:
            finish_by_status[name.removeprefix("ALTERNATIVE_STATUS_")] = adapter.send_request(
                FIRST_REQUEST
            ).finish
        except ModelError:
            continue
    final = {"FINAL": Finish.STOP, "TOOL_CALLS": Finish.STOP}
    require_equal(
        finish_by_status, final | {"TRUNCATED_FINAL": Finish.LENGTH, "CONTENT_FILTER": Finish.REFUSAL}
    )


def measure_request_ms(send):
    started = time.thread_time()
    for _ in range(REQUESTS):
        send()
    return (time.thread_time() - started) / REQUESTS * 1000


def measure_import_seconds(code):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", code], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare_costs(name, senders, sdk_import):
    rounds = [[measure_request_ms(send) for send in senders] for _ in range(REPEATS)]
    imports = f"import assay.models.adapters.{name}", sdk_import
    import_rounds = [[measure_import_seconds(code) for code in imports] for _ in range(REPEATS)]
    package = distribution(name)
    megabytes = sum(file.locate().stat().st_size for file in package.files) / 1e6
    print(f"{name} {package.version}: the same requests and replies. It takes {megabytes:.0f} MB by itself.")
    for side, label in enumerate(("Assay", "SDK")):
        request_ms, import_seconds = (
            median(figures[side] for figures in table) for table in (rounds, import_rounds)
        )
        print(f"  {label:6}{request_ms:6.2f} ms of CPU a request, {import_seconds:.2f} s to import")


def main():
    os.environ.update(KEY=KEY, FOLDER="folder", NO_PROXY="127.0.0.1", no_proxy="127.0.0.1")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    compare_costs("openai", check_openai(server, url), "import openai.resources.chat")
    compare_costs("gigachat", check_gigachat(server, url), "import gigachat")
    check_yandex(server, url)
    print(f"yandexcloud {distribution('yandexcloud').version}: requests and replies fit its schema.")


if __name__ == "__main__":
    main()

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted_model import EVENT_BUILDERS, inject_fault

from assay.agents.traffic import parse_reply_status, parse_usage


def encode_stream(events):
    return "".join(f"data: {json.dumps(event)}\r\n\r\n" for event in events).encode()


@pytest.mark.parametrize("api", EVENT_BUILDERS)
def test_usage_is_parsed_from_each_stream_format(api):
    events = EVENT_BUILDERS[api]("text", stream=True)
    usage = parse_usage(encode_stream(events))
    assert (usage.input, usage.output) == (1000, 100)


@pytest.mark.parametrize("api", EVENT_BUILDERS)
def test_status_is_parsed_from_each_stream_format(api):
    events = EVENT_BUILDERS[api]('{"error": "only text"}', stream=True)
    assert parse_reply_status(encode_stream(events)) == (None, False)
    assert parse_reply_status(encode_stream(inject_fault(events, api, "length"))) == (None, True)
    assert "overloaded" in parse_reply_status(encode_stream(inject_fault(events, api, "error"))).error


@pytest.mark.parametrize(
    ("body", "error"),
    [
        (b'data: {"choices": [{"delta": {"content": "a"}, "finish_reason": null}]}', "ended before"),
        (b'data: {"type": "message_start"}', "ended before"),
        (b'data: {"choices": [{"finish_reason": "error"}]}\n\ndata: [DONE]', "finish reason"),
        (b'{"error": {"message": "busy"}}', "busy"),
        (b"<html>", "neither"),
        (b"", "neither"),
    ],
)
def test_broken_reply_is_an_error(body, error):
    assert error in parse_reply_status(body).error


def test_cache_writes_are_weighted_only_for_billing():
    body = b'{"usage": {"input_tokens": 1, "cache_creation_input_tokens": 100}}'
    assert [parse_usage(body, for_billing=flag).input for flag in (True, False)] == [126, 101]


EVENT_KEYS = st.sampled_from(["type", "response", "choices", "delta", "error", "reason", "finish_reason"])
EVENTS = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "error", "length"]),
    lambda children: st.lists(children, max_size=2) | st.dictionaries(EVENT_KEYS, children, max_size=3),
    max_leaves=8,
)


@given(st.lists(EVENTS, max_size=3))
def test_stream_of_any_shape_that_ends_in_an_error_is_an_error(events):
    assert parse_reply_status(encode_stream([*events, {"type": "error"}])).error

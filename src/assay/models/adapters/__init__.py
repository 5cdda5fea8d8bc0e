"""An adapter implements one API protocol. It sends a request once, and raises ModelError on failure."""

from typing import Protocol

from assay.models.catalogue import Channel
from assay.models.messages import Reply, Request
lazy from assay.models.adapters.gigachat import GigaChat
lazy from assay.models.adapters.mock import create_default_mock
lazy from assay.models.adapters.openai import OpenAI
lazy from assay.models.adapters.yandex import Yandex


class Adapter(Protocol):
    def send_request(self, request: Request) -> Reply: ...


def create_adapter(channel: Channel) -> Adapter:
    """Read the channel's API key and create its adapter. No connection is opened yet."""
    match channel.adapter:
        case "openai":
            return OpenAI(channel)
        case "yandex":
            return Yandex(channel)
        case "gigachat":
            return GigaChat(channel)
        case "mock":
            return create_default_mock()

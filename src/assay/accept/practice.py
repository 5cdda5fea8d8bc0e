"""A price quote service for trying `assay accept`: one correct build, and four with one fault each."""

import json
import threading
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from assay.core.loopback import LoopbackHandler, LoopbackServer

_UNIT_PRICES = {"007": 1900, "A-100": 12500, "A-250": 31990, "B-020": 840, "C-900": 149000}
_SHIPPING = {"city": 2500, "country": 4000, "island": 9000}
_BULK_QUANTITY, _BULK_DISCOUNT_PERCENT = 10, 7
_HANG_SECONDS = 60


class Build(StrEnum):
    GOOD = "good"
    SLOW_TAIL = "slow-tail"
    FLAKY = "flaky"
    OFF_BY_ONE = "off-by-one"
    UNSTABLE = "unstable"


@dataclass(frozen=True, slots=True)
class PracticeConfig:
    build: Build = Build.GOOD
    slow_ms: int = 800
    # The names of the fields that contain a unique id and a timestamp.
    id_field: str = "request_id"
    clock_field: str = "quoted_at"


class PracticeServer(LoopbackServer):
    def __init__(self, config: PracticeConfig, port: int = 0) -> None:
        self._config = config
        self._closing = threading.Event()
        self._lock = threading.Lock()
        self._request_count = 0
        # Maps an order to its index in order of first arrival and the number of requests for it so far.
        self._orders: dict[tuple[str, int, str], tuple[int, int]] = {}
        super().__init__(_QuoteHandler, port)

    def server_close(self) -> None:
        self._closing.set()
        super().server_close()

    def build_response(self, query: dict[str, str]) -> tuple[int, dict[str, Any]]:
        sku, quantity, region = (query.get(name, "") for name in ("sku", "quantity", "region"))
        is_valid_quantity = quantity.isdecimal() and len(quantity) < 10 and int(quantity) > 0
        if sku not in _UNIT_PRICES or region not in _SHIPPING or not is_valid_quantity:
            return 400, {
                "error": "give sku, quantity and region",
                "skus": [*_UNIT_PRICES],
                "regions": [*_SHIPPING],
            }
        order = sku, int(quantity), region
        with self._lock:
            self._request_count += 1
            request_number = self._request_count
            order_index, repeat_count = self._orders.get(order, (len(self._orders), 0))
            self._orders[order] = order_index, repeat_count + 1
        quote = self._build_quote(*order)
        # Faults depend on counters, not on random numbers, so every run of a case table triggers them.
        match self._config.build:
            case Build.SLOW_TAIL if request_number % 10 == 0:
                self._closing.wait(self._config.slow_ms / 1000)
            case Build.FLAKY if request_number % 50 == 0:
                self._closing.wait(_HANG_SECONDS)
            case Build.FLAKY if request_number % 20 == 7:
                return 500, {"error": "the price list is unavailable"}
            case Build.OFF_BY_ONE if quote["discount"]:
                quote["total"] += 1
            case Build.UNSTABLE if order_index % 7 == 0:
                quote["delivery"]["days"] += repeat_count % 2
        return 200, quote

    def _build_quote(self, sku: str, quantity: int, region: str) -> dict[str, Any]:
        subtotal = _UNIT_PRICES[sku] * quantity
        discount = subtotal * _BULK_DISCOUNT_PERCENT // 100 if quantity >= _BULK_QUANTITY else 0
        return {
            "sku": sku,
            "quantity": quantity,
            "discount": discount,
            "delivery": {"fee": _SHIPPING[region], "days": 2},
            "total": subtotal - discount + _SHIPPING[region],
            self._config.id_field: uuid.uuid4().hex,
            self._config.clock_field: datetime.now(UTC).isoformat(),
        }


class _QuoteHandler(LoopbackHandler):
    protocol_version = "HTTP/1.1"
    server: PracticeServer

    def do_GET(self) -> None:
        status, body = self.server.build_response(dict(parse_qsl(urlsplit(self.path).query)))
        self.send_body(status, json.dumps(body).encode(), {"Content-Type": "application/json"})

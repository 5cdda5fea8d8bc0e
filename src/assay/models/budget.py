"""A spending limit that includes the requests in flight."""

import threading
from decimal import Decimal

from assay.core.errors import InputError
from assay.models.catalogue import Model
from assay.models.failures import Failure, ModelError


class Budget:
    """A limit in US dollars, shared by clients and threads. If `limit` is None, it only tracks `spent`.

    Each request reserves its maximum cost before it is sent, so the limit holds at any concurrency.
    """

    def __init__(self, limit: Decimal | None = None, spent: Decimal = Decimal(0)) -> None:
        self.limit = limit
        self.spent = spent
        self._reserved = Decimal(0)
        self._changed = threading.Condition()

    def require_price(self, model: Model) -> None:
        if self.limit is not None and model.price is None:
            raise InputError(
                f"--max-cost needs a price for {model.key} through {model.channel_name}; leave out "
                "--max-cost, or give the model an entry with price: {input, output, date} in models.yaml"
            )

    def reserve_cost(self, max_cost: Decimal) -> None:
        """Reserve `max_cost`. Raise ModelError if `spent` plus `max_cost` exceeds `limit`.

        Block while other reservations leave too little. Each of those is settled within its request's
        timeout.
        """
        with self._changed:
            while self.limit is not None and max_cost and self.spent + self._reserved + max_cost > self.limit:
                if self.spent + max_cost > self.limit:
                    remaining = max(self.limit - self.spent, Decimal(0))
                    cause = (
                        f"the request may cost ${max_cost:.4f}, and ${remaining:.4f} of ${self.limit} is left"
                    )
                    raise ModelError(Failure.BUDGET, cause)
                self._changed.wait()
            self._reserved += max_cost

    def settle_cost(self, reserved: Decimal, cost: Decimal) -> None:
        """Release the amount `reserved`, and add the actual `cost` to `spent`."""
        with self._changed:
            self._reserved -= reserved
            self.spent += cost
            self._changed.notify_all()

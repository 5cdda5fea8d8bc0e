"""`ГенераторСлучайныхЧисел`. Without a seed it uses the session's generator, so runs are reproducible."""

from typing import Final
lazy from random import Random

from assay.bsl.declare import constructor, global_type, method
from assay.bsl.library.bitwise import to_uint32
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps, get_context
from assay.bsl.runtime.values import BslObject, Number, Value

_MODULUS: Final = 2**31 - 1
_UINT32_MAX: Final = 2**32 - 1
_LAG: Final = 55


def _wrap_to_int32(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31


def _subtract_modulo(first: int, second: int) -> int:
    return difference + _MODULUS if (difference := _wrap_to_int32(first - second)) < 0 else difference


class _SubtractiveGenerator:
    """Knuth's subtractive generator, with the constants of a seeded .NET `Random`."""

    def __init__(self, seed: int) -> None:
        charge_steps(5 * _LAG)
        state = self._state = [0] * _LAG
        previous, value = 161803398 - min(abs(seed), _MODULUS), 1
        state[-1] = previous
        for step in range(1, _LAG):
            state[21 * step % _LAG - 1] = value
            previous, value = value, _subtract_modulo(previous, value)
        for index in [*range(_LAG)] * 4:
            state[index] = _subtract_modulo(state[index], state[(index + 31) % _LAG])
        self._index = -1

    def _draw_sample(self) -> int:
        index = self._index = (self._index + 1) % _LAG
        self._state[index] = min(
            _subtract_modulo(self._state[index], self._state[(index + 21) % _LAG]), _MODULUS - 1
        )
        return self._state[index]

    def randint(self, minimum: int, maximum: int) -> int:
        """Return an integer in the inclusive range, like `Random.randint`."""
        count = maximum - minimum + 1
        if count > _UINT32_MAX:
            return int.from_bytes(bytes(self._draw_sample() % 256 for _ in range(4)), "little")
        if count <= _MODULUS:
            return minimum + int(self._draw_sample() * (1 / _MODULUS) * count)
        wide_sample = self._draw_sample() * (1 if self._draw_sample() % 2 else -1) + _MODULUS - 1
        return minimum + int(wide_sample / (2 * _MODULUS - 1) * count)


@global_type("ГенераторСлучайныхЧисел", "RandomNumberGenerator", title="Генератор случайных чисел")
class RandomNumberGenerator(BslObject):
    """A seed produces the same sequence as in OneScript. The algorithm of 1C is unknown."""

    __slots__ = ("_source",)

    def __init__(self, source: Random | _SubtractiveGenerator) -> None:
        self._source = source

    @staticmethod
    @constructor()
    def create_instance(seed: Number | None = None) -> RandomNumberGenerator:
        source = _SubtractiveGenerator(_wrap_to_int32(abs(int(seed)))) if seed else get_context().random
        return RandomNumberGenerator(source)

    @method("СлучайноеЧисло", "RandomNumber")
    def generate_number(self, low: Value = None, high: Value = None) -> int:
        minimum = 0 if low is None else to_uint32(low, 1)
        maximum = _UINT32_MAX if high is None else to_uint32(high, 2)
        if maximum < minimum:
            raise messages.ARGUMENT_VALUE(2)
        return self._source.randint(minimum, maximum)

"""The unstable introsort of .NET. A program's result can depend on the order of equal elements."""

from collections.abc import Sequence
from typing import Final

_INSERTION_SORT_THRESHOLD: Final = 16


def sort_indexes(order: list[int], keys: Sequence[int]) -> None:
    """Sort `order`, a list of indexes into `keys`, in place by key."""

    def swap_if_greater(first: int, second: int) -> None:
        if keys[order[first]] > keys[order[second]]:
            order[first], order[second] = order[second], order[first]

    def partition_range(low: int, high: int) -> int:
        middle = (low + high) // 2
        swap_if_greater(low, middle)
        swap_if_greater(low, high)
        swap_if_greater(middle, high)
        pivot = keys[order[middle]]
        pivot_index = high - 1
        order[middle], order[pivot_index] = order[pivot_index], order[middle]
        left, right = low, pivot_index
        while left < right:
            left += 1
            while keys[order[left]] < pivot:
                left += 1
            right -= 1
            while pivot < keys[order[right]]:
                right -= 1
            if left < right:
                order[left], order[right] = order[right], order[left]
        order[left], order[pivot_index] = order[pivot_index], order[left]
        return left

    def sort_range(low: int, high: int, depth: int) -> None:
        while high - low >= _INSERTION_SORT_THRESHOLD and depth:
            depth -= 1
            pivot = partition_range(low, high)
            sort_range(pivot + 1, high, depth)
            high = pivot - 1
        if high - low == 2:
            swap_if_greater(low, low + 1)
            swap_if_greater(low, high)
            swap_if_greater(low + 1, high)
        elif high > low:
            # .NET uses a stable insertion sort here. At the depth limit, which only adversarial input
            # reaches, it uses an unstable heap sort that is not reproduced.
            order[low : high + 1] = sorted(order[low : high + 1], key=keys.__getitem__)

    sort_range(0, len(order) - 1, 2 * len(order).bit_length())

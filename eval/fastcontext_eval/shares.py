from collections.abc import Sequence
from itertools import accumulate, pairwise


def apportion(total: int, weights: Sequence[float]) -> list[int]:
    """Whole numbers in proportion to the weights, which add up to exactly `total`."""
    running = list(accumulate(weights if any(weights) else [1] * len(weights), initial=0))
    return [after - before for before, after in pairwise(round(total * (so_far / running[-1])) for so_far in running)]

"""Classes for dense baskets of few frequent items, made with no pass over the baskets.

Each basket is one word, with its rarest item in the highest bit. Sorting the words brings equal
baskets together, and gathers those of a rare item into a few runs. A class then takes only the
words of the bitsets in which its item occurs.
"""

import numpy as np

from bateia.association.data.baskets import ranks_of
from bateia.association.data.merging import in_powers_of_two
from bateia.association.mining.depth_first.classes import Atoms, Classes
from bateia.association.mining.job import Job
from bateia.runtime.arrays import Codes, Ints, Words
from bateia.runtime.bits import LINE, count_ones, trailing_zeros
from bateia.runtime.jit import kernel

_WORD_BITS = 64
# Judgements, which affect speed alone: the frequent items in a mean basket, and in all.
_LEAST_SIZE = 8
_LEAST_OCCURRENCES = 20_000

NO_BITSETS = np.empty((0, 0), np.uint64), np.empty(0, np.uint64)


def is_dense(job: Job) -> bool:
    """Tell whether the frequent items fit in a word, and baskets hold many of them."""
    occurrences = job.item_counts[job.frequent_items].sum()
    least = max(_LEAST_OCCURRENCES, _LEAST_SIZE * len(job.baskets))
    return len(job.frequent_items) <= _WORD_BITS and bool(occurrences >= least)


def item_bitsets(job: Job) -> tuple[Words, Words]:
    """Make a bitset of the distinct baskets for each rank, and the shift that weighs each word."""
    ranks = ranks_of(job.frequent_items, job.distinct)
    marks = np.where(ranks < 0, np.uint64(0), np.uint64(1 << 63) >> ranks.astype(np.uint64))
    masks = _masks(job.baskets.items, job.baskets.bounds, marks)
    distinct, repeats = np.unique(masks, return_counts=True)
    # A change of weight starts a new word.
    parts = [
        np.append(distinct[listed], np.zeros(-len(listed) % _WORD_BITS, np.uint64))
        for listed in in_powers_of_two(repeats)
    ]
    words = [len(part) // _WORD_BITS for part in parts]
    bits = np.zeros((len(job.frequent_items), sum(words)), np.uint64)
    _transpose(np.concatenate(parts), bits)
    return bits, np.repeat(np.arange(len(parts), dtype=np.uint64), words)


@kernel
def dense_class_of(item: int, classes: Classes, all_bits: Words, all_shifts: Words) -> Atoms:
    """Find an item's frequent extensions and their bitsets. The baskets are not listed."""
    held = np.empty(len(all_shifts), np.uint64)
    used = 0
    for word in range(len(all_shifts)):
        held[used] = word
        used += int(all_bits[item, word] != 0)
    shifts = np.zeros((used + LINE - 1) // LINE * LINE, np.uint64)
    for word in range(used):
        shifts[word] = all_shifts[held[word]]
    bits = np.zeros((len(all_bits) - item, len(shifts)), np.uint64)
    items, counts, width = classes.scratch[0], classes.scratch[1], 0
    for later in range(item + 1, len(all_bits)):
        count = np.uint64(0)
        for word in range(used):
            both = bits[width, word] = all_bits[item, held[word]] & all_bits[later, held[word]]
            count += count_ones(both) << shifts[word]
        items[width], counts[width] = later, count
        width += int(counts[width] >= classes.min_count)
    own_count, unlisted = classes.item_counts[item], items[:0]
    return Atoms(
        item, own_count, items[:width], counts[:width], bits[:width], shifts, unlisted, unlisted, 0
    )


@kernel
def _masks(items: Codes, bounds: Ints, marks: Words) -> Words:
    masks = np.empty(len(bounds) - 1, np.uint64)
    for basket in range(len(masks)):
        mask = np.uint64(0)
        for at in range(bounds[basket], bounds[basket + 1]):
            mask |= marks[np.uint32(items[np.uint64(at)])]
        masks[basket] = mask
    return masks


@kernel
def _transpose(masks: Words, bits: Words) -> None:
    for basket in range(len(masks)):
        remaining, own = masks[basket], np.uint64(1) << np.uint64(basket & 63)
        while remaining:
            bits[np.uint64(63) - trailing_zeros(remaining), basket >> 6] |= own
            remaining &= remaining - np.uint64(1)

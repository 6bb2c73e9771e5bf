"""Write the weights file, from all the tasks."""

from bateia.selection.consensus.vote import NARROW_COLUMNS, WEIGHTS_FILE
from benchmarks.chooser.tasks import all_tasks
from benchmarks.chooser.weights import examples_of, fit_weights

HEAD = f"""\
# How `auto` scores a grouping: the sum of each measure, over its usual deviation, times its weight.
# The narrow weights serve a matrix of up to {NARROW_COLUMNS} columns, and the wide ones any other.
# `python -m benchmarks.chooser` writes this file. See docs/how-it-works/groups/choosing.md.
"""

MEANINGS = {
    "between_variance": "Share of the variance between groups. It offsets a taste for many groups.",
    "cut_links": "Share of the links from each row to its 10 nearest that cross a boundary.",
    "cut_links_over_chance": "Log of that share, over what groups drawn at random would cut.",
    "worst_cut_links": "Log of that share for the group that has the highest.",
    "sparseness_at_cuts": "Mean rank, by distance to their neighbours, of the rows at cut links.",
    "tied_icl": "Gain in ICL a row over one group, of a tied mixture at these labels (arcsinh).",
    "full_entropy": "Mean doubt over a row's group, under full covariances.",
    "diagonal_entropy": "The same under diagonal covariances.",
    "mean_valley_floor": "Lowest density between a group and its closest, over the lower peak.",
    "highest_valley_floor": "The same for the shallowest boundary.",
    "flat_boundaries": "How many groups have no valley towards their closest.",
    "category_boundaries": "How many groups one category alone parts from their closest. Judged.",
    "missed_valley": "Depth of the deepest valley, found by any grouping, left inside a group.",
    "least_separation": "Log of the least distance between a group and its closest, in deviations.",
    "islands_match": "Adjusted Rand index to the parts that empty space leaves, if there are any.",
    "silhouette": "The silhouette, on 800 rows.",
    "size_entropy": "Entropy of the groups' shares.",
    "evenness": "That entropy, over the most that k groups can have.",
    "smallest_share": "Log of the smallest group's share.",
    "log_k": "Log of the number of groups.",
    "two_groups": "1 for two groups, else 0.",
}


def as_toml(weights):
    assert weights.keys() == MEANINGS.keys()
    line = (
        "# {}\n{} = {{ wide = {wide:.2f}, narrow = {narrow:.2f}, deviation = {deviation:.3g} }}\n"
    )
    return HEAD + "\n" + "".join(line.format(MEANINGS[n], n, **weights[n]) for n in MEANINGS)


if __name__ == "__main__":
    WEIGHTS_FILE.write_text(as_toml(fit_weights(examples_of(all_tasks()))), encoding="utf-8")

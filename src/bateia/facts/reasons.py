"""Why rows are in their groups, in words: the tree's largest rules, and one row's reasons."""

from bateia.explanation.trees.tree import ThresholdRules, in_words
from bateia.models.groups import Why
from bateia.tables.preparing.preparation import Preparation
from bateia.text import say
from bateia.text.figures import figures, percent


def largest_rules(
    tree: ThresholdRules, preparation: Preparation, most: int
) -> tuple[list[str], list[tuple[str, ...]]]:
    """Give the headings and cells of the rules that cover the most rows, group by group."""
    largest = sorted(tree.rules, key=lambda rule: -rule.rows)[:most]
    headings = [say(f"heading.{name}") for name in ("group", "if", "coverage", "precision")]
    return headings, [
        (
            str(rule.cluster),
            str(in_words(rule, preparation.features)),
            percent(rule.coverage),
            percent(rule.precision),
        )
        for rule in tree.rules
        if rule in largest
    ]


def largest_contributions(why: Why, most: int) -> list[tuple[str, float]]:
    """List the columns that count most for or against the row's group."""
    return sorted(why.contributions.items(), key=lambda share: -abs(share[1]))[:most]


def changes_in_words(why: Why) -> str:
    """Write the new values that would move the row to the runner-up."""
    pairs = (why.counterfactual or {}).items()
    written = {
        name: figures([value])[0] if isinstance(value, int) else value for name, value in pairs
    }
    return "; ".join(say("condition.equal", column=name, value=written[name]) for name in written)


def what_would_move(why: Why) -> str:
    """Say what would move the row to the runner-up, or that nothing was found."""
    if why.counterfactual is None:
        return say("why.no_change", runner_up=why.runner_up)
    return say("why.change", runner_up=why.runner_up, changes=changes_in_words(why))

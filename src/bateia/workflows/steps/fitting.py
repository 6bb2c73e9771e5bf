"""From a prepared table to its groups: test for structure, choose, and fit."""

from dataclasses import dataclass, replace

from bateia.analysis.fit import FitAnalysis
from bateia.analysis.least_size import with_least_size
from bateia.analysis.refitting import following
from bateia.clustering.base import FitConfig, Method
from bateia.clustering.layout import MatrixLayout
from bateia.clustering.metric import Metric
from bateia.clustering.rows import require_distinct_rows
from bateia.explanation.rows_in_memory import Placer
from bateia.facts.groups import GroupFacts
from bateia.runtime.workers import Workers
from bateia.selection.choice import ModelSelector, SelectedFit
from bateia.selection.least_size import LeastSize
from bateia.tables.preparing.features import NumericFeature
from bateia.tables.preparing.preparation import Prepared
from bateia.text import Message
from bateia.workflows.steps.evidence import gather_evidence


@dataclass(frozen=True, kw_only=True)
class FitRequest:
    """The checked arguments of `cluster` that concern the choice of groups."""

    k: int | range | None
    methods: list[Method]
    metric: str
    scale: str
    least_size: LeastSize | None
    earlier: GroupFacts | None
    dash: str
    threads: int | None

    @property
    def least_k(self) -> int:
        return self.k[0] if isinstance(self.k, range) else self.k or 2

    def least_rows(self, table: Prepared, all_rows: int) -> int:
        """The fewest rows that a group may have, or 0 if that is open."""
        if self.least_size is None:
            return 0
        blanks = 0 if table.blank_rows is None else len(table.blank_rows)
        groups = self.least_k if all(one.takes_k for one in self.methods) else 1
        return self.least_size.among(all_rows + blanks, groups)


def choose_and_fit(
    table: Prepared,
    all_rows: int,
    placer: Placer,
    asked: FitRequest,
    config: FitConfig,
    workers: Workers,
) -> FitAnalysis:
    """Find the groups of `table`, whose rows are a sample if they are fewer than `all_rows`."""
    unused = _unused_settings(asked.methods, config)
    unused += _unused_scale(asked.scale, asked.metric, table)
    table = replace(table, notes=table.notes + unused)
    features = table.preparation.features
    metric = Metric(asked.metric, sum(feature.weight for feature in features))
    require_distinct_rows(metric.embed(table.rows), asked.least_k)
    least = asked.least_rows(table, all_rows)
    layout = MatrixLayout.of(features)
    config = replace(config, metric=metric, layout=layout, least_share=least / all_rows)
    tests = gather_evidence(table, all_rows, config.seed, config.limits, workers)
    selector = ModelSelector(table.rows, asked.k, asked.methods, config, tests)

    def analysed(choice: SelectedFit) -> FitAnalysis:
        lineage = None
        if asked.earlier:
            at_hand = max(1, least * len(table.rows) // all_rows)
            choice, lineage = following(asked.earlier, choice, table, config, at_hand, workers)
        return FitAnalysis(
            table=table,
            config=config,
            tests=tests,
            selector=selector,
            choice=choice,
            lineage=lineage,
            placer=placer,
            dash=asked.dash,
            threads=asked.threads,
        )

    fit = analysed(selector.choose(workers))
    return with_least_size(fit, least, analysed, workers) if least else fit


def _unused_settings(methods: list[Method], config: FitConfig) -> list[Message]:
    """Note the settings that were changed for a method that has no starts or iterations."""
    changed = [f"{name} (--{name.replace('_', '-')})" for name in config.changed_starts]
    if changed and methods and not any(method.uses_starts for method in methods):
        return [Message("no_effect.method", names=changed, method=[one.name for one in methods])]
    return []


def _unused_scale(scale: str, metric: str, prepared: Prepared) -> list[Message]:
    if scale == "auto":
        return []
    if not any(isinstance(feature, NumericFeature) for feature in prepared.preparation.features):
        return [Message("no_effect.no_numbers")]
    return [Message("no_effect.gower")] if metric == "gower" and scale != "minmax" else []

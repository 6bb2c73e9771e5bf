"""The record types that a model file may hold. Their names here, and their fields, are the format:
a change to either needs a default for old files, or a new version with a migration."""

from bateia.association.data.lattice import Level
from bateia.association.data.taxonomy import Taxonomy
from bateia.association.recommending.fitting import Scorer
from bateia.association.recommending.model import ItemLinks
from bateia.association.recommending.next_order.records import NextOrderTest, RankedOffers
from bateia.association.recommending.trials import PairedHits
from bateia.association.rules.criteria import Criteria, Side
from bateia.association.rules.significance import RuleTests
from bateia.clustering.methods import METHODS
from bateia.clustering.metric import Metric
from bateia.clustering.mixture.encoding import MixtureEncoding
from bateia.clustering.quality.matching import GroupChange
from bateia.explanation.importance import Importance
from bateia.explanation.radii import ClusterRadii
from bateia.explanation.stability import Stability
from bateia.explanation.trees.tree import Condition, Rule, ThresholdRules
from bateia.facts.baskets.bundles import Bundle, BundleFacts, CrossSell, ProductFamily
from bateia.facts.baskets.by_group import ByGroupFacts
from bateia.facts.lineage import Lineage
from bateia.facts.outcomes.summary import OutcomeFacts
from bateia.models.drift.reference import ColumnReference
from bateia.models.next_order import NextOrderModel
from bateia.models.recommender import RecommenderModel
from bateia.models.scores.gaussians import GroupGaussians
from bateia.models.scores.oddness import OddnessRanks, UsualLevels, UsualNumbers
from bateia.models.scores.scorer import ScoreBasis, ScoreCounts
from bateia.tables.baskets.coding import Vocabulary
from bateia.tables.preparing.features import CategoryFeature, NumericFeature, TickBoxFeature
from bateia.tables.preparing.preparation import Preparation, Step
from bateia.tables.preparing.scaling import Scaling
from bateia.tables.surveys.order import AnswerOrder
from bateia.tables.surveys.raters import RowCentering
from bateia.tables.surveys.tick_boxes import TickBoxes

RECORDS: dict[str, type] = {
    "preparation": Preparation,
    "step": Step,
    "numeric_feature": NumericFeature,
    "category_feature": CategoryFeature,
    "tick_box_feature": TickBoxFeature,
    "tick_boxes": TickBoxes,
    "answer_order": AnswerOrder,
    "row_centering": RowCentering,
    "scaling": Scaling,
    "metric": Metric,
    **{method.predictor.saved_as: method.predictor for method in METHODS.values()},
    "mixture_encoding": MixtureEncoding,
    "score_basis": ScoreBasis,
    "score_counts": ScoreCounts,
    "group_gaussians": GroupGaussians,
    "usual_numbers": UsualNumbers,
    "usual_levels": UsualLevels,
    "oddness_ranks": OddnessRanks,
    "reach": ClusterRadii,
    "column_reference": ColumnReference,
    "importance": Importance,
    "stability": Stability,
    "outcomes": OutcomeFacts,
    "rule_tree": ThresholdRules,
    "tree_rule": Rule,
    "condition": Condition,
    "lineage": Lineage,
    "group_change": GroupChange,
    "vocabulary": Vocabulary,
    "level": Level,
    "taxonomy": Taxonomy,
    "evidence": RuleTests,
    "bundles": BundleFacts,
    "bundle": Bundle,
    "cross_sell": CrossSell,
    "product_family": ProductFamily,
    "criteria": Criteria,
    "side": Side,
    "by_group": ByGroupFacts,
    "recommender": RecommenderModel,
    "links": ItemLinks,
    "scorer": Scorer,
    "comparison": PairedHits,
    "next_order": NextOrderModel,
    "next_order_test": NextOrderTest,
    "ranked_offers": RankedOffers,
}

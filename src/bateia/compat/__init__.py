"""mlxtend's functions for itemsets and rules, on Bateia's miners. They need pandas.

`frequent_patterns` and `preprocessing` are named as there, so `bateia.compat` can stand wherever
an import says `mlxtend`.
"""

from bateia.compat.frequent_patterns import apriori, association_rules, fpgrowth, fpmax, hmine
from bateia.compat.preprocessing import TransactionEncoder

__all__ = ["TransactionEncoder", "apriori", "association_rules", "fpgrowth", "fpmax", "hmine"]

"""Lines of an order that sell nothing: postage, fees, discounts and corrections."""

import polars as pl

# A name is suspect only if it is made of these words alone, so "postage stamp album" is a product.
_SERVICES = (
    "postage|shipping|delivery|freight|carriage|handling|fees?|charges?|surcharge|commission|"
    "discounts?|coupon|adjust(ment)?|manual|samples|refund|rounding|tax|vat|tip|gratuity|none|"
    "unknown|misc|miscellaneous|frete|entrega|envio|sedex|taxas?|tarifa|descontos?|ajuste|"
    "acr[eé]scimo|juros|gorjeta|troco|estorno|comiss[aã]o|cupom|diversos|nenhum"
)
_QUALIFIERS = (
    "dotcom|amazon|bank|card|service|standard|express|free|flat|rate|next|day|local|"
    "international|sales|bad|debt|costs?|and|de|da|do|e|servi[cç]o|gr[aá]tis|expresso|fixo|"
    "valor|correios|pac"
)
_NON_PRODUCT = (
    rf"(?i)^\W*(({_QUALIFIERS})\W+)*({_SERVICES})(\W+({_SERVICES}|{_QUALIFIERS}|\d+))*\W*$"
)


def likely_non_products(names: pl.Series) -> pl.Series:
    """Mark the items whose names say that they are no products."""
    # Items that share a label have their code after it.
    return names.cast(pl.String).str.replace(r" \(\S+\)$", "").str.contains(_NON_PRODUCT)

"""What the heading of a column of an order export speaks of, in English and Portuguese."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache


class Topic(Enum):
    """What one word of a heading speaks of."""

    ORDER = auto()
    ITEM = auto()
    SKU = auto()
    LINE = auto()
    CODE = auto()
    NAME = auto()
    CUSTOMER = auto()
    TILL = auto()
    TIME = auto()
    QUANTITY = auto()
    UNIT = auto()
    PRICE = auto()
    TOTAL = auto()
    VALUE = auto()
    OTHER = auto()
    """Any word that is not listed, as in "Order status" or "Product category"."""


_WORDS = {
    Topic.ORDER: "order invoice transaction trans txn basket ticket receipt cart session tid bill "
    "sale purchase checkout pedido ped nota nf nfe nfce cupom coo venda compra transacao cesta "
    "carrinho fatura documento doc comanda recibo",
    Topic.ITEM: "item itens lineitem product prod produto article artigo mercadoria goods",
    Topic.SKU: "sku ean gtin upc barcode barras plu asin",
    Topic.LINE: "line linha seq sequencia position posicao",
    Topic.CODE: "id code cod codigo cd no nr nro num number numero nu n key ref referencia",
    Topic.NAME: "name nome nm description descricao descr desc ds title titulo",
    Topic.CUSTOMER: "customer cust client cliente cli member membro buyer comprador user usuario "
    "shopper household socio consumidor cpf cnpj email mail billing loyalty card cartao",
    Topic.TILL: "store shop branch till register terminal loja filial caixa pdv serie",
    Topic.TIME: "date data dt day dia time hora timestamp datetime created placed emissao "
    "year ano month mes week semana",
    Topic.QUANTITY: "quantity qty quantidade qtd qtde qt quant units unidades",
    Topic.UNIT: "unit unitario un each",
    Topic.PRICE: "price preco cost",
    Topic.TOTAL: "total subtotal revenue receita",
    Topic.VALUE: "amount value valor vl vlr sales",
    None: "de do da dos of the at fiscal ordered purchased sold vendida vendido "
    "net gross liquido bruto",
}
# Words that mean something else together than apart.
_PHRASES = {
    r"sales.?(order|document|invoice|receipt)": " order ",
    r"stock.?(code|no|id|number)": " sku ",
    r"product.?line$|linha.d[eo].produto": " product range ",
}
_TOPICS = {word: topic for topic, words in _WORDS.items() for word in words.split()}
# Systems run words together, as in CODPROD. Single letters would let any word be taken apart.
_PART = "|".join(sorted((word for word in _TOPICS if len(word) > 1), key=len, reverse=True))
_JOINED = re.compile(f"({_PART})({_PART})({_PART})?")


@lru_cache(maxsize=4096)
def topics(heading: str) -> frozenset[Topic]:
    """Give what the words of a heading speak of: "Cód. do produto" is a code and an item."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)
    bare = unicodedata.normalize("NFKD", spaced).encode("ascii", "ignore").decode().lower()
    for phrase, meaning in _PHRASES.items():
        bare = re.sub(phrase, meaning, bare)
    found = (topic for word in re.findall("[a-z]+", bare) for topic in _topics_of_word(word))
    return frozenset(topic for topic in found if topic)


def _topics_of_word(word: str) -> list[Topic | None]:
    if word in _TOPICS:
        return [_TOPICS[word]]
    if len(word) == 1:  # a prefix, as in xProd and C6_NUM
        return []
    if (topic := _TOPICS.get(word.removesuffix("s"))) is not None:
        # "Orders" and "Clientes" are counts.
        return [Topic.OTHER if topic in (Topic.ORDER, Topic.CUSTOMER) else topic]
    joined = _JOINED.fullmatch(word)
    return [_TOPICS[part] for part in joined.groups() if part] if joined else [Topic.OTHER]


def speaks_of(heading: str, *wanted: Topic) -> bool:
    """Whether a heading has a word for any of these topics."""
    return not topics(heading).isdisjoint(wanted)


def speaks_only_of(heading: str, *allowed: Topic) -> bool:
    """Whether a heading has words, and none for any other topic."""
    return bool(topics(heading)) and topics(heading) <= {*allowed}

"""The wording for baskets that are the rows of a table.

A message that speaks of baskets has its twin in the section `table_words`: that of `rules.leads`
is `rules_leads`.
"""

from bateia.text import Message, catalog


def for_rows(key: str) -> str:
    """Give the key of the message's twin, or its own if it needs none."""
    name = key.replace(".", "_")
    return f"table_words.{name}" if name in catalog("en")["table_words"] else key


def about_rows(note: Message) -> Message:
    """Give the same note in the words for rows."""
    key = for_rows(note.key)
    return note if key == note.key else Message(key, **note.arguments)

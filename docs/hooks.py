"""MkDocs hooks, which fill in the parts of the manual that are made from the code."""

import os
import re
from pathlib import Path

import bateia
from bateia.cli import build_app

DOCS = Path(__file__).resolve().parent


def on_page_markdown(markdown, page, **_):
    for marker, write in (("commands", commands), ("other public names", other_public_names)):
        if f"<!-- {marker} -->" in markdown:
            markdown = markdown.replace(f"<!-- {marker} -->", write())
    return without_links_to_the_repository(markdown, Path(page.file.abs_src_path).parent)


def commands():
    """Describe every command and flag, as the parser knows them."""
    text = build_app().generate_docs(output_format="markdown")
    return text[text.index("**Commands**") :]


def other_public_names():
    """Document each public name that no page of the reference lists, so that none is missed."""
    pages = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("reference/python/*.md"))
    listed = re.findall(r"^::: bateia\.(\w+)$", pages, re.M)
    names = sorted((name for name in bateia.__all__ if name not in listed), reverse=True)
    return "\n\n".join(f"::: bateia.{name}" for name in names)


def without_links_to_the_repository(markdown, folder):
    """Replace a link to a file outside the manual, which the site lacks, by that file's path."""

    def replace(link):
        target = (folder / link["path"]).resolve()
        if target.is_relative_to(DOCS):
            return link[0]
        path = Path(os.path.relpath(target, DOCS.parent)).as_posix()
        return (
            f"`{path}`" if path.endswith(link["text"].strip("`")) else f"{link['text']} (`{path}`)"
        )

    return re.sub(r"\[(?P<text>[^\]]+)\]\((?P<path>\.\./[^)#]*)[^)]*\)", replace, markdown)

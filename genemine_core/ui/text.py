"""Shows users' text as it is. Streamlit reads Markdown in errors, captions, labels and radio options."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from genemine_core.errors import InputError, TooSmallError

# Links, emoji, icons and arrows are found after backslashes are gone, so only a code span stops them.
_FOUND_LATE = re.compile(r"://|www\.|\w@\w|:[\w+/-]+:|^(<->|<-|->|--|>=|<=|~=)$", re.IGNORECASE)
_PUNCTUATION = re.compile(r"([\\`*_\[\]<>#|~$&{}]|:(?=\S)|^[-+=]|(?<=^\d)[.)]$|(?<=^\d\d)[.)]$)")


def md(text: object) -> str:
    """Any text as Markdown that shows just that text: `st.caption(f"Up in **{md(name)}**")`."""
    return " ".join(
        _code(word) if _FOUND_LATE.search(word) else _PUNCTUATION.sub(r"\\\1", word) for word in str(text).split()
    )


def _code(word: str) -> str:
    fence = "`" * (word.count("`") + 1)
    return f"{fence} {word} {fence}"


def answer(sentence: str) -> None:
    """The plain sentence with which a page opens."""
    st.markdown(f"#### {md(sentence)}", anchors=False)


def show_error(error: InputError | str) -> None:
    if isinstance(error, TooSmallError):
        show_left_out(str(error))
    else:
        st.error(md(error), icon=":material/error:")


def show_left_out(reason: str) -> None:
    st.info(f"This step is left out. {md(reason)}", icon=":material/info:")


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show an InputError from this block, and go on with the page. Elsewhere, one is shown and ends the page."""
    try:
        yield
    except InputError as error:
        show_error(error)

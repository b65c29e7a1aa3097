"""Labels as people type them."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from prestruct_core.data.reading.cells import GLANCE, LABEL_GAPS, Distinct
from prestruct_core.data.reading.result import Findings, listed, quoted
from prestruct_core.data.values import label_text

_NO_TEXT = pa.scalar(None, pa.string())
_TEXT = pd.StringDtype("pyarrow", np.nan)


def read_labels(column: Distinct, found: Findings) -> pd.Series:
    texts, gaps = column.texts, set(LABEL_GAPS)
    if len(texts) <= GLANCE:
        written = texts.to_pylist()
        labels = set(written) - gaps - set(found.options.gap_codes)
        if len(labels) > 1 and all(re.fullmatch("[A-Z]{2}", label) for label in labels):
            gaps.remove("NA")  # North America, or Namibia
        if "+" in labels:
            gaps.remove("-")
        if {label.lower() for label in labels} <= {"true", "false"}:
            texts = pa.array([text.capitalize() if text in labels else text for text in written], pa.string())
    codes, numbers = column.codes, []
    if column.given_numbers:
        among, numbers = pd.factorize(column.numbers)
        codes = np.where(among < 0, codes, len(texts) + 1 + among)
    texts = pa.concat_arrays([texts, pa.array(["", *map(label_text, numbers)], pa.string())])
    missing = pc.is_in(texts, pa.array([*gaps, *found.options.gap_codes], pa.string()))
    labelled = pc.if_else(missing, _NO_TEXT, texts).cast(pa.large_string()).take(codes)
    return pd.Series(pd.arrays.ArrowStringArray(labelled, dtype=_TEXT), copy=False)


def respelled(name: str, column: Distinct, found: Findings) -> Distinct:
    """Male, MALE and "male." are one label, in its commonest spelling. AA and Aa, or CO and Co, are not."""
    if len(column.texts) > GLANCE:
        return column
    texts, changed = column.texts.to_pylist(), []
    usual: dict[str, str] = {}
    for i in np.argsort(-column.counts, kind="stable"):
        word = unicodedata.normalize("NFKC", texts[i]).removesuffix(".")
        key = word.lower()
        typed = word in (key, word.upper(), word.capitalize(), word.title()) and column.counts[i]
        is_word = (len(key) > 2 or key == "no") and not re.fullmatch(r"((.)\2)+", key)
        if typed and is_word and usual.setdefault(key, texts[i]) != texts[i]:
            changed.append(f"{quoted(texts[i])} as {quoted(usual[key])}")
            texts[i] = usual[key]
    if not changed:
        return column
    found.notes.append(f"{quoted(name)}: read {listed(changed)}.")
    return replace(column, texts=pa.array(texts, pa.string()))

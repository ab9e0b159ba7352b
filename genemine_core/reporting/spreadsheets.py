"""CSV files and the workbook, in which text stays text and numbers stay numbers."""

import pandas as pd


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8, without the index. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = frame.copy(deep=False)
    for name, column in frame.items():
        if column.dtype.kind == "b":
            safe[name] = column.map({True: "true", False: "false"})
        elif column.dtype.kind not in "iuf":
            safe[name] = column.astype("str").str.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
    return safe.to_csv(index=False, lineterminator="\n").encode()

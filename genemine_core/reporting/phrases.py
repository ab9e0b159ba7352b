"""Numbers as they stand in sentences."""


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def counted(count: int, noun: str = "gene") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

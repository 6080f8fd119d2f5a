"""Users' text, made safe to show."""


def printable(text: object) -> str:
    """Names and queries may hold line breaks and terminal escapes, which must show as text."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(text))


def quoted(texts: list[str], between: str) -> str:
    return f" {between} ".join(f'"{text}"' for text in texts)

"""Other libraries' errors, fit to quote in ours."""


def one_line(error: BaseException) -> str:
    """The start of another library's message, to quote inside one of ours."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__

"""The options of both servers."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

Port = Annotated[
    int, typer.Option("--port", min=0, max=65535, metavar="N", help="The port to listen on. 0 takes any free one.")
]


@dataclass(frozen=True)
class AccessOptions:
    """Whom a server answers. Each field has the name of `Access`'s."""

    host: Annotated[
        str, typer.Option("--host", metavar="ADDRESS", help="Where to listen. Beyond this machine, it needs a key.")
    ] = "127.0.0.1"
    api_key: Annotated[
        str | None,
        typer.Option("--api-key", envvar="FACTRAIL_API_KEY", metavar="KEY", help="Demand this key of every client."),
    ] = None
    no_api_key: Annotated[bool, typer.Option("--no-api-key", help="Let other machines in without a key.")] = False
    allowed_hosts: Annotated[
        list[str] | None,
        typer.Option("--allow-host", metavar="NAME", help="A name that clients reach the server by. Repeatable."),
    ] = None
    max_request_bytes: Annotated[
        int, typer.Option("--max-request-bytes", min=1, metavar="N", help="Refuse a larger body.")
    ] = 16 * 2**20

    def keywords(self) -> dict[str, Any]:
        """The keywords of `Access`."""
        return {**vars(self), "allowed_hosts": tuple(self.allowed_hosts or ())}

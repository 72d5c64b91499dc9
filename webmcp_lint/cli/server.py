"""`webmcp-lint server`."""

import click


@click.command("server")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command() -> None:
    """Run the language server on standard input and output."""
    from webmcp_lint.lsp.server import server

    server.start_io()

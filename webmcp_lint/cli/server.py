"""`webmcp-lint server`."""

import gc

import click


@click.command("server")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command() -> None:
    """Run the language server on standard input and output."""
    from webmcp_lint.lsp.server import serve

    # Unlike a single run, a server must free what edits replace. It mostly does so in pauses.
    gc.freeze()
    gc.set_threshold(50_000, 2, 5)
    serve()

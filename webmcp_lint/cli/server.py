"""`webmcp-lint server`."""

import gc

import click


@click.command("server")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command() -> None:
    """Run the language server on standard input and output."""
    from webmcp_lint.lsp.server import serve

    # Unlike a single run, a server must keep freeing the syntax trees that edits replace.
    gc.freeze()
    gc.set_threshold(2_000, 5, 5)
    serve()

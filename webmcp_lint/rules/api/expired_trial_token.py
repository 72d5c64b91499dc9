from collections.abc import Iterator

from webmcp_lint.model.access import ExpiredToken
from webmcp_lint.model.findings import Related, Severity
from webmcp_lint.rules.base import Context, Report, rule


@rule(ExpiredToken, Severity.WARNING)
def check(token: ExpiredToken, context: Context) -> Iterator[Report]:
    """Every WebMCP origin-trial token of a page has expired.

    Chrome ignores an expired token. The page's visitors then have no `document.modelContext`,
    while the page still works for anyone who has turned on the browser's flag.

    Tokens are read from `<meta http-equiv>` in markup and JSX, from objects such as those of Nuxt's
    `useHead`, from an element that a script makes, and from a header that a script sets. Those for
    other features do not count. Neither the signature nor the origin is checked.

    Nothing is reported if a token that is valid, or cannot be read, may reach the same page: from
    a layout, a component or a script of the package, or as an `Origin-Trial` header in a server's
    code or config. The rule goes by today's date in UTC, so it may fire on code that has not changed.

    ## Bad

    ```html
    <meta http-equiv="origin-trial" content="AgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAoeyJmZWF0dXJlIjoiV2ViTUNQIiwiZXhwaXJ5IjoxNzY3MjI1NjAwfQ==">
    ```

    ## Good

    ```html
    <meta http-equiv="origin-trial" content="{{ trial_token }}">
    ```
    """  # noqa: E501
    is_apart = token.use.file is not token.span.file or abs(token.use.line - token.span.line) > 2
    yield Report(
        token.span.first_line(),
        f"This origin-trial token expired on {token.expiry:%Y-%m-%d}, so it no longer turns on "
        "WebMCP for the page's visitors",
        "Put in a new token from https://developer.chrome.com/origintrials, or remove this one if "
        "the page no longer needs the trial.",
        related=(Related(token.use.first_line(), "it is used here"),) if is_apart else (),
    )

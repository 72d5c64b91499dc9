from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import is_special, walk
from webmcp_lint.rules.base import Context, Report, rule


@rule(Tool, Severity.ERROR)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A zod schema, or a bare shape of them, reaches the browser as it is.

    The browser turns it into JSON like any other object, so agents see zod's internals and no
    parameters. A library or a wrapper that converts it is left alone. Where a polyfill may
    convert it, this is a warning.

    ## Bad

    ```js
    import * as z from "zod";
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: z.object({ title: z.string().describe("Words in the title.") }),
      execute: () => ({ ok: true }),
    });
    ```

    ## Good

    ```js
    import * as z from "zod";
    const Query = z.object({ title: z.string().describe("Words in the title.") });
    await document.modelContext.registerTool({
      name: "find_books",
      description: "Find books in the catalogue by title.",
      inputSchema: z.toJSONSchema(Query),
      execute: () => ({ ok: true }),
    });
    ```
    """
    nested = (
        [value.span for value in walk(tool.input_schema) if is_special(value, "zod")]
        if tool.input_schema
        else []
    )
    for span in [tool.raw_zod] if tool.raw_zod else nested[:1]:
        yield Report(
            span.first_line(),
            "This zod schema is not converted, so the browser shows agents zod's "
            "internals and no parameters",
            "Convert the whole schema with `z.toJSONSchema(schema)`, "
            "or `zodToJsonSchema` for zod 3.",
            at_most=context.ceiling("zod"),
        )

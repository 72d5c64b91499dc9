from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Special, walk
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.schemas import fault_reports


@rule(Tool, Severity.ERROR)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A schema of zod, valibot or arktype, or a bare shape of them, reaches the browser as it is.

    The browser turns it into JSON like any other object, so agents see the library's internals and
    no parameters. A hook or a wrapper that converts it is left alone. Where a polyfill may convert
    it, this is a warning. TypeBox's schemas are JSON Schema already.

    | Library | Converter |
    |---|---|
    | zod 4, `zod/mini` | `z.toJSONSchema(schema)` |
    | zod 3 | `zodToJsonSchema(schema)` from zod-to-json-schema |
    | valibot | `toJsonSchema(schema)` from @valibot/to-json-schema |
    | arktype | `schema.toJsonSchema()` |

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
    ceiling = Severity.WARNING if context.package.polyfills.published else Severity.ERROR
    yield from fault_reports(tool, "misapplied")
    for report in fault_reports(tool, "raw"):
        yield report._replace(at_most=min(report.at_most, ceiling))
        return
    nested = ((value, value.span) for value in walk(tool.input_schema)) if tool.input_schema else ()
    for schema, span in nested:
        if isinstance(schema, Special) and schema.kind == "schema":
            yield Report(
                span.first_line(),
                f"This {schema.library} schema is not converted, so the browser shows agents "
                f"{schema.library}'s internals and no parameters",
                f"Convert the whole schema {schema.converter}.",
                at_most=ceiling,
            )
            return

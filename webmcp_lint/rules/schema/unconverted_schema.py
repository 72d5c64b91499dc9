from collections.abc import Iterator

from webmcp_lint.model.findings import Severity
from webmcp_lint.model.surface import Tool
from webmcp_lint.model.values import Special, is_special, walk
from webmcp_lint.rules.base import Context, Report, rule
from webmcp_lint.rules.schemas import fault_reports


@rule(Tool, Severity.ERROR)
def check(tool: Tool, context: Context) -> Iterator[Report]:
    """A schema library's own object is handed over, and nothing makes JSON Schema of it.

    The browser turns it into JSON like any other object, so agents see the library's internals and
    no parameters. That holds for zod, valibot, arktype, yup, joi, superstruct and effect, for a
    bare shape such as `{ title: z.string() }`, for `outputSchema` and for an exported list of
    tools. TypeBox's schemas are JSON Schema already.

    The wrong converter is no better: zod-to-json-schema gives no properties for a schema of zod 4.

    A hook or a polyfill is judged by its installed version. It is a warning where one converts the
    schema only in some browsers, or keeps only the names, or is a polyfill of unknown version.

    | Library | Converter |
    |---|---|
    | zod 4, `zod/mini` | `z.toJSONSchema(schema, { io: "input" })` |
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
      inputSchema: z.toJSONSchema(Query, { io: "input" }),
      execute: () => ({ ok: true }),
    });
    ```
    """
    yield from fault_reports(tool, "misapplied", "raw", "untyped")
    drops = tool.library.behaviour.drops if tool.library else ()
    for key in ("inputSchema", "outputSchema"):
        whole = tool.definition.get(key) if key not in drops else None
        parts = [value for value in walk(whole) if is_special(value, "schema")] if whole else []
        if parts and isinstance(part := parts[0], Special):
            yield Report(
                part.span.first_line(),
                f"This {part.library} schema is not converted, so agents get {part.library}'s "
                "internals in its place",
                f"Write the whole schema with {part.library}, and convert it {part.converter}.",
                at_most=Severity.WARNING if context.package.polyfills.published else Severity.ERROR,
            )

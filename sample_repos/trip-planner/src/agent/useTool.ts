import { useEffect, useRef } from "react";
import * as z from "zod";

export interface ToolSpec<Input> {
  name: string;
  about: string;
  input: z.ZodType<Input>;
  readOnly?: boolean;
  run(input: Input): unknown;
}

export function useTool<Input>(spec: ToolSpec<Input>) {
  const latest = useRef(spec);
  latest.current = spec;
  useEffect(() => {
    const controller = new AbortController();
    const tool = {
      name: spec.name,
      description: spec.about,
      inputSchema: z.toJSONSchema(spec.input, { io: "input" }),
      annotations: { readOnlyHint: spec.readOnly ?? false },
      execute: (input: unknown) => latest.current.run(spec.input.parse(input)),
    };
    document.modelContext?.registerTool(tool, { signal: controller.signal }).catch((error) => {
      if (!controller.signal.aborted) console.warn(error);
    });
    return () => controller.abort();
  }, [spec.name]);
}

import "react";

declare global {
  interface Document {
    modelContext?: { registerTool(tool: object, options: { signal: AbortSignal }): Promise<void> };
  }
}

declare module "react" {
  interface FormHTMLAttributes<T> {
    toolname?: string;
    tooldescription?: string;
  }
}

// The catalogue of a folder's tools, in a tab.
import { execFile } from "node:child_process";
import { basename } from "node:path";
import { promisify } from "node:util";
import { ProgressLocation, ViewColumn, type WebviewPanel, window } from "vscode";

let panel: WebviewPanel | undefined;

export async function openCatalogue(program: string, folder: string): Promise<void> {
  const progress = { location: ProgressLocation.Window, title: "Listing the WebMCP tools" };
  let html: string;
  try {
    const list = () => promisify(execFile)(program, ["list", "--format", "html"], { cwd: folder, maxBuffer: Infinity });
    html = (await window.withProgress(progress, list)).stdout;
  } catch (error) {
    const { stderr, message } = error as { stderr?: string; message: string };
    // A notification would make links of the Markdown in a linted file's text.
    await window.showErrorMessage("webmcp-lint could not list the tools.", { modal: true, detail: stderr || message });
    return;
  }
  if (!panel) {
    // The page has a policy of its own, which lets it load nothing.
    const options = { enableScripts: true, localResourceRoots: [], retainContextWhenHidden: true };
    panel = window.createWebviewPanel("webmcp-lint.catalogue", "", ViewColumn.Active, options);
    panel.onDidDispose(() => (panel = undefined));
  }
  panel.title = `WebMCP tools: ${basename(folder)}`;
  panel.webview.html = html;
  panel.reveal();
}

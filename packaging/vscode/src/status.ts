// The count of tools in the status bar.
import { basename } from "node:path";
import { StatusBarAlignment, ThemeColor, window } from "vscode";
import { type Package, type Server, isLinted } from "./server.js";

export class Status {
  /** That of the last file to be active. */
  package: Package | undefined;
  private readonly item = window.createStatusBarItem("webmcp-lint.tools", StatusBarAlignment.Right);
  private latest = 0;

  constructor() {
    this.item.name = "WebMCP tools";
  }

  async update(server: Server): Promise<void> {
    const document = window.activeTextEditor?.document;
    const request = ++this.latest;
    if (document && isLinted(document) && !server.hasFailed) {
      const found = await server.packageOf(document.uri);
      if (request !== this.latest) return;
      this.package = found ?? this.package;
    }
    this.show(server);
  }

  dispose(): void {
    this.item.dispose();
  }

  private show({ hasFailed, program }: Server): void {
    const { item, package: shown } = this;
    item.backgroundColor = hasFailed ? new ThemeColor("statusBarItem.errorBackground") : undefined;
    item.command = hasFailed ? "webmcp-lint.showLog" : "webmcp-lint.openCatalogue";
    if (hasFailed) {
      item.text = "$(error) WebMCP";
      item.tooltip = "webmcp-lint is not running. Click for its log.";
    } else if (shown?.tools && program) {
      item.text = `$(tools) ${shown.tools.toLocaleString("en")} WebMCP ${shown.tools === 1 ? "tool" : "tools"}`;
      item.tooltip = `Open the catalogue of ${basename(shown.folder)}.\nwebmcp-lint runs ${program.origin}.`;
    } else {
      item.hide();
      return;
    }
    item.show();
  }
}

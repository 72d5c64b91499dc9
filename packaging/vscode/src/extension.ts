import { type ExtensionContext, commands, window, workspace } from "vscode";
import { openCatalogue } from "./catalogue.js";
import { Server } from "./server.js";
import { Status } from "./status.js";

// VS Code does not watch `node_modules`, and a count of tools may change with no new diagnostic.
const LOOK_MILLISECONDS = 2500;

let running: Server | undefined;

export function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("webmcp-lint", { log: true });
  const status = new Status();
  const server: Server = (running = new Server(context, log, () => void status.update(server)));

  async function showCatalogue(): Promise<void> {
    const folder = status.package?.folder ?? workspace.workspaceFolders?.[0]?.uri.fsPath;
    if (folder) await openCatalogue((server.program ?? server.choose()).path, folder);
    else await window.showInformationMessage("Open a folder or a file that has WebMCP tools.");
  }

  const timer = setInterval(() => {
    if (server.program) {
      void server.followInstall();
      void status.update(server);
    }
  }, LOOK_MILLISECONDS);

  context.subscriptions.push(
    log,
    status,
    { dispose: () => clearInterval(timer) },
    commands.registerCommand("webmcp-lint.openCatalogue", showCatalogue),
    commands.registerCommand("webmcp-lint.restart", () => server.restart()),
    commands.registerCommand("webmcp-lint.showLog", () => log.show()),
    workspace.onDidOpenTextDocument(() => server.start()),
    window.onDidChangeActiveTextEditor(() => status.update(server)),
  );
  return server.start();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

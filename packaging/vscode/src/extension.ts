import { type ExtensionContext, commands, window, workspace } from "vscode";
import { openCatalogue } from "./catalogue.js";
import { Server } from "./server.js";
import { Status } from "./status.js";

const LOCK_FILES = "**/{package-lock.json,pnpm-lock.yaml,yarn.lock,bun.lock,uv.lock}";
// A package manager may write its lock file before it has put the packages in place.
const INSTALL_MILLISECONDS = 3000;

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

  let timer: NodeJS.Timeout | undefined;
  function afterInstall(): void {
    clearTimeout(timer);
    timer = setTimeout(() => void server.restart(), INSTALL_MILLISECONDS);
  }

  const installs = workspace.createFileSystemWatcher(LOCK_FILES);
  context.subscriptions.push(
    log,
    status,
    installs,
    installs.onDidCreate(afterInstall),
    installs.onDidChange(afterInstall),
    { dispose: () => clearTimeout(timer) },
    commands.registerCommand("webmcp-lint.openCatalogue", showCatalogue),
    commands.registerCommand("webmcp-lint.restart", () => server.restart()),
    commands.registerCommand("webmcp-lint.showLog", () => log.show()),
    workspace.onDidOpenTextDocument(() => server.start()),
    workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("webmcp-lint.path") && server.restart()),
    window.onDidChangeActiveTextEditor(() => status.update(server)),
  );
  return server.start();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

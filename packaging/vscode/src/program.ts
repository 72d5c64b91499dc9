// Which `webmcp-lint` to run.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type ExtensionContext, type LogOutputChannel, type Uri, workspace } from "vscode";
import { locate, programIn } from "../../npm/locate.js";

export interface Program {
  path: string;
  /** Ends the sentence "It runs ...". */
  origin: string;
}

const IN_VENV = process.platform === "win32" ? "Scripts/webmcp-lint.exe" : "bin/webmcp-lint";

/** `files` are open ones, whose packages may have the install that their workspace's top lacks. */
export function chooseProgram(context: ExtensionContext, files: Uri[], log: LogOutputChannel): Program {
  const folders = (workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  // In Restricted Mode this has only the user's own value, which must not lead into the project.
  const set = workspace.getConfiguration("webmcp-lint").get<string>("path")?.trim();
  if (set && (workspace.isTrusted || resolve(set) === set)) {
    const path = basename(set) === set ? set : resolve(folders[0] ?? "", set);
    return { path, origin: "the program that `webmcp-lint.path` names" };
  }
  if (workspace.isTrusted) {
    const inside = files.filter((file) => workspace.getWorkspaceFolder(file));
    for (const start of [...inside.map((file) => dirname(file.fsPath)), ...folders]) {
      try {
        const path = installAbove(start, context.extension.packageJSON.launcher);
        if (path) return { path, origin: "the project's own install" };
      } catch (error) {
        log.warn(`The project's install is passed over: ${error instanceof Error ? error.message : error}`);
      }
    }
  }
  return { path: programIn(context.extensionPath), origin: "the extension's own build" };
}

function installAbove(folder: string, launcher: string): string | undefined {
  const manifest = join(folder, "node_modules", launcher, "package.json");
  // pnpm keeps the build beside the launcher's real folder.
  if (existsSync(manifest)) return locate(realpathSync(manifest));
  const inVenv = join(folder, ".venv", IN_VENV);
  if (existsSync(inVenv)) return inVenv;
  const isTop = dirname(folder) === folder || existsSync(join(folder, ".git"));
  return isTop ? undefined : installAbove(dirname(folder), launcher);
}

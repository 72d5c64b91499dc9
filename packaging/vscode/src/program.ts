// Which `webmcp-lint` to run.
import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { type ExtensionContext, Uri, workspace } from "vscode";
import { locate, programIn } from "../../npm/locate.js";

export interface Program {
  path: string;
  /** Ends the sentence "It runs ...". */
  origin: string;
  /** It changes with each install. */
  identity: string;
  /** Why the project's own install is passed over. */
  trouble?: string;
}

const IN_VENV = process.platform === "win32" ? "Scripts/webmcp-lint.exe" : "bin/webmcp-lint";

/** `near` are the folders of opened files, whose packages may have what the workspace's top lacks. */
export function chooseProgram(context: ExtensionContext, near: Iterable<string>): Program {
  const folders = (workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  // In Restricted Mode this has only the user's own value, which must not lead into the project.
  const set = workspace.getConfiguration("webmcp-lint").get<string>("path")?.trim();
  if (set && (workspace.isTrusted || isAbsolute(set))) {
    const written = set.replace("${workspaceFolder}", ".");
    const path = basename(set) === set ? set : resolve(folders[0] ?? "", written);
    return program(path, "the program that `webmcp-lint.path` names");
  }
  const inside = [...near].filter((folder) => workspace.getWorkspaceFolder(Uri.file(folder)));
  let trouble: string | undefined;
  for (const start of workspace.isTrusted ? [...inside, ...folders] : []) {
    try {
      const path = installAbove(start, context.extension.packageJSON.launcher);
      if (path) return program(path, "the project's own install");
    } catch (error) {
      trouble ??= error instanceof Error ? error.message : String(error);
    }
  }
  return { ...program(programIn(context.extensionPath), "the extension's own build"), trouble };
}

function program(path: string, origin: string): Program {
  const status = isAbsolute(path) && existsSync(path) ? statSync(path) : undefined;
  return { path, origin, identity: `${path} ${status?.ino} ${status?.birthtimeMs}` };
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

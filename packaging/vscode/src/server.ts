// The language server's process.
import { dirname } from "node:path";
import { type ExtensionContext, type LogOutputChannel, type TextDocument, Uri, languages, workspace } from "vscode";
import { LanguageClient, RequestType, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import { type Program, chooseProgram } from "./program.js";

// By name, as a `.vue` file has no language until another extension gives it one.
const SUFFIXES =
  "js,jsx,mjs,cjs,ts,mts,cts,tsx,html,htm,xhtml,vue,svelte,astro,php,phtml,twig,jinja,jinja2,j2,njk,erb,ejs,liquid,hbs,handlebars,mustache,gohtml,tmpl,tpl,jsp,cshtml,razor,heex,eex,pug,jade,haml,slim,coffee";
const SELECTOR = [`**/*.{${SUFFIXES}}`, "**/.webmcp-lint.{yaml,yml}"].map((pattern) => ({ scheme: "file", pattern }));

export interface Package {
  folder: string;
  tools: number;
}
const PACKAGE = new RequestType<{ uri: string }, { root: string; tools: number } | null, void>("webmcp-lint/package");

export const isLinted = (document: TextDocument): boolean => languages.match(SELECTOR, document) > 0;

export class Server {
  program: Program | undefined;
  hasFailed = false;
  private client: LanguageClient | undefined;
  private readonly near = new Set<string>();
  private lastChoice = "";
  private turn = Promise.resolve();

  constructor(
    private readonly context: ExtensionContext,
    private readonly log: LogOutputChannel,
    /** Called when the server starts, fails or has new diagnostics. */
    private readonly onNews: () => void,
  ) {}

  choose(): Program {
    // Folders stay in the set, so that closing a file does not change the choice.
    for (const document of workspace.textDocuments.filter(isLinted)) this.near.add(dirname(document.uri.fsPath));
    return chooseProgram(this.context, this.near);
  }

  /** Restart if another program is the choice twice in a row, as an install may be under way. */
  async followInstall(): Promise<void> {
    const [before, now] = [this.lastChoice, this.choose().identity];
    this.lastChoice = now;
    if (this.program && now === before && now !== this.program.identity) await this.restart();
  }

  restart(): Promise<void> {
    return this.inTurn(async () => {
      await this.end();
      await this.begin();
    });
  }

  /** It waits for a file to lint, so that other projects pay nothing. */
  start(): Promise<void> {
    return this.inTurn(() => this.begin());
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.end());
  }

  async packageOf(file: Uri): Promise<Package | undefined> {
    if (!this.client?.isRunning()) return undefined;
    const uri = this.client.code2ProtocolConverter.asUri(file);
    // A project's own version may not know this request.
    const found = await this.client.sendRequest(PACKAGE, { uri }).catch(() => null);
    return found ? { folder: Uri.parse(found.root).fsPath, tools: found.tools } : undefined;
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    this.turn = this.turn.then(work).catch((error) => this.log.error(String(error)));
    return this.turn;
  }

  private async begin(): Promise<void> {
    if (this.client || !workspace.textDocuments.some(isLinted)) return;
    this.program = this.choose();
    if (this.program.trouble) this.log.warn(`The project's install is passed over: ${this.program.trouble}`);
    this.log.info(`Running ${this.program.origin}: ${this.program.path}`);
    const client = new LanguageClient(
      "webmcp-lint",
      { command: this.program.path, args: ["server"] },
      {
        documentSelector: SELECTOR,
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: {
          handleDiagnostics: (uri, diagnostics, next) => {
            next(uri, diagnostics);
            this.onNews();
          },
        },
      },
    );
    client.onDidChangeState(({ newState }) => {
      if (this.client !== client) return;
      this.hasFailed = newState !== State.Running && newState !== State.Starting;
      this.onNews();
    });
    this.client = client;
    await client.start();
  }

  private async end(): Promise<void> {
    const client = this.client;
    this.client = this.program = undefined;
    this.hasFailed = false;
    // It throws if the server has not started, or is too busy to answer. Either way it is ended.
    await client?.dispose().catch((error) => this.log.warn(String(error)));
  }
}

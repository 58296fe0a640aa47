// Starts and stops `strict lsp`, hands its notifications to the results, and sends it commands.

import { type CancellationToken, EventEmitter, window, workspace } from "vscode";
import { DidChangeConfigurationNotification, ExecuteCommandRequest, LanguageClient, State } from "vscode-languageclient/node";
import { findBinary } from "./binary";
import { type Commands, linesNotification, statusNotification, testsNotification } from "./protocol";
import type { Results } from "./results";

export class Server {
  private client: LanguageClient | undefined;
  private lastChange = Promise.resolve();
  private readonly log = window.createOutputChannel("Strict", { log: true });
  private readonly stateChanged = new EventEmitter<void>();
  readonly onDidChangeState = this.stateChanged.event;

  constructor(private readonly results: Results) {}

  get state(): State {
    return this.client?.state ?? State.Stopped;
  }

  restart(): Promise<void> {
    return this.inTurn(async () => {
      await this.stopClient();
      const binary = await findBinary();
      if (binary !== undefined) await this.startClient(binary);
      this.stateChanged.fire();
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.stopClient());
  }

  async sendOptions(): Promise<void> {
    if (this.state !== State.Running) return;
    await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings: { strict: options() } });
  }

  async execute<Name extends keyof Commands>(
    command: Name,
    argument: Commands[Name]["argument"],
    token?: CancellationToken,
  ): Promise<Commands[Name]["result"]> {
    await this.lastChange;
    if (!this.client?.isRunning()) throw new Error("The Strict language server is not running.");
    const request = { command, arguments: argument === undefined ? [] : [argument] };
    return (await this.client.sendRequest(ExecuteCommandRequest.type, request, token)) as Commands[Name]["result"];
  }

  /** Starts and stops never overlap, or a server could be left without a client. */
  private inTurn(change: () => Promise<void>): Promise<void> {
    this.lastChange = this.lastChange.then(change).catch((error: unknown) => {
      this.log.error(String(error));
    });
    return this.lastChange;
  }

  private async startClient(command: string): Promise<void> {
    const args = workspace.getConfiguration("strict").get<boolean>("baseLibrary", false) ? ["lsp", "--base-library"] : ["lsp"];
    const client = new LanguageClient(
      "strict",
      "Strict",
      { command, args },
      { documentSelector: [{ language: "strict", scheme: "file" }], initializationOptions: options, outputChannel: this.log },
    );
    client.onNotification(testsNotification, (tests) => this.results.takeTests(tests));
    client.onNotification(linesNotification, (lines) => this.results.takeLines(lines));
    client.onNotification(statusNotification, (status) => this.results.takeStatus(status));
    client.onDidChangeState(({ newState }) => {
      // Nothing keeps the results true once the server is gone.
      if (newState === State.Stopped) this.results.clear();
      this.stateChanged.fire();
    });
    this.client = client;
    await client.start();
  }

  private async stopClient(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // A server that does not answer is killed by the client, which then reports a timeout.
    if (client?.isRunning()) await client.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }
}

/** The extension draws its own marks, so hints and lenses would show everything twice. */
function options(): object {
  const settings = workspace.getConfiguration("strict");
  return {
    results: true,
    inlayHints: false,
    codeLenses: false,
    mutants: settings.get("mutants", true),
    allowUntested: settings.get("allowUntested", false),
  };
}

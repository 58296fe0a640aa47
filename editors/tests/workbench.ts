// VS Code as a user meets it: code-server on loopback with the packaged extension, in Chromium.

import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { it } from "node:test";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import { eventually, type Home, patienceMs, repository, tools } from "./setting.ts";

const settings = {
  "breadcrumbs.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.fontSize": 14,
  "editor.lineHeight": 22,
  "editor.minimap.enabled": false,
  "editor.cursorBlinking": "solid",
  "editor.occurrencesHighlight": "off",
  "editor.stickyScroll.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "terminal.integrated.gpuAcceleration": "off",
  "testing.automaticallyOpenTestResults": "neverOpen",
  "window.autoDetectColorScheme": true,
  "workbench.editor.enablePreview": false,
  "workbench.enableExperiments": false,
  "workbench.hover.delay": 600_000,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** What stands beside a line. The icon is such as "current-passed", or empty. */
export interface Shown {
  code: string;
  icon: string;
  note: string;
}

export class Workbench {
  page!: Page;
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;
  private hasFailed = false;

  /** A test that starts where the one before ended. */
  step(name: string, work: () => Promise<void>): void {
    it(name, async (test) => {
      if (this.hasFailed) {
        test.skip("an earlier step failed");
        return;
      }
      try {
        await work();
      } catch (error) {
        this.hasFailed = true;
        await this.screenshot("failed");
        throw error;
      }
    });
  }

  async start(home: Home, extension = path.join(repository, "editors/vscode/strict.vsix")): Promise<void> {
    const password = randomUUID();
    const address = await this.startServer(home, password, extension);
    this.browser = await chromium.launch({
      executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
      args: ["--disable-background-networking", "--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1180, height: 560 }, colorScheme: "dark" });
    this.page.setDefaultTimeout(patienceMs);
    await this.page.request.post(`${address}login`, { form: { password }, maxRedirects: 0 });
    await this.page.goto(`${address}?folder=${encodeURIComponent(home.project)}`);
  }

  async stop(): Promise<void> {
    const ended = this.server?.exitCode === null && once(this.server, "exit");
    this.killServer();
    await Promise.all([ended, this.browser?.close()]);
  }

  private async startServer(home: Home, password: string, extension: string): Promise<string> {
    mkdirSync(home.file("data/User"), { recursive: true });
    writeFileSync(home.file("data/User/settings.json"), JSON.stringify(settings));
    // The package's own launcher splits its arguments at spaces.
    const common = [`${tools}/share/code-server/out/node/entry.js`, "--user-data-dir", home.file("data"), "--extensions-dir", home.file("extensions")];
    const env = { ...home.environment, PASSWORD: password, EXTENSIONS_GALLERY: "{}" };
    execFileSync(process.execPath, [...common, "--install-extension", extension], { env });
    const options = ["--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    this.server = spawn(process.execPath, [...common, ...options], { env, detached: true });
    process.once("exit", () => this.killServer());
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(1));
    let log = "";
    for (const stream of [this.server.stdout, this.server.stderr]) stream?.on("data", (data: Buffer) => { log += data.toString(); });
    const address = /http:\/\/127\.0\.0\.1:\d+\//;
    await eventually(() => assert.match(log, address));
    return String(address.exec(log));
  }

  /** Its process group holds the extension host and the language server too. */
  private killServer(): void {
    if (this.server?.pid !== undefined && this.server.exitCode === null) process.kill(-this.server.pid, "SIGKILL");
    this.server = undefined;
  }

  get statusBar(): Locator {
    return this.page.locator(".statusbar");
  }

  get picker(): Locator {
    return this.page.locator(".quick-input-widget");
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  testItem(label: string, state = ""): Locator {
    return this.page.locator(".test-explorer").getByRole("treeitem", { name: new RegExp(`^${label}\\b.*${state}`) });
  }

  /** Above the Testing view, such as "7/9". */
  testTotal(counts: string): Locator {
    return this.page.locator(".result-summary").getByText(counts, { exact: true });
  }

  async command(title: string): Promise<void> {
    await this.pick(`>${title}`, title);
  }

  async open(name: string): Promise<void> {
    await this.pick(name, name);
    await this.page.locator(`.editor-instance .monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  }

  private async pick(typed: string, label: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.picker.locator("input").first().fill(typed);
    await this.picker.locator(".label-name").getByText(label, { exact: true }).first().click();
  }

  /** VS Code closes this menu when the focus moves, as it can long after a file has opened. Enter would then reach the text. */
  async quickFix(title: string): Promise<void> {
    const row = this.page.locator(".action-widget .monaco-list-row", { hasText: title }).first();
    await eventually(async () => {
      if (!(await row.isVisible())) await this.page.keyboard.press("Control+.");
      // The menu takes no click until the mouse has moved over it.
      await row.hover({ force: true, timeout: 5000 });
      await row.click({ timeout: 5000 });
    });
  }

  /** Puts the cursor at the end of the line. */
  async goTo(code: string): Promise<void> {
    await this.page.locator(".editor-instance .view-line", { hasText: code }).first().click({ position: { x: 60, y: 8 } });
    await this.page.keyboard.press("End");
  }

  async replaceLine(code: string, replacement: string): Promise<void> {
    await this.goTo(code);
    await this.page.keyboard.press("Shift+Home");
    await this.page.keyboard.insertText(replacement);
    await this.page.keyboard.press("Escape");
  }

  /** Waits until the line with this code looks as described. */
  async shows(code: string, icon: string | RegExp, note: RegExp = /.*/): Promise<void> {
    await eventually(async () => {
      const lines = await this.lines();
      const line = lines.find((shown) => shown.code === code);
      const fits = line && (typeof icon === "string" ? line.icon === icon : icon.test(line.icon)) && note.test(line.note);
      assert.ok(fits, `${code} should show ${String(icon)} and ${String(note)}:\n${lines.map((shown) => JSON.stringify(shown)).join("\n")}`);
    });
  }

  /** Reads what the browser draws: the gutter's pictures, and the text that styles put after each line. */
  lines(): Promise<Shown[]> {
    return this.page.locator(".editor-instance .monaco-editor").first().evaluate((editor) => {
      const top = (element: Element) => element.getBoundingClientRect().top;
      const spaced = (text: string) => text.replaceAll("\u00a0", " ").trim();
      const glyphs = [...editor.querySelectorAll(".glyph-margin-widgets > *")];
      return [...editor.querySelectorAll(".view-line")].sort((one, other) => top(one) - top(other)).map((line) => {
        const pictures = glyphs.filter((glyph) => Math.abs(top(glyph) - top(line)) < 5)
          .map((glyph) => atob(/base64,([^"]+)/.exec(getComputedStyle(glyph).backgroundImage)?.[1] ?? ""));
        const notes = [...line.querySelectorAll("span")].map((span) => getComputedStyle(span, "::after").content)
          .filter((content) => content.startsWith('"')).map((content) => content.slice(1, -1).replace(/\\(.)/g, "$1"));
        return { code: spaced(line.textContent), icon: /id="(.*?)"/.exec(pictures.join())?.[1] ?? "", note: spaced(notes.join(" | ")) };
      });
    });
  }

  /** Screenshots go to the manual with UPDATE_DOCS, and else under target/. */
  async screenshot(name: string): Promise<void> {
    await this.page.mouse.move(900, 520);
    const folder = process.env.UPDATE_DOCS && !name.startsWith("failed") ? "docs/images" : "target/editors/screenshots";
    await this.page.screenshot({ path: path.join(repository, folder, `vscode-${name}.png`) });
  }
}

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import type { Page } from "@playwright/test";

const program = process.env.WHARF ?? "wharf";
export const password = "correct horse";

/** A server with a home of its own. */
export class Server {
  readonly folder = mkdtempSync(`${tmpdir()}/wharf-web-`);
  /** The folder that it allows. */
  readonly files = `${this.folder}/files`;
  readonly env = { PATH: process.env.PATH, HOME: this.folder, WHARF_HOME: `${this.folder}/home` };
  url = "";
  setUpLink = "";
  #process: ChildProcess | undefined;

  async start(): Promise<this> {
    mkdirSync(this.files);
    const started = spawn(program, ["serve", "--port", "0", "--allow-path", this.files], {
      env: this.env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.#process = started;
    for await (const line of createInterface(started.stdout)) {
      this.setUpLink = /http\S+\/password\/\S+/.exec(line)?.[0] ?? "";
      if (this.setUpLink) break;
    }
    this.url = new URL(this.setUpLink).origin;
    return this;
  }

  async stop(): Promise<void> {
    if (this.#process?.kill()) await once(this.#process, "exit");
    rmSync(this.folder, { recursive: true });
  }

  command(...words: string[]): string {
    return execFileSync(program, words, {
      env: this.env,
      cwd: this.files,
      encoding: "utf8",
      maxBuffer: 1 << 26,
    });
  }

  /** As a user would paste it. */
  shell(line: string): void {
    execFileSync("sh", ["-c", `wharf() { "$0" "$@"; }; ${line}`, program], {
      env: this.env,
      cwd: this.files,
    });
  }

  write(name: string, content: string): void {
    writeFileSync(`${this.files}/${name}`, content);
  }

  /** Returns the ids by path. */
  apply(sections: object, ...options: string[]): Record<string, number> {
    this.write("_all.json", JSON.stringify(sections));
    const items: { path: string; id: number }[] = JSON.parse(
      this.command("apply", "_all.json", "--json", ...options),
    ).items;
    return Object.fromEntries(items.map(({ path, id }) => [path, id]));
  }

  /** Makes an admin, and gives the page their session. */
  async signIn(page: Page): Promise<void> {
    const secret = this.command("user", "add", "admin", "--group", "system-admin")
      .trim()
      .split("/")
      .at(-1);
    await page.request.post(`${this.url}/api/v1/password`, { data: { secret, password } });
    await page.request.post(`${this.url}/api/v1/session`, { data: { name: "admin", password } });
  }
}

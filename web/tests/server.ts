import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";

const program = process.env.WHARF;
export const password = "correct horse";

/** A server with a home of its own. */
export class Server {
  folder = mkdtempSync(`${tmpdir()}/wharf-web-`);
  /** The folder that it allows. */
  files = `${this.folder}/files`;
  env = { PATH: process.env.PATH, HOME: this.folder, WHARF_HOME: `${this.folder}/home` };

  async start() {
    mkdirSync(this.files);
    this.process = spawn(program, ["serve", "--port", "0", "--allow-path", this.files], {
      env: this.env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    for await (const line of createInterface(this.process.stdout)) {
      this.setUpLink = /http\S+\/password\/\S+/.exec(line)?.[0];
      if (this.setUpLink) break;
    }
    this.url = new URL(this.setUpLink).origin;
    return this;
  }

  async stop() {
    this.process.kill();
    await once(this.process, "exit");
    rmSync(this.folder, { recursive: true });
  }

  command(...words) {
    return execFileSync(program, words, {
      env: this.env,
      cwd: this.files,
      encoding: "utf8",
      maxBuffer: 1 << 26,
    });
  }

  /** As a user would paste it. */
  shell(line) {
    execFileSync("sh", ["-c", `wharf() { "$0" "$@"; }; ${line}`, program], {
      env: this.env,
      cwd: this.files,
    });
  }

  write(name, content) {
    writeFileSync(`${this.files}/${name}`, content);
  }

  /** Returns the ids by path. */
  apply(sections, ...options) {
    this.write("_all.json", JSON.stringify(sections));
    const { items } = JSON.parse(this.command("apply", "_all.json", "--json", ...options));
    return Object.fromEntries(items.map(({ path, id }) => [path, id]));
  }

  /** Makes a user in that group, and gives the page their session. */
  async signIn(page, name = "admin", group = "system-admin") {
    const secret = this.command("user", "add", name, "--group", group).trim().split("/").at(-1);
    await page.request.post(`${this.url}/api/v1/password`, { data: { secret, password } });
    await page.request.post(`${this.url}/api/v1/session`, { data: { name, password } });
  }
}

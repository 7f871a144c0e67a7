import { existsSync } from "node:fs";
import { defineConfig } from "@playwright/test";

// The system's own, where there is one.
const executablePath = process.env.PATH?.split(":")
  .map((folder) => `${folder}/chromium`)
  .find(existsSync);

export default defineConfig({
  testDir: "tests",
  outputDir: "../build/web-tests",
  workers: 1,
  reporter: "list",
  timeout: 600_000,
  expect: { timeout: 30_000 },
  use: {
    actionTimeout: 30_000,
    viewport: { width: 1366, height: 820 },
    timezoneId: "Europe/Berlin",
    reducedMotion: "reduce",
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath,
      args: ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    },
  },
});

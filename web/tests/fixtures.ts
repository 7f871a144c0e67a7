import { execFileSync } from "node:child_process";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { Server } from "./server.ts";

export { expect };

export const markup = "<img src=x onerror=alert(1)>";

/** The rows of the last statement, as an independent client reads them. */
export function sql(statement) {
  return execFileSync(
    "psql",
    ["-XAtqv", "ON_ERROR_STOP=1", process.env.POSTGRES_URL, "-c", statement],
    { encoding: "utf8" },
  )
    .split("\n")
    .slice(0, -1);
}

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it.
  server: async ({}, use) => {
    const server = await new Server().start();
    await use(server);
    await server.stop();
  },
  baseURL: ({ server }, use) => use(server.url),
  /** The statuses of the refusals that a test provokes, which the browser logs. */
  // biome-ignore lint/correctness/noEmptyPattern: as above.
  refusals: ({}, use) => use([]),
  page: async ({ page, server, refusals }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => {
      const isProvoked = refusals.some((status) => message.text().includes(`status of ${status} `));
      if (message.type() === "error" && !isProvoked)
        faults.push(`${message.text()} ${message.location().url}`);
    });
    page.on(
      "request",
      (request) => request.url().includes(server.url) || faults.push(request.url()),
    );
    page.on("dialog", (dialog) =>
      dialog.type() === "beforeunload" ? dialog.accept() : faults.push(dialog.message()),
    );
    await use(page);
    await page.close();
    expect(faults).toEqual([]);
  },
});

async function seriousFindings(page) {
  const { violations } = await new AxeBuilder({ page })
    .options({ preload: false })
    .setLegacyMode()
    .analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`),
  );
}

/**
 * Checks what is on show with axe: light on a laptop, and dark on a phone, which it must fit. Pictures
 * of both go to the folder SCREENSHOTS, if that is set.
 */
export async function audit(page, name) {
  const laptop = page.viewportSize();
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  for (const [colorScheme, size] of [
    ["dark", { width: 390, height: 820 }],
    ["light", laptop],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    await expect(page.locator("html")).toHaveAttribute("data-mantine-color-scheme", colorScheme);
    await expect
      .poll(() => page.evaluate(() => document.documentElement.scrollWidth), name)
      .toBeLessThanOrEqual(size.width);
    await expect.poll(() => seriousFindings(page), `${name}, ${colorScheme}`).toEqual([]);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png` });
  }
}

export function press(scope, name, role = "button") {
  return scope.getByRole(role, { name, exact: true }).click();
}

/** By its label, whatever marks that as required. */
export function field(scope, label) {
  return scope
    .getByLabel(new RegExp(`^${label}( \\*)?$`))
    .and(scope.locator("input, select, [contenteditable]"));
}

export function cell(scope, name) {
  return scope.getByRole("cell", { name, exact: true });
}

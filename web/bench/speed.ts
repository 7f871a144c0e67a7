// How fast the app opens and scrolls, in headless Chromium beside the server. Prints a table.

import { chromium, type Locator, type Page } from "@playwright/test";
import config from "../playwright.config.ts";
import { Server } from "../tests/server.ts";

const runs = 7;

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

function report(what: string, figure: string): void {
  console.log(`| ${what} | ${figure} |`);
}

/** Until a cell or link has that text. It looks in every frame. */
async function shown(page: Page, text: string): Promise<void> {
  await page.waitForFunction(
    (wanted) => [...document.querySelectorAll("td")].some((cell) => cell.textContent === wanted),
    text,
  );
}

async function timed(step: (run: number) => Promise<void>): Promise<string> {
  const times: number[] = [];
  for (let run = 0; run < runs; run += 1) {
    const start = performance.now();
    await step(run);
    times.push(performance.now() - start);
  }
  return `${median(times).toFixed(0)} ms`;
}

/** Three rows or so in each frame. */
async function scrolling(scroller: Locator): Promise<string> {
  const frames = await scroller.evaluate(async (element) => {
    const times: number[] = [];
    for (let frame = 0; frame <= 600; frame += 1) {
      element.scrollTop += 100;
      times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, index) => time - (times[index] ?? time));
  });
  const late = frames.filter((time) => time > 25).length;
  return `${median(frames).toFixed(1)} ms a frame; ${((100 * late) / frames.length).toFixed(1)}% late`;
}

function workbookOf(rows: number): object {
  const sql = `select range as id, 'row ' || range as word, hash(range) % 1000 as n, random() as score,
    date '2020-01-01' + (range % 2000)::int as day, md5(range::text) as note from range(${rows})`;
  return { sheets: { s: { sql, keep: true } } };
}

async function measure(server: Server, page: Page): Promise<void> {
  const sizes = [1000, 10_000_000];
  const ids = server.apply(
    { workbooks: Object.fromEntries(sizes.map((rows) => [`/${rows}`, workbookOf(rows)])) },
    "--run",
  );
  const counts = [10, 5000];
  const paths = counts.flatMap((count) =>
    Array.from({ length: count }, (_, index) => `/of ${count}/item ${index}`),
  );
  server.apply({ folders: Object.fromEntries(paths.map((path) => [path, {}])) });
  await server.signIn(page);

  console.log("\n| The web app | Measured |\n|---|--:|");
  await page.goto(server.url);
  await shown(page, "of 10");
  const bytes = await page.evaluate(() =>
    (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
      .filter(({ name }) => name.endsWith(".js"))
      .reduce((sum, entry) => sum + entry.encodedBodySize, 0),
  );
  report("Compressed script of the first page", `${(bytes / 1000).toFixed(0)} kB`);

  const opening = (path: string, text: string): Promise<string> =>
    timed(async () => {
      await page.goto(server.url + path);
      await shown(page, text);
    });
  for (const rows of sizes)
    report(
      `Opening a sheet of ${rows.toLocaleString("en")} rows`,
      await opening(`/objects/${ids[`/${rows}`]}/results`, "row 0"),
    );
  report("Scrolling it", await scrolling(page.getByRole("region", { name: "Rows" })));
  const box = page.getByLabel("Go to row");
  report(
    "Going to a far row",
    await timed(async (run) => {
      const row = 9_876_543 - run * 1_234_567;
      await box.fill(String(row + 1));
      await box.press("Enter");
      await shown(page, `row ${row}`);
    }),
  );
  for (const count of counts)
    report(
      `Opening a folder of ${count.toLocaleString("en")}`,
      await opening(`/files?path=/of ${count}`, "item 0"),
    );
  await page.getByText("5,000 items").waitFor();
  report("Scrolling it", await scrolling(page.getByRole("region", { name: "Contents" })));
}

const server = await new Server().start();
const browser = await chromium.launch(config.use?.launchOptions);
try {
  await measure(server, await browser.newPage({ viewport: config.use?.viewport }));
} finally {
  await browser.close();
  await server.stop();
}

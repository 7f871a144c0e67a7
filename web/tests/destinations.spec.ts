// What the wizard saves for each kind of destination. The exports themselves have tests of their own.

import { readFileSync } from "node:fs";
import { audit, expect, field, press, test } from "./fixtures.ts";

// It is never contacted: the requests that would check a draft are held back.
const nowhere = "server.invalid";
const sheets = {
  kept: { sql: "select 1 as id, false as gone", keep: true },
  hidden: { sql: "select 2 as n" },
};

const cases = {
  hive: {
    url: `hive2://${nowhere}`,
    typed: { Database: "sales", Table: "orders" },
    chosen: { "Format of a new table": "ORC", "Replacement policy": "Drop it and create it anew" },
    saved: { target: "@hive", table: "sales.orders", "to-format": "orc", mode: "recreate" },
  },
  tableau: {
    url: `tableau://${nowhere}/?site=s`,
    typed: { Project: "Sales/Europe", "Data source": "Orders", Owner: "bo", "Chunk size": "20MiB" },
    chosen: { "Publish option": "Overwrite the data source" },
    saved: {
      target: "@tableau/Sales/Europe/Orders",
      owner: "bo",
      "chunk-size": "20MiB",
      mode: "overwrite",
    },
  },
  powerbi: {
    url: `powerbi://Sales/?tenant=t&api=http://${nowhere}&login=http://${nowhere}`,
    typed: { Dataset: "Shop", Table: "Orders" },
    chosen: { "Retention of a new dataset": "Keep the newest 200,000 rows" },
    saved: { target: "@powerbi/Shop", table: "Orders", retention: "fifo" },
  },
  maprdb: {
    url: `maprdb://${nowhere}`,
    typed: { Table: "apps/orders" },
    chosen: {
      Mode: "Update by key, and add the rest",
      Method: "Bulk: sorted by key",
      "Delete rows marked by": "gone",
    },
    key: "id",
    saved: {
      target: "@maprdb/apps/orders",
      mode: "upsert",
      method: "bulk",
      "delete-flag": "gone",
      key: ["id"],
    },
  },
};

test.beforeEach(({ page, server }) => server.signIn(page));

for (const [name, { url, typed, chosen, key, saved }] of Object.entries(cases)) {
  test(`the details of ${name}`, async ({ page, server }) => {
    server.apply(
      {
        connections: { [name]: { url }, other: { url: "other.db" } },
        workbooks: { "/w": { sheets } },
      },
      "--run",
    );
    await page.route("**/api/v1/{dry-runs,mapping-checks}", () => {});
    await page.goto("/export/new?source=/w/kept");
    await expect(field(page, "Sheet").getByRole("option")).toHaveText(["kept"]);
    await press(page, "Next");
    // The details of another kind of destination must not stay.
    await field(page, "Connection").selectOption("other");
    await press(page, "Next");
    await field(page, "Table").fill("elsewhere");
    await field(page, "Add columns that the table lacks").check();
    await press(page, "Back");
    await field(page, "Connection").selectOption(name);
    await press(page, "Next");
    for (const [label, text] of Object.entries(typed)) await field(page, label).fill(text);
    for (const [label, text] of Object.entries(chosen)) await field(page, label).selectOption(text);
    if (key) {
      await press(page, "Next");
      await expect(page.getByText("Choose the columns that tell rows apart.")).toBeVisible();
      await field(page, "Key columns").press("ArrowDown");
      await press(page.getByRole("listbox"), key, "option");
      await page.keyboard.press("Escape");
    }
    await audit(page, `wizard-${name}`);
    await page.getByRole("button", { name: /Name and notices/ }).click();
    await field(page, "Name").fill("job");
    await field(page, "Run after saving").uncheck();
    await press(page, "Next");
    await press(page, "Save");
    await page.waitForURL(/objects/);
    const { definition } = await (
      await page.request.get(`/api/v1${new URL(page.url()).pathname}`)
    ).json();
    expect(definition).toEqual({ source: "sheet:/w/kept", ...saved });
  });
}

test("the job of an export-only workbook has no schedule, and writes a file", async ({
  page,
  server,
}) => {
  server.apply({ workbooks: { "/w": { sheets, retention: "export-only" } } }, "--run");
  await page.goto("/export/new");
  await press(page, "Next");
  await expect(page.getByText("Choose what to export.")).toBeVisible();
  await field(page, "Workbook, upload or import").click();
  await press(page, "/w", "option");
  await field(page, "Sheet").selectOption("kept");
  await expect(page.getByText("Step 1 of 6")).toBeVisible();
  await expect(page.getByRole("button", { name: /Schedule/ })).toHaveCount(0);
  await press(page, "Next");
  await field(page, "Connection").selectOption(`Server folder ${server.files}`);
  await press(page, "Next");
  await field(page, "File or folder").fill(`${server.files}/out.txt`);
  await field(page, "Format").selectOption("JSON Lines");
  await audit(page, "wizard-files");
  await page.getByRole("button", { name: /Review/ }).click();
  await expect(page.getByText("Give the job a name")).toBeVisible();
  await field(page, "Name").fill("out");
  await press(page, "Next");
  await press(page, "Save and run");
  await expect(page.getByRole("status").getByText("Done")).toBeVisible();
  expect(JSON.parse(readFileSync(`${server.files}/out.txt`, "utf8"))).toEqual({
    id: 1,
    gone: false,
  });
});

import { audit, cell, expect, field, markup, press, sql, test } from "./fixtures.ts";

test.beforeEach(({ page, server }) => server.signIn(page));

test("an incremental sheet takes only what is new", async ({ page, server }) => {
  const dialog = page.getByRole("dialog");
  sql("CREATE TABLE events (id int, word text); INSERT INTO events VALUES (1, 'first')");
  server.apply({ connections: { shop: { url: process.env.POSTGRES_URL } } });
  await page.goto("/files");
  await press(page, "New");
  await press(page, "Workbook", "menuitem");
  await field(dialog, "Name").fill("feed");
  await page.keyboard.press("Enter");
  await press(page, "Add a sheet");
  await press(page, "Warehouse table", "menuitem");
  await field(page, "Connection").selectOption("shop");
  await field(page, "Table").fill("events");
  await expect(cell(page, "first")).toBeVisible();
  await field(page, "Only new rows, by the column").click();
  await press(page, "id", "option");
  await page.getByRole("switch", { name: "Keep this sheet" }).check();
  await audit(page, "workbook-warehouse");
  await press(page, "Save and run");
  await expect(page.getByText("1 row and 2 columns")).toBeVisible();

  sql("UPDATE events SET word = 'changed'; INSERT INTO events VALUES (2, 'second')");
  await press(page, "Run");
  await expect(page.getByText("2 rows and 2 columns")).toBeVisible();
  await expect(cell(page, "first")).toBeVisible();

  await press(page, "Settings", "tab");
  await audit(page, "workbook-settings");
  await press(page, "Reset the increments");
  await expect(dialog).toContainText("deletes the increments of source");
  await press(dialog, "Reset and run");
  await press(page, "Results", "tab");
  await expect(cell(page, "changed")).toBeVisible();
});

test("a job that has lost its place is reset from its page", async ({ page, server }) => {
  server.write("t.csv", "id\n1\n2\n");
  const job = { source: "t.csv", target: process.env.POSTGRES_URL, table: "again", track: "id" };
  const ids = server.apply({ jobs: { "/j": job } }, "--run");
  sql("TRUNCATE again");
  await page.goto(`/objects/${ids["/j"]}`);
  await press(page, "Recover");
  await press(page, "Reset, and export everything", "menuitem");
  await press(page.getByRole("dialog"), "Run");
  await expect(page.getByRole("status").getByText("Done")).toBeVisible();
  expect(sql("SELECT id FROM again ORDER BY id")).toEqual(["1", "2"]);
});

test("a run shows its progress, and can be cancelled", async ({ page, server }) => {
  sql(`CREATE TABLE slow (n int);
    CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(200); RETURN NULL; END';
    CREATE TRIGGER stall AFTER INSERT ON slow EXECUTE FUNCTION stall()`);
  server.write("n.csv", "n\n1\n");
  server.apply({
    jobs: { "/slow": { source: "n.csv", target: process.env.POSTGRES_URL, table: "slow" } },
  });
  await page.goto("/files");
  await page.getByRole("link", { name: "slow" }).click({ button: "right" });
  await audit(page, "context-menu");
  await press(page, "Run", "menuitem");
  await expect(page.getByText(/1 row so far/)).toBeVisible();
  await audit(page, "run-live");
  await press(page, "Cancel the run");
  await press(page, "Stop the run");
  await expect(page.getByRole("status").getByText("Cancelled")).toBeVisible();
  expect(sql("SELECT count(*) FROM slow")).toEqual(["0"]);
});

test("a large sheet is paged, and its download is cut on request", async ({ page, server }) => {
  const sheets = {
    n: { sql: "select 7 * range as n, 'row ' || range as word from range(250000)", keep: true },
  };
  const ids = server.apply({ workbooks: { "/big": { sheets } } }, "--run");
  await page.goto(`/objects/${ids["/big"]}/results`);
  await page.getByRole("region", { name: "Rows" }).press("End");
  await expect(cell(page, "row 99999")).toBeVisible();
  await field(page, "Go to row").fill("212346");
  await page.keyboard.press("Enter");
  await expect(cell(page, "row 212345")).toBeInViewport();
  expect(await page.getByRole("row").count()).toBeLessThan(60);
  await audit(page, "results");
  await press(page, "Download");
  await expect(page.getByRole("button", { name: "Download the first 100,000 rows" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: "Download", exact: true })).toBeFocused();
  await press(page, "Integration links");
  await press(page, "Create a link");
  const link = await page.getByText(/\/feeds\//).textContent();
  expect(await (await fetch(link)).text()).toContain("row 249999");
  await audit(page, "links");
});

test("saving keeps the fields that the page does not show", async ({ page, server }) => {
  server.write("t.csv", "id\n1\n");
  server.write(
    "w.yaml",
    `workbooks: {/w: {memory: 1GiB, sheets: {s: {link: t.csv, track: id, start-at: 9007199254740993}}}}`,
  );
  const { items } = JSON.parse(server.command("apply", "w.yaml", "--json"));
  await page.goto(`/objects/${items[0].id}/settings`);
  await field(page, "Description").fill("Described");
  await press(page, "Save");
  await expect(page.getByText("Workbook · Described")).toBeVisible();
  expect(server.command("dump")).toMatch(/1GiB[\s\S]*9007199254740993/);
});

test("changes are not saved over someone else's", async ({ page, server, refusals }) => {
  const workbook = (n) => ({ workbooks: { "/w": { sheets: { s: { sql: `select ${n} as n` } } } } });
  await page.goto(`/objects/${server.apply(workbook(1))["/w"]}`);
  await field(page, "SQL").fill("select 2 as n");
  server.apply(workbook(3));
  refusals.push(409);
  await press(page, "Save");
  await expect(page.getByText("has been saved since")).toBeVisible();
  expect(server.command("dump")).toContain("select 3");
});

test("files are made, found, moved and deleted by keyboard, and names stay text", async ({
  page,
  server,
  refusals,
}) => {
  const dialog = page.getByRole("dialog");
  const odd = `${markup} 100% #?&`;
  server.write("t.csv", `"${markup}"\n1\n`);
  await page.goto("/files");
  await page.getByRole("button", { name: "New" }).press("Enter");
  await page.getByRole("menuitem", { name: "Folder" }).press("Enter");
  await field(dialog, "Name").fill(odd);
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: odd }).press("Enter");
  await page.reload();
  await expect(page.getByRole("heading", { name: odd })).toBeVisible();

  await press(page, "New");
  await press(page, "Data link", "menuitem");
  await field(dialog, "Name").fill("numbers");
  await field(dialog, "Connection").selectOption(`Server folder ${server.files}`);
  await field(dialog, "File or folder").fill(`${server.files}/t.csv`);
  await audit(page, "new-link");
  await press(dialog, "Create");
  await expect(page.getByRole("columnheader", { name: markup })).toBeVisible();

  await page.goto("/files");
  await field(page, "Search by name").fill("NUMB");
  await page.getByRole("button", { name: "Actions for numbers" }).press("Enter");
  await page.getByRole("menuitem", { name: "Rename or move" }).press("Enter");
  await field(dialog, "Name").fill(odd);
  await field(dialog, "Folder").fill("/");
  refusals.push(409);
  await page.keyboard.press("Enter");
  await expect(field(dialog, "Name")).toHaveAccessibleDescription(/already exists/);
  await page.keyboard.press("Escape");

  await field(page, "Search by name").clear();
  await press(page, `Actions for ${odd}`);
  await press(page, "Delete", "menuitem");
  await expect(dialog).toContainText(`This deletes the folder /${odd}, and everything in it.`);
  await audit(page, "delete");
  await press(dialog, "Delete");
  await expect(page.getByText("Start with a file")).toBeVisible();
});

import { audit, cell, expect, field, press, test } from "./fixtures.ts";
import { password } from "./server.ts";

const sheets = { s: { sql: "select 'visible' as word", keep: true } };

test("a user gets what an admin grants, and nothing else", async ({ page, server, refusals }) => {
  const dialog = page.getByRole("dialog");
  const ids = server.apply(
    { workbooks: { "/sales/eu/w": { sheets }, "/secret/w": { sheets } } },
    "--run",
  );
  await server.signIn(page);
  await page.goto("/admin/roles");
  await press(page, "Add a role");
  await field(dialog, "Name").fill("reader");
  await press(dialog, "Add a right");
  await field(dialog, "On").fill("/sales/eu");
  await field(dialog, "Name").click();
  await audit(page, "role");
  await press(dialog, "Save");
  await expect(cell(page, "view in /sales/eu")).toBeVisible();
  await audit(page, "roles");
  await press(page, "Groups", "tab");
  await press(page, "Add a group");
  await field(dialog, "Name").fill("readers");
  await field(dialog, "reader").check();
  await press(dialog, "Save");
  await press(page, "Users", "tab");
  await press(page, "Add a user");
  await field(dialog, "Name").fill("bo");
  await field(dialog, "system-user").uncheck();
  await field(dialog, "readers").check();
  await press(dialog, "Save");
  const link = await dialog.getByText(/\/password\//).textContent();
  await press(dialog, "Done");
  await audit(page, "users");

  await page.goto(link);
  await expect(field(page, "Name")).toHaveValue("bo");
  await field(page, "Password").fill(password);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("link", { name: "/sales/eu" })).toBeVisible();
  await expect(page.getByRole("button", { name: "New" })).toHaveCount(0);
  await expect(page.getByRole("link", { name: /Administration|secret/ })).toHaveCount(0);
  await audit(page, "no-rights");
  await press(page, "/sales/eu", "link");
  await press(page, "w", "link");
  await press(page, "Results", "tab");
  await expect(cell(page, "visible")).toBeVisible();
  await expect(page.getByRole("button", { name: /^(Run|Download)$/ })).toHaveCount(0);
  refusals.push(404);
  for (const path of [`/objects/${ids["/secret/w"]}`, "/runs/2", "/admin/users"]) {
    await page.goto(path);
    await expect(page.getByText("There is nothing here")).toBeVisible();
  }
  await page.goto(link);
  await expect(page.getByText("This link has ended")).toBeVisible();
});

test("a session that ends leads to sign-in, and back to the page", async ({
  page,
  server,
  refusals,
}) => {
  await server.signIn(page);
  await page.goto("/files");
  await expect(page.getByText("Start with a file")).toBeVisible();
  await page.context().clearCookies();
  refusals.push(401);
  await press(page, "Runs", "link");
  await field(page, "Name").fill("admin");
  await field(page, "Password").fill(password);
  await page.keyboard.press("Enter");
  await expect(page.getByText("Nothing has run yet")).toBeVisible();
});

test("an admin sets up tokens, mail, clusters and connections", async ({
  page,
  server,
  refusals,
}) => {
  const dialog = page.getByRole("dialog");
  await server.signIn(page);
  await page.goto("/tokens");
  await press(page, "Add a token");
  await field(dialog, "What it is for").fill("backup");
  await page.keyboard.press("Enter");
  const headers = { Authorization: `Bearer ${await dialog.locator("pre").textContent()}` };
  const status = async () => (await fetch(`${server.url}/api/v1/session`, { headers })).status;
  expect(await status()).toBe(200);
  await audit(page, "token");
  await press(dialog, "Done");
  await page.getByRole("button", { name: /Remove backup/ }).click();
  await press(dialog, "Remove");
  await expect.poll(status).toBe(401);

  await page.goto("/admin/mail");
  await field(page, "Server").fill(process.env.SMTP_URL);
  refusals.push(422);
  await press(page, "Save");
  await expect(field(page, "Sender")).toHaveAccessibleDescription(/must be a mail address/);
  await field(page, "Sender").fill("wharf@example.com");
  await press(page, "Save");
  await field(page, "Send a test to").fill("ann@example.com");
  await press(page, "Send");
  await expect(page.getByText("The server has taken the mail.")).toBeVisible();
  expect((await (await fetch(`${process.env.MAILBOX_URL}/messages`)).json()).total).toBe(1);
  await audit(page, "mail");

  await press(page, "Clusters", "tab");
  await press(page, "Add a cluster");
  await field(dialog, "Name").fill("big");
  await field(dialog, "Spark master").fill("spark://big.invalid:7077");
  await page.keyboard.press("Enter");
  await expect(cell(page, "spark://big.invalid:7077")).toBeVisible();
  await audit(page, "clusters");

  const ids = server.apply({
    connections: { shop: { url: "mysql://db.invalid/shop", user: "app", password: "s3cret" } },
  });
  await page.goto(`/objects/${ids["/connections/shop"]}`);
  await audit(page, "connection");
  await press(page, "Edit");
  await expect(field(dialog, "Password")).toHaveValue("***");
  await field(dialog, "Location").fill("mysql://other.invalid/shop");
  await press(dialog, "Save");
  await expect(dialog.getByText("type the password again")).toBeVisible();
});

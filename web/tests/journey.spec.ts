// From the first start to rows in PostgreSQL, without a terminal.

import { readFileSync } from "node:fs";
import { audit, cell, expect, field, markup, press, sql, test } from "./fixtures.ts";
import { password } from "./server.ts";

const orders = `id,customer,quantity,total,placed
1,${markup},2,12.50,2025-03-01
2,Zoë,many,7.25,2025-03-02
9007199254740993,=1+1,5,1234567890123456789.01,2025-03-03
4,,1,3.00,2025-02-01
`;

async function drop(page, name, content) {
  const dataTransfer = await page.evaluateHandle(
    ([fileName, text]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], fileName));
      return transfer;
    },
    [name, content],
  );
  await page.getByText(/Start with a file|^\d+ items?$/).dispatchEvent("drop", { dataTransfer });
}

test("an analyst uploads a file, shapes it, downloads it and exports it", async ({
  page,
  server,
  refusals,
}) => {
  const dialog = page.getByRole("dialog");

  await test.step("first start", async () => {
    await page.goto("/");
    await expect(page.getByText("This server has no admin yet")).toBeVisible();
    await page.goto(server.setUpLink);
    await field(page, "Name").fill("ann");
    await field(page, "Password").fill("short");
    refusals.push(422);
    await page.keyboard.press("Enter");
    await expect(page.getByText("A password needs at least 8 characters.")).toBeVisible();
    await audit(page, "set-up");
    await field(page, "Password").fill(password);
    await page.keyboard.press("Enter");
    await expect(page.getByText("Start with a file")).toBeVisible();
    await audit(page, "files-empty");
  });

  await test.step("upload", async () => {
    await drop(page, "orders.csv", "id\n1\n");
    await expect(page.getByRole("link", { name: "orders.csv" })).toBeVisible();
    await drop(page, "orders.csv", orders);
    await expect(dialog).toContainText("This replaces the rows of /orders.csv");
    await press(dialog, "Replace");
    await press(page, "orders.csv", "link");
    for (const text of [markup, "9007199254740993", "1234567890123456789.01"])
      await expect(cell(page, text)).toBeVisible();
    await expect(page.getByRole("columnheader", { name: "customer" })).toContainText("25% empty");
    await audit(page, "upload");
    await press(page, "Settings", "tab");
    await press(page, "Options for files");
    await audit(page, "upload-settings");
  });

  await test.step("workbook", async () => {
    await press(page, "Use in a workbook");
    await field(dialog, "Name").fill("daily");
    await page.keyboard.press("Enter");
    await expect(cell(page, "Zoë")).toBeVisible();
    await press(page, "Add a sheet");
    await press(page, "SQL", "menuitem");
    await field(page, "SQL").fill("select nothing from orders");
    await page.keyboard.press("Control+Enter");
    await expect(page.locator(".mantine-InputWrapper-error")).toContainText("nothing");
    await field(page, "SQL").fill(
      "select id, customer, quantity, total, placed, 'web' as channel from orders order by id",
    );
    await press(page, "Preview");
    await expect(cell(page, "web")).toHaveCount(4);
    await press(page, "Rename");
    await field(dialog, "Name").fill("shaped");
    await page.keyboard.press("Enter");
    await page.reload();
    await expect(cell(page, "web")).toHaveCount(4);
    await audit(page, "workbook");
    await press(page, "Save and run");
    await expect(page.getByText("4 rows and 6 columns")).toBeVisible();
  });

  await test.step("download", async () => {
    await press(page, "Download");
    await field(dialog, "Separator and decimals").selectOption("Semicolons, and 1,5");
    await field(dialog, "Date pattern").fill("dd.MM.yyyy");
    await audit(page, "download");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      press(dialog, "Download 4 rows"),
    ]);
    expect(download.suggestedFilename()).toBe("shaped.csv");
    expect(readFileSync(await download.path(), "utf8")).toMatch(
      /;'=1\+1;5;"?1234567890123456789,01"?;03.03.2025;web/,
    );
  });

  await test.step("wizard", async () => {
    const database = new URL(process.env.POSTGRES_URL);
    await press(page, "Export", "link");
    await expect(cell(page, "Zoë")).toBeVisible();
    await audit(page, "wizard-source");
    await press(page, "Next");
    await press(page, "Next");
    await expect(page.getByText("Choose where the rows go.")).toBeVisible();
    await press(page, "New connection");
    const answers = {
      Name: "shop",
      Host: database.hostname,
      Port: database.port,
      Database: database.pathname.slice(1),
      User: database.username,
    };
    for (const [label, text] of Object.entries(answers)) await field(dialog, label).fill(text);
    await audit(page, "new-connection");
    await press(dialog, "Save");
    await press(page, "Test the connection");
    await expect(page.getByText("The connection works.")).toBeVisible();
    await press(page, "Next");

    await field(page, "Table").fill("orders");
    await field(page, "Mode").selectOption("Replace the rows");
    await audit(page, "wizard-details");
    await press(page, "Next");

    await expect(page.getByText("All of these values fit the target.")).toBeVisible();
    await field(page, "Include channel").uncheck();
    await field(page, "Name for customer").fill("buyer");
    await field(page, "Type of quantity").selectOption("Whole number");
    await field(page, "If a row is invalid").selectOption("Leave the row out");
    await expect(page.locator("td.invalid")).toHaveText(["many"]);
    await field(page, "Accept empty customer").uncheck();
    await expect(page.locator("td.invalid")).toHaveText(["many", "null"]);
    await audit(page, "wizard-mapping");
    await press(page, "Next");

    await field(page, "From").fill("2025-03-01");
    await page.keyboard.press("Escape");
    await audit(page, "wizard-range");
    await press(page, "Next");

    await page.getByRole("radio", { name: "On a schedule" }).check();
    await field(page, "How often").selectOption("Every Monday");
    await expect(page.getByText(/^Monday.* at 06:00$/)).toHaveCount(5);
    await audit(page, "wizard-schedule");
    await page.goBack();
    await expect(field(page, "From")).toHaveValue("2025-03-01");
    await page.goForward();
    await press(page, "Next");

    await field(page, "Name").fill("to shop");
    await field(page, "Tags").fill("nightly");
    await page.keyboard.press("Enter");
    await audit(page, "wizard-name");
    await press(page, "Next");

    await expect(page.getByText(/It would create table "orders"/)).toBeVisible();
    await audit(page, "wizard-review");
    expect(sql("SELECT to_regclass('orders')")).toEqual([""]);
  });

  await test.step("run", async () => {
    const command = await page.getByText(/^wharf export/).textContent();
    await press(page, "Save and run");
    await expect(dialog).toContainText("Each run replaces all the rows of orders in shop");
    await press(dialog, "Save and run");
    await expect(page.getByRole("status").getByText("Done")).toBeVisible();
    const expected = [
      `1|${markup}|2|12.50|2025-03-01`,
      "9007199254740993|=1+1|5|1234567890123456789.01|2025-03-03",
    ];
    const select = "SELECT id, buyer, quantity, total, placed FROM orders ORDER BY id";
    expect(sql(select)).toEqual(expected);
    await expect(
      page
        .getByRole("region", { name: "Invalid rows" })
        .getByRole("row", { name: "quantity many" }),
    ).toBeVisible();
    await audit(page, "run");

    sql("DELETE FROM orders");
    server.shell(command);
    expect(sql(select)).toEqual(expected);
    await press(page, "Run again");
    await press(dialog, "Run");
    await expect(dialog).toBeHidden();
    await press(page, "/to shop", "link");
    await expect(page.getByRole("heading", { name: "Duration" })).toBeVisible();
    await audit(page, "job");
  });

  await test.step("the saved job reopens as it was", async () => {
    const before = server.command("dump");
    await press(page, "Edit", "link");
    await expect(cell(page, "Zoë")).toBeVisible();
    await page.getByRole("button", { name: /Mapping/ }).click();
    await expect(field(page, "Name for customer")).toHaveValue("buyer");
    await expect(field(page, "Include channel")).not.toBeChecked();
    await page.getByRole("button", { name: /Review/ }).click();
    await press(page, "Save");
    await press(dialog, "Save");
    await expect(page.getByRole("heading", { name: "to shop", exact: true })).toBeVisible();
    expect(server.command("dump")).toBe(before);
  });

  await test.step("history", async () => {
    await press(page, "Runs", "link");
    await audit(page, "runs");
    await field(page, "Tag").fill("nightly");
    await expect(page.getByRole("row")).toHaveCount(3);
    await field(page, "Status").selectOption("Failed");
    await expect(page.getByText("No run matches")).toBeVisible();
  });

  await test.step("signing out and in", async () => {
    await press(page, "ann");
    await press(page, "Sign out", "menuitem");
    await field(page, "Name").fill("ann");
    await field(page, "Password").fill("wrong");
    refusals.push(401);
    await page.keyboard.press("Enter");
    await expect(page.getByText("The name or the password is wrong.")).toBeVisible();
    await audit(page, "sign-in");
    await field(page, "Password").fill(password);
    await page.keyboard.press("Enter");
    await expect(page.getByRole("link", { name: "daily" })).toBeVisible();
    await audit(page, "files");
  });
});

import { fieldsOf } from "../api/fields";
import type { Fields } from "../api/types";

const origins = ["sql", "link", "upload", "import", "connection", "sheet"] as const;
export type Origin = (typeof origins)[number];

export const originLabels: Record<Origin, string> = {
  sql: "SQL",
  upload: "Upload",
  link: "Data link",
  import: "Import job",
  connection: "Warehouse table",
  sheet: "Sheet of another workbook",
};

/** The field that says where its rows come from. */
export function originOf(sheet: Fields): Origin {
  return origins.find((origin) => origin in sheet) ?? "sql";
}

export function sheetsOf(workbook: Fields): [name: string, sheet: Fields][] {
  const sheets = fieldsOf(workbook, "sheets");
  return Object.keys(sheets).map((name) => [name, fieldsOf(sheets, name)]);
}

/** A name that SQL takes without quotes, and that is not `taken`. */
export function sheetNameFor(text: string, taken: string[] = []): string {
  const plain = text
    .replace(/\.\w+$/, "")
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N}]+/gu, "_")
    .replace(/^(?=\d)|^$/, "sheet_");
  let name = plain;
  for (let number = 2; taken.some((other) => other.toLowerCase() === name); number += 1)
    name = `${plain}_${number}`;
  return name;
}

export function sqlName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

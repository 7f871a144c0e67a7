import { fieldsOf, textOf } from "../api/fields";
import type { Fields } from "../api/types";

/** They concern the saved job, not the export. */
const notOptions = [
  "source",
  "target",
  "description",
  "tags",
  "schedule",
  "notify",
  "properties",
  "log-level",
];
/** An item of one of these is a column's name, whatever it holds. */
const listsOfNames = ["columns", "required", "key", "partition-by"];

function shellWord(text: string): string {
  return /^[\w%+,./:=@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function columnName(name: string): string {
  return /^\w+$/.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
}

function valuesOf(job: Fields, name: string): string[] {
  const value = job[name];
  if (Array.isArray(value)) {
    const texts = value.map(String);
    return listsOfNames.includes(name) && texts.length > 0
      ? [texts.map(columnName).join(",")]
      : texts;
  }
  if (typeof value !== "object" || value === null) return [String(value)];
  return Object.entries(fieldsOf(job, name)).map(
    ([column, text]) =>
      `${columnName(column)}=${name === "rename" ? columnName(String(text)) : text}`,
  );
}

/** The same export, for a shell on the server's machine. */
export function commandOf(job: Fields): string {
  const options = Object.keys(job)
    .filter((name) => !notOptions.includes(name) && job[name] !== false)
    .flatMap((name) =>
      job[name] === true
        ? `--${name}`
        : valuesOf(job, name).map((value) => `--${name} ${shellWord(value)}`),
    );
  return [
    `wharf export ${shellWord(textOf(job, "source"))} ${shellWord(textOf(job, "target"))}`,
    ...options,
  ].join(" \\\n  ");
}

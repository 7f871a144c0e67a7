// What the fields of an export job mean to a person.

import { fieldsOf, flagOf, listOf, mapOf, textOf } from "../api/fields";
import type { Fields } from "../api/types";
import { type Destination, splitPlace } from "../connections/systems";

export const modeLabels = {
  append: "Add the rows",
  overwrite: "Replace the rows",
  recreate: "Drop it and create it anew",
  upsert: "Update by key, and add the rest",
  update: "Only update by key",
};
export type Mode = keyof typeof modeLabels;

export function modeOf(job: Fields): Mode {
  return (textOf(job, "mode") || (flagOf(job, "changes") ? "upsert" : "append")) as Mode;
}

export function modeLabel(job: Fields): string {
  return modeLabels[modeOf(job)];
}

export function matchesByKey(job: Fields): boolean {
  return modeOf(job) === "upsert" || modeOf(job) === "update";
}

export function targetName(job: Fields): string {
  const { connection, rest } = splitPlace(textOf(job, "target"));
  return [textOf(job, "table"), rest, connection].filter(Boolean).join(" in ");
}

/** What a run replaces or deletes, if anything. */
export function lossOf(job: Fields): string | undefined {
  const target = targetName(job);
  const isLimited = ["since", "until", "replace-where", "partition", "partition-by"].some(
    (name) => name in job,
  );
  const scope = isLimited ? " that are within the job's time range, partitions or condition" : "";
  if (modeOf(job) === "recreate")
    return `Each run drops ${target}, with all its rows, and creates it anew.`;
  if (modeOf(job) === "overwrite") return `Each run replaces all the rows of ${target}${scope}.`;
  if (flagOf(job, "delete-missing"))
    return `Each run deletes the rows of ${target}${scope} whose key the source lacks.`;
  if ("delete-flag" in job)
    return `Each run deletes the rows of ${target} that ${textOf(job, "delete-flag")} marks.`;
  return undefined;
}

/** The fields that only some destinations take. */
const ownFields: Record<Destination, string[]> = {
  database: [
    "table",
    "key",
    "delete-flag",
    "delete-missing",
    "add-columns",
    "no-create",
    "cluster",
  ],
  hive: [
    "table",
    "key",
    "to-format",
    "partition-by",
    "location",
    "type-profile",
    "add-columns",
    "no-create",
    "cluster",
  ],
  tableau: ["table", "key", "delete-flag", "to-format", "owner", "chunk-size", "no-create"],
  powerbi: ["table", "retention", "no-create"],
  maprdb: ["key", "delete-flag", "delete-missing", "method", "no-create", "cluster"],
  files: [
    "table",
    "key",
    "to-format",
    "to-delimiter",
    "compression",
    "partition-by",
    "date-pattern",
    "cluster",
  ],
};

/** The changes that clear the details of one destination, for a move to another kind. */
export function withoutDetails(from: Destination): Fields {
  return Object.fromEntries([...ownFields[from], "mode"].map((name) => [name, undefined]));
}

/**
 * As it is saved. The form keeps what a choice has made idle, such as `delete-flag` after a
 * change of mode, so that going back loses nothing.
 */
export function effective(job: Fields, isExportOnly: boolean): Fields {
  const idle = [
    ...(matchesByKey(job) ? [] : ["delete-flag"]),
    ...(modeOf(job) === "upsert" ? [] : ["delete-missing"]),
    ...("since" in job || "until" in job ? [] : ["time-column"]),
    ...(["", "abort"].includes(textOf(job, "on-invalid")) && job["on-invalid"] !== null
      ? ["max-rejects"]
      : []),
    ...(isExportOnly ? ["schedule"] : []),
  ];
  const result = Object.fromEntries(Object.entries(job).filter(([name]) => !idle.includes(name)));
  const included = listOf(job, "columns");
  if (included.length === 0) return result;
  const renames = mapOf(job, "rename");
  const isIncluded = (name: string): boolean =>
    included.includes(name) ||
    included.some((column) => renames.get(column) === name || renames.get(name) === column);
  for (const name of ["rename", "type"].filter(
    (field) => Object.keys(fieldsOf(job, field)).length > 0,
  ))
    result[name] = Object.fromEntries(
      [...mapOf(job, name)].filter(([column]) => isIncluded(column)),
    );
  if (Array.isArray(job.required)) result.required = listOf(job, "required").filter(isIncluded);
  return result;
}

/** The path of the stored sheet that it reads, or else its source as it is written. */
export function sourceName(job: Fields): string {
  return textOf(job, "source").replace(/^sheet:/, "");
}

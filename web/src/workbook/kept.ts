import { flagOf, textOf } from "../api/fields";
import { folderOf, nameOf, useObject, useObjectsOf } from "../api/objects";
import type { Item, Kind } from "../api/types";
import { sheetsOf } from "./sheets";

export function keptSheets(workbook: Item | undefined): string[] {
  return sheetsOf(workbook?.definition ?? {}).flatMap(([name, sheet]) =>
    flagOf(sheet, "keep") ? name : [],
  );
}

export type Chosen = {
  /** All that can be chosen. */
  offered: Item[] | undefined;
  /** With its definition. */
  item: Item | undefined;
  sheet: string | undefined;
  isExportOnly: boolean;
};

/** What the path of a sheet, or of a whole object of these `kinds`, leads to. */
export function useChosen(path: string, ...kinds: Kind[]): Chosen {
  const offered = useObjectsOf(...kinds).data;
  const whole = offered?.find((item) => item.path === path);
  const holder =
    whole ?? offered?.find((item) => item.kind === "workbook" && item.path === folderOf(path));
  const item = useObject(holder?.id).data;
  const isExportOnly = textOf(item?.definition ?? {}, "retention") === "export-only";
  return { offered, item, sheet: holder && !whole ? nameOf(path) : undefined, isExportOnly };
}

import { cellText } from "../api/rows";
import type { Column, Rows } from "../api/types";

const bars = 16;

export type Profile = {
  /** Counts by range for numbers and dates, else of the most frequent values. */
  bars: number[];
  distinct: number;
  empty: number;
  /** The least and the greatest value, for numbers and dates. */
  range?: [string, string];
};

export function isNumeric(column: Column): boolean {
  return ["INTEGER", "FLOAT", "BIG_INTEGER", "BIG_DECIMAL"].includes(column.type);
}

export function profileOf(column: Column, rows: Rows["first_rows"]): Profile {
  const texts = rows.flatMap((row) => cellText(row[column.name]) || []);
  const groups = Map.groupBy(texts, (text) => text);
  const counts = { distinct: groups.size, empty: rows.length - texts.length };
  const measure = isNumeric(column)
    ? Number
    : column.type === "DATE"
      ? Date.parse
      : () => Number.NaN;
  const points = texts
    .map((text) => ({ text, at: measure(text) }))
    .filter(({ at }) => Number.isFinite(at))
    .sort((a, b) => a.at - b.at);
  const [least, greatest] = [points[0], points.at(-1)];
  if (!least || !greatest) {
    const frequent = [...groups.values()].map((group) => group.length).sort((a, b) => b - a);
    return { ...counts, bars: Array.from({ length: bars }, (_, index) => frequent[index] ?? 0) };
  }
  const barOf = (at: number): number =>
    Math.min(bars - 1, Math.floor(((at - least.at) / (greatest.at - least.at || 1)) * bars));
  const byBar = Map.groupBy(points, ({ at }) => barOf(at));
  return {
    ...counts,
    range: [least.text, greatest.text],
    bars: Array.from({ length: bars }, (_, index) => byBar.get(index)?.length ?? 0),
  };
}

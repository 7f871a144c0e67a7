import { api, bodyOf } from "./client";
import type { Fields, Rows } from "./types";

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

/** Numbers keep their digits, which a double would not. */
export function parseExactly(text: string): unknown {
  return JSON.parse(text, (_key: string, value: unknown, context?: { source?: string }) =>
    typeof value === "number" ? JSON.rawJSON(context?.source ?? String(value)) : value,
  );
}

/** A value that `parseExactly` gave, as a cell shows it. */
export function cellText(value: unknown): string | null {
  if (value === null || value === undefined) return null;
  return typeof value === "string" ? value : JSON.stringify(value);
}

async function rowsOf(call: Promise<{ data?: string }>): Promise<Rows> {
  const rows = parseExactly(await bodyOf(call)) as Rows;
  return { ...rows, rows: Number(cellText(rows.rows)) };
}

/** A kept sheet, or with no `sheet` an upload or an import. */
export type SheetId = { id: number; sheet?: string };

export function storedRows(
  { id, sheet }: SheetId,
  offset: number,
  limit: number,
  signal: AbortSignal,
): Promise<Rows> {
  const params = { path: { id }, query: { sheet, offset, limit } };
  return rowsOf(api.GET("/api/v1/objects/{id}/rows", { params, signal, parseAs: "text" }));
}

export function previewSaved({ id, sheet }: SheetId, signal: AbortSignal): Promise<Rows> {
  const params = { path: { id }, query: { sheet } };
  return rowsOf(api.GET("/api/v1/objects/{id}/preview", { params, signal, parseAs: "text" }));
}

export function previewDraft(
  path: string,
  definition: Fields,
  sheet: string,
  signal: AbortSignal,
): Promise<Rows> {
  return rowsOf(
    api.POST("/api/v1/previews", { body: { path, definition, sheet }, signal, parseAs: "text" }),
  );
}

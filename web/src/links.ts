import type { Item } from "./api/types";

export function withQuery(
  path: string,
  query: Record<string, string | number | undefined>,
): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return given.length === 0
    ? path
    : `${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

export function folderLink(path: string): string {
  return withQuery("/files", { path: path === "/" ? undefined : path });
}

export function linkTo(item: Item): string {
  return item.kind === "folder" ? folderLink(item.path) : `/objects/${item.id}`;
}

/** The wizard, with its source chosen. */
export function exportLink(item: Item, sheet?: string): string {
  return withQuery("/export/new", { source: sheet ? `${item.path}/${sheet}` : item.path });
}

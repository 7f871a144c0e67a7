import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { api, bodyOf, withId } from "./client";
import type { Fields, Item, Kind, Run, RunOptions, Status } from "./types";

export type Filter = { folder?: string; under?: string; kind?: Kind; search?: string };

export function isActive(status: Status | string | null): boolean {
  return status === "queued" || status === "running";
}

export async function listPage(
  filter: Filter,
  after?: string,
): Promise<{ items: Item[]; next?: string }> {
  return bodyOf(
    api.GET("/api/v1/objects", { params: { query: { ...filter, after, limit: 1000 } } }),
  );
}

/** All that the user may view of these kinds, by path. */
export function useObjectsOf(...kinds: Kind[]): UseQueryResult<Item[]> {
  return useQuery({
    queryKey: ["kinds", kinds],
    queryFn: async () => {
      const items: Item[] = [];
      for (const kind of kinds) {
        let after: string | undefined;
        do {
          const page = await listPage({ kind }, after);
          items.push(...page.items);
          after = page.next;
        } while (after !== undefined);
      }
      return items.sort((a, b) => a.path.localeCompare(b.path));
    },
  });
}

/** A number that a double would bend becomes its text, which a definition takes just as well. */
async function itemOf(call: Promise<{ data?: string }>): Promise<Item> {
  return JSON.parse(
    await bodyOf(call),
    (_key: string, value: unknown, context?: { source?: string }) =>
      typeof value === "number" && String(value) !== context?.source
        ? (context?.source ?? value)
        : value,
  );
}

/** With its definition. It is followed while it runs. */
export function useObject(id: number | undefined): UseQueryResult<Item> {
  return useQuery({
    queryKey: ["object", id],
    enabled: id !== undefined,
    queryFn: () => itemOf(api.GET("/api/v1/objects/{id}", { ...withId(id ?? 0), parseAs: "text" })),
    refetchInterval: ({ state }) => (isActive(state.data?.last_status ?? null) ? 500 : 10_000),
  });
}

export async function findAt(path: string): Promise<Item | undefined> {
  const { items } = await bodyOf(
    api.GET("/api/v1/objects", { params: { query: { under: path, limit: 1 } } }),
  );
  return items.find((item) => item.path === path);
}

export function create(
  kind: Kind,
  path: string,
  definition: Fields = {},
  run = false,
): Promise<Item> {
  return bodyOf(api.POST("/api/v1/objects", { body: { kind, path, definition, run } }));
}

/** Refused if someone has saved it since that `version`. */
export function update(
  { id, version }: Pick<Item, "id" | "version">,
  definition: Fields,
  run = false,
): Promise<Item> {
  return itemOf(
    api.PUT("/api/v1/objects/{id}", {
      parseAs: "text",
      ...withId(id),
      body: { definition, version, run },
    }),
  );
}

export function move(id: number, path: string): Promise<Item> {
  return bodyOf(api.POST("/api/v1/objects/{id}/move", { ...withId(id), body: { path } }));
}

export function startRun(id: number, body: RunOptions = {}): Promise<Run> {
  return bodyOf(api.POST("/api/v1/objects/{id}/runs", { ...withId(id), body }));
}

export function joinPath(folder: string, name: string): string {
  return `/${[...folder.split("/"), name].filter((part) => part !== "").join("/")}`;
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 1));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { costly } from "../api/cache";
import { api, bodyOf, withId } from "../api/client";
import { type SheetId, storedRows } from "../api/rows";
import type { Item } from "../api/types";

export const blockRows = 1000;

/** A sheet as a run has left it. */
export type Stored = SheetId & { run: number; isIncremental?: boolean };

/** What the runs of `item` have stored. */
export function resultsQuery(item: Item | undefined) {
  const id = item?.id ?? 0;
  return queryOptions({
    queryKey: ["results", id, item?.last_run, item?.last_status],
    enabled: item !== undefined,
    queryFn: async () => ({
      id,
      ...(await bodyOf(api.GET("/api/v1/objects/{id}/results", withId(id)))),
    }),
  });
}

/** Null while no run has stored it. */
export function useStored(
  item: Item | undefined,
  sheet: string | undefined,
): UseQueryResult<Stored | null> {
  const id = item?.id ?? 0;
  return useQuery({
    ...resultsQuery(item),
    placeholderData: (earlier) => (earlier?.id === id ? earlier : undefined),
    select: ({ results: [latest], incremental_sheets }) => {
      const isIt = ({ name }: { name: string }): boolean => name === (sheet ?? "");
      const isIncremental = incremental_sheets.some(isIt);
      return isIncremental || latest?.sheets.some(isIt)
        ? { id, sheet, run: latest?.run ?? 0, isIncremental }
        : null;
    },
  });
}

/** The rows from `block` times `blockRows` on. */
export function blockQuery(stored: Stored, block: number) {
  return queryOptions({
    ...costly,
    queryKey: ["rows", stored, block],
    queryFn: ({ signal }) => storedRows(stored, block * blockRows, blockRows, signal),
  });
}

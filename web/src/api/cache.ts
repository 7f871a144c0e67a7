import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { ApiError } from "./client";

/** A session that has ended leads back to the sign-in page. */
function noticeSignOut(error: Error): void {
  if (error instanceof ApiError && error.status === 401)
    void cache.invalidateQueries({ queryKey: ["session"] });
}

/** Reads anew all that is on show, but for what cannot change or takes a process to make. */
export function refresh(): Promise<void> {
  return cache.invalidateQueries({ predicate: (query) => query.meta?.isCostly !== true });
}

export const cache: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut, onSuccess: () => void refresh() }),
  defaultOptions: {
    queries: { retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

/** For a query that is made only when its key changes, or when the user asks. */
export const costly = {
  meta: { isCostly: true },
  staleTime: Number.POSITIVE_INFINITY,
  gcTime: 10_000,
};

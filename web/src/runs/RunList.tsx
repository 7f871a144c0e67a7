import { Anchor, Button, Group, Stack } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api, bodyOf } from "../api/client";
import { isActive } from "../api/objects";
import type { Run, Status } from "../api/types";
import { count, duration, time } from "../ui/format";
import { KindIcon, StatusBadge } from "../ui/kinds";
import { type ListColumn, Listing } from "../ui/Listing";
import { Loaded } from "../ui/Loaded";

export function secondsOf(run: Run): number | null {
  return run.started_at && run.ended_at
    ? (Date.parse(run.ended_at) - Date.parse(run.started_at)) / 1000
    : null;
}

export function causeOf(run: Run): string {
  return { manual: run.user ?? "A command", schedule: "Its schedule", trigger: "Its source" }[
    run.cause
  ];
}

const objectColumn: ListColumn<Run> = {
  title: "Of",
  cell: (run) => (
    <Group gap="xs" wrap="nowrap">
      <KindIcon kind={run.kind} />
      <Anchor
        component={Link}
        href={`/objects/${run.object}`}
        size="sm"
        c="inherit"
        className="wraps"
      >
        {run.path}
      </Anchor>
    </Group>
  ),
};

const outcomeColumns: ListColumn<Run>[] = [
  { title: "Status", cell: (run) => <StatusBadge status={run.status} /> },
  { title: "Started", isWide: true, cell: (run) => time(run.started_at) },
  { title: "By", isWide: true, cell: causeOf },
  {
    title: "Duration",
    isNumber: true,
    isWide: true,
    cell: (run) => secondsOf(run) !== null && duration(secondsOf(run) ?? 0),
  },
  { title: "Rows", isNumber: true, cell: (run) => run.status === "done" && count(run.rows ?? 0) },
  {
    title: "Rejected",
    isNumber: true,
    isWide: true,
    cell: (run) => run.status === "done" && count(run.rejected ?? 0),
  },
];

type Props = {
  filter: { object?: number; status?: Status; search?: string; tag?: string };
  empty: ReactNode;
  /** Goes above the table. */
  summary?: (runs: Run[]) => ReactNode;
};

/** Latest first. */
export function RunList({ filter, empty, summary }: Props): ReactNode {
  const pages = useInfiniteQuery({
    queryKey: ["runs", filter],
    queryFn: ({ pageParam }) =>
      bodyOf(api.GET("/api/v1/runs", { params: { query: { ...filter, after: pageParam } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next?.toString(),
    refetchInterval: ({ state }) =>
      state.data?.pages[0]?.items.some(({ status }) => isActive(status)) ? 700 : 5000,
  });
  const columns: ListColumn<Run>[] = [
    {
      title: "Run",
      cell: (run) => (
        <Anchor component={Link} href={`/runs/${run.id}`} size="sm" fw={500}>
          #{run.id}
        </Anchor>
      ),
    },
    ...(filter.object ? [] : [objectColumn]),
    ...outcomeColumns,
  ];
  return (
    <Loaded query={pages}>
      {(data) => {
        const runs = data.pages.flatMap(({ items }) => items);
        if (runs.length === 0) return empty;
        return (
          <Stack>
            {summary?.(runs)}
            <Listing label="Runs" rows={runs} keyOf={({ id }) => id} columns={columns} />
            {pages.hasNextPage && (
              <Button
                variant="default"
                mx="auto"
                loading={pages.isFetchingNextPage}
                onClick={() => pages.fetchNextPage()}
              >
                Show earlier runs
              </Button>
            )}
          </Stack>
        );
      }}
    </Loaded>
  );
}

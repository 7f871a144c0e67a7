import { Alert, Anchor } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { CircleAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { api, bodyOf, withId } from "../api/client";
import { textOf } from "../api/fields";
import { folderOf, isActive } from "../api/objects";
import type { Item } from "../api/types";
import { ItemMenu, useItemActions } from "../files/actions";
import { folderLink } from "../links";
import { counted, sentence, time } from "../ui/format";
import { kinds, StatusBadge } from "../ui/kinds";
import { crumbsOf, Page } from "../ui/Page";

/** Nothing unless it has failed, or has left rows out. */
function LastRun({ id, status }: { id: number; status: string | null }): ReactNode {
  const run = useQuery({
    queryKey: ["run", id, status],
    queryFn: () => bodyOf(api.GET("/api/v1/runs/{id}", withId(id))),
  }).data;
  const error = status === "cancelled" ? undefined : run?.report?.error;
  if (!error && !run?.rejected) return null;
  return (
    <Alert
      color={error ? "red" : "yellow"}
      icon={error ? <CircleAlert size={18} /> : <TriangleAlert size={18} />}
      py="xs"
      className="wraps"
    >
      {error
        ? `The last run has failed. ${sentence(error.message)}`
        : `The last run left out ${counted(run?.rejected ?? 0, "invalid row")}.`}{" "}
      <Anchor component={Link} href={`/runs/${id}`} inherit c="inherit" underline="always">
        See the run
      </Anchor>
    </Alert>
  );
}

/** What the pages of all objects have. */
export function ItemPage({
  item,
  actions,
  children,
}: {
  item: Item;
  actions?: ReactNode;
  children: ReactNode;
}): ReactNode {
  const [, navigate] = useLocation();
  const folder = folderOf(item.path);
  const menu = useItemActions(() => navigate(folderLink(folder), { replace: true }));
  const about = [
    kinds[item.kind].label,
    textOf(item.definition ?? {}, "description"),
    item.next_run_at && `Next run: ${time(item.next_run_at)}`,
  ];
  return (
    <Page
      title={item.name}
      crumbs={crumbsOf(folder)}
      about={about.filter(Boolean).join(" · ")}
      badge={
        <>
          {item.last_run !== null && (
            <Anchor
              component={Link}
              href={`/runs/${item.last_run}`}
              display="flex"
              underline="never"
              title="The last run"
            >
              <StatusBadge status={item.last_status} />
            </Anchor>
          )}
          <ItemMenu item={item} actions={menu} />
        </>
      }
      actions={actions}
    >
      {item.last_run !== null && !isActive(item.last_status) && (
        <LastRun id={item.last_run} status={item.last_status} />
      )}
      {children}
      {menu.view}
    </Page>
  );
}

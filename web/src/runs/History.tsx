import { Activity } from "lucide-react";
import { lazy, type ReactNode, Suspense } from "react";
import type { Item } from "../api/types";
import { Empty } from "../ui/Page";
import { RunList } from "./RunList";

const Charts = lazy(() => import("./Charts"));

/** The runs of one object. */
export function History({ item }: { item: Item }): ReactNode {
  return (
    <RunList
      filter={{ object: item.id }}
      empty={
        <Empty
          icon={Activity}
          title="It has not run yet"
          about="Each run appears here, with its rows, its duration and its log."
        />
      }
      summary={(runs) => {
        const done = runs.filter(({ status }) => status === "done").reverse();
        return (
          done.length > 1 && (
            <Suspense>
              <Charts runs={done} />
            </Suspense>
          )
        );
      }}
    />
  );
}

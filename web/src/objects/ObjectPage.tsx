import type { ReactNode } from "react";
import { Redirect } from "wouter";
import { ApiError } from "../api/client";
import { useObject } from "../api/objects";
import { ConnectionPage } from "../connections/ConnectionPage";
import { linkTo } from "../links";
import { Loaded } from "../ui/Loaded";
import { NotFound } from "../ui/Page";
import { WorkbookPage } from "../workbook/WorkbookPage";
import { JobPage } from "./JobPage";
import { SourcePage } from "./SourcePage";

export function ObjectPage({ id, tab }: { id: number; tab?: string }): ReactNode {
  const query = useObject(id);
  if (query.error instanceof ApiError && query.error.status === 404) return <NotFound />;
  return (
    <Loaded query={query}>
      {(item) => {
        if (item.kind === "folder") return <Redirect to={linkTo(item)} replace />;
        if (item.kind === "connection") return <ConnectionPage item={item} />;
        if (item.kind === "workbook") return <WorkbookPage item={item} tab={tab} />;
        return item.kind === "job" ? <JobPage item={item} /> : <SourcePage item={item} tab={tab} />;
      }}
    </Loaded>
  );
}

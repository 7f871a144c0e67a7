import type { ReactNode } from "react";
import type { Report } from "../api/types";
import { Facts } from "../ui/Facts";
import { count } from "../ui/format";

/** What became of the rows. A rare count is left out where it is 0. */
export function Counts({
  report: { rows, removed = 0, nulled_rows = 0 },
}: {
  report: Report;
}): ReactNode {
  const ifAny = (number: number): string => (number > 0 ? count(number) : "");
  return (
    <Facts
      isLarge
      facts={{
        Read: count(rows.read),
        Written: count(rows.written),
        Rejected: count(rows.rejected),
        "With a field emptied": ifAny(nulled_rows),
        Unchanged: ifAny(rows.unchanged),
        Skipped: ifAny(rows.skipped),
        Deleted: ifAny(rows.deleted + removed),
      }}
    />
  );
}

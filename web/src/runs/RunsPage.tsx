import { NativeSelect, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { Activity, Search, Tag } from "lucide-react";
import type { ChangeEvent, ReactNode } from "react";
import { useLocation, useSearchParams } from "wouter";
import type { Status } from "../api/types";
import { withQuery } from "../links";
import { statuses } from "../ui/kinds";
import { Empty, Page } from "../ui/Page";
import { RunList } from "./RunList";

export function RunsPage(): ReactNode {
  const [query] = useSearchParams();
  const [, navigate] = useLocation();
  const [settled] = useDebouncedValue(query, 200);
  const filter = {
    search: settled.get("search") ?? undefined,
    tag: settled.get("tag") ?? undefined,
    status: (settled.get("status") ?? undefined) as Status | undefined,
  };
  const bind = (name: string) => ({
    value: query.get(name) ?? "",
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLSelectElement>) =>
      navigate(withQuery("/runs", { ...Object.fromEntries(query), [name]: event.target.value }), {
        replace: true,
      }),
  });
  const filters = (
    <>
      <TextInput
        type="search"
        aria-label="Name"
        placeholder="Name"
        leftSection={<Search size={16} />}
        {...bind("search")}
      />
      <TextInput
        type="search"
        w={140}
        aria-label="Tag"
        placeholder="Tag"
        leftSection={<Tag size={16} />}
        {...bind("tag")}
      />
      <NativeSelect
        aria-label="Status"
        data={[
          { value: "", label: "Any status" },
          ...Object.entries(statuses).map(([value, { label }]) => ({ value, label })),
        ]}
        {...bind("status")}
      />
    </>
  );
  const empty =
    settled.size > 0 ? (
      <Empty icon={Search} title="No run matches" about="Try another name, tag or status." />
    ) : (
      <Empty
        icon={Activity}
        title="Nothing has run yet"
        about="The runs of uploads, workbooks and jobs appear here."
      />
    );
  return (
    <Page title="Runs" actions={filters}>
      <RunList filter={filter} empty={empty} />
    </Page>
  );
}

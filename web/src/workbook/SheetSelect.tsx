import { Anchor, NativeSelect, Select, SimpleGrid } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { type Chosen, keptSheets } from "./kept";

type Props = { label: string; chosen: Chosen; onChange: (path: string) => void; error?: string };

/** Only kept sheets are offered. */
export function SheetSelect({
  label,
  chosen: { offered = [], item, sheet },
  onChange,
  error,
}: Props): ReactNode {
  const kept = keptSheets(item);
  const isWorkbook = item?.kind === "workbook";
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }}>
      <Select
        label={label}
        placeholder="Choose…"
        searchable
        limit={200}
        allowDeselect={false}
        nothingFoundMessage="There is none"
        data={offered.map(({ path }) => path)}
        value={item?.path ?? null}
        onChange={(path) => path && onChange(path)}
        error={isWorkbook ? undefined : error}
      />
      {isWorkbook && (
        <NativeSelect
          label="Sheet"
          data={[
            ...(sheet && kept.includes(sheet)
              ? []
              : [{ value: "", label: kept.length === 0 ? "No sheet is kept" : "Choose…" }]),
            ...kept,
          ]}
          value={sheet ?? ""}
          onChange={(event) => onChange(`${item.path}/${event.target.value}`)}
          error={error}
          description={
            <>
              Only kept sheets are offered. To keep one,{" "}
              <Anchor component={Link} href={`/objects/${item.id}`} inherit underline="always">
                open the workbook
              </Anchor>{" "}
              and turn on “Keep this sheet”.
            </>
          }
        />
      )}
    </SimpleGrid>
  );
}

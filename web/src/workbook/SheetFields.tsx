import { Autocomplete, NativeSelect, Select, SimpleGrid, Switch, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { textOf } from "../api/fields";
import { useObjectsOf } from "../api/objects";
import { ConnectionSelect } from "../connections/ConnectionSelect";
import { bindFlag, bindText, choices, type Editing } from "../ui/form";
import { useChosen } from "./kept";
import { SheetSelect } from "./SheetSelect";
import { originLabels, originOf } from "./sheets";

function ObjectSelect({
  origin,
  fields,
  change,
}: Editing & { origin: "upload" | "link" | "import" }): ReactNode {
  const value = textOf(fields, origin);
  const paths = useObjectsOf(origin).data?.map(({ path }) => path) ?? [];
  return (
    <Select
      label={originLabels[origin]}
      placeholder="Choose…"
      searchable
      limit={200}
      allowDeselect={false}
      nothingFoundMessage="There is none. Create one under Files."
      data={[...new Set([...paths, value])].filter(Boolean)}
      value={value || null}
      onChange={(path) => change({ [origin]: path })}
    />
  );
}

function OtherSheet({ fields, change }: Editing): ReactNode {
  return (
    <SheetSelect
      label="Workbook"
      chosen={useChosen(textOf(fields, "sheet"), "workbook")}
      onChange={(sheet) => change({ sheet })}
    />
  );
}

/** Where the rows of a sheet without SQL come from. */
export function OriginFields(editing: Editing): ReactNode {
  const origin = originOf(editing.fields);
  if (origin === "sql") return null;
  if (origin === "sheet") return <OtherSheet {...editing} />;
  if (origin !== "connection") return <ObjectSelect origin={origin} {...editing} />;
  const connection = textOf(editing.fields, "connection");
  return (
    <>
      <ConnectionSelect
        value={connection && `@${connection}`}
        onChange={(start) => editing.change({ connection: start.slice(1) })}
      />
      {"query" in editing.fields ? (
        <TextInput label="Query" {...bindText(editing, "query")} />
      ) : (
        <TextInput label="Table" placeholder="schema.table" {...bindText(editing, "table")} />
      )}
    </>
  );
}

const intakes = {
  inactive: "Inactive: all rows, each time",
  "only-new-data": "Only new data",
  advanced: "Advanced: new data, by a condition",
};

/** Whether a sheet is kept, and whether it grows in increments. */
export function KeepFields({ columns, ...editing }: Editing & { columns: string[] }): ReactNode {
  const { fields, change } = editing;
  const origin = originOf(fields);
  const intake =
    textOf(fields, "incremental").replace(/^only.new.*/, "only-new-data") || "inactive";
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }}>
      <Switch
        label="Keep this sheet"
        description="A run stores its rows, to view, download and export."
        {...bindFlag(editing, "keep")}
      />
      {(origin === "link" || origin === "connection") && (
        <Autocomplete
          label="Only new rows, by the column"
          description="A number or date that grows. Each run then adds an increment."
          data={columns}
          value={textOf(fields, "track")}
          onChange={(track) => change({ track })}
        />
      )}
      {(origin === "sql" || origin === "sheet" || origin === "import") && (
        <NativeSelect
          label="Incremental"
          description={
            origin === "sql" && intake !== "inactive"
              ? "The SQL sees only each run's new rows, so a total covers one run."
              : "It needs an input that grows in increments."
          }
          data={choices(intakes).filter(({ value }) => origin !== "sql" || value !== "advanced")}
          value={intake}
          onChange={({ target: { value } }) =>
            change({
              incremental: value !== "inactive" && value,
              when: value === "advanced" && "§jobStartTime <= NOW()-2h",
            })
          }
        />
      )}
      {intake === "advanced" && (
        <TextInput
          label="Take rows while"
          description="#name is a column, and §jobStartTime the start of the run that brought the row."
          {...bindText(editing, "when")}
        />
      )}
    </SimpleGrid>
  );
}

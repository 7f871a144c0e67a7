import {
  Checkbox,
  MultiSelect,
  NativeSelect,
  SimpleGrid,
  TagsInput,
  TextInput,
} from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ChangeEvent, ReactNode } from "react";
import { clustersQuery } from "../api/clusters";
import { listOf, textOf } from "../api/fields";
import { type Destination, joinPlace, splitPlace } from "../connections/systems";
import { bindFlag, bindList, bindText, choices } from "../ui/form";
import { Waiting } from "../ui/Loaded";
import { Notes } from "../ui/Problem";
import { lossOf, type Mode, matchesByKey, modeLabels, modeOf } from "./job";
import { columnNames, type StepProps } from "./state";

type Typed = {
  value: string;
  error?: string;
  onChange: (event: ChangeEvent<HTMLInputElement>) => void;
};

/** What follows the connection's name. */
function restOf({ fields }: StepProps): string {
  return splitPlace(textOf(fields, "target")).rest;
}

function bindRest(props: StepProps): Typed {
  const { connection } = splitPlace(textOf(props.fields, "target"));
  return {
    value: restOf(props),
    error: props.errors?.rest,
    onChange: (event) => props.change({ target: joinPlace(connection, event.target.value) }),
  };
}

/** Two inputs for one text: before and after its last `separator`. */
function halves(text: string, separator: string, set: (text: string) => void): [Typed, Typed] {
  const at = text.lastIndexOf(separator);
  const [first, second] = [text.slice(0, Math.max(at, 0)), text.slice(at + 1)];
  const join = (a: string, b: string): void => set(a === "" ? b : a + separator + b);
  return [
    { value: first, onChange: (event) => join(event.target.value, second) },
    { value: second, onChange: (event) => join(first, event.target.value) },
  ];
}

function ModeSelect({
  label,
  modes,
  fields,
  change,
  keepsKey,
}: StepProps & {
  label: string;
  modes: Partial<Record<Mode, string>>;
  keepsKey?: boolean;
}): ReactNode {
  const mode = modeOf(fields);
  return (
    <NativeSelect
      label={label}
      data={choices({ ...modes, [mode]: modes[mode] ?? modeLabels[mode] })}
      value={mode}
      onChange={({ target: { value } }) =>
        change({
          mode: value,
          ...(keepsKey || matchesByKey({ mode: value }) ? {} : { key: undefined }),
        })
      }
    />
  );
}

function Columns({
  name,
  label,
  description,
  ...props
}: StepProps & { name: string; label: string; description?: string }): ReactNode {
  const data = [...new Set([...columnNames(props), ...listOf(props.fields, name)])];
  const texts = { label, description, ...bindList(props, name) };
  return props.sample.data ? (
    <MultiSelect searchable data={data} {...texts} />
  ) : (
    <TagsInput {...texts} />
  );
}

function Deletes({ takesMissing, ...props }: StepProps & { takesMissing?: boolean }): ReactNode {
  if (!matchesByKey(props.fields)) return null;
  const flags = new Set(
    [...columnNames(props), textOf(props.fields, "delete-flag")].filter(Boolean),
  );
  return (
    <>
      <NativeSelect
        label="Delete rows marked by"
        description="A row where this column is true deletes its key."
        data={[{ value: "", label: "No column" }, ...flags]}
        {...bindText(props, "delete-flag")}
      />
      {takesMissing && modeOf(props.fields) === "upsert" && (
        <Checkbox
          label="Delete rows that the source lacks"
          {...bindFlag(props, "delete-missing")}
        />
      )}
    </>
  );
}

/** Nothing where the server has no cluster, or for stored rows, which no cluster can read. */
function ClusterSelect(props: StepProps): ReactNode {
  const names = useQuery({
    ...clustersQuery,
    enabled: props.isForeign,
  }).data?.items.map(({ name }) => name);
  if (!props.isForeign || !names?.length) return null;
  return (
    <NativeSelect
      label="Runs on"
      data={[{ value: "", label: "The server" }, ...names]}
      {...bindText(props, "cluster")}
    />
  );
}

function Database(props: StepProps): ReactNode {
  const isAfterName = textOf(props.fields, "target").startsWith("@") && restOf(props) !== "";
  return (
    <>
      {!textOf(props.fields, "target").startsWith("@") && (
        <TextInput label="Database" autoFocus {...bindRest(props)} />
      )}
      <TextInput
        label="Table"
        withAsterisk
        description="Or schema.table. It is created if it is missing."
        {...(isAfterName ? bindRest(props) : bindText(props, "table"))}
      />
      <ModeSelect {...props} label="Mode" modes={modeLabels} />
      {(matchesByKey(props.fields) || "key" in props.fields) && (
        <Columns
          {...props}
          name="key"
          label="Key columns"
          description="By default, the table's primary key."
        />
      )}
      <Deletes {...props} takesMissing />
      <Checkbox
        label="Add columns that the table lacks"
        {...bindFlag(props, "add-columns")}
        style={{ gridColumnStart: 1 }}
      />
      <ClusterSelect {...props} />
    </>
  );
}

function Hive(props: StepProps): ReactNode {
  const { connection, rest } = splitPlace(textOf(props.fields, "target"));
  const [database, table] = halves(
    textOf(props.fields, "table") || (connection && rest),
    ".",
    (text) => props.change({ table: text, ...(connection && { target: `@${connection}` }) }),
  );
  const { append, overwrite, recreate } = modeLabels;
  return (
    <>
      <TextInput label="Database" placeholder="That of the connection" {...database} />
      <TextInput label="Table" withAsterisk {...table} error={props.errors?.table} />
      <NativeSelect
        label="Format of a new table"
        data={choices({ "": "Text", orc: "ORC", parquet: "Parquet", avro: "Avro" })}
        {...bindText(props, "to-format")}
      />
      <ModeSelect {...props} label="Replacement policy" modes={{ append, overwrite, recreate }} />
      <Columns {...props} name="partition-by" label="Partition a new table by" />
      <ClusterSelect {...props} />
    </>
  );
}

function Tableau(props: StepProps): ReactNode {
  const { connection } = splitPlace(textOf(props.fields, "target"));
  const [project, source] = halves(restOf(props), "/", (text) =>
    props.change({ target: joinPlace(connection, text) }),
  );
  return (
    <>
      <TextInput
        label="Project"
        description="With its parents, as in Sales/Europe. Leave it empty if the connection names one."
        {...project}
      />
      <TextInput label="Data source" withAsterisk {...source} error={props.errors?.rest} />
      <ModeSelect
        {...props}
        label="Publish option"
        modes={{
          append: "Append to the data source",
          overwrite: "Overwrite the data source",
          upsert: modeLabels.upsert,
          update: modeLabels.update,
        }}
      />
      {matchesByKey(props.fields) && <Columns {...props} name="key" label="Key columns" />}
      <Deletes {...props} />
      <TextInput label="Owner" placeholder="The connection's user" {...bindText(props, "owner")} />
      <TextInput
        label="Chunk size"
        placeholder="50MiB"
        description="The most that one request uploads, up to 64MiB."
        {...bindText(props, "chunk-size")}
      />
    </>
  );
}

function PowerBi(props: StepProps): ReactNode {
  const { append, overwrite } = modeLabels;
  return (
    <>
      <TextInput
        label="Dataset"
        withAsterisk
        description="A push dataset. It is created if it is missing."
        {...bindRest(props)}
      />
      <TextInput label="Table" withAsterisk {...bindText(props, "table")} />
      <ModeSelect {...props} label="Mode" modes={{ append, overwrite }} />
      <NativeSelect
        label="Retention of a new dataset"
        data={choices({ "": "Keep up to 5,000,000 rows", fifo: "Keep the newest 200,000 rows" })}
        {...bindText(props, "retention")}
      />
    </>
  );
}

function MaprDb(props: StepProps): ReactNode {
  return (
    <>
      <TextInput label="Table" withAsterisk placeholder="apps/orders" {...bindRest(props)} />
      <Columns
        {...props}
        name="key"
        label="Key columns"
        description="They make the _id of each document."
      />
      <ModeSelect {...props} label="Mode" modes={modeLabels} keepsKey />
      <NativeSelect
        label="Method"
        data={choices({
          "": "Sequential: in the order of the source",
          bulk: "Bulk: sorted by key",
        })}
        {...bindText(props, "method")}
      />
      <Deletes {...props} takesMissing />
      <ClusterSelect {...props} />
    </>
  );
}

const fileFormats = {
  "": "As the name shows",
  csv: "CSV",
  tsv: "Tab-separated",
  xlsx: "Excel",
  json: "JSON",
  jsonl: "JSON Lines",
  parquet: "Parquet",
  orc: "ORC",
  avro: "Avro",
  arrow: "Arrow",
  hive: "Hive text",
  hyper: "Tableau extract",
  tdsx: "Tableau data source",
};

function Files(props: StepProps): ReactNode {
  const isFolder = restOf(props).endsWith("/");
  const isText = /csv|tsv/.test(textOf(props.fields, "to-format") || restOf(props));
  return (
    <>
      <TextInput
        label="File or folder"
        withAsterisk
        description="As in orders.csv, or orders/ for a folder."
        {...bindRest(props)}
      />
      <NativeSelect label="Format" data={choices(fileFormats)} {...bindText(props, "to-format")} />
      <ModeSelect
        {...props}
        label="If it exists"
        modes={{
          append: isFolder ? "Add files to the folder" : "Stop, and leave it as it is",
          overwrite: "Replace it",
        }}
      />
      {(isFolder || "partition-by" in props.fields) && (
        <Columns {...props} name="partition-by" label="A subfolder for each" />
      )}
      {(isText || "to-delimiter" in props.fields) && (
        <TextInput
          label="Separator"
          placeholder="The format's usual one"
          {...bindText(props, "to-delimiter")}
        />
      )}
      {(isText || "date-pattern" in props.fields) && (
        <TextInput
          label="Date pattern"
          placeholder="yyyy-MM-dd HH:mm:ss"
          {...bindText(props, "date-pattern")}
        />
      )}
      <ClusterSelect {...props} />
    </>
  );
}

const forms: Record<Destination, (props: StepProps) => ReactNode> = {
  database: Database,
  hive: Hive,
  tableau: Tableau,
  powerbi: PowerBi,
  maprdb: MaprDb,
  files: Files,
};

export function detailsErrors(props: StepProps): Record<string, string> {
  const { destination, fields, isForeign } = props;
  const errors: Record<string, string> = {};
  const rest = restOf(props);
  const hasTables = destination === "database" || destination === "hive";
  const isNamed =
    /[^.]$/.test(textOf(fields, "table")) ||
    (hasTables && (isForeign || (textOf(fields, "target").startsWith("@") && rest !== "")));
  if ((hasTables || destination === "powerbi") && !isNamed) errors.table = "Name the table.";
  // A connection to files may be the whole location.
  if (!hasTables && destination !== "files" && !/[^/]$/.test(rest)) errors.rest = "Give it a name.";
  const needsKey = destination === "maprdb" || (destination === "tableau" && matchesByKey(fields));
  if (needsKey && !("key" in fields)) errors.key = "Choose the columns that tell rows apart.";
  if ("chunk-size" in fields && !/^[\d.]+\s*(b|[km]i?b?)?$/i.test(textOf(fields, "chunk-size")))
    errors["chunk-size"] = "Write a size such as 20MiB.";
  return errors;
}

export function DetailsStep(props: StepProps): ReactNode {
  if (!props.destination) return <Waiting />;
  const Form = forms[props.destination];
  const loss = lossOf(props.job);
  return (
    <>
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <Form {...props} />
      </SimpleGrid>
      <Notes notes={loss ? [loss] : []} />
    </>
  );
}

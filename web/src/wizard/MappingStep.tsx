import { Checkbox, Loader, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { costly } from "../api/cache";
import { api, bodyOf } from "../api/client";
import { listOf, mapOf, withEntry } from "../api/fields";
import type { Column, InvalidCell } from "../api/types";
import { Preview } from "../data/Grid";
import { InvalidRowFields, TypeSelect } from "../objects/OptionFields";
import { counted } from "../ui/format";
import { Listing } from "../ui/Listing";
import { Problem } from "../ui/Problem";
import { columnNames, type StepProps, sampleRows } from "./state";

function includedOf(props: StepProps): string[] {
  const chosen = listOf(props.fields, "columns");
  return chosen.length > 0 ? chosen : columnNames(props);
}

/** By `column <name>`. */
export function mappingErrors(props: StepProps): Record<string, string> {
  const renames = mapOf(props.fields, "rename");
  const byTarget = Map.groupBy(includedOf(props), (name) => renames.get(name) ?? name);
  const clashing = [...byTarget.values()].filter((names) => names.length > 1).flat();
  return Object.fromEntries(
    clashing.map((name) => [`column ${name}`, "Two columns have this name."]),
  );
}

function ColumnTable({ invalid, ...props }: StepProps & { invalid: InvalidCell[] }): ReactNode {
  const { fields, change, sample } = props;
  const all = columnNames(props);
  const included = includedOf(props);
  const required = listOf(fields, "required");
  const renames = mapOf(fields, "rename");
  const errors = mappingErrors(props);
  const toggled = (list: string[], name: string): string[] =>
    all.filter((other) => list.includes(other) !== (other === name));
  function toggleIncluded(name: string): void {
    const columns = toggled(included, name);
    if (columns.length > 0)
      change({ columns: columns.length === all.length ? undefined : columns });
  }
  function title({ name }: Column): ReactNode {
    const faults = invalid.filter(({ column }) => column === name);
    return (
      <>
        <Text size="sm" fw={500} className="wraps" miw={130}>
          {name}
        </Text>
        {faults[0] && (
          <Text size="xs" c="var(--mantine-color-error)" maw={280}>
            {faults.length} invalid. Row {faults[0].row + 1} {faults[0].reason}.
          </Text>
        )}
      </>
    );
  }
  return (
    <Listing
      label="Columns"
      rows={sample.data?.columns ?? []}
      keyOf={({ name }) => name}
      columns={[
        {
          title: "Include",
          cell: ({ name }) => (
            <Checkbox
              aria-label={`Include ${name}`}
              checked={included.includes(name)}
              onChange={() => toggleIncluded(name)}
            />
          ),
        },
        { title: "Column", cell: title },
        {
          title: "Name in the target",
          cell: ({ name }) => (
            <TextInput
              size="xs"
              miw={140}
              aria-label={`Name for ${name}`}
              placeholder={name}
              disabled={!included.includes(name)}
              value={renames.get(name) ?? ""}
              error={errors[`column ${name}`]}
              onChange={(event) => change(withEntry(fields, "rename", name, event.target.value))}
            />
          ),
        },
        {
          title: "Type",
          cell: ({ name, exact_type }) => (
            <TypeSelect
              fields={fields}
              change={change}
              column={name}
              usual={`As it is: ${exact_type}`}
            />
          ),
        },
        {
          title: "Accept empty",
          cell: ({ name }) => (
            <Checkbox
              aria-label={`Accept empty ${name}`}
              disabled={!included.includes(name)}
              checked={!required.includes(name)}
              onChange={() => change({ required: toggled(required, name) })}
            />
          ),
        },
      ]}
    />
  );
}

export function MappingStep(props: StepProps): ReactNode {
  const { sample, job, path } = props;
  // What only matters to a whole run does not ask for another check.
  const [settled] = useDebouncedValue(
    JSON.stringify({
      ...job,
      "on-invalid": undefined,
      "max-rejects": undefined,
      "error-column": undefined,
      schedule: undefined,
      notify: undefined,
    }),
    400,
  );
  const check = useQuery({
    ...costly,
    gcTime: 0,
    queryKey: ["mapping", settled],
    enabled: sample.data !== undefined && Object.keys(mappingErrors(props)).length === 0,
    queryFn: ({ signal }) =>
      bodyOf(
        api.POST("/api/v1/mapping-checks", {
          body: { path, definition: JSON.parse(settled), limit: sampleRows },
          signal,
        }),
      ),
  });
  const invalid = check.data?.items ?? [];
  const included = includedOf(props);
  const rows = sample.data;
  const outcome =
    invalid.length > 0
      ? `${counted(invalid.length, "value")} marked below would not fit the target.`
      : "All of these values fit the target.";
  return (
    <>
      {rows ? (
        <ColumnTable {...props} invalid={invalid} />
      ) : (
        <Text size="sm" c="dimmed">
          The source has no stored rows to show, so its columns stay as they are.
        </Text>
      )}
      <InvalidRowFields fields={props.fields} change={props.change} />
      <Problem error={check.error} title="This does not fit the target yet" />
      {rows && (
        <>
          <Text size="sm" role="status" component="div">
            <b>The first {counted(rows.first_rows.length, "row")}.</b>{" "}
            {check.isFetching ? <Loader size={12} /> : check.data && outcome}
          </Text>
          <Preview
            rows={{ ...rows, columns: rows.columns.filter(({ name }) => included.includes(name)) }}
            invalid={invalid}
            height="18rem"
          />
        </>
      )}
    </>
  );
}

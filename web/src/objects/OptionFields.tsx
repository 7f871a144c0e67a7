import { Accordion, Checkbox, NativeSelect, SimpleGrid, TagsInput, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { costly } from "../api/cache";
import { api, bodyOf } from "../api/client";
import { mapOf, textOf, withEntry } from "../api/fields";
import { bindFlag, bindList, bindText, choices, type Editing } from "../ui/form";

const types = {
  string: "Text",
  integer: "Whole number",
  big_integer: "Long whole number",
  float: "Floating-point number",
  "decimal(18,2)": "Decimal with 2 places",
  big_decimal: "Decimal of any length",
  boolean: "Yes or no",
  date: "Date",
  time: "Time of day",
  timestamp: "Date and time",
  timestamptz: "Date and time with zone",
  uuid: "UUID",
  json: "JSON",
  binary: "Bytes",
};

export function TypeSelect({
  column,
  usual,
  ...editing
}: Editing & { column: string; usual: string }): ReactNode {
  const type = mapOf(editing.fields, "type").get(column) ?? "";
  const own = type === "" || type in types ? {} : { [type]: type };
  return (
    <NativeSelect
      size="xs"
      miw={170}
      aria-label={`Type of ${column}`}
      data={choices({ "": usual, ...types, ...own })}
      value={type}
      onChange={(event) =>
        editing.change(withEntry(editing.fields, "type", column, event.target.value))
      }
    />
  );
}

const policies = {
  abort: "Stop, and change nothing",
  drop: "Leave the row out",
  null: "Keep the row, with that field empty",
};

export function InvalidRowFields(editing: Editing): ReactNode {
  // To YAML, the policy's name is no text.
  const policy =
    editing.fields["on-invalid"] === null
      ? "null"
      : textOf(editing.fields, "on-invalid") || "abort";
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }}>
      <NativeSelect
        label="If a row is invalid"
        data={choices(policies)}
        {...bindText(editing, "on-invalid")}
        value={policy}
      />
      {policy !== "abort" && (
        <TextInput
          label="Stop after"
          placeholder="No limit"
          description="A count of invalid rows, or a share such as 5%."
          {...bindText(editing, "max-rejects")}
        />
      )}
    </SimpleGrid>
  );
}

/** Options of an export by their labels, folded away, with the server's own help. */
export function MoreOptions({
  title,
  labels,
  ...editing
}: Editing & { title: string; labels: Record<string, string> }): ReactNode {
  const all = useQuery({
    ...costly,
    queryKey: ["options"],
    queryFn: () => bodyOf(api.GET("/api/v1/options")),
  });
  const options = all.data?.items.filter(({ name }) => name in labels) ?? [];
  return (
    <Accordion
      variant="contained"
      defaultValue={Object.keys(labels).some((name) => name in editing.fields) ? "all" : null}
    >
      <Accordion.Item value="all">
        <Accordion.Control fz="sm">{title}</Accordion.Control>
        <Accordion.Panel>
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            {options.map(({ name, arity, help }) => {
              const texts = { label: labels[name], description: help };
              if (arity === "flag")
                return <Checkbox key={name} {...texts} {...bindFlag(editing, name)} />;
              if (arity === "repeated")
                return (
                  <TagsInput key={name} splitChars={[]} {...texts} {...bindList(editing, name)} />
                );
              return <TextInput key={name} {...texts} {...bindText(editing, name)} />;
            })}
          </SimpleGrid>
        </Accordion.Panel>
      </Accordion.Item>
    </Accordion>
  );
}

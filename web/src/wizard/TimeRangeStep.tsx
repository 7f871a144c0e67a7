import { Autocomplete, NativeSelect, SimpleGrid } from "@mantine/core";
import type { ReactNode } from "react";
import { textOf } from "../api/fields";
import { bindText } from "../ui/form";
import { Notes } from "../ui/Problem";
import { modeOf } from "./job";
import type { StepProps } from "./state";

export function dateColumns({ sample }: StepProps): string[] {
  return (
    sample.data?.columns
      .filter(({ type, exact_type }) => type === "DATE" && exact_type !== "time")
      .map(({ name }) => name) ?? []
  );
}

export function timeRangeErrors({ fields }: StepProps): Record<string, string> {
  const wrong = ["since", "until"].filter(
    (name) => !/^$|^\d{4}|^(today|now)\(/i.test(textOf(fields, name).trim()),
  );
  return Object.fromEntries(
    wrong.map((name) => [name, "Write a date such as 2025-03-01, or a time such as TODAY()-7d."]),
  );
}

export function TimeRangeStep(props: StepProps): ReactNode {
  const { fields, change, errors } = props;
  const column = textOf(fields, "time-column") || (dateColumns(props)[0] ?? "");
  const bound = (name: string) => ({
    value: textOf(fields, name),
    error: errors?.[name],
    onChange: (value: string) => change({ [name]: value, "time-column": column }),
  });
  const isLimited = "since" in fields || "until" in fields;
  return (
    <>
      <SimpleGrid cols={{ base: 1, sm: 3 }}>
        <NativeSelect
          label="Date column"
          data={[...new Set([...dateColumns(props), column])]}
          {...bindText(props, "time-column", column)}
        />
        <Autocomplete
          label="From"
          placeholder="The beginning"
          description="2025-03-01, or TODAY()-7d for the last seven days."
          data={["TODAY()", "TODAY()-1d", "TODAY()-7d", "TODAY()-30d"]}
          {...bound("since")}
        />
        <Autocomplete
          label="Before"
          placeholder="The end"
          description="Rows of this very time are left out."
          data={["TODAY()", "NOW()"]}
          {...bound("until")}
        />
      </SimpleGrid>
      <Notes
        notes={
          isLimited && modeOf(fields) === "overwrite"
            ? ["Only the target's rows within this range are replaced."]
            : []
        }
      />
    </>
  );
}

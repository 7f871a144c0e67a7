import { Alert, Button, Group, Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { isActive } from "../api/objects";
import { Preview } from "../data/Grid";
import { useStartRun } from "../runs/start";
import { bindText } from "../ui/form";
import { counted } from "../ui/format";
import { Loaded } from "../ui/Loaded";
import { SheetSelect } from "../workbook/SheetSelect";
import type { StepProps } from "./state";

/** They name columns, which another sheet need not have. */
const ofColumns = [
  "columns",
  "rename",
  "type",
  "required",
  "key",
  "delete-flag",
  "partition-by",
  "time-column",
];

export function sourceErrors({ source, isForeign }: StepProps): Record<string, string> {
  if (isForeign) return {};
  if (!source.item) return { source: "Choose what to export." };
  return source.item.kind === "workbook" && !source.sheet ? { source: "Choose a kept sheet." } : {};
}

export function SourceStep(props: StepProps): ReactNode {
  const { source, isForeign, stored, sample, change, errors } = props;
  const runs = useStartRun(() => undefined);
  const { item } = source;
  if (isForeign)
    return (
      <TextInput
        label="Source"
        description="This job reads no workbook, so its columns cannot be shown here."
        {...bindText(props, "source")}
      />
    );
  const choose = (path: string): void =>
    change({
      ...Object.fromEntries(ofColumns.map((name) => [name, undefined])),
      source: `sheet:${path}`,
    });
  return (
    <>
      <SheetSelect
        label="Workbook, upload or import"
        chosen={source}
        onChange={choose}
        error={errors?.source}
      />
      {item && stored === null && (
        <Alert role="note" title="It has no stored rows now">
          <Group justify="space-between">
            Run it to see its columns here. Without that, all columns are exported as they are.
            <Button
              size="xs"
              loading={isActive(item.last_status)}
              onClick={() => runs.start(item.id)}
            >
              Run it
            </Button>
          </Group>
        </Alert>
      )}
      {runs.view}
      {stored && (
        <Loaded query={sample}>
          {(rows) => (
            <>
              <Preview rows={rows} height="18rem" />
              <Text size="xs" c="dimmed">
                {counted(rows.rows, "row")} in all
              </Text>
            </>
          )}
        </Loaded>
      )}
    </>
  );
}

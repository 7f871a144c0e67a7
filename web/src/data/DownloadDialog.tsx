import { Alert, Anchor, NativeSelect, Select, SimpleGrid, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { api, bodyOf } from "../api/client";
import type { Item } from "../api/types";
import { exportLink } from "../links";
import { useUser } from "../session";
import { FormDialog } from "../ui/dialogs";
import { choices } from "../ui/form";
import { count, counted } from "../ui/format";
import { fieldError } from "../ui/Problem";
import { timeZones } from "../ui/zones";

const formats = {
  csv: "CSV",
  zip: "CSV in a zip archive",
  xlsx: "Excel",
  tdsx: "Tableau data source",
  parquet: "Parquet",
  json: "JSON",
};
type Format = keyof typeof formats;

function save(content: Blob, name: string): void {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(content),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

type Props = { item: Item; sheet?: string; rows: number; onClose: () => void };

export function DownloadDialog({ item, sheet, rows, onClose }: Props): ReactNode {
  const limit = useUser().download_limit || rows;
  const [format, setFormat] = useState<Format>("csv");
  const [marks, setMarks] = useInputState(",.");
  const [pattern, setPattern] = useInputState("");
  const [zone, setZone] = useState<string | null>("UTC");
  const isCut = rows > limit;
  const isCsv = format === "csv" || format === "zip";
  const name = sheet ?? item.name.replace(/\.\w+$/, "");

  async function submit(): Promise<void> {
    const ofCsv = {
      separator: marks[0],
      decimal_mark: marks[1] as "." | ",",
      date_pattern: pattern || undefined,
      time_zone: zone ?? undefined,
    };
    const query = { sheet, format, first: isCut, ...(isCsv ? ofCsv : {}) };
    save(
      await bodyOf(
        api.GET("/api/v1/objects/{id}/download", {
          params: { path: { id: item.id }, query },
          parseAs: "blob",
        }),
      ),
      `${name}.${format}`,
    );
  }
  return (
    <FormDialog
      title={`Download ${name}`}
      action={`Download ${isCut ? "the first " : ""}${counted(Math.min(rows, limit), "row")}`}
      size="lg"
      submit={submit}
      onClose={onClose}
      clues={/pattern/}
    >
      {(error) => (
        <>
          {isCut && (
            <Alert color="yellow" title="Not all rows fit">
              It has {count(rows)} rows, and a download can have {count(limit)}. For all of them,{" "}
              <Anchor
                component={Link}
                href={exportLink(item, sheet)}
                inherit
                c="inherit"
                underline="always"
              >
                create an export job
              </Anchor>
              .
            </Alert>
          )}
          <NativeSelect
            label="Format"
            data-autofocus
            data={choices(formats)}
            value={format}
            onChange={(event) => setFormat(event.target.value as Format)}
          />
          {isCsv && (
            <SimpleGrid cols={{ base: 1, xs: 2 }}>
              <NativeSelect
                label="Separator and decimals"
                data={choices({
                  ",.": "Commas, and 1.5",
                  ";,": "Semicolons, and 1,5",
                  ";.": "Semicolons, and 1.5",
                  "\t.": "Tabs, and 1.5",
                })}
                value={marks}
                onChange={setMarks}
              />
              <Select
                label="Time zone"
                searchable
                data={timeZones}
                value={zone}
                onChange={setZone}
                allowDeselect={false}
              />
              <TextInput
                label="Date pattern"
                placeholder="The server's usual one"
                description="As in dd.MM.yyyy HH:mm"
                value={pattern}
                onChange={setPattern}
                error={fieldError(error, /pattern/)}
              />
            </SimpleGrid>
          )}
        </>
      )}
    </FormDialog>
  );
}

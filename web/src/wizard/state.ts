import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { textOf } from "../api/fields";
import type { Fields, Rows } from "../api/types";
import { type Destination, useDestination } from "../connections/systems";
import { blockQuery, type Stored, useStored } from "../data/stored";
import type { Editing } from "../ui/form";
import { type Chosen, useChosen } from "../workbook/kept";
import { effective, sourceName } from "./job";

/** The rows that the wizard shows and checks. */
export const sampleRows = 100;

/** What follows from the fields of the job. */
export type Context = {
  source: Chosen;
  /** A job from a file or a command may read something other than stored rows. */
  isForeign: boolean;
  stored: Stored | null | undefined;
  sample: UseQueryResult<Rows>;
  destination: Destination | undefined;
  /** The definition as it would be saved. */
  job: Fields;
};

export type StepProps = Editing & Context & { path: string };

export function useContextOf(fields: Fields): Context {
  const place = textOf(fields, "source");
  const source = useChosen(sourceName(fields), "workbook", "upload", "import");
  const { item, sheet } = source;
  const stored = useStored(item?.kind === "workbook" && !sheet ? undefined : item, sheet).data;
  const sample = useQuery({
    ...blockQuery(stored ?? { id: 0, run: 0 }, 0),
    enabled: Boolean(stored),
    select: firstRows,
  });
  const isForeign =
    place !== "" &&
    source.offered?.some(({ path }) => `${place}/`.startsWith(`sheet:${path}/`)) === false;
  return {
    source,
    isForeign,
    stored,
    sample,
    destination: useDestination(textOf(fields, "target")),
    job: effective(fields, source.isExportOnly),
  };
}

function firstRows(rows: Rows): Rows {
  return { ...rows, first_rows: rows.first_rows.slice(0, sampleRows) };
}

export function columnNames({ sample }: Context): string[] {
  return sample.data?.columns.map(({ name }) => name) ?? [];
}

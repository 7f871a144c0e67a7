import { Button, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { api, bodyOf, withId } from "../api/client";
import { cellText, parseExactly } from "../api/rows";
import { count, sentence } from "../ui/format";
import { Listing } from "../ui/Listing";
import { Section } from "../ui/Page";

const mostShown = 100;

type Reject = { place: number } & Partial<
  Record<"line" | "column" | "value" | "reason" | "action" | "record", unknown>
>;

/** The file can be of any size, so only its start is read. */
async function firstRejects(run: number): Promise<Reject[]> {
  const body = await bodyOf(
    api.GET("/api/v1/runs/{id}/rejects", { ...withId(run), parseAs: "stream" }),
  );
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  while (reader && text.split("\n").length <= mostShown) {
    const { value } = await reader.read();
    if (value === undefined) break;
    text += value;
  }
  await reader?.cancel();
  const lines = text.split("\n").slice(0, -1).slice(0, mostShown);
  return lines.map((line, place) => ({ place, ...(parseExactly(line) as object) }));
}

/** Nothing if it has none. */
export function Rejects({ run }: { run: number }): ReactNode {
  const rejects =
    useQuery({ queryKey: ["rejects", run], queryFn: () => firstRejects(run) }).data ?? [];
  if (rejects.length === 0) return null;
  return (
    <Section
      title="Invalid rows"
      about={rejects.length === mostShown && `These are the first ${count(mostShown)}.`}
      actions={
        <Button
          component="a"
          href={`/api/v1/runs/${run}/rejects`}
          download={`run-${run}-rejects.jsonl`}
          variant="default"
          size="xs"
          leftSection={<Download size={15} />}
        >
          Download all
        </Button>
      }
    >
      <Listing
        label="Invalid rows"
        rows={rejects}
        keyOf={({ place }) => place}
        columns={[
          { title: "Row", cell: (reject) => cellText(reject.line) },
          { title: "Column", cell: (reject) => cellText(reject.column) },
          {
            title: "Value",
            cell: (reject) => (
              <Text size="sm" maw={220} truncate>
                {cellText(reject.value)}
              </Text>
            ),
          },
          {
            title: "Why",
            cell: (reject) => (
              <Text size="sm" miw={180}>
                {sentence(cellText(reject.reason) ?? "")}
              </Text>
            ),
          },
          {
            title: "Outcome",
            isWide: true,
            cell: (reject) =>
              reject.action === "nulled" ? "Kept, with the field empty" : "Left out",
          },
          {
            title: "Whole row",
            isWide: true,
            cell: (reject) => (
              <Text size="xs" c="dimmed" maw={300} truncate title={cellText(reject.record) ?? ""}>
                {cellText(reject.record)}
              </Text>
            ),
          },
        ]}
      />
    </Section>
  );
}

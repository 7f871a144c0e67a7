import { Divider, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { costly } from "../api/cache";
import { api, bodyOf } from "../api/client";
import type { Report } from "../api/types";
import { describeSchedule } from "../objects/ScheduleFields";
import { Counts } from "../runs/Counts";
import { Copyable } from "../ui/dialogs";
import { Facts } from "../ui/Facts";
import { Listing } from "../ui/Listing";
import { Loaded } from "../ui/Loaded";
import { Notes, Problem } from "../ui/Problem";
import { commandOf } from "./command";
import { lossOf, modeLabel, sourceName, targetName } from "./job";
import type { StepProps } from "./state";

function DryRun({ report }: { report: Report }): ReactNode {
  if (report.error) return <Problem error={report.error} title="A run would fail now" />;
  const { plan } = report;
  return (
    <>
      <Counts report={report} />
      <Notes
        notes={[
          plan?.creates && `It would create ${plan.target}`,
          plan?.caveat,
          ...(report.notes ?? []),
        ].flatMap((note) => note || [])}
      />
      {plan?.columns && (
        <Listing
          label="Columns"
          rows={plan.columns}
          keyOf={({ target }) => target}
          columns={[
            { title: "Column", cell: ({ source }) => source },
            { title: "Goes to", cell: ({ target }) => target },
            { title: "As", cell: ({ target_type }) => target_type },
          ]}
        />
      )}
    </>
  );
}

export function ReviewStep({ job, path, source, stored }: StepProps): ReactNode {
  const rehearsal = useQuery({
    ...costly,
    gcTime: 0,
    queryKey: ["dry run", path, job],
    queryFn: ({ signal }) =>
      bodyOf(api.POST("/api/v1/dry-runs", { body: { path, definition: job }, signal })),
  });
  const loss = lossOf(job);
  return (
    <>
      <Facts
        facts={{
          From: sourceName(job),
          To: targetName(job),
          Mode: modeLabel(job),
          Runs: source.isExportOnly
            ? "After each run of its export-only workbook"
            : describeSchedule(job),
          "Saved as": path,
        }}
      />
      <Notes notes={loss ? [loss] : []} />
      <Divider />
      <div>
        <Title order={3}>Dry run</Title>
        <Text size="sm" c="dimmed">
          What a run would do now. Nothing is changed.
        </Text>
      </div>
      <Loaded query={rehearsal}>{(report) => <DryRun report={report} />}</Loaded>
      <Divider />
      <Title order={3}>The same as a command</Title>
      <Notes
        notes={
          stored?.isIncremental
            ? [
                "The command exports all of this sheet each time. Only a job remembers which increments it has delivered.",
              ]
            : []
        }
      />
      <Copyable text={commandOf(job)} label="command" />
    </>
  );
}

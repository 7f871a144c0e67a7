import { Anchor, Button, Code, Divider, Progress, Stack, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { ApiError, api, bodyOf, withId } from "../api/client";
import { isActive } from "../api/objects";
import type { Run } from "../api/types";
import { useMay } from "../session";
import { Confirm, type Question } from "../ui/dialogs";
import { Facts } from "../ui/Facts";
import { counted, duration, time } from "../ui/format";
import { kinds, StatusBadge } from "../ui/kinds";
import { Loaded } from "../ui/Loaded";
import { NotFound, Page, Section } from "../ui/Page";
import { Notes, Problem } from "../ui/Problem";
import { Counts } from "./Counts";
import { Rejects } from "./Rejects";
import { causeOf, secondsOf } from "./RunList";
import { RunButton } from "./start";

const phases = {
  planning: "Planning",
  surveying: "Looking at the types",
  loading: "Loading",
  finishing: "Finishing",
};

function LiveProgress({ progress }: Pick<Run, "progress">): ReactNode {
  const isMeasured =
    progress !== undefined && progress.total_bytes > 0 && progress.phase !== "planning";
  return (
    <Stack gap={6}>
      <Text size="sm" fw={500} className="figures">
        {progress
          ? `${phases[progress.phase]} · ${counted(progress.rows, "row")} so far`
          : "Waiting for its turn"}
      </Text>
      <Progress
        aria-label="Progress"
        animated
        value={isMeasured ? Math.min(100, (100 * progress.bytes) / progress.total_bytes) : 100}
        color={isMeasured ? undefined : "gray"}
      />
    </Stack>
  );
}

function Log({ run }: { run: Run }): ReactNode {
  const log = useQuery({
    queryKey: ["log", run.id, run.status],
    queryFn: () =>
      bodyOf(api.GET("/api/v1/runs/{id}/log", { ...withId(run.id), parseAs: "text" })).then(
        (text) => text ?? "",
      ),
    placeholderData: keepPreviousData,
    refetchInterval: isActive(run.status) && 1000,
  });
  return (
    <Section title="Log">
      <Code block tabIndex={0} mah={400} className="wraps" style={{ whiteSpace: "pre-wrap" }}>
        {log.data || "Nothing has been logged."}
      </Code>
    </Section>
  );
}

function Details({ run }: { run: Run }): ReactNode {
  const may = useMay();
  const [question, ask] = useState<Question | null>(null);
  const seconds = secondsOf(run);
  const stopping: Question = {
    title: "Stop this run?",
    loss: `The run of ${run.path} rolls back, unless it has begun to commit.`,
    action: "Stop the run",
    submit: () => api.POST("/api/v1/runs/{id}/cancel", withId(run.id)),
  };
  const actions = isActive(run.status) ? (
    may("run", run.path) && (
      <Button variant="default" onClick={() => ask(stopping)}>
        Cancel the run
      </Button>
    )
  ) : (
    <RunButton item={{ id: run.object, path: run.path }} label="Run again" />
  );
  const failure =
    run.status === "unknown"
      ? "The target may hold some or all of the rows. Look at it before you run this again."
      : "The run has failed, and has changed nothing.";
  return (
    <Page
      title={`Run ${run.id}`}
      crumbs={[{ label: "Runs", href: "/runs" }]}
      badge={
        <span role="status">
          <StatusBadge status={run.status} />
        </span>
      }
      actions={actions}
    >
      {run.status !== "cancelled" && <Problem error={run.report?.error} title={failure} />}
      <Section>
        {isActive(run.status) && <LiveProgress progress={run.progress} />}
        {run.status === "done" && run.report && <Counts report={run.report} />}
        {(isActive(run.status) || run.status === "done") && <Divider />}
        <Facts
          facts={{
            [kinds[run.kind].label]: (
              <Anchor component={Link} href={`/objects/${run.object}`} inherit>
                {run.path}
              </Anchor>
            ),
            To: run.report?.plan?.target,
            Started: run.started_at && `${time(run.started_at)} · ${causeOf(run)}`,
            Duration: seconds !== null && duration(seconds),
          }}
        />
        <Notes notes={run.report?.notes} />
      </Section>
      {!isActive(run.status) && may("download", run.path) && <Rejects run={run.id} />}
      <Log run={run} />
      <Confirm question={question} onClose={() => ask(null)} />
    </Page>
  );
}

export function RunPage({ id }: { id: number }): ReactNode {
  const run = useQuery({
    queryKey: ["run", id],
    queryFn: () => bodyOf(api.GET("/api/v1/runs/{id}", withId(id))),
    refetchInterval: ({ state }) => isActive(state.data?.status ?? null) && 400,
  });
  if (run.error instanceof ApiError && run.error.status === 404) return <NotFound />;
  return <Loaded query={run}>{(data) => <Details run={data} />}</Loaded>;
}

import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { api, bodyOf, withId } from "../api/client";
import { startRun } from "../api/objects";
import type { Item, Run } from "../api/types";
import { useMay } from "../session";
import { Confirm, type Question } from "../ui/dialogs";
import { Problem } from "../ui/Problem";
import { lossOf } from "../wizard/job";

type Starter = {
  start: (id: number) => void;
  /** Asks before a job replaces or deletes anything, and shows what has gone wrong. */
  view: ReactNode;
};

/** By default, it then shows the run. */
export function useStartRun(onStarted?: (run: Run) => void): Starter {
  const [, navigate] = useLocation();
  const [question, ask] = useState<Question | null>(null);
  const { mutate, error } = useMutation({
    mutationFn: async (id: number) => {
      const submit = async (): Promise<void> => {
        const run = await startRun(id);
        if (onStarted) onStarted(run);
        else navigate(`/runs/${run.id}`);
      };
      const item = await bodyOf(api.GET("/api/v1/objects/{id}", withId(id)));
      const loss = item.kind === "job" ? lossOf(item.definition ?? {}) : undefined;
      if (loss) ask({ title: `Run ${item.name}?`, loss, action: "Run", submit });
      else await submit();
    },
  });
  const view = (
    <>
      <Problem error={error} />
      <Confirm question={question} onClose={() => ask(null)} />
    </>
  );
  return { start: (id) => mutate(id), view };
}

export function RunButton({
  item,
  label = "Run",
}: {
  item: Pick<Item, "id" | "path">;
  label?: string;
}): ReactNode {
  const runs = useStartRun();
  if (!useMay()("run", item.path)) return null;
  return (
    <>
      <Button leftSection={<Play size={16} />} onClick={() => runs.start(item.id)}>
        {label}
      </Button>
      {runs.view}
    </>
  );
}

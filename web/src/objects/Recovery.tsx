import { Button, Menu } from "@mantine/core";
import { ChevronDown } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { startRun } from "../api/objects";
import type { Item, RunOptions } from "../api/types";
import { Confirm, type Question } from "../ui/dialogs";
import { lossOf, targetName } from "../wizard/job";

type Way = {
  label: string;
  body: RunOptions;
  effect: (target: string) => string;
};

const ways: Way[] = [
  {
    label: "Reset, and export everything",
    body: { reset: true },
    effect: (target) =>
      `The job forgets how far it has come. If it adds rows, those that are still in ${target} are doubled.`,
  },
  {
    label: "Take rows in doubt as arrived",
    body: { assume: "arrived" },
    effect: (target) =>
      `Rows whose outcome is unknown are not sent again. If they are not in ${target}, they stay missing.`,
  },
  {
    label: "Take rows in doubt as lost",
    body: { assume: "lost" },
    effect: (target) =>
      `Rows whose outcome is unknown are sent again. If they are in ${target}, they may be doubled.`,
  },
];

/** The runs that get a job going again after a reset of its source, or an unknown outcome. */
export function Recovery({ item }: { item: Item }): ReactNode {
  const [, navigate] = useLocation();
  const [question, ask] = useState<Question | null>(null);
  const job = item.definition ?? {};
  const questionOf = ({ label, body, effect }: Way): Question => ({
    title: `${label}?`,
    loss: `${effect(targetName(job))} ${lossOf(job) ?? ""}`,
    action: "Run",
    submit: async () => {
      const run = await startRun(item.id, body);
      navigate(`/runs/${run.id}`);
    },
  });
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <Button variant="default" rightSection={<ChevronDown size={14} />}>
            Recover
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {ways.map((way) => (
            <Menu.Item key={way.label} onClick={() => ask(questionOf(way))}>
              {way.label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      <Confirm question={question} onClose={() => ask(null)} />
    </>
  );
}

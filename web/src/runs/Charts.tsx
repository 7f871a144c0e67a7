import { Paper, SimpleGrid, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import type { Run } from "../api/types";
import { count, duration, time } from "../ui/format";
import { secondsOf } from "./RunList";

const compact = new Intl.NumberFormat("en", { notation: "compact" });
const axis = {
  tick: { fill: "var(--mantine-color-dimmed)", fontSize: 12 },
  tickLine: false,
  axisLine: false,
};
const tip = {
  background: "var(--mantine-color-body)",
  border: "1px solid var(--wharf-line)",
  borderRadius: 8,
};

type Props = {
  title: string;
  runs: Run[];
  measure: (run: Run) => number | null;
  spell: (value: number) => string;
  spellTick?: (value: number) => string;
};

function Chart({ title, runs, measure, spell, spellTick = spell }: Props): ReactNode {
  const data = runs.map((run) => ({ started: time(run.started_at), value: measure(run) }));
  const startOf = (index: unknown): string => data[Number(index)]?.started ?? "";
  return (
    <Paper p="md" miw={0}>
      <Title order={2} size="h3" mb="sm">
        {title}
      </Title>
      <BarChart
        responsive
        width="100%"
        height={150}
        data={data}
        aria-label={`${title} of each run that has succeeded`}
      >
        <CartesianGrid vertical={false} stroke="var(--wharf-line)" />
        <XAxis {...axis} tickFormatter={startOf} minTickGap={40} />
        <YAxis {...axis} width="auto" tickCount={3} tickFormatter={spellTick} />
        <Tooltip
          contentStyle={tip}
          itemStyle={{ color: "inherit" }}
          cursor={{ fill: "var(--wharf-line)" }}
          labelFormatter={startOf}
          formatter={(value) => spell(Number(value))}
        />
        <Bar
          dataKey="value"
          name={title}
          fill="var(--mantine-color-sea-6)"
          radius={[3, 3, 0, 0]}
          maxBarSize={28}
          isAnimationActive={false}
        />
      </BarChart>
    </Paper>
  );
}

/** Earliest first. */
export default function Charts({ runs }: { runs: Run[] }): ReactNode {
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }}>
      <Chart
        title="Rows"
        runs={runs}
        measure={(run) => run.rows}
        spell={count}
        spellTick={compact.format}
      />
      <Chart title="Duration" runs={runs} measure={secondsOf} spell={duration} />
    </SimpleGrid>
  );
}

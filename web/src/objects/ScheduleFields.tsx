import {
  List,
  NativeSelect,
  Radio,
  Select,
  SimpleGrid,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, bodyOf } from "../api/client";
import { fieldsOf, textOf } from "../api/fields";
import type { Fields } from "../api/types";
import { choices, type Editing } from "../ui/form";
import { fieldError } from "../ui/Problem";
import { ownZone, timeZones } from "../ui/zones";

type Schedule = { kind: "manual" | "after" | "cron"; cron: string; zone: string };

function scheduleOf(fields: Fields): Schedule {
  const text = textOf(fields, "schedule");
  const named = fieldsOf(fields, "schedule");
  if ("cron" in named)
    return { kind: "cron", cron: textOf(named, "cron"), zone: textOf(named, "zone") || "UTC" };
  if (text === "" || text === "manual" || text.startsWith("after-"))
    return {
      kind: text.startsWith("after-") ? "after" : "manual",
      cron: "0 6 * * *",
      zone: ownZone,
    };
  return { kind: "cron", cron: text, zone: "UTC" };
}

/** By the last three fields of a cron expression. */
const days: Record<string, string> = {
  "* * *": "Every day",
  "* * MON-FRI": "Monday to Friday",
  "* * MON": "Every Monday",
  "1 * *": "On the first of the month",
  "L * *": "On the last of the month",
};
const hourly = "0 * * * *";

/** Nothing unless it is one time of day, on days that have a label. */
function plainParts(cron: string): { clock: string; days: string } | undefined {
  const [, minute = "", hour = "", rest = ""] = /^(\d\d?) (\d\d?) (.*)$/.exec(cron) ?? [];
  return rest in days
    ? { clock: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`, days: rest }
    : undefined;
}

function cronOf(clock: string, onDays: string): string {
  const [hour, minute] = clock.split(":").map(Number);
  return `${minute || 0} ${hour || 0} ${onDays}`;
}

export function describeSchedule(fields: Fields): string {
  const { kind, cron, zone } = scheduleOf(fields);
  if (kind !== "cron") return kind === "manual" ? "By hand" : "After each run of its source";
  const plain = plainParts(cron);
  return cron === hourly
    ? "Every hour"
    : `${plain ? `${days[plain.days]} at ${plain.clock}` : cron} (${zone})`;
}

export function useNextTimes(fields: Fields): UseQueryResult<string[]> {
  const { kind, cron, zone } = scheduleOf(fields);
  const [settled] = useDebouncedValue(cron, 300);
  return useQuery({
    queryKey: ["schedule", kind, settled, zone],
    queryFn: async () => {
      if (kind !== "cron") return [];
      const { items } = await bodyOf(
        api.GET("/api/v1/schedule", { params: { query: { cron: settled, zone, limit: 5 } } }),
      );
      const format = new Intl.DateTimeFormat("en-GB", {
        dateStyle: "full",
        timeStyle: "short",
        timeZone: zone,
      });
      return items.map((time) => format.format(new Date(time)));
    },
  });
}

/** `after` says what it can follow, if anything. */
export function ScheduleFields({ fields, change, after }: Editing & { after?: string }): ReactNode {
  const { kind, cron, zone } = scheduleOf(fields);
  const plain = plainParts(cron);
  const [isFree, setFree] = useState(!plain && cron !== hourly);
  const next = useNextTimes(fields);
  const setCron = (text: string, inZone = zone): void =>
    change({ schedule: { cron: text, zone: inZone } });
  function chooseDays(choice: string): void {
    setFree(choice === "free");
    if (choice !== "free")
      setCron(choice === hourly ? hourly : cronOf(plain?.clock ?? "06:00", choice));
  }
  return (
    <Stack>
      <Radio.Group
        label="When it runs"
        value={kind}
        onChange={(choice) =>
          choice === "cron"
            ? setCron(cron)
            : change({ schedule: choice === "after" && "after-inputs" })
        }
      >
        <Stack gap="xs" mt={6}>
          <Radio value="manual" label="By hand" />
          {after && <Radio value="after" label={after} />}
          <Radio value="cron" label="On a schedule" />
        </Stack>
      </Radio.Group>
      {kind === "cron" && (
        <>
          <SimpleGrid cols={{ base: 1, sm: 3 }}>
            <NativeSelect
              label="How often"
              data={choices({ [hourly]: "Every hour", ...days, free: "By a cron expression" })}
              value={isFree ? "free" : (plain?.days ?? hourly)}
              onChange={(event) => chooseDays(event.target.value)}
            />
            {isFree && (
              <TextInput
                label="Cron expression"
                description="Minute, hour, day, month and weekday."
                value={cron}
                onChange={(event) => setCron(event.target.value)}
                error={fieldError(next.error)}
              />
            )}
            {!isFree && plain && (
              <TextInput
                type="time"
                label="At"
                value={plain.clock}
                onChange={(event) => setCron(cronOf(event.target.value, plain.days))}
              />
            )}
            <Select
              label="Time zone"
              searchable
              allowDeselect={false}
              data={[...new Set([...timeZones, zone])]}
              value={zone}
              onChange={(choice) => setCron(cron, choice ?? zone)}
              error={isFree ? undefined : fieldError(next.error)}
            />
          </SimpleGrid>
          <div>
            <Text size="sm" fw={500}>
              The next times
            </Text>
            <List size="sm" c="dimmed" mt={4} mih={110}>
              {next.data?.map((time, index) => (
                <List.Item key={`${time} ${index > 0 && next.data[index - 1] === time}`}>
                  {time}
                </List.Item>
              ))}
            </List>
          </div>
        </>
      )}
    </Stack>
  );
}

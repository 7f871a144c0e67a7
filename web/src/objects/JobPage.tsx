import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { listOf } from "../api/fields";
import type { Item } from "../api/types";
import { History } from "../runs/History";
import { RunButton } from "../runs/start";
import { useMay } from "../session";
import { Facts } from "../ui/Facts";
import { Section } from "../ui/Page";
import { modeLabel, sourceName, targetName } from "../wizard/job";
import { ItemPage } from "./ItemPage";
import { Recovery } from "./Recovery";
import { describeSchedule } from "./ScheduleFields";

export function JobPage({ item }: { item: Item }): ReactNode {
  const fields = item.definition ?? {};
  const mayEdit = useMay()("edit", item.path);
  const actions = (
    <>
      {mayEdit && item.last_run !== null && <Recovery item={item} />}
      {mayEdit && (
        <Button variant="default" component={Link} href={`/export/${item.id}`}>
          Edit
        </Button>
      )}
      <RunButton item={item} />
    </>
  );
  return (
    <ItemPage item={item} actions={actions}>
      <Section>
        <Facts
          facts={{
            From: sourceName(fields),
            To: targetName(fields),
            Mode: modeLabel(fields),
            Runs: describeSchedule(fields),
            Tags: listOf(fields, "tags").join(", "),
          }}
        />
      </Section>
      <History item={item} />
    </ItemPage>
  );
}

import { Button, NativeSelect, NumberInput, Radio, Stack } from "@mantine/core";
import { Play, Table2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { fieldsOf, textOf } from "../api/fields";
import { isActive, startRun } from "../api/objects";
import type { Item } from "../api/types";
import { SheetView } from "../data/SheetView";
import { withQuery } from "../links";
import { AboutFields } from "../objects/AboutFields";
import { useDraft } from "../objects/draft";
import { ItemPage } from "../objects/ItemPage";
import { SaveButtons } from "../objects/SaveButtons";
import { ScheduleFields } from "../objects/ScheduleFields";
import { History } from "../runs/History";
import { useStartRun } from "../runs/start";
import { useMay } from "../session";
import { Confirm, type Question } from "../ui/dialogs";
import type { Editing } from "../ui/form";
import { Empty, LinkedTabs, Section } from "../ui/Page";
import { Problem } from "../ui/Problem";
import { keptSheets } from "./kept";
import { Sheets } from "./Sheets";
import { sheetsOf } from "./sheets";

function Results({ item }: { item: Item }): ReactNode {
  const [query] = useSearchParams();
  const [path, navigate] = useLocation();
  const kept = keptSheets(item);
  const sheet = kept.find((name) => name === query.get("sheet")) ?? kept.at(-1);
  if (sheet === undefined)
    return (
      <Empty
        icon={Table2}
        title="No sheet is kept"
        about="Turn on “Keep this sheet” for those whose rows you want, and run the workbook."
      />
    );
  return (
    <Stack gap="sm">
      <NativeSelect
        aria-label="Sheet"
        w={260}
        data={kept}
        value={sheet}
        onChange={(event) => navigate(withQuery(path, { sheet: event.target.value }))}
      />
      <SheetView item={item} sheet={sheet} />
    </Stack>
  );
}

function Retention({ fields, change }: Editing): ReactNode {
  const text = textOf(fields, "retention") || textOf(fieldsOf(fields, "retention"), "last");
  const results = Number(/\d+/.exec(text)?.[0] ?? 0);
  const kind = text === "export-only" ? text : results > 0 ? "count" : "latest";
  return (
    <>
      <Radio.Group
        label="Which results it keeps"
        value={kind}
        onChange={(choice) =>
          change({ retention: choice === "count" ? 7 : choice !== "latest" && choice })
        }
      >
        <Stack gap="xs" mt={6}>
          <Radio value="latest" label="The latest" />
          <Radio value="count" label="The last few" />
          <Radio
            value="export-only"
            label="Export only"
            description="A result is deleted once every export job has delivered it. Those jobs run after each run."
          />
        </Stack>
      </Radio.Group>
      {kind === "count" && (
        <NumberInput
          label="Results to keep"
          w={160}
          min={1}
          allowDecimal={false}
          hideControls
          defaultValue={results}
          onChange={(count) => change({ retention: Number(count) || 1 })}
        />
      )}
    </>
  );
}

function Settings({ item, ...editing }: Editing & { item: Item }): ReactNode {
  const [question, ask] = useState<Question | null>(null);
  const growing = sheetsOf(item.definition ?? {}).flatMap(([name, sheet]) =>
    "track" in sheet || !["", "inactive"].includes(textOf(sheet, "incremental")) ? name : [],
  );
  const reset: Question = {
    title: "Read everything anew?",
    loss: `This deletes the increments of ${growing.join(", ")}, and runs ${item.name} from the start. Jobs that append them stop until they are reset too.`,
    action: "Reset and run",
    submit: () => startRun(item.id, { reset: true }),
  };
  return (
    <Stack maw={860}>
      <Section title="Schedule">
        <ScheduleFields
          {...editing}
          after="After each run of an upload, import or workbook that it reads"
        />
      </Section>
      <Section title="Retention">
        <Retention {...editing} />
        {growing.length > 0 && (
          <Button variant="default" mr="auto" onClick={() => ask(reset)}>
            Reset the increments
          </Button>
        )}
      </Section>
      <Section title="About">
        <AboutFields {...editing} />
      </Section>
      <Confirm question={question} onClose={() => ask(null)} />
    </Stack>
  );
}

export function WorkbookPage({ item, tab }: { item: Item; tab?: string }): ReactNode {
  const may = useMay();
  const [, navigate] = useLocation();
  const draft = useDraft(item);
  const base = `/objects/${item.id}`;
  const showResults = (): void => navigate(`${base}/results`);
  const runs = useStartRun(showResults);
  const editing = { fields: draft.fields, change: draft.change };
  const actions = (
    <>
      <SaveButtons name={item.name} draft={draft} />
      {may("run", item.path) && (
        <Button
          leftSection={<Play size={16} />}
          loading={isActive(item.last_status) && !draft.isDirty}
          onClick={() => (draft.isDirty ? draft.save(true, showResults) : runs.start(item.id))}
        >
          {draft.isDirty ? "Save and run" : "Run"}
        </Button>
      )}
    </>
  );
  return (
    <ItemPage item={item} actions={actions}>
      <Problem error={draft.error} title="It was not saved" />
      {runs.view}
      <LinkedTabs
        base={base}
        tab={tab}
        tabs={[
          { key: "sheets", label: "Sheets", content: <Sheets item={item} {...editing} /> },
          { key: "results", label: "Results", content: <Results item={item} /> },
          ...(may("edit", item.path)
            ? [
                {
                  key: "settings",
                  label: "Settings",
                  content: <Settings item={item} {...editing} />,
                },
              ]
            : []),
          { key: "runs", label: "Runs", content: <History item={item} /> },
        ]}
      />
    </ItemPage>
  );
}

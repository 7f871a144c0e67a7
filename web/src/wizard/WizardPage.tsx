import {
  Autocomplete,
  Button,
  Checkbox,
  Group,
  SimpleGrid,
  Stack,
  Stepper,
  Text,
  TextInput,
} from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { changed } from "../api/fields";
import {
  create,
  findAt,
  folderOf,
  joinPath,
  move,
  update,
  useObject,
  useObjectsOf,
} from "../api/objects";
import type { Fields, Item } from "../api/types";
import type { Destination } from "../connections/systems";
import { folderLink, withQuery } from "../links";
import { AboutFields, recipientErrors } from "../objects/AboutFields";
import { useUnsaved } from "../objects/draft";
import { ScheduleFields, useNextTimes } from "../objects/ScheduleFields";
import { useMay } from "../session";
import { Confirm, type Question } from "../ui/dialogs";
import { Loaded } from "../ui/Loaded";
import { crumbsOf, NotFound, Page, Section } from "../ui/Page";
import { Problem } from "../ui/Problem";
import { ConnectionStep, connectionErrors } from "./ConnectionStep";
import { DetailsStep, detailsErrors } from "./DetailsStep";
import { lossOf, withoutDetails } from "./job";
import { MappingStep, mappingErrors } from "./MappingStep";
import { ReviewStep } from "./ReviewStep";
import { SourceStep, sourceErrors } from "./SourceStep";
import { type StepProps, useContextOf } from "./state";
import { dateColumns, TimeRangeStep, timeRangeErrors } from "./TimeRangeStep";

type Draft = {
  fields: Fields;
  name: string;
  /** By default, that of its source. */
  folder?: string;
  runs: boolean;
  /** What its details are for. */
  destination?: Destination;
  version?: number;
};

type Step = {
  key: string;
  title: string;
  about: string;
  errors?: Record<string, string>;
  content: (props: StepProps) => ReactNode;
};

function firstDraft(saved: Item | undefined, query: URLSearchParams): Draft {
  if (saved)
    return {
      fields: saved.definition ?? {},
      name: saved.name,
      folder: folderOf(saved.path),
      runs: false,
      version: saved.version,
    };
  const source = query.get("source");
  return {
    fields: source ? { source: `sheet:${source}` } : {},
    name: "",
    folder: query.get("folder") ?? undefined,
    runs: true,
  };
}

type PlaceProps = {
  draft: Draft;
  folder: string;
  errors?: Record<string, string>;
  onChange: (draft: Draft) => void;
};

function PlaceFields({ draft, folder, errors, onChange }: PlaceProps): ReactNode {
  const may = useMay();
  const folders = ["/", ...(useObjectsOf("folder").data ?? []).map(({ path }) => path)].filter(
    (path) => may("edit", path),
  );
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }}>
      <TextInput
        label="Name"
        withAsterisk
        value={draft.name}
        error={errors?.name}
        onChange={(event) => onChange({ ...draft, name: event.target.value })}
      />
      <Autocomplete
        label="Folder"
        limit={50}
        data={folders}
        value={folder}
        error={errors?.folder}
        onChange={(path) => onChange({ ...draft, folder: path })}
      />
    </SimpleGrid>
  );
}

function Wizard({ saved }: { saved?: Item }): ReactNode {
  const may = useMay();
  const [query] = useSearchParams();
  const [here, navigate] = useLocation();
  const [unsaved, setDraft] = useUnsaved<Draft>(
    `export ${saved?.id ?? query.get("source") ?? query.get("folder")}`,
  );
  const [triedAt, setTriedAt] = useState("");
  const [question, ask] = useState<Question | null>(null);
  const form = useRef<HTMLFormElement>(null);
  const draft = unsaved ?? firstDraft(saved, query);
  const context = useContextOf(draft.fields);
  const { source, destination, job } = context;
  const folder = draft.folder ?? folderOf(source.item?.path ?? "/");
  const name = draft.name.trim();
  const path = joinPath(folder, name || "new job");
  const mayRun = draft.runs && may("run", path);
  const change = (changes: Fields): void =>
    setDraft({
      ...draft,
      destination: draft.destination ?? destination,
      fields: changed(draft.fields, changes),
    });
  const props: StepProps = { ...context, fields: draft.fields, change, path: saved?.path ?? path };
  // The kind of a connection is known only some time after it has been chosen.
  useEffect(() => {
    if (destination && draft.destination && destination !== draft.destination)
      setDraft({
        ...draft,
        destination,
        fields: changed(draft.fields, withoutDetails(draft.destination)),
      });
  });

  const holder = useQuery({
    queryKey: ["at", path],
    enabled: name !== "" && !name.includes("/"),
    queryFn: async () => (await findAt(path)) ?? null,
  }).data;
  const placeErrors = {
    ...recipientErrors(draft.fields),
    ...(holder &&
      holder.id !== saved?.id && { name: "Something in that folder has this name already." }),
    ...((name === "" || name.includes("/")) && { name: "Give the job a name, without a slash." }),
    ...(!may("edit", path) && { folder: "You have no right to save in this folder." }),
  };
  const cronError = useNextTimes(draft.fields).error;
  const steps: Step[] = [
    {
      key: "source",
      title: "Source",
      about: "The rows to export.",
      errors: sourceErrors(props),
      content: (all: StepProps) => <SourceStep {...all} />,
    },
    {
      key: "connection",
      title: "Connection",
      about: "Where they go.",
      errors: connectionErrors(props),
      content: (all: StepProps) => <ConnectionStep {...all} />,
    },
    {
      key: "details",
      title: "Data details",
      about: "What they go into, and what becomes of the rows that are there.",
      errors: detailsErrors(props),
      content: (all: StepProps) => <DetailsStep {...all} />,
    },
    {
      key: "mapping",
      title: "Mapping",
      about: "Which columns go, and what counts as invalid.",
      errors: mappingErrors(props),
      content: (all: StepProps) => <MappingStep {...all} />,
    },
    dateColumns(props).length > 0 && {
      key: "range",
      title: "Time range",
      about: "Leave it open to export all rows.",
      errors: timeRangeErrors(props),
      content: (all: StepProps) => <TimeRangeStep {...all} />,
    },
    !source.isExportOnly && {
      key: "schedule",
      title: "Schedule",
      about: "When it runs.",
      errors: cronError ? { cron: cronError.message } : undefined,
      content: (all: StepProps) => (
        <ScheduleFields {...all} after={source.item && `After each run of ${source.item.name}`} />
      ),
    },
    {
      key: "save",
      title: "Name and notices",
      about: "Where the job is kept, and who hears of its runs.",
      errors: placeErrors,
      content: (all: StepProps) => (
        <>
          <PlaceFields draft={draft} folder={folder} errors={all.errors} onChange={setDraft} />
          <AboutFields fields={all.fields} change={change} />
          {may("run", path) && (
            <Checkbox
              label="Run after saving"
              checked={draft.runs}
              onChange={(event) => setDraft({ ...draft, runs: event.target.checked })}
            />
          )}
        </>
      ),
    },
    {
      key: "review",
      title: "Review",
      about: "Nothing is saved yet.",
      content: (all: StepProps) => <ReviewStep {...all} />,
    },
  ].filter((step) => step !== false);

  const index = Math.max(
    0,
    steps.findIndex(({ key }) => key === query.get("step")),
  );
  const step = steps[index] as Step;
  const isLast = index === steps.length - 1;
  /** Forwards, it stops at the first step that lacks something. */
  function goTo(wanted: number): boolean {
    const lacking =
      wanted > index
        ? steps.slice(0, wanted).find(({ errors = {} }) => Object.keys(errors).length > 0)
        : undefined;
    const next = lacking ?? steps[wanted] ?? step;
    setTriedAt(lacking?.key ?? "");
    if (next !== step) navigate(withQuery(here, { ...Object.fromEntries(query), step: next.key }));
    form.current?.focus({ preventScroll: true });
    scrollTo({ top: 0 });
    return lacking === undefined;
  }

  async function save(): Promise<void> {
    if (saved && saved.path !== path) await move(saved.id, path);
    const item = await (saved
      ? update({ id: saved.id, version: draft.version ?? saved.version }, job, mayRun)
      : create("job", path, job, mayRun));
    setDraft(null);
    navigate(item.run ? `/runs/${item.run.id}` : `/objects/${item.id}`);
  }
  const saving = useMutation({ mutationFn: save });
  function finish(): void {
    const loss = lossOf(job);
    const runsUnasked = mayRun || "schedule" in job || source.isExportOnly;
    if (loss && runsUnasked)
      ask({
        title: mayRun ? `Save and run ${name}?` : `Save ${name}?`,
        loss,
        action: mayRun ? "Save and run" : "Save",
        submit: save,
      });
    else saving.mutate();
  }
  async function leave(): Promise<void> {
    setDraft(null);
    navigate(saved ? `/objects/${saved.id}` : folderLink(folder));
  }
  const leaving: Question = {
    title: "Discard this?",
    loss: saved
      ? `Your changes to ${saved.name} are lost.`
      : "What you have entered for this job is lost.",
    action: "Discard",
    submit: leave,
  };

  return (
    <Page title={saved ? `Edit ${saved.name}` : "New export job"} crumbs={crumbsOf(folder)}>
      <div className="split">
        <Stepper
          visibleFrom="md"
          orientation="vertical"
          size="xs"
          iconSize={28}
          active={index}
          onStepClick={goTo}
          styles={{
            step: { minHeight: 48 },
            stepBody: { paddingTop: 6 },
            stepLabel: { fontSize: 14 },
          }}
        >
          {steps.map(({ key, title }) => (
            <Stepper.Step
              key={key}
              label={title}
              aria-current={key === step.key ? "step" : undefined}
            />
          ))}
        </Stepper>
        <form
          ref={form}
          tabIndex={-1}
          aria-label={step.title}
          style={{ outline: "none", maxWidth: 980 }}
          noValidate
          onSubmit={(event) => {
            event.preventDefault();
            if (goTo(index + 1) && isLast) finish();
          }}
        >
          <Stack>
            <Section key={step.key} title={step.title} about={step.about}>
              {step.content({ ...props, errors: triedAt === step.key ? step.errors : undefined })}
            </Section>
            <Problem error={saving.error} title="It was not saved" />
            <Group gap="xs">
              <Button
                variant="subtle"
                color="gray"
                onClick={() => (unsaved ? ask(leaving) : leave())}
              >
                Cancel
              </Button>
              <Text size="xs" c="dimmed" ml="auto">
                Step {index + 1} of {steps.length}
              </Text>
              {index > 0 && (
                <Button variant="default" onClick={() => goTo(index - 1)}>
                  Back
                </Button>
              )}
              <Button type="submit" loading={saving.isPending}>
                {!isLast ? "Next" : mayRun ? "Save and run" : "Save"}
              </Button>
            </Group>
          </Stack>
        </form>
      </div>
      <Confirm question={question} onClose={() => ask(null)} />
    </Page>
  );
}

/** Without an `id`, for a new job. */
export function WizardPage({ id }: { id?: number }): ReactNode {
  const saved = useObject(id);
  if (id === undefined) return <Wizard />;
  return (
    <Loaded query={saved}>
      {(item) => (item.kind === "job" ? <Wizard saved={item} /> : <NotFound />)}
    </Loaded>
  );
}

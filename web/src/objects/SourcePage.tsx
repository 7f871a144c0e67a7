import { Button, FileButton, Stack, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { Sheet } from "lucide-react";
import { type ReactNode, useState } from "react";
import { costly } from "../api/cache";
import { mapOf } from "../api/fields";
import { folderOf } from "../api/objects";
import { previewSaved } from "../api/rows";
import type { Item } from "../api/types";
import { Preview } from "../data/Grid";
import { SheetView } from "../data/SheetView";
import { resultsQuery } from "../data/stored";
import { NewItem } from "../files/NewItem";
import { upload } from "../files/uploads";
import { History } from "../runs/History";
import { RunButton } from "../runs/start";
import { useMay } from "../session";
import { Confirm, type Question } from "../ui/dialogs";
import { bindText, type Editing } from "../ui/form";
import { Listing } from "../ui/Listing";
import { Loaded } from "../ui/Loaded";
import { LinkedTabs, Section } from "../ui/Page";
import { Notes, Problem } from "../ui/Problem";
import { AboutFields } from "./AboutFields";
import { useDraft } from "./draft";
import { ItemPage } from "./ItemPage";
import { InvalidRowFields, MoreOptions, TypeSelect } from "./OptionFields";
import { SaveButtons } from "./SaveButtons";
import { ScheduleFields } from "./ScheduleFields";
import { SourceFields } from "./SourceFields";

const readingOptions = {
  format: "Format",
  delimiter: "Separator",
  "no-header": "It has no header",
  "skip-lines": "Lines above the header",
  "skip-footer": "Lines below the rows",
  trim: "Trim spaces",
  null: "Texts that mean empty",
  encoding: "Encoding",
  "decimal-mark": "Decimal mark",
  currency: "Currency signs",
  "input-date-pattern": "Date patterns",
  "time-zone": "Time zone",
  sheet: "Sheet of an Excel file",
  "record-path": "Path of the records",
};

function LinkPreview({ item }: { item: Item }): ReactNode {
  const preview = useQuery({
    ...costly,
    queryKey: ["link", item.id, item.version],
    queryFn: ({ signal }) => previewSaved(item, signal),
  });
  return (
    <Loaded query={preview}>
      {(rows) => (
        <Stack gap="sm">
          <Notes notes={rows.notes} />
          <Preview rows={rows} height="max(24rem, 100dvh - 20rem)" />
        </Stack>
      )}
    </Loaded>
  );
}

function ColumnTypes({ item, ...editing }: Editing & { item: Item }): ReactNode {
  const stored = useQuery({ ...resultsQuery(item), enabled: item.kind !== "link" }).data;
  const columns = (stored?.incremental_sheets[0] ?? stored?.results[0]?.sheets[0])?.columns ?? [];
  const names = [
    ...new Set([...columns.map(({ name }) => name), ...mapOf(editing.fields, "type").keys()]),
  ];
  if (names.length === 0) return null;
  return (
    <Listing
      label="Columns"
      rows={names}
      keyOf={(name) => name}
      columns={[
        { title: "Column", cell: (name) => name },
        {
          title: "Type",
          cell: (name) => <TypeSelect {...editing} column={name} usual="As its values show" />,
        },
      ]}
    />
  );
}

function Settings({ item, ...editing }: Editing & { item: Item }): ReactNode {
  return (
    <Stack maw={860}>
      <Section
        title="How it is read"
        about="Wharf finds the format, the separator and the types by itself. Set only what it cannot know."
      >
        {item.kind !== "upload" && <SourceFields {...editing} />}
        {item.kind === "import" && (
          <TextInput
            label="Only new rows, by the column"
            description="A number or date that grows. Leave it empty to copy everything each time."
            {...bindText(editing, "track")}
          />
        )}
        <ColumnTypes item={item} {...editing} />
        {item.kind !== "link" && <InvalidRowFields {...editing} />}
        <MoreOptions title="Options for files" labels={readingOptions} {...editing} />
      </Section>
      {item.kind === "import" && (
        <Section title="Running">
          <ScheduleFields {...editing} />
          <AboutFields {...editing} />
        </Section>
      )}
    </Stack>
  );
}

/** An upload, a data link or an import job. */
export function SourcePage({ item, tab }: { item: Item; tab?: string }): ReactNode {
  const mayEdit = useMay()("edit", item.path);
  const draft = useDraft(item);
  const [isShaping, shaping] = useDisclosure();
  const [question, ask] = useState<Question | null>(null);
  const replace = (file: File): void =>
    ask({
      title: "Replace the file?",
      loss: `This replaces the rows of ${item.path} with those of ${file.name}.`,
      action: "Replace",
      submit: () => upload(item.path, file),
    });
  const actions = (
    <>
      <SaveButtons name={item.name} draft={draft} />
      {item.kind === "import" && !draft.isDirty && <RunButton item={item} />}
      {item.kind === "upload" && mayEdit && (
        <FileButton key={item.version} onChange={(file) => file && replace(file)}>
          {(props) => (
            <Button variant="default" {...props}>
              Replace the file
            </Button>
          )}
        </FileButton>
      )}
      {mayEdit && (
        <Button leftSection={<Sheet size={16} />} onClick={shaping.open}>
          Use in a workbook
        </Button>
      )}
    </>
  );
  return (
    <ItemPage item={item} actions={actions}>
      <Problem error={draft.error} title="It was not saved" />
      <LinkedTabs
        base={`/objects/${item.id}`}
        tab={tab}
        tabs={[
          {
            key: "data",
            label: "Data",
            content: item.kind === "link" ? <LinkPreview item={item} /> : <SheetView item={item} />,
          },
          ...(mayEdit
            ? [
                {
                  key: "settings",
                  label: "Settings",
                  content: <Settings item={item} fields={draft.fields} change={draft.change} />,
                },
              ]
            : []),
          ...(item.kind === "link"
            ? []
            : [{ key: "runs", label: "Runs", content: <History item={item} /> }]),
        ]}
      />
      {isShaping && (
        <NewItem
          kind="workbook"
          folder={folderOf(item.path)}
          source={item}
          onClose={shaping.close}
        />
      )}
      <Confirm question={question} onClose={() => ask(null)} />
    </ItemPage>
  );
}

import { Button, Fieldset, Stack, Text, TextInput } from "@mantine/core";
import { useDebouncedValue, useHotkeys, useInputState } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useState } from "react";
import { costly } from "../api/cache";
import { changed, fieldsOf, textOf } from "../api/fields";
import { previewDraft, previewSaved } from "../api/rows";
import type { Fields, Item } from "../api/types";
import { Preview } from "../data/Grid";
import { useMay } from "../session";
import { Confirm, FormDialog, type Question } from "../ui/dialogs";
import type { Editing } from "../ui/form";
import { counted } from "../ui/format";
import { Waiting } from "../ui/Loaded";
import { Section } from "../ui/Page";
import { fieldError, Notes, Problem } from "../ui/Problem";
import { KeepFields, OriginFields } from "./SheetFields";

import { originLabels, originOf, sheetsOf } from "./sheets";

const SqlEditor = lazy(() => import("./SqlEditor"));

function isComplete(sheet: Fields): boolean {
  const origin = originOf(sheet);
  return (
    textOf(sheet, origin) !== "" &&
    (origin !== "connection" || "table" in sheet || "query" in sheet)
  );
}

type RenameProps = {
  name: string;
  taken: string[];
  onRename: (name: string) => void;
  onClose: () => void;
};

function RenameDialog({ name, taken, onRename, onClose }: RenameProps): ReactNode {
  const [typed, setTyped] = useInputState(name);
  async function submit(): Promise<void> {
    const wanted = typed.trim();
    if (wanted === "" || wanted.includes("/"))
      throw new Error("a name needs some text, and has no slash");
    if (taken.some((other) => other !== name && other.toLowerCase() === wanted.toLowerCase()))
      throw new Error("another sheet has that name");
    onRename(wanted);
  }
  return (
    <FormDialog
      title={`Rename ${name}`}
      action="Rename"
      submit={submit}
      onClose={onClose}
      clues={/./}
    >
      {(error) => (
        <TextInput
          label="Name"
          description="Change it in the SQL of other sheets too."
          data-autofocus
          value={typed}
          onChange={setTyped}
          error={fieldError(error)}
        />
      )}
    </FormDialog>
  );
}

type Props = Editing & {
  item: Item;
  name: string;
  tables: Record<string, string[]>;
  onColumns: (name: string, columns: string[]) => void;
  onSelect: (name: string) => void;
};

/** One sheet of the workbook whose `fields` are being edited, with its preview. */
export function SheetEditor({
  item,
  name,
  tables,
  onColumns,
  onSelect,
  fields,
  change,
}: Props): ReactNode {
  const may = useMay();
  const mayEdit = may("edit", item.path);
  const [isRenaming, setRenaming] = useState(false);
  const [question, ask] = useState<Question | null>(null);
  const sheets = sheetsOf(fields);
  const sheet = fieldsOf(fieldsOf(fields, "sheets"), name);
  const origin = originOf(sheet);
  const replace = (newName: string, by: Fields): void =>
    change({
      sheets: Object.fromEntries(
        sheets.map((entry) => (entry[0] === name ? [newName, by] : entry)),
      ),
    });
  // The field that says what kind of sheet it is stays, even while it is empty.
  const editing = {
    fields: sheet,
    change: (changes: Fields) => replace(name, { [origin]: "", ...changed(sheet, changes) }),
  };

  // Half-typed SQL is not sent: that of this sheet counts as it was when a preview was last asked for.
  const [asked, setAsked] = useState({ sql: sheet.sql, times: 0 });
  const refresh = (): void => setAsked({ sql: sheet.sql, times: asked.times + 1 });
  useHotkeys([["mod+Enter", refresh]], [], true);
  const shown = origin === "sql" ? { ...sheet, sql: asked.sql } : sheet;
  const ready = sheets.flatMap(([key, other]) =>
    isComplete(key === name ? shown : other)
      ? [[key, { ...(key === name ? shown : other), keep: undefined }]]
      : [],
  );
  const [settled] = useDebouncedValue(
    JSON.stringify({ sheets: Object.fromEntries(ready), "time-zone": fields["time-zone"] }),
    origin === "sql" ? 0 : 500,
  );
  const preview = useQuery({
    ...costly,
    queryKey: ["preview", item.id, name, settled, asked.times],
    enabled: name in JSON.parse(settled).sheets && (mayEdit || may("run", item.path)),
    queryFn: ({ signal }) =>
      mayEdit
        ? previewDraft(item.path, JSON.parse(settled), name, signal)
        : previewSaved({ id: item.id, sheet: name }, signal),
  });
  const columns = preview.data?.columns;
  useEffect(
    () =>
      columns &&
      onColumns(
        name,
        columns.map((column) => column.name),
      ),
    [name, columns, onColumns],
  );

  const deletion: Question = {
    title: `Delete the sheet ${name}?`,
    loss: `This takes ${name} out of ${item.name}. Once you save and run it, the rows of that sheet are gone too.`,
    action: "Delete",
    submit: async () =>
      change({ sheets: Object.fromEntries(sheets.filter(([key]) => key !== name)) }),
  };
  const actions = mayEdit && (
    <>
      <Button variant="default" size="xs" onClick={() => setRenaming(true)}>
        Rename
      </Button>
      <Button variant="default" size="xs" onClick={() => ask(deletion)}>
        Delete
      </Button>
    </>
  );
  return (
    <Stack miw={0}>
      <Section title={name} about={originLabels[origin]} actions={actions}>
        <Fieldset variant="unstyled" disabled={!mayEdit} miw={0}>
          <Stack>
            {origin === "sql" && (
              <Suspense fallback={<Waiting />}>
                <SqlEditor
                  value={textOf(sheet, "sql")}
                  onChange={(sql) => editing.change({ sql })}
                  tables={tables}
                  error={fieldError(preview.error)}
                  isReadOnly={!mayEdit}
                />
              </Suspense>
            )}
            <OriginFields {...editing} />
            <KeepFields {...editing} columns={tables[name] ?? []} />
          </Stack>
        </Fieldset>
      </Section>
      <Section
        title="Preview"
        about={
          sheet.sql !== asked.sql
            ? "The SQL has changed since."
            : preview.data && counted(preview.data.rows, "row")
        }
        actions={
          may("run", item.path) || mayEdit ? (
            <Button
              size="xs"
              variant={sheet.sql === asked.sql ? "default" : "filled"}
              leftSection={<RefreshCw size={14} />}
              onClick={refresh}
            >
              Preview
            </Button>
          ) : undefined
        }
      >
        {origin !== "sql" && <Problem error={preview.error} />}
        {preview.isLoading && <Waiting />}
        {!preview.isEnabled && (
          <Text size="sm" c="dimmed">
            {mayEdit
              ? "Say above where its rows come from."
              : "A preview needs the right to run this workbook."}
          </Text>
        )}
        <Notes notes={preview.data?.notes} />
        {preview.data && <Preview rows={preview.data} />}
      </Section>
      {isRenaming && (
        <RenameDialog
          name={name}
          taken={sheets.map(([key]) => key)}
          onClose={() => setRenaming(false)}
          onRename={(newName) => {
            replace(newName, sheet);
            onSelect(newName);
          }}
        />
      )}
      <Confirm question={question} onClose={() => ask(null)} />
    </Stack>
  );
}

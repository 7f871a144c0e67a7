import { TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { changed } from "../api/fields";
import { create, joinPath } from "../api/objects";
import type { Fields, Item, Kind } from "../api/types";
import { ConnectionDialog } from "../connections/ConnectionDialog";
import { linkTo } from "../links";
import { SourceFields } from "../objects/SourceFields";
import { FormDialog } from "../ui/dialogs";
import { kinds } from "../ui/kinds";
import { fieldError } from "../ui/Problem";
import { sheetNameFor } from "../workbook/sheets";

/** What the server says of a name that it does not take. */
export const nameClues = /be a name|already exists|is called|has that path/;

const purposes: Partial<Record<Kind, string>> = {
  workbook: "A workbook shapes data in sheets, with SQL.",
  link: "A data link points at a source, and copies nothing.",
  import: "An import job copies a source into Wharf, by hand or on a schedule.",
};

type Props = { kind: Kind; folder: string; source?: Item; onClose: () => void };

/** A workbook starts with a sheet of the `source`. */
export function NewItem({ kind, folder, source, onClose }: Props): ReactNode {
  const [, navigate] = useLocation();
  const [name, setName] = useInputState("");
  const sheets = source
    ? { [sheetNameFor(source.name)]: { [source.kind]: source.path, keep: true } }
    : {};
  const [fields, setFields] = useState<Fields>(kind === "workbook" ? { sheets } : {});
  if (kind === "connection")
    return <ConnectionDialog onSaved={(item) => navigate(linkTo(item))} onClose={onClose} />;

  async function submit(): Promise<void> {
    const item = await create(kind, joinPath(folder, name.trim()), fields);
    if (kind !== "folder") navigate(linkTo(item));
  }
  return (
    <FormDialog
      title={`New ${kinds[kind].label.toLowerCase()}`}
      action="Create"
      submit={submit}
      onClose={onClose}
      clues={nameClues}
    >
      {(error) => (
        <>
          <TextInput
            label="Name"
            description={purposes[kind]}
            required
            data-autofocus
            value={name}
            onChange={setName}
            error={fieldError(error, nameClues)}
          />
          {(kind === "link" || kind === "import") && (
            <SourceFields
              fields={fields}
              change={(changes) => setFields(changed(fields, changes))}
            />
          )}
        </>
      )}
    </FormDialog>
  );
}

import { TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { textOf } from "../api/fields";
import { ConnectionSelect } from "../connections/ConnectionSelect";
import { joinPlace, splitPlace, useDestination } from "../connections/systems";
import { bindText, type Editing } from "../ui/form";

/** Where a data link or an import job reads. */
export function SourceFields(editing: Editing): ReactNode {
  const source = textOf(editing.fields, "source");
  const { connection, rest } = splitPlace(source);
  const kind = useDestination(source);
  const hasTables = kind === "database" || kind === "hive";
  return (
    <>
      <ConnectionSelect
        offersFolders
        value={source}
        onChange={(start) => editing.change({ source: start, "source-table": "" })}
      />
      {kind && !(hasTables && connection) && (
        <TextInput
          label="File or folder"
          description="A pattern works too, as in logs/*.csv."
          value={rest}
          onChange={(event) =>
            editing.change({ source: joinPlace(connection, event.target.value) })
          }
        />
      )}
      {hasTables && (
        <TextInput
          label="Table"
          placeholder={connection ? rest || "schema.table" : undefined}
          {...bindText(editing, "source-table")}
        />
      )}
    </>
  );
}

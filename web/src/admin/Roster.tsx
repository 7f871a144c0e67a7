import { Button, Group, Stack, Text } from "@mantine/core";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Confirm, type Question } from "../ui/dialogs";
import { type ListColumn, Listing } from "../ui/Listing";
import { Loaded } from "../ui/Loaded";

type Props<Entry> = {
  /** As in "user". */
  noun: string;
  about: string;
  query: { data: { items: Entry[] } | undefined; error: Error | null };
  nameOf: (entry: Entry) => string;
  columns: ListColumn<Entry>[];
  /** Why it cannot be changed, if so. */
  whyFixed?: (entry: Entry) => string | false;
  /** For one entry, or with none for a new one. */
  dialog: (entry: Entry | undefined, onClose: () => void) => ReactNode;
  isEditable?: boolean;
  removal: (entry: Entry) => Pick<Question, "loss" | "submit">;
  moreActions?: (entry: Entry) => ReactNode;
};

/** A list whose entries can be added, changed and removed. */
export function Roster<Entry>({
  noun,
  about,
  query,
  nameOf,
  columns,
  whyFixed,
  dialog,
  isEditable = true,
  removal,
  moreActions,
}: Props<Entry>): ReactNode {
  const [editing, setEditing] = useState<{ entry?: Entry } | null>(null);
  const [question, ask] = useState<Question | null>(null);
  function actions(entry: Entry): ReactNode {
    const name = nameOf(entry);
    const why = whyFixed?.(entry);
    if (why)
      return (
        <Text size="xs" c="dimmed" miw="max-content">
          {why}
        </Text>
      );
    return (
      <Group gap={6} justify="end">
        {moreActions?.(entry)}
        {isEditable && (
          <Button
            variant="default"
            size="xs"
            aria-label={`Edit ${name}`}
            onClick={() => setEditing({ entry })}
          >
            Edit
          </Button>
        )}
        <Button
          variant="default"
          size="xs"
          aria-label={`Remove ${name}`}
          onClick={() =>
            ask({ title: `Remove the ${noun} ${name}?`, action: "Remove", ...removal(entry) })
          }
        >
          Remove
        </Button>
      </Group>
    );
  }
  return (
    <Stack>
      <Group justify="space-between">
        <Text size="sm" c="dimmed">
          {about}
        </Text>
        <Button leftSection={<Plus size={16} />} onClick={() => setEditing({})}>
          Add a {noun}
        </Button>
      </Group>
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <Text size="sm">There is no {noun} yet.</Text>
          ) : (
            <Listing
              label={`${noun}s`}
              rows={items}
              keyOf={nameOf}
              columns={[...columns, { title: "", cell: actions }]}
            />
          )
        }
      </Loaded>
      {editing && dialog(editing.entry, () => setEditing(null))}
      <Confirm question={question} onClose={() => ask(null)} />
    </Stack>
  );
}

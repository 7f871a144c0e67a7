import { Button, Group, NativeSelect } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useObjectsOf } from "../api/objects";
import { useMay, useUser } from "../session";
import { ConnectionDialog } from "./ConnectionDialog";
import { splitPlace } from "./systems";

type Props = {
  /** A place, of which only the start counts: `@name`, or one of the server's folders. */
  value: string;
  onChange: (start: string) => void;
  offersFolders?: boolean;
  error?: string;
};

export function ConnectionSelect({ value, onChange, offersFolders, error }: Props): ReactNode {
  const may = useMay();
  const allowed = useUser().allowed_folders ?? [];
  const [isAdding, adding] = useDisclosure();
  const usable = (useObjectsOf("connection").data ?? []).filter(({ path }) => may("use", path));
  const data = [
    ...usable.map(({ name }) => ({ value: `@${name}`, label: name })),
    ...(offersFolders
      ? allowed.map((path) => ({ value: `${path}/`, label: `Server folder ${path}` }))
      : []),
  ];
  const { connection } = splitPlace(value);
  const chosen = connection
    ? `@${connection}`
    : (data.find((entry) => value.startsWith(entry.value))?.value ?? value);
  if (!data.some((entry) => entry.value === chosen))
    data.unshift({ value: chosen, label: chosen || "Choose…" });
  const mayAdd = may("connect", "/connections");
  return (
    <Group align="start" gap="xs">
      <NativeSelect
        label="Connection"
        flex="1 1 12rem"
        data={data}
        value={chosen}
        error={error}
        description={mayAdd ? undefined : "An admin can add connections."}
        onChange={(event) => onChange(event.target.value)}
      />
      {mayAdd && (
        <Button variant="default" mt={25} leftSection={<Plus size={16} />} onClick={adding.open}>
          New connection
        </Button>
      )}
      {isAdding && (
        <ConnectionDialog onSaved={({ name }) => onChange(`@${name}`)} onClose={adding.close} />
      )}
    </Group>
  );
}

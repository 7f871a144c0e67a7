import { Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { ReactNode } from "react";
import { textOf } from "../api/fields";
import type { Item } from "../api/types";
import { ItemPage } from "../objects/ItemPage";
import { useMay } from "../session";
import { Facts } from "../ui/Facts";
import { time } from "../ui/format";
import { Section } from "../ui/Page";
import { ConnectionDialog } from "./ConnectionDialog";
import { ConnectionTest } from "./ConnectionTest";

export function ConnectionPage({ item }: { item: Item }): ReactNode {
  const may = useMay();
  const [isEditing, editing] = useDisclosure();
  const fields = item.definition ?? {};
  return (
    <ItemPage
      item={item}
      actions={may("connect", item.path) && <Button onClick={editing.open}>Edit</Button>}
    >
      <Section>
        <Facts
          facts={{
            Location: textOf(fields, "url"),
            User: textOf(fields, "user"),
            Changed: time(item.updated_at),
          }}
        />
        {may("use", item.path) && <ConnectionTest key={item.version} id={item.id} />}
      </Section>
      {isEditing && <ConnectionDialog item={item} onClose={editing.close} />}
    </ItemPage>
  );
}

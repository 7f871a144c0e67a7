import { NativeSelect, PasswordInput, SimpleGrid, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { cache } from "../api/cache";
import { changed, textOf } from "../api/fields";
import { create, update } from "../api/objects";
import type { Fields, Item } from "../api/types";
import { FormDialog } from "../ui/dialogs";
import { bindText } from "../ui/form";
import { fieldError } from "../ui/Problem";
import { anyLocation, systems } from "./systems";

const nameClues = /be a name|already exists|connection's name/;
const secretClues = /in place of a secret/;

type Props = { item?: Item; onSaved?: (item: Item) => void; onClose: () => void };

/** Changes the `item`, or makes one. */
export function ConnectionDialog({ item, onSaved, onClose }: Props): ReactNode {
  const [system, setSystem] = useState(item ? anyLocation : (systems[0] ?? anyLocation));
  const [fields, setFields] = useState<Fields>(item?.definition ?? {});
  const editing = { fields, change: (changes: Fields) => setFields(changed(fields, changes)) };
  const answer = (name: string): string => textOf(fields, name).trim();
  const hasToken = "token" in (item?.definition ?? {});
  const [user, password] = hasToken ? ["token-name", "token"] : ["user", "password"];
  const labels = hasToken ? ["Token name", "Token secret"] : system.login;

  async function submit(): Promise<void> {
    const login = labels ? { [user]: answer(user), [password]: fields[password] } : {};
    const definition = changed(item?.definition ?? {}, { url: system.url(answer), ...login });
    const saved = await (item
      ? update(item, definition)
      : create("connection", answer("name"), definition));
    await cache.invalidateQueries({ queryKey: ["kinds"] });
    onSaved?.(saved);
  }
  return (
    <FormDialog
      title={item ? `Edit ${item.name}` : "New connection"}
      action="Save"
      size="lg"
      submit={submit}
      onClose={onClose}
      clues={new RegExp(`${nameClues.source}|${secretClues.source}`)}
    >
      {(error) => (
        <SimpleGrid cols={{ base: 1, xs: item ? 1 : 2 }}>
          {!item && (
            <>
              <TextInput
                label="Name"
                required
                data-autofocus
                {...bindText(editing, "name")}
                error={fieldError(error, nameClues)}
              />
              <NativeSelect
                label="Type"
                data={systems.map(({ label }) => label)}
                value={system.label}
                onChange={(event) => setSystem(systems[event.target.selectedIndex] ?? anyLocation)}
              />
            </>
          )}
          {system.parts.map(({ name, label, example, isOptional }) => (
            <TextInput
              key={name}
              label={label}
              placeholder={example}
              required={!isOptional}
              {...bindText(editing, name)}
            />
          ))}
          {labels && (
            <>
              <TextInput
                label={labels[0]}
                autoComplete="off"
                {...bindText(editing, user)}
                style={{ gridColumnStart: 1 }}
              />
              <PasswordInput
                label={labels[1]}
                description="It is stored encrypted, and never shown."
                autoComplete="new-password"
                {...bindText(editing, password)}
                error={
                  fieldError(error, secretClues) &&
                  "The location has changed, so type the password again."
                }
              />
            </>
          )}
        </SimpleGrid>
      )}
    </FormDialog>
  );
}

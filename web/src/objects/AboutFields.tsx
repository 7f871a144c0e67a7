import { SimpleGrid, TagsInput, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { changed, fieldsOf } from "../api/fields";
import type { Fields } from "../api/types";
import { bindList, bindText, type Editing } from "../ui/form";

/** By "failure" and "success". */
export function recipientErrors(fields: Fields): Record<string, string> {
  const wrong = Object.entries(fieldsOf(fields, "notify")).flatMap(([outcome, recipients]) => {
    const odd = [recipients].flat().find((to) => !/^\S*@\S+$|^https?:|^\$\{/.test(String(to)));
    return odd === undefined ? [] : [[outcome, `“${odd}” is not a mail address.`]];
  });
  return Object.fromEntries(wrong);
}

/** The description, the tags and the notifications of what runs. */
export function AboutFields(editing: Editing): ReactNode {
  const notify = fieldsOf(editing.fields, "notify");
  const notices = {
    fields: notify,
    errors: recipientErrors(editing.fields),
    change: (changes: Fields) => editing.change({ notify: changed(notify, changes) }),
  };
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }}>
      <TextInput label="Description" {...bindText(editing, "description")} />
      <TagsInput
        label="Tags"
        description="They filter the history of runs."
        {...bindList(editing, "tags")}
      />
      <TagsInput
        label="Notify on failure"
        description="Mail addresses, or @connection for a webhook."
        {...bindList(notices, "failure")}
      />
      <TagsInput label="Notify on success" {...bindList(notices, "success")} />
    </SimpleGrid>
  );
}

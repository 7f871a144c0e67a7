import { Button } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { Confirm, type Question } from "../ui/dialogs";
import type { Draft } from "./draft";

/** Nothing while there are no changes. */
export function SaveButtons({ name, draft }: { name: string; draft: Draft }): ReactNode {
  const [question, ask] = useState<Question | null>(null);
  const discarding: Question = {
    title: "Discard your changes?",
    loss: `${name} goes back to how it was last saved.`,
    action: "Discard",
    submit: async () => draft.discard(),
  };
  return (
    <>
      {draft.isDirty && (
        <>
          <Button variant="subtle" color="gray" onClick={() => ask(discarding)}>
            Discard
          </Button>
          <Button variant="default" loading={draft.isSaving} onClick={() => draft.save(false)}>
            Save
          </Button>
        </>
      )}
      <Confirm question={question} onClose={() => ask(null)} />
    </>
  );
}

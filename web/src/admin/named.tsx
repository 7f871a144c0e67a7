import { TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import type { ReactNode } from "react";
import { FormDialog } from "../ui/dialogs";
import { fieldError } from "../ui/Problem";

const clues = /a name|name of|exists|built in/;

/** The parameters of a call whose path has a name. */
export function withName(name: string): { params: { path: { name: string } } } {
  return { params: { path: { name } } };
}

type Props = {
  noun: string;
  /** Absent for a new one. */
  name: string | undefined;
  /** Saving under one of these would replace it. */
  taken: { name: string }[] | undefined;
  save: (name: string) => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
};

export function NamedDialog({ noun, name, taken, save, onClose, children }: Props): ReactNode {
  const [typed, setTyped] = useInputState("");
  async function submit(): Promise<void> {
    if (name === undefined && taken?.some((other) => other.name === typed.trim()))
      throw new Error(`that ${noun} already exists`);
    await save(name ?? typed.trim());
  }
  return (
    <FormDialog
      title={name ? `Edit ${name}` : `New ${noun}`}
      action="Save"
      size="lg"
      submit={submit}
      onClose={onClose}
      clues={name ? undefined : clues}
    >
      {(error) => (
        <>
          {name === undefined && (
            <TextInput
              label="Name"
              required
              data-autofocus
              value={typed}
              onChange={setTyped}
              error={fieldError(error, clues)}
            />
          )}
          {children}
        </>
      )}
    </FormDialog>
  );
}

import { TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, bodyOf, withId } from "../api/client";
import { FormDialog, SecretDialog } from "../ui/dialogs";
import { time } from "../ui/format";
import { Page } from "../ui/Page";
import { fieldError } from "../ui/Problem";
import { Roster } from "./Roster";

function TokenDialog({
  onMade,
  onClose,
}: {
  onMade: (token: string) => void;
  onClose: () => void;
}): ReactNode {
  const [label, setLabel] = useInputState("");
  const submit = async (): Promise<void> =>
    onMade((await bodyOf(api.POST("/api/v1/tokens", { body: { label: label.trim() } }))).token);
  return (
    <FormDialog title="New token" action="Create" submit={submit} onClose={onClose} clues={/./}>
      {(error) => (
        <TextInput
          label="What it is for"
          required
          data-autofocus
          value={label}
          onChange={setLabel}
          error={fieldError(error)}
        />
      )}
    </FormDialog>
  );
}

/** The user's own; for an admin, everyone's. */
export function Tokens(): ReactNode {
  const [token, setToken] = useState<string>();
  const tokens = useQuery({
    queryKey: ["tokens"],
    queryFn: () => bodyOf(api.GET("/api/v1/tokens")),
  });
  return (
    <>
      <Roster
        noun="token"
        about="A script that sends a token has the rights of its user."
        query={tokens}
        nameOf={({ id, label }) => `${label} #${id}`.trim()}
        columns={[
          { title: "For", cell: ({ id, label }) => label || `#${id}` },
          { title: "User", cell: ({ user }) => user },
          { title: "Made", isWide: true, cell: ({ created_at }) => time(created_at) },
        ]}
        isEditable={false}
        dialog={(_token, onClose) => <TokenDialog onMade={setToken} onClose={onClose} />}
        removal={({ id, user }) => ({
          loss: `Scripts that use this token of ${user} stop working.`,
          submit: () => api.DELETE("/api/v1/tokens/{id}", withId(id)),
        })}
      />
      <SecretDialog
        title="Your token"
        about="Send it as Authorization: Bearer, and keep it as you would a password."
        secret={token}
        onClose={() => setToken(undefined)}
      />
    </>
  );
}

export function TokensPage(): ReactNode {
  return (
    <Page title="API tokens">
      <Tokens />
    </Page>
  );
}

import { Button, Code, PasswordInput, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { cache } from "../api/cache";
import { api } from "../api/client";
import { fieldError } from "../ui/Problem";
import { Door } from "./Door";

export async function signIn(name: string, password: string): Promise<void> {
  await api.POST("/api/v1/session", { body: { name, password } });
  cache.removeQueries({ type: "inactive" });
}

export function SignIn({ needsAdmin }: { needsAdmin: boolean }): ReactNode {
  const [name, setName] = useInputState("");
  const [password, setPassword] = useInputState("");
  const { mutate, error, isPending } = useMutation({ mutationFn: () => signIn(name, password) });
  return (
    <Door title="Sign in" onSubmit={mutate}>
      {needsAdmin && (
        <Text size="sm">
          This server has no admin yet. To create one, open the link that <Code>wharf serve</Code>{" "}
          printed when it started.
        </Text>
      )}
      <TextInput
        label="Name"
        autoComplete="username"
        required
        withAsterisk={false}
        autoFocus
        value={name}
        onChange={setName}
      />
      <PasswordInput
        label="Password"
        autoComplete="current-password"
        required
        withAsterisk={false}
        value={password}
        onChange={setPassword}
        error={fieldError(error)}
        description="If you have forgotten it, an admin can give you a link that sets a new one."
      />
      <Button type="submit" loading={isPending}>
        Sign in
      </Button>
    </Door>
  );
}

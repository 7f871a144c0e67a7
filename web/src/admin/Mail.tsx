import {
  Button,
  Fieldset,
  Group,
  PasswordInput,
  SimpleGrid,
  Stack,
  TextInput,
} from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, bodyOf } from "../api/client";
import { Loaded } from "../ui/Loaded";
import { Section } from "../ui/Page";
import { fieldError, Notes, Outcome } from "../ui/Problem";

type Server = { url: string; from: string; user: string; has_password: boolean; is_fixed: boolean };

function ServerForm({ server }: { server: Server }): ReactNode {
  const [url, setUrl] = useInputState(server.url);
  const [from, setFrom] = useInputState(server.from);
  const [user, setUser] = useInputState(server.user);
  const [password, setPassword] = useInputState("");
  const { mutate, error, isPending, isSuccess } = useMutation({
    mutationFn: () => api.PUT("/api/v1/mail", { body: { url, from, user, password } }),
  });
  const isKept = server.has_password && url === server.url && user === server.user;
  const isBeside = /^(url|from) /.test(error?.message ?? "");
  return (
    <Section title="Mail server" about="It sends the notifications of workbooks and jobs.">
      <Notes
        notes={server.is_fixed ? ["It is set in wharf.toml, and can be changed only there."] : []}
      />
      <Fieldset variant="unstyled" disabled={server.is_fixed}>
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          <TextInput
            label="Server"
            placeholder="smtp://mail.example.com:587"
            value={url}
            onChange={setUrl}
            error={fieldError(error, /^url/) && "Write it as in smtp://host:587, or smtps://host."}
          />
          <TextInput
            label="Sender"
            placeholder="wharf@example.com"
            value={from}
            onChange={setFrom}
            error={fieldError(error, /^from/) && "The sender must be a mail address."}
          />
          <TextInput
            label="User"
            description="A login needs a server with TLS."
            autoComplete="off"
            value={user}
            onChange={setUser}
          />
          <PasswordInput
            label="Password"
            placeholder={isKept ? "Unchanged" : undefined}
            autoComplete="new-password"
            value={password}
            onChange={setPassword}
          />
        </SimpleGrid>
        <Button mt="md" loading={isPending} onClick={() => mutate()}>
          Save
        </Button>
      </Fieldset>
      <Outcome
        test={{ data: isSuccess ? { status: "ok" } : undefined, error: isBeside ? null : error }}
        success="Saved."
      />
    </Section>
  );
}

function TestMail(): ReactNode {
  const [to, setTo] = useInputState("");
  const test = useMutation({
    mutationFn: () => bodyOf(api.POST("/api/v1/mail/test", { body: { to } })),
  });
  return (
    <Section title="Try it">
      <Group align="end" gap="xs">
        <TextInput
          label="Send a test to"
          type="email"
          flex="1 1 12rem"
          value={to}
          onChange={setTo}
        />
        <Button
          variant="default"
          disabled={to === ""}
          loading={test.isPending}
          onClick={() => test.mutate()}
        >
          Send
        </Button>
      </Group>
      <Outcome test={test} success="The server has taken the mail." />
    </Section>
  );
}

export function Mail(): ReactNode {
  const mail = useQuery({ queryKey: ["mail"], queryFn: () => bodyOf(api.GET("/api/v1/mail")) });
  return (
    <Loaded query={mail}>
      {(server) => (
        <Stack maw={860}>
          <ServerForm server={server} />
          {server.url && <TestMail />}
        </Stack>
      )}
    </Loaded>
  );
}

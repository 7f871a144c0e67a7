import { Center, Paper, Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Brand } from "../ui/Brand";

type Props = { title: string; onSubmit?: () => void; children: ReactNode };

/** A form for someone who has not signed in. */
export function Door({ title, onSubmit, children }: Props): ReactNode {
  return (
    <Center component="main" mih="90dvh" p="md">
      <title>{`${title} · Wharf`}</title>
      <Stack w={400} maw="100%" gap="lg">
        <Brand />
        <Paper
          component="form"
          p="xl"
          shadow="xs"
          onSubmit={(event) => {
            event.preventDefault();
            onSubmit?.();
          }}
        >
          <Stack>
            <Title>{title}</Title>
            {children}
          </Stack>
        </Paper>
      </Stack>
    </Center>
  );
}

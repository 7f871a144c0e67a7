import {
  Button,
  Code,
  CopyButton,
  Group,
  Modal,
  type ModalProps,
  Stack,
  Text,
} from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { Problem } from "./Problem";

/** It is open for as long as it is rendered, and then gives the focus back. */
export function Dialog(props: Omit<ModalProps, "opened">): ReactNode {
  const [opener] = useState(document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus({ preventScroll: true }), [opener]);
  return (
    <Modal opened className="wraps" closeOnClickOutside={false} returnFocus={false} {...props} />
  );
}

type FormProps = {
  title: string;
  /** What its button says. */
  action: string;
  isDangerous?: boolean;
  size?: string;
  /** It closes once this has succeeded. */
  submit: () => Promise<unknown>;
  onClose: () => void;
  /** The errors that `children` show beside their fields. */
  clues?: RegExp;
  children: ReactNode | ((error: Error | null) => ReactNode);
};

export function FormDialog({
  title,
  action,
  isDangerous,
  size,
  submit,
  onClose,
  clues,
  children,
}: FormProps): ReactNode {
  const { mutate, error, isPending } = useMutation({ mutationFn: submit, onSuccess: onClose });
  return (
    <Dialog title={title} size={size} onClose={onClose}>
      <form
        onSubmit={(event) => {
          // React would pass it on to a form behind the dialog.
          event.stopPropagation();
          event.preventDefault();
          mutate();
        }}
      >
        <Stack>
          {typeof children === "function" ? children(error) : children}
          {!clues?.test(error?.message ?? "") && <Problem error={error} />}
          <Group justify="end" gap="xs" mt="xs">
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button type="submit" color={isDangerous ? "red" : undefined} loading={isPending}>
              {action}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}

export type Question = {
  title: string;
  loss: string;
  action: string;
  submit: () => Promise<unknown>;
};

/** Asks before something is replaced or deleted. `loss` names what. Nothing without a `question`. */
export function Confirm({
  question,
  onClose,
}: {
  question: Question | null;
  onClose: () => void;
}): ReactNode {
  if (question === null) return null;
  const { loss, ...form } = question;
  return (
    <FormDialog {...form} isDangerous onClose={onClose}>
      <Text size="sm">{loss}</Text>
    </FormDialog>
  );
}

export function Copyable({ text, label }: { text: string; label: string }): ReactNode {
  return (
    <Group wrap="nowrap" align="start" gap="xs">
      <Code block flex={1} className="wraps" style={{ whiteSpace: "pre-wrap" }}>
        {text}
      </Code>
      <CopyButton value={text}>
        {({ copied, copy }) => (
          <Button variant="default" size="xs" onClick={copy} aria-label={`Copy the ${label}`}>
            {copied ? "Copied" : "Copy"}
          </Button>
        )}
      </CopyButton>
    </Group>
  );
}

type SecretProps = {
  title: string;
  about: string;
  secret: string | undefined;
  onClose: () => void;
};

/** For what the server shows only once. Nothing without a `secret`. */
export function SecretDialog({ title, about, secret, onClose }: SecretProps): ReactNode {
  if (!secret) return null;
  return (
    <Dialog title={title} size="lg" onClose={onClose}>
      <Stack>
        <Text size="sm">{about} It is shown only now.</Text>
        <Copyable text={secret} label="secret" />
        <Button ml="auto" onClick={onClose}>
          Done
        </Button>
      </Stack>
    </Dialog>
  );
}

import { Alert, Text } from "@mantine/core";
import { CircleAlert, CircleCheck, Info } from "lucide-react";
import type { ReactNode } from "react";
import { sentence } from "./format";

type Fault = { message: string; hint?: string };

/** Nothing without an `error`. */
export function Problem({
  error,
  title,
}: {
  error: Fault | null | undefined;
  title?: string;
}): ReactNode {
  if (!error) return null;
  return (
    <Alert color="red" icon={<CircleAlert size={18} />} title={title} className="wraps">
      <Text size="sm" style={{ whiteSpace: "pre-wrap" }}>
        {sentence(error.message)}
      </Text>
      {error.hint && (
        <Text size="sm" mt={4}>
          {sentence(error.hint)}
        </Text>
      )}
    </Alert>
  );
}

export function Notes({ notes = [] }: { notes?: string[] }): ReactNode {
  if (notes.length === 0) return null;
  return (
    <Alert role="note" icon={<Info size={18} />} py="xs" className="wraps">
      {[...new Set(notes)].map((note) => (
        <div key={note}>{sentence(note)}</div>
      ))}
    </Alert>
  );
}

/** The error as a text for beside a field, if its message has the `clue`. */
export function fieldError(error: Fault | null, clue: RegExp = /./): string | undefined {
  if (!error || !clue.test(error.message)) return undefined;
  return [error.message, error.hint].flatMap((text) => (text ? sentence(text) : [])).join(" ");
}

type Test = { data?: { status: string; error?: Fault }; error: Fault | null };

/** Of a call that answers with the status ok or failed. */
export function Outcome({ test, success }: { test: Test; success: string }): ReactNode {
  if (test.data?.status !== "ok") return <Problem error={test.error ?? test.data?.error} />;
  return (
    <Alert color="green" icon={<CircleCheck size={18} />}>
      {success}
    </Alert>
  );
}

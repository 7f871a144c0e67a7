import { Group, Loader, Paper, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { type DragEvent, type ReactNode, useState } from "react";
import { api } from "../api/client";
import { findAt, joinPath } from "../api/objects";
import { Confirm, type Question } from "../ui/dialogs";
import { Problem } from "../ui/Problem";

export async function upload(path: string, file: File): Promise<void> {
  await api.POST("/api/v1/uploads", {
    params: { query: { path, name: file.name } },
    headers: { "Content-Type": "application/octet-stream" },
    body: file,
    bodySerializer: () => file,
  });
}

/** `view` shows what is under way, and asks before a file is replaced. */
export function useUploads(folder: string): { start: (files: File[]) => void; view: ReactNode } {
  const [question, ask] = useState<Question | null>(null);
  const pathOf = (file: File): string => joinPath(folder, file.name);
  const { mutate, error, isPending, variables } = useMutation({
    mutationFn: async (files: File[]) => {
      const taken: File[] = [];
      for (const file of files) {
        if (await findAt(pathOf(file))) taken.push(file);
        else await upload(pathOf(file), file);
      }
      if (taken.length === 0) return;
      ask({
        title: taken.length === 1 ? "Replace the file?" : "Replace the files?",
        loss: `This replaces the rows of ${taken.map(pathOf).join(", ")}. Workbooks and jobs will read the new ones.`,
        action: "Replace",
        submit: () => Promise.all(taken.map((file) => upload(pathOf(file), file))),
      });
    },
  });
  const view = (
    <>
      {isPending && (
        <Paper p="sm" role="status">
          <Group gap="sm">
            <Loader size="xs" />
            <Text size="sm">Uploading {variables.map((file) => file.name).join(", ")}</Text>
          </Group>
        </Paper>
      )}
      <Problem error={error} title="The upload has failed" />
      <Confirm question={question} onClose={() => ask(null)} />
    </>
  );
  return { start: (files) => mutate(files), view };
}

/** Without `onFiles` it takes none. */
export function DropZone({
  onFiles,
  children,
}: {
  onFiles?: (files: File[]) => void;
  children: ReactNode;
}): ReactNode {
  const [isOver, setOver] = useState(false);
  const takes = (event: DragEvent): boolean => {
    const isWelcome = onFiles !== undefined && event.dataTransfer.types.includes("Files");
    if (isWelcome) event.preventDefault();
    return isWelcome;
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the New menu does the same by keyboard.
    <div
      className={isOver ? "drop-target" : undefined}
      onDragOver={(event) => setOver(takes(event))}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        setOver(false);
        if (takes(event)) onFiles?.([...event.dataTransfer.files]);
      }}
    >
      {children}
    </div>
  );
}

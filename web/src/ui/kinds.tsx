import { Badge } from "@mantine/core";
import {
  DatabaseArrowDown,
  FileUp,
  Folder,
  Link2,
  type LucideIcon,
  Plug,
  Send,
  Sheet,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Kind, Status } from "../api/types";

export const kinds: Record<Kind, { label: string; Icon: LucideIcon; colour: string }> = {
  folder: { label: "Folder", Icon: Folder, colour: "#c98a0b" },
  connection: { label: "Connection", Icon: Plug, colour: "#7c8896" },
  upload: { label: "Upload", Icon: FileUp, colour: "#3b82d6" },
  import: { label: "Import job", Icon: DatabaseArrowDown, colour: "#3b82d6" },
  link: { label: "Data link", Icon: Link2, colour: "#3b82d6" },
  workbook: { label: "Workbook", Icon: Sheet, colour: "#229a55" },
  job: { label: "Export job", Icon: Send, colour: "#8b5cf6" },
};

export function KindIcon({ kind }: { kind: Kind }): ReactNode {
  const { Icon, colour } = kinds[kind];
  return <Icon size={17} color={colour} style={{ flex: "none" }} />;
}

export const statuses: Record<Status, { label: string; colour: string }> = {
  queued: { label: "Queued", colour: "gray" },
  running: { label: "Running", colour: "sea" },
  done: { label: "Done", colour: "green" },
  failed: { label: "Failed", colour: "red" },
  cancelled: { label: "Cancelled", colour: "gray" },
  unknown: { label: "Outcome unknown", colour: "yellow" },
};

export function StatusBadge({ status }: { status: string | null }): ReactNode {
  if (status === null) return null;
  const { label, colour } = statuses[status as Status];
  return (
    <Badge variant="light" color={colour} tt="none" fw={600} miw="max-content">
      {label}
    </Badge>
  );
}

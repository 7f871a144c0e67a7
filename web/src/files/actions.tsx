import { ActionIcon, Menu, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { Ellipsis, ExternalLink, Pencil, Play, Send, Sheet, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { api } from "../api/client";
import { folderOf, joinPath, move } from "../api/objects";
import type { Item } from "../api/types";
import { exportLink, linkTo } from "../links";
import { useStartRun } from "../runs/start";
import { useMay } from "../session";
import { Confirm, FormDialog, type Question } from "../ui/dialogs";
import { kinds } from "../ui/kinds";
import { fieldError } from "../ui/Problem";
import { NewItem, nameClues } from "./NewItem";

function MoveDialog({ item, onClose }: { item: Item; onClose: () => void }): ReactNode {
  const [name, setName] = useInputState(item.name);
  const [folder, setFolder] = useInputState(folderOf(item.path));
  const submit = () => move(item.id, joinPath(folder, name));
  return (
    <FormDialog
      title={`Rename or move ${item.name}`}
      action="Save"
      submit={submit}
      onClose={onClose}
      clues={nameClues}
    >
      {(error) => (
        <>
          <TextInput
            label="Name"
            required
            data-autofocus
            value={name}
            onChange={setName}
            error={fieldError(error, nameClues)}
          />
          <TextInput
            label="Folder"
            description="It is created if it is missing. What uses this item goes on working."
            value={folder}
            onChange={setFolder}
          />
        </>
      )}
    </FormDialog>
  );
}

function deletion(item: Item, onDeleted?: () => void): Question {
  const along =
    item.kind === "folder"
      ? ", and everything in it"
      : item.kind === "connection" || item.kind === "link"
        ? ""
        : item.kind === "job"
          ? ", with its runs. What it has exported stays"
          : ", with its stored rows and its runs";
  return {
    title: `Delete ${item.name}?`,
    loss: `This deletes the ${kinds[item.kind].label.toLowerCase()} ${item.path}${along}. It cannot be undone.`,
    action: "Delete",
    submit: async () => {
      await api.DELETE("/api/v1/objects/{id}", {
        params: { path: { id: item.id }, query: { recursive: true } },
      });
      onDeleted?.();
    },
  };
}

type Actions = {
  /** The items of a menu. */
  entries: (item: Item) => ReactNode;
  /** Shows them at a point of the window. */
  openAt: (item: Item, x: number, y: number) => void;
  /** The dialogs, which outlast the menu. */
  view: ReactNode;
};

/** `onDeleted` is for an item's own page, which has buttons to open and run it. */
export function useItemActions(onDeleted?: () => void): Actions {
  const may = useMay();
  const runs = useStartRun();
  const [pointed, setPointed] = useState<{ item: Item; x: number; y: number } | null>(null);
  const [moving, setMoving] = useState<Item | null>(null);
  const [shaping, setShaping] = useState<Item | null>(null);
  const [question, ask] = useState<Question | null>(null);

  function entries(item: Item): ReactNode {
    const mayChange = may(item.kind === "connection" ? "connect" : "edit", item.path);
    const isSource = ["upload", "import", "link"].includes(item.kind);
    return (
      <>
        {!onDeleted && (
          <Menu.Item component={Link} href={linkTo(item)} leftSection={<ExternalLink size={16} />}>
            Open
          </Menu.Item>
        )}
        {!onDeleted && ["import", "workbook", "job"].includes(item.kind) && (
          <Menu.Item
            disabled={!may("run", item.path)}
            onClick={() => runs.start(item.id)}
            leftSection={<Play size={16} />}
          >
            Run
          </Menu.Item>
        )}
        {isSource && mayChange && (
          <Menu.Item onClick={() => setShaping(item)} leftSection={<Sheet size={16} />}>
            Use in a new workbook
          </Menu.Item>
        )}
        {item.kind !== "link" && (isSource || item.kind === "workbook") && mayChange && (
          <Menu.Item component={Link} href={exportLink(item)} leftSection={<Send size={16} />}>
            Create an export job
          </Menu.Item>
        )}
        <Menu.Item
          disabled={!mayChange}
          onClick={() => setMoving(item)}
          leftSection={<Pencil size={16} />}
        >
          Rename or move
        </Menu.Item>
        <Menu.Item
          disabled={!mayChange}
          onClick={() => ask(deletion(item, onDeleted))}
          leftSection={<Trash2 size={16} />}
        >
          Delete
        </Menu.Item>
      </>
    );
  }

  const view = (
    <>
      {pointed && (
        <Menu opened onClose={() => setPointed(null)} position="bottom-start">
          <Menu.Target>
            <button
              type="button"
              aria-label={`Menu of ${pointed.item.name}`}
              style={{ position: "fixed", left: pointed.x, top: pointed.y, padding: 0, border: 0 }}
            />
          </Menu.Target>
          <Menu.Dropdown>{entries(pointed.item)}</Menu.Dropdown>
        </Menu>
      )}
      {moving && <MoveDialog item={moving} onClose={() => setMoving(null)} />}
      {shaping && (
        <NewItem
          kind="workbook"
          folder={folderOf(shaping.path)}
          source={shaping}
          onClose={() => setShaping(null)}
        />
      )}
      <Confirm question={question} onClose={() => ask(null)} />
      {runs.view}
    </>
  );
  return { entries, openAt: (item, x, y) => setPointed({ item, x, y }), view };
}

export function ItemMenu({ item, actions }: { item: Item; actions: Actions }): ReactNode {
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <ActionIcon
          variant="subtle"
          color="gray"
          aria-label={`Actions for ${item.name}`}
          display="flex"
        >
          <Ellipsis size={18} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>{actions.entries(item)}</Menu.Dropdown>
    </Menu>
  );
}

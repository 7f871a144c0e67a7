import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { cache } from "../api/cache";
import { changed } from "../api/fields";
import { update } from "../api/objects";
import type { Fields, Item } from "../api/types";
import type { Editing } from "../ui/form";

export type Unsaved<Value> = [value: Value | null, set: (value: Value | null) => void];

/** Work that is not saved yet. It lasts as long as the browser's tab, through other pages and reloads. */
export function useUnsaved<Value>(key: string): Unsaved<Value> {
  const [value, set] = useState<Value | null>(() =>
    JSON.parse(sessionStorage.getItem(key) ?? "null"),
  );
  useEffect(() => {
    const warn = (event: Event): void => event.preventDefault();
    if (value !== null) addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [value]);
  return [
    value,
    (next) => {
      if (next === null) sessionStorage.removeItem(key);
      else sessionStorage.setItem(key, JSON.stringify(next));
      set(next);
    },
  ];
}

export type Draft = Editing & {
  isDirty: boolean;
  isSaving: boolean;
  error: Error | null;
  /** With `runs`, it then runs. */
  save: (runs: boolean, onSaved?: () => void) => void;
  discard: () => void;
};

/** Changes to a definition. Saving them is refused if someone else has saved it meanwhile. */
export function useDraft(item: Item): Draft {
  const [unsaved, setUnsaved] = useUnsaved<{ fields: Fields; version: number }>(
    `object ${item.id}`,
  );
  const { fields, version } = unsaved ?? { fields: item.definition ?? {}, version: item.version };
  const saving = useMutation({
    mutationFn: (runs: boolean) => update({ id: item.id, version }, fields, runs),
    onSuccess: (saved) => {
      cache.setQueryData(["object", item.id], saved);
      setUnsaved(null);
    },
  });
  return {
    fields,
    change: (changes) => setUnsaved({ fields: changed(fields, changes), version }),
    isDirty: unsaved !== null,
    isSaving: saving.isPending,
    error: saving.error,
    save: (runs, onSaved) => saving.mutate(runs, { onSuccess: onSaved }),
    discard: () => {
      setUnsaved(null);
      saving.reset();
    },
  };
}

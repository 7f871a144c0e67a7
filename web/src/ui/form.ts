import type { ChangeEvent } from "react";
import { flagOf, listOf, textOf } from "../api/fields";
import type { Fields } from "../api/types";

/** The props of a part of a form that edits some fields of a definition. */
export type Editing = {
  fields: Fields;
  change: (changes: Fields) => void;
  /** By field. */
  errors?: Record<string, string>;
};

type Bound<Value, Event> = { value: Value; error?: string; onChange: (event: Event) => void };
type Typed = ChangeEvent<HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>;

export function bindText(
  { fields, change, errors }: Editing,
  name: string,
  usual = "",
): Bound<string, Typed> {
  return {
    value: textOf(fields, name) || usual,
    error: errors?.[name],
    onChange: (event) => change({ [name]: event.target.value }),
  };
}

export function bindList(
  { fields, change, errors }: Editing,
  name: string,
): Bound<string[], string[]> {
  return {
    value: listOf(fields, name),
    error: errors?.[name],
    onChange: (list) => change({ [name]: list }),
  };
}

export function bindFlag(
  { fields, change }: Editing,
  name: string,
): { checked: boolean; onChange: (event: ChangeEvent<HTMLInputElement>) => void } {
  return {
    checked: flagOf(fields, name),
    onChange: (event) => change({ [name]: event.target.checked }),
  };
}

/** The data of a select, from labels by value. */
export function choices(labels: Record<string, string>): { value: string; label: string }[] {
  return Object.entries(labels).map(([value, label]) => ({ value, label }));
}

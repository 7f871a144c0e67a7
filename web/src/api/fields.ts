// A field of a definition can be written in several ways. These read any, and write one.

import type { Fields } from "./types";

export function textOf(fields: Fields, name: string): string {
  const value = fields[name];
  return value === undefined || typeof value === "object" ? "" : String(value);
}

export function flagOf(fields: Fields, name: string): boolean {
  return ["true", "yes"].includes(textOf(fields, name).toLowerCase());
}

/** The named fields in a field; none if it holds anything else. */
export function fieldsOf(fields: Fields, name: string): Fields {
  const value = Object.hasOwn(fields, name) ? fields[name] : null;
  return typeof value === "object" && value !== null && !Array.isArray(value)
    ? (value as Fields)
    : {};
}

function unquoted(text: string): string {
  return text.trim().replace(/^"(.*)"$/s, (_all, inner: string) => inner.replaceAll('""', '"'));
}

/** At commas, but not those in quotes or in a type. */
function split(text: string): string[] {
  return text.match(/(?:"[^"]*"|\([^)]*\)|<.*?>(?=,|$)|[^,])+/g) ?? [];
}

export function listOf(fields: Fields, name: string): string[] {
  const value = fields[name];
  return Array.isArray(value) ? value.map(String) : split(textOf(fields, name)).map(unquoted);
}

/** For `rename` and `type`. */
export function mapOf(fields: Fields, name: string): Map<string, string> {
  const value = fields[name];
  const texts = Array.isArray(value) ? value.map(String) : [textOf(fields, name)];
  const written = texts.flatMap(split).map((pair): [string, string] => {
    const [, key = "", text = ""] = /^((?:"[^"]*"|[^=])*)=(.*)$/s.exec(pair) ?? [];
    return [unquoted(key), unquoted(text)];
  });
  const named = Object.entries(fieldsOf(fields, name)).map(([key, text]): [string, string] => [
    key,
    String(text),
  ]);
  return new Map([...written, ...named]);
}

/** With the changes. A field that is empty or false is left out. */
export function changed(fields: Fields, changes: Fields): Fields {
  const result = { ...fields, ...changes };
  for (const [name, value] of Object.entries(changes)) {
    const isEmpty = typeof value === "object" ? Object.keys(value ?? {}).length === 0 : !value;
    if (isEmpty) delete result[name];
  }
  return result;
}

/** The map `name`, with `key` set, or for an empty value removed. */
export function withEntry(fields: Fields, name: string, key: string, value: string): Fields {
  return { [name]: changed(Object.fromEntries(mapOf(fields, name)), { [key]: value }) };
}

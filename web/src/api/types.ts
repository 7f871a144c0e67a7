import type { components } from "./schema";

type Schemas = components["schemas"];
export type Column = Schemas["Column"];
export type Grant = Schemas["Grant"];
export type InvalidCell = Schemas["InvalidCell"];
export type Item = Schemas["Object"];
export type Kind = Schemas["Kind"];
export type Report = Schemas["Report"];
export type Rows = Schemas["Rows"];
export type Run = Schemas["Run"];
export type RunOptions = { reset?: boolean; assume?: "arrived" | "lost" };
export type Status = Schemas["Status"];
export type User = Schemas["User"];

/** A definition, or a sheet in one. Fields that a page does not know pass through it unchanged. */
export type Fields = Schemas["Definition"];

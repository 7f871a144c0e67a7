import { Button, Menu, NavLink, Paper, Stack } from "@mantine/core";
import { Plus, Sheet } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { fieldsOf, flagOf } from "../api/fields";
import type { Item } from "../api/types";
import { withQuery } from "../links";
import { useMay } from "../session";
import type { Editing } from "../ui/form";
import { Empty } from "../ui/Page";
import { SheetEditor } from "./SheetEditor";
import { type Origin, originLabels, originOf, sheetNameFor, sheetsOf, sqlName } from "./sheets";

export function Sheets({ item, ...editing }: Editing & { item: Item }): ReactNode {
  const [query] = useSearchParams();
  const [, navigate] = useLocation();
  const [columns, setColumns] = useState(new Map<string, string[]>());
  const onColumns = useCallback(
    (name: string, names: string[]) => setColumns((known) => new Map(known).set(name, names)),
    [],
  );
  const sheets = sheetsOf(editing.fields);
  const names = sheets.map(([name]) => name);
  const chosen = names.find((name) => name === query.get("sheet")) ?? names[0];
  const linkOf = (sheet: string): string => withQuery(`/objects/${item.id}`, { sheet });

  function add(origin: Origin): void {
    const name = sheetNameFor(origin === "sql" ? "query" : "source", names);
    const sheet =
      origin === "sql"
        ? { sql: chosen ? `select *\nfrom ${sqlName(chosen)}` : "", keep: true }
        : { [origin]: "" };
    editing.change({ sheets: { ...fieldsOf(editing.fields, "sheets"), [name]: sheet } });
    navigate(linkOf(name));
  }
  const adder = useMay()("edit", item.path) && (
    <Menu position="bottom-start">
      <Menu.Target>
        <Button variant={chosen ? "default" : "filled"} leftSection={<Plus size={16} />}>
          Add a sheet
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {Object.entries(originLabels).map(([origin, label]) => (
          <Menu.Item key={origin} onClick={() => add(origin as Origin)}>
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
  if (chosen === undefined) {
    return (
      <Empty
        icon={Sheet}
        title="No sheets yet"
        about="Start with a sheet that brings in data. Then add one with SQL to filter, join or total it."
      >
        {adder}
      </Empty>
    );
  }
  const tables = Object.fromEntries(names.map((name) => [name, columns.get(name) ?? []]));
  return (
    <div className="split">
      <Stack gap="xs">
        <Paper component="nav" aria-label="Sheets" p={6}>
          {sheets.map(([name, sheet]) => (
            <NavLink
              key={name}
              component={Link}
              href={linkOf(name)}
              label={name}
              description={`${originLabels[originOf(sheet)]}${flagOf(sheet, "keep") ? " · kept" : ""}`}
              aria-current={name === chosen ? "page" : undefined}
              bdrs="sm"
              noWrap
              styles={{ description: { color: "var(--mantine-color-dimmed)", opacity: 1 } }}
            />
          ))}
        </Paper>
        {adder}
      </Stack>
      <SheetEditor
        key={chosen}
        item={item}
        name={chosen}
        tables={tables}
        onColumns={onColumns}
        onSelect={(name) => navigate(linkOf(name), { replace: true })}
        {...editing}
      />
    </div>
  );
}

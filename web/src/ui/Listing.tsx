import { Paper, Table, VisuallyHidden } from "@mantine/core";
import type { ReactNode } from "react";

export type ListColumn<Row> = {
  title: string;
  cell: (row: Row) => ReactNode;
  isNumber?: boolean;
  isWide?: boolean;
};

type Props<Row> = {
  label: string;
  rows: Row[];
  keyOf: (row: Row) => string | number;
  columns: ListColumn<Row>[];
};

/** A short table. A column without a title holds actions, and one that `isWide` is left out on a phone. */
export function Listing<Row>({ label, rows, keyOf, columns }: Props<Row>): ReactNode {
  const styleOf = ({ title, isNumber, isWide }: ListColumn<Row>) =>
    ({
      ta: isNumber || title === "" ? "end" : undefined,
      visibleFrom: isWide ? "md" : undefined,
    }) as const;
  return (
    <Paper style={{ overflowX: "auto" }} component="section" aria-label={label} tabIndex={0}>
      <Table className="figures">
        <Table.Thead>
          <Table.Tr>
            {columns.map((column) => (
              <Table.Th key={column.title} fw={600} {...styleOf(column)}>
                {column.title || <VisuallyHidden>Actions</VisuallyHidden>}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row) => (
            <Table.Tr key={keyOf(row)}>
              {columns.map((column) => (
                <Table.Td key={column.title} {...styleOf(column)}>
                  {column.cell(row)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Paper>
  );
}

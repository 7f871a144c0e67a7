import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useRef } from "react";
import { cellText } from "../api/rows";
import type { Column, InvalidCell, Rows } from "../api/types";
import { count, sentence } from "../ui/format";
import { VirtualRows } from "../ui/VirtualRows";
import { isNumeric } from "./profile";

const rowHeight = 32;
const gutterWidth = 96;
const longestCell = 500;

type Row = Rows["first_rows"][number];

type Props = {
  label: string;
  columns: Column[];
  /** The rows from `first` on, of which there are `size`. */
  first?: number;
  size: number;
  /** Nothing while it is on its way. */
  rowAt: (index: number) => Row | undefined;
  height: string;
  /** Goes below a column's name and type. */
  summary?: (column: Column) => ReactNode;
  invalid?: InvalidCell[];
  /** It scrolls there whenever this is another object. */
  aim?: { row: number };
  onView?: (from: number, to: number) => void;
};

function widthOf(column: Column): number {
  const usual = column.exact_type?.startsWith("timestamp")
    ? 230
    : column.type === "STRING"
      ? 200
      : 150;
  return Math.min(320, Math.max(usual, column.name.length * 9 + 30));
}

/** Draws only the rows and columns that are in view. */
export function Grid({
  label,
  columns,
  first = 0,
  size,
  rowAt,
  height,
  summary,
  invalid,
  aim,
  onView,
}: Props): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const getScrollElement = (): HTMLElement | null => scroller.current;
  const rows = useVirtualizer({
    count: size,
    getScrollElement,
    estimateSize: () => rowHeight,
    overscan: 6,
  });
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement,
    estimateSize: (index) => widthOf(columns[index] as Column),
    overscan: 2,
  });
  const { startIndex = 0, endIndex = 0 } = rows.range ?? {};
  useEffect(
    () => onView?.(first + startIndex, first + endIndex),
    [onView, first, startIndex, endIndex],
  );
  useEffect(() => {
    if (aim) scroller.current?.scrollTo({ top: (aim.row - first) * rowHeight });
  }, [aim, first]);

  const inView = across.getVirtualItems();
  const shown = inView.map(({ index, size: width }) => ({
    column: columns[index] as Column,
    width,
  }));
  const before = inView[0]?.start ?? 0;
  const reasons = new Map(invalid?.map(({ row, column, reason }) => [`${row} ${column}`, reason]));

  function cell(row: Row | undefined, index: number, column: Column): ReactNode {
    const text = row && cellText(row[column.name]);
    const reason = reasons.get(`${index} ${column.name}`);
    const style = [
      isNumeric(column) && "number",
      typeof text !== "string" && "faint",
      reason && "invalid",
    ];
    const start = text?.slice(0, longestCell);
    return (
      <td
        key={column.name}
        className={style.filter(Boolean).join(" ")}
        title={reason ? sentence(`the value ${reason}`) : start}
      >
        {text === null ? <i>null</i> : (start?.replaceAll(/\r?\n|\r/g, "↵") ?? "…")}
      </td>
    );
  }

  return (
    <section
      ref={scroller}
      className="scroller"
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll it.
      tabIndex={0}
      style={{ maxHeight: height }}
    >
      <table aria-rowcount={size + 1} style={{ width: gutterWidth + across.getTotalSize() }}>
        <thead>
          <tr>
            <th className="number faint" style={{ width: gutterWidth + before }}>
              Row
            </th>
            {shown.map(({ column, width }) => (
              <th
                key={column.name}
                title={column.name}
                className={isNumeric(column) ? "number" : undefined}
                style={{ width }}
              >
                {column.name}
                <div className="faint" style={{ fontSize: 12 }}>
                  {column.exact_type ?? column.type}
                  {summary?.(column)}
                </div>
              </th>
            ))}
            <th aria-hidden style={{ padding: 0 }} />
          </tr>
        </thead>
        <VirtualRows rows={rows}>
          {(place) => {
            const index = first + place;
            const row = rowAt(index);
            return (
              <tr key={index} aria-rowindex={place + 2} style={{ height: rowHeight }}>
                <td className="number faint">{count(index + 1)}</td>
                {shown.map(({ column }) => cell(row, index, column))}
                <td aria-hidden style={{ padding: 0 }} />
              </tr>
            );
          }}
        </VirtualRows>
      </table>
    </section>
  );
}

/** A few rows that are all at hand. */
export function Preview({
  rows,
  invalid,
  height = "22rem",
}: {
  rows: Rows;
  invalid?: InvalidCell[];
  height?: string;
}): ReactNode {
  return (
    <Grid
      key={JSON.stringify(rows.columns)}
      label="Preview"
      columns={rows.columns}
      size={rows.first_rows.length}
      rowAt={(index) => rows.first_rows[index]}
      height={height}
      invalid={invalid}
    />
  );
}

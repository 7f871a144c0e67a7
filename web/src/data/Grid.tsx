import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useRef } from "react";
import { cellText } from "../api/rows";
import type { Column, InvalidCell, Rows } from "../api/types";
import { count, sentence } from "../ui/format";
import { VirtualRows } from "../ui/VirtualRows";
import { isNumeric } from "./profile";

const rowHeight = 32;

const longestCell = 500;

type Row = Rows["first_rows"][number];

type Props = {
  label: string;
  columns: Column[];
  sample: Row[];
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

/** It goes by the first rows, so that it stays as it is while others scroll by. */
function widthOf(column: Column, sample: Row[], least: number): number {
  const texts = [
    column.name,
    column.exact_type ?? "",
    ...sample.map((row) => cellText(row[column.name]) ?? ""),
  ];
  const letters = Math.max(...texts.map((text) => text.length)) + (isNumeric(column) ? 2 : 0);
  return Math.min(360, Math.max(least, letters * 9 + 26));
}

/** Draws only the rows and columns that are in view. */
export function Grid({
  label,
  columns,
  sample,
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
    estimateSize: (index) =>
      widthOf(columns[index] as Column, sample.slice(0, 100), summary ? 150 : 96),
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

  const gutterWidth = Math.max(56, count(first + size).length * 9 + 26);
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
      sample={rows.first_rows}
      size={rows.first_rows.length}
      rowAt={(index) => rows.first_rows[index]}
      height={height}
      invalid={invalid}
    />
  );
}

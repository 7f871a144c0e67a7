import type { Virtualizer } from "@tanstack/react-virtual";
import type { ReactNode } from "react";

type Props = { rows: Virtualizer<HTMLElement, Element>; children: (index: number) => ReactNode };

/** The body of a `.scroller`: the rows in view, between two gaps as high as the others. */
export function VirtualRows({ rows, children }: Props): ReactNode {
  const shown = rows.getVirtualItems();
  return (
    <>
      <tbody aria-hidden>
        <tr style={{ height: shown[0]?.start ?? 0 }} />
      </tbody>
      <tbody>{shown.map(({ index }) => children(index))}</tbody>
      <tbody aria-hidden>
        <tr style={{ height: rows.getTotalSize() - (shown.at(-1)?.end ?? 0) }} />
      </tbody>
    </>
  );
}

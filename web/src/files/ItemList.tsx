import { Anchor, Box, Group, Text, VisuallyHidden } from "@mantine/core";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useMemo, useRef } from "react";
import { Link } from "wouter";
import type { Item } from "../api/types";
import { linkTo } from "../links";
import { counted, time } from "../ui/format";
import { KindIcon, kinds, StatusBadge } from "../ui/kinds";
import { VirtualRows } from "../ui/VirtualRows";
import { ItemMenu, useItemActions } from "./actions";

const rowHeight = 44;

export function ItemList({ items, showsPaths }: { items: Item[]; showsPaths: boolean }): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const actions = useItemActions();
  const sorted = useMemo(
    () => items.toSorted((a, b) => Number(b.kind === "folder") - Number(a.kind === "folder")),
    [items],
  );
  const rows = useVirtualizer({
    count: sorted.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  });

  function row(index: number): ReactNode {
    const item = sorted[index] as Item;
    return (
      <tr
        key={item.id}
        aria-rowindex={index + 2}
        style={{ height: rowHeight }}
        onContextMenu={(event) => {
          event.preventDefault();
          actions.openAt(item, event.clientX, event.clientY);
        }}
      >
        <td>
          <Group gap="xs" wrap="nowrap">
            <KindIcon kind={item.kind} />
            <Anchor component={Link} href={linkTo(item)} size="sm" fw={500} c="inherit" truncate>
              {showsPaths ? item.path : item.name}
            </Anchor>
          </Group>
        </td>
        <Box component="td" visibleFrom="sm" className="faint">
          {kinds[item.kind].label}
        </Box>
        <td>
          <StatusBadge status={item.last_status} />
        </td>
        <Box component="td" visibleFrom="lg" className="faint">
          {time(item.next_run_at)}
        </Box>
        <Box component="td" visibleFrom="md" className="faint">
          {time(item.updated_at)}
        </Box>
        <td>
          <ItemMenu item={item} actions={actions} />
        </td>
      </tr>
    );
  }

  return (
    <>
      <section
        ref={scroller}
        className="scroller"
        aria-label="Contents"
        style={{ maxHeight: "max(20rem, 100dvh - 15rem)" }}
      >
        <table style={{ width: "100%" }} aria-rowcount={sorted.length + 1}>
          <thead>
            <tr>
              <th>Name</th>
              <Box component="th" visibleFrom="sm" w={130}>
                Kind
              </Box>
              <Box component="th" w={{ base: 100, sm: 150 }}>
                Last run
              </Box>
              <Box component="th" visibleFrom="lg" w={170}>
                Next run
              </Box>
              <Box component="th" visibleFrom="md" w={170}>
                Changed
              </Box>
              <Box component="th" w={54}>
                <VisuallyHidden>Actions</VisuallyHidden>
              </Box>
            </tr>
          </thead>
          <VirtualRows rows={rows}>{row}</VirtualRows>
        </table>
      </section>
      <Text size="xs" c="dimmed">
        {counted(items.length, "item")}
      </Text>
      {actions.view}
    </>
  );
}

import { ActionIcon, Button, Group, NumberInput, Stack, Text } from "@mantine/core";
import { useDebouncedCallback, useDisclosure } from "@mantine/hooks";
import { useQueries, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Download, Link2, Send, Table2 } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { Link } from "wouter";
import { isActive } from "../api/objects";
import type { Column, Item, Rows } from "../api/types";
import { exportLink } from "../links";
import { useMay } from "../session";
import { count, counted } from "../ui/format";
import { Loaded, Waiting } from "../ui/Loaded";
import { Empty } from "../ui/Page";
import { Problem } from "../ui/Problem";
import { DownloadDialog } from "./DownloadDialog";
import { FeedDialog } from "./FeedDialog";
import { Grid } from "./Grid";
import { profileOf } from "./profile";
import { blockQuery, blockRows, type Stored, useStored } from "./stored";

/** A browser cannot scroll through much more. */
const pageRows = 100_000;

function Summary({ column, rows }: { column: Column; rows: Rows["first_rows"] }): ReactNode {
  const { bars, distinct, empty, range } = useMemo(() => profileOf(column, rows), [column, rows]);
  const tallest = Math.max(1, ...bars);
  const outline = bars.map((height, index) =>
    height === 0 ? "" : `M${index * 10} 22v-${2 + (20 * height) / tallest}h8V22z`,
  );
  return (
    <>
      <svg
        className="histogram"
        viewBox={`0 0 ${bars.length * 10} 22`}
        preserveAspectRatio="none"
        aria-hidden="true"
      >
        <path d={outline.join("")} />
      </svg>
      <div title={range?.join(" to ")} style={{ overflow: "hidden", textOverflow: "ellipsis" }}>
        {range
          ? range.map((end) => (column.type === "DATE" ? end.slice(0, 10) : end)).join(" to ")
          : `${count(distinct)} distinct`}
      </div>
      <div>{empty === 0 ? "none empty" : `${Math.ceil((100 * empty) / rows.length)}% empty`}</div>
    </>
  );
}

function StoredRows({
  stored,
  start,
  actions,
}: {
  stored: Stored;
  start: Rows;
  actions: ReactNode;
}): ReactNode {
  const [aim, setAim] = useState({ row: 0 });
  const [blocks, setBlocks] = useState([0]);
  const [typedRow, setTypedRow] = useState<string | number>("");
  const first = aim.row - (aim.row % pageRows);
  const size = Math.min(pageRows, start.rows - first);
  // A fast scroll asks only for where it ends. The next block is asked for before it is needed.
  const onView = useDebouncedCallback((from: number, to: number) => {
    const ends = [Math.max(0, from - 100), Math.max(0, Math.min(start.rows - 1, to + 200))];
    setBlocks([...new Set(ends.map((row) => Math.floor(row / blockRows)))]);
  }, 40);
  const loaded = useQueries({ queries: blocks.map((block) => blockQuery(stored, block)) });
  const rowAt = (index: number): Rows["first_rows"][number] | undefined => {
    const block = Math.floor(index / blockRows);
    return (block === 0 ? start : loaded[blocks.indexOf(block)]?.data)?.first_rows[
      index % blockRows
    ];
  };
  return (
    <Stack gap="sm">
      <Group justify="space-between">
        <Text size="sm">
          <b>{counted(start.rows, "row")}</b> and {counted(start.columns.length, "column")}
        </Text>
        <Group gap="xs">{actions}</Group>
      </Group>
      <Problem error={loaded.find(({ error }) => error)?.error} />
      <Grid
        label="Rows"
        columns={start.columns}
        sample={start.first_rows}
        first={first}
        size={size}
        rowAt={rowAt}
        aim={aim}
        onView={onView}
        height="max(22rem, 100dvh - 24.5rem)"
        summary={(column) => <Summary column={column} rows={start.first_rows} />}
      />
      {start.rows > blockRows && (
        <Group gap="xs">
          <Text size="xs" c="dimmed" mr="auto">
            The profiles cover the first {count(blockRows)} rows.
          </Text>
          <NumberInput
            size="xs"
            w={120}
            hideControls
            aria-label="Go to row"
            placeholder="Go to row"
            min={1}
            max={start.rows}
            allowDecimal={false}
            allowNegative={false}
            value={typedRow}
            onChange={setTypedRow}
            onKeyDown={(event) =>
              event.key === "Enter" &&
              setAim({ row: Math.min(Math.max(Number(typedRow), 1), start.rows) - 1 })
            }
          />
          <Text size="xs" className="figures">
            {count(first + 1)} to {count(first + size)}
          </Text>
          <ActionIcon
            variant="default"
            aria-label="Previous page"
            disabled={first === 0}
            onClick={() => setAim({ row: first - pageRows })}
          >
            <ChevronLeft size={16} />
          </ActionIcon>
          <ActionIcon
            variant="default"
            aria-label="Next page"
            disabled={first + size >= start.rows}
            onClick={() => setAim({ row: first + pageRows })}
          >
            <ChevronRight size={16} />
          </ActionIcon>
        </Group>
      )}
    </Stack>
  );
}

function StoredView({ item, stored }: { item: Item; stored: Stored }): ReactNode {
  const may = useMay();
  const [isDownloading, downloading] = useDisclosure();
  const [isLinking, linking] = useDisclosure();
  const start = useQuery(blockQuery(stored, 0));
  const actions = may("download", item.path) && (
    <>
      <Button
        variant="default"
        size="xs"
        leftSection={<Download size={15} />}
        onClick={downloading.open}
      >
        Download
      </Button>
      <Button variant="default" size="xs" leftSection={<Link2 size={15} />} onClick={linking.open}>
        Integration links
      </Button>
      {may("edit", item.path) && (
        <Button
          variant="default"
          size="xs"
          leftSection={<Send size={15} />}
          component={Link}
          href={exportLink(item, stored.sheet)}
        >
          Export
        </Button>
      )}
    </>
  );
  return (
    <Loaded query={start}>
      {(rows) => (
        <>
          <StoredRows stored={stored} start={rows} actions={actions} />
          {isDownloading && (
            <DownloadDialog
              item={item}
              sheet={stored.sheet}
              rows={rows.rows}
              onClose={downloading.close}
            />
          )}
          {isLinking && <FeedDialog item={item} sheet={stored.sheet} onClose={linking.close} />}
        </>
      )}
    </Loaded>
  );
}

/** All the rows of a kept sheet, an upload or an import. */
export function SheetView({ item, sheet }: { item: Item; sheet?: string }): ReactNode {
  return (
    <Loaded query={useStored(item, sheet)}>
      {(stored) => {
        if (stored)
          return <StoredView key={`${sheet} ${stored.run}`} item={item} stored={stored} />;
        if (isActive(item.last_status)) return <Waiting />;
        return (
          <Empty
            icon={Table2}
            title="No rows yet"
            about="They are stored by the first run that succeeds."
          />
        );
      }}
    </Loaded>
  );
}

import { Anchor, Button, Group, Menu, Stack, Text, TextInput } from "@mantine/core";
import { useDebouncedValue, useFileDialog } from "@mantine/hooks";
import { useInfiniteQuery } from "@tanstack/react-query";
import { FileUp, FolderOpen, Lock, Plug, Plus, Search } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { findAt, folderOf, isActive, listPage, nameOf } from "../api/objects";
import type { Kind } from "../api/types";
import { withQuery } from "../links";
import { useMay, useUser } from "../session";
import { KindIcon, kinds } from "../ui/kinds";
import { Loaded } from "../ui/Loaded";
import { crumbsOf, Empty, Page } from "../ui/Page";
import { ItemList } from "./ItemList";
import { NewItem } from "./NewItem";
import { DropZone, useUploads } from "./uploads";

const offered: Kind[] = ["upload", "workbook", "job", "link", "import", "connection", "folder"];

/** Folders that the user has rights in, but cannot reach from the top. */
function SharedFolders(): ReactNode {
  const may = useMay();
  const paths = [...new Set(useUser().grants?.map(({ on }) => on))].filter(
    (path) => !may("view", folderOf(path)) && folderOf(path) !== "/",
  );
  if (paths.length === 0) return null;
  return (
    <Group gap="sm">
      <Text size="sm" fw={600}>
        Shared with you
      </Text>
      {paths.map((path) => (
        <Anchor key={path} component={Link} size="sm" href={withQuery("/files", { path })}>
          {path}
        </Anchor>
      ))}
    </Group>
  );
}

export function Browser(): ReactNode {
  const [query] = useSearchParams();
  const [, navigate] = useLocation();
  const may = useMay();
  const folder = query.get("path") ?? "/";
  const typed = query.get("search") ?? "";
  const [search] = useDebouncedValue(typed, 200);
  const [creating, setCreating] = useState<Kind | null>(null);
  const uploads = useUploads(folder);
  const chooser = useFileDialog({
    resetOnOpen: true,
    onChange: (files) => uploads.start([...(files ?? [])]),
  });
  const filter = search && typed ? { under: folder, search } : { folder };
  const pages = useInfiniteQuery({
    queryKey: ["folder", filter],
    queryFn: async ({ pageParam }) => {
      const page = await listPage(filter, pageParam);
      // A right may be on one item, whose path then shows that item.
      const isBare = page.items.length === 0 && !pageParam && !filter.search && folder !== "/";
      const own = isBare ? await findAt(folder) : undefined;
      return own && own.kind !== "folder" ? { items: [own] } : page;
    },
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    refetchInterval: ({ state }) =>
      state.data?.pages.some(({ items }) => items.some((item) => isActive(item.last_status))) &&
      1500,
  });
  const { hasNextPage, isFetching, isError, fetchNextPage } = pages;
  useEffect(() => {
    if (hasNextPage && !isFetching && !isError) void fetchNextPage();
  }, [hasNextPage, isFetching, isError, fetchNextPage]);

  const mayEdit = may("edit", folder);
  const makeable = offered.filter((kind) =>
    kind === "connection" ? may("connect", "/connections") : mayEdit,
  );
  const make = (kind: Kind): void => {
    if (kind === "upload") chooser.open();
    else if (kind === "job") navigate(withQuery("/export/new", { folder }));
    else setCreating(kind);
  };
  const newItems = makeable.map((kind) => (
    <Menu.Item key={kind} leftSection={<KindIcon kind={kind} />} onClick={() => make(kind)}>
      {kinds[kind].label}
    </Menu.Item>
  ));

  function empty(): ReactNode {
    if (filter.search)
      return (
        <Empty
          icon={Search}
          title="No name matches"
          about={`Nothing in or below this folder has “${search}” in its name.`}
        />
      );
    if (folder === "/connections") {
      return (
        <Empty
          icon={Plug}
          title="No connections yet"
          about="A connection holds the address and the login of a database, a store or a service. An admin can add one."
        >
          {makeable.includes("connection") && (
            <Button onClick={() => make("connection")}>Add a connection</Button>
          )}
        </Empty>
      );
    }
    if (!mayEdit)
      return (
        <Empty
          icon={Lock}
          title="Nothing to show here"
          about="This folder is empty, or you may not see what is in it. An admin can share more with you."
        />
      );
    return (
      <Empty
        icon={FolderOpen}
        title={folder === "/" ? "Start with a file" : "This folder is empty"}
        about="Drop a CSV, Excel, JSON or Parquet file here. Then shape it in a workbook, and download it or export it on a schedule."
      >
        <Button leftSection={<FileUp size={16} />} onClick={chooser.open}>
          Upload a file
        </Button>
        <Button variant="default" onClick={() => make("workbook")}>
          Create a workbook
        </Button>
      </Empty>
    );
  }

  return (
    <Page
      title={folder === "/" ? "Files" : nameOf(folder)}
      crumbs={folder === "/" ? [] : crumbsOf(folderOf(folder))}
      actions={
        <>
          <TextInput
            type="search"
            aria-label="Search by name"
            placeholder="Search by name"
            leftSection={<Search size={16} />}
            value={typed}
            onChange={(event) =>
              navigate(
                withQuery("/files", {
                  path: query.get("path") ?? undefined,
                  search: event.target.value,
                }),
                { replace: true },
              )
            }
          />
          {makeable.length > 0 && (
            <Menu position="bottom-end" width={190}>
              <Menu.Target>
                <Button leftSection={<Plus size={16} />}>New</Button>
              </Menu.Target>
              <Menu.Dropdown>{newItems}</Menu.Dropdown>
            </Menu>
          )}
        </>
      }
    >
      {folder === "/" && <SharedFolders />}
      {uploads.view}
      <DropZone onFiles={mayEdit ? uploads.start : undefined}>
        <Stack mih="60dvh">
          <Loaded query={pages}>
            {(data) => {
              const items = data.pages.flatMap((page) => page.items);
              return items.length === 0 ? (
                empty()
              ) : (
                <ItemList key={folder} items={items} showsPaths={filter.search !== undefined} />
              );
            }}
          </Loaded>
        </Stack>
      </DropZone>
      {creating && <NewItem kind={creating} folder={folder} onClose={() => setCreating(null)} />}
    </Page>
  );
}

import {
  ActionIcon,
  AppShell,
  Burger,
  Button,
  Group,
  Menu,
  NavLink,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import {
  Activity,
  ChevronDown,
  FolderOpen,
  KeyRound,
  LogOut,
  Moon,
  Plug,
  Settings,
  Sun,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { api } from "./api/client";
import { folderLink } from "./links";
import { useUser } from "./session";
import { Brand } from "./ui/Brand";

/** The page is loaded anew, so that nothing of this user's stays in it. */
async function signOut(): Promise<void> {
  sessionStorage.clear();
  await api.DELETE("/api/v1/session").finally(() => location.assign("/"));
}

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const user = useUser();
  const [path] = useLocation();
  const [query] = useSearchParams();
  const [isOpen, menu] = useDisclosure();
  const { setColorScheme } = useMantineColorScheme();
  const isDark = useComputedColorScheme() === "dark";
  const first = path.split("/")[1];
  const section =
    first === "objects" || first === "export"
      ? "files"
      : query.get("path") === "/connections"
        ? "connections"
        : first;
  const entries = [
    { key: "files", label: "Files", href: "/files", Icon: FolderOpen },
    { key: "runs", label: "Runs", href: "/runs", Icon: Activity },
    { key: "connections", label: "Connections", href: folderLink("/connections"), Icon: Plug },
    ...(user.is_admin
      ? [{ key: "admin", label: "Administration", href: "/admin", Icon: Settings }]
      : []),
  ];
  return (
    <AppShell
      header={{ height: 54 }}
      navbar={{ width: 200, breakpoint: "sm", collapsed: { mobile: !isOpen } }}
      padding={{ base: "md", md: "xl" }}
    >
      <AppShell.Header>
        <a className="skip" href="#main">
          Skip to the content
        </a>
        <Group h="100%" px="md" gap="xs" wrap="nowrap">
          <Burger
            opened={isOpen}
            onClick={menu.toggle}
            hiddenFrom="sm"
            size="sm"
            aria-label="Sections"
          />
          <Brand />
          <ActionIcon
            ml="auto"
            variant="subtle"
            color="gray"
            size="lg"
            aria-label={isDark ? "Use light colours" : "Use dark colours"}
            onClick={() => setColorScheme(isDark ? "light" : "dark")}
          >
            {isDark ? <Sun size={18} /> : <Moon size={18} />}
          </ActionIcon>
          <Menu position="bottom-end">
            <Menu.Target>
              <Button
                variant="default"
                size="xs"
                maw={180}
                rightSection={<ChevronDown size={14} />}
              >
                {user.name}
              </Button>
            </Menu.Target>
            <Menu.Dropdown>
              <Menu.Item component={Link} href="/tokens" leftSection={<KeyRound size={16} />}>
                API tokens
              </Menu.Item>
              <Menu.Item onClick={signOut} leftSection={<LogOut size={16} />}>
                Sign out
              </Menu.Item>
            </Menu.Dropdown>
          </Menu>
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="xs" aria-label="Sections" visibleFrom={isOpen ? undefined : "sm"}>
        {entries.map(({ key, label, href, Icon }) => (
          <NavLink
            key={key}
            component={Link}
            href={href}
            label={label}
            leftSection={<Icon size={18} />}
            aria-current={key === section ? "page" : undefined}
            onClick={menu.close}
            bdrs="md"
            fw={500}
          />
        ))}
      </AppShell.Navbar>
      <AppShell.Main id="main">{children}</AppShell.Main>
    </AppShell>
  );
}

import {
  Anchor,
  Breadcrumbs,
  Button,
  EmptyState,
  Group,
  Paper,
  Stack,
  Tabs,
  Text,
  Title,
} from "@mantine/core";
import { Compass, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { folderLink } from "../links";

export type Crumb = { label: string; href: string };

/** From the top down to this folder. */
export function crumbsOf(folder: string): Crumb[] {
  const names = folder.split("/").filter((name) => name !== "");
  const below = names.map((label, index) => ({
    label,
    href: folderLink(`/${names.slice(0, index + 1).join("/")}`),
  }));
  return [{ label: "Files", href: "/files" }, ...below];
}

type PageProps = {
  title: string;
  crumbs?: Crumb[];
  badge?: ReactNode;
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
};

export function Page({
  title,
  crumbs = [],
  badge,
  about,
  actions,
  children,
}: PageProps): ReactNode {
  return (
    <Stack maw={1500} mx="auto">
      <title>{`${title} · Wharf`}</title>
      <Group justify="space-between" align="end">
        <Stack gap={4} miw={0}>
          {crumbs.length > 0 && (
            <Breadcrumbs separatorMargin={6} style={{ flexWrap: "wrap" }}>
              {crumbs.map(({ label, href }) => (
                <Anchor key={href} component={Link} href={href} size="sm" c="dimmed">
                  {label}
                </Anchor>
              ))}
            </Breadcrumbs>
          )}
          <Group gap="sm">
            <Title>{title}</Title>
            {badge}
          </Group>
          {about && (
            <Text c="dimmed" size="sm" className="wraps">
              {about}
            </Text>
          )}
        </Stack>
        <Group gap="xs">{actions}</Group>
      </Group>
      {children}
    </Stack>
  );
}

type SectionProps = { title?: string; about?: ReactNode; actions?: ReactNode; children: ReactNode };

export function Section({ title, about, actions, children }: SectionProps): ReactNode {
  return (
    <Paper p={{ base: "md", sm: "lg" }} miw={0}>
      <Stack>
        {title && (
          <Group justify="space-between" align="start">
            <div>
              <Title order={2}>{title}</Title>
              {about && (
                <Text c="dimmed" size="sm">
                  {about}
                </Text>
              )}
            </div>
            {actions && <Group gap="xs">{actions}</Group>}
          </Group>
        )}
        {children}
      </Stack>
    </Paper>
  );
}

type EmptyProps = { icon: LucideIcon; title: string; about: string; children?: ReactNode };

export function Empty({ icon: Icon, title, about, children }: EmptyProps): ReactNode {
  return (
    <Paper py={56} px="md">
      <EmptyState variant="light" icon={<Icon />} title={title} description={about}>
        {children && <EmptyState.Actions>{children}</EmptyState.Actions>}
      </EmptyState>
    </Paper>
  );
}

type TabsProps = {
  base: string;
  tab: string | undefined;
  tabs: { key: string; label: string; content: ReactNode }[];
};

/** Each tab has a URL below `base`, which is that of the first. */
export function LinkedTabs({ base, tab, tabs }: TabsProps): ReactNode {
  const [, navigate] = useLocation();
  const shown = (tabs.find(({ key }) => key === tab) ?? tabs[0])?.key;
  return (
    <Tabs
      value={shown}
      keepMounted={false}
      onChange={(key) => navigate(key === tabs[0]?.key ? base : `${base}/${key}`)}
    >
      <Tabs.List mb="md">
        {tabs.map(({ key, label }) => (
          <Tabs.Tab key={key} value={key}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {tabs.map(({ key, content }) => (
        <Tabs.Panel key={key} value={key}>
          {content}
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}

export function NotFound(): ReactNode {
  return (
    <Page title="Not found">
      <Empty
        icon={Compass}
        title="There is nothing here"
        about="It may have been deleted, or you may lack the right to see it. An admin can give you that."
      >
        <Button component={Link} href="/files">
          Go to the files
        </Button>
      </Empty>
    </Page>
  );
}

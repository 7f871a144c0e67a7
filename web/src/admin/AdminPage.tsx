import type { ReactNode } from "react";
import { useUser } from "../session";
import { LinkedTabs, NotFound, Page } from "../ui/Page";
import { Groups, Roles, Users } from "./accounts";
import { Clusters } from "./Clusters";
import { Mail } from "./Mail";
import { Tokens } from "./TokensPage";

const tabs = [
  { key: "users", label: "Users", content: <Users /> },
  { key: "groups", label: "Groups", content: <Groups /> },
  { key: "roles", label: "Roles", content: <Roles /> },
  { key: "tokens", label: "Tokens", content: <Tokens /> },
  { key: "mail", label: "Mail server", content: <Mail /> },
  { key: "clusters", label: "Clusters", content: <Clusters /> },
];

export function AdminPage({ tab }: { tab?: string }): ReactNode {
  if (!useUser().is_admin) return <NotFound />;
  return (
    <Page title="Administration">
      <LinkedTabs base="/admin" tab={tab} tabs={tabs} />
    </Page>
  );
}

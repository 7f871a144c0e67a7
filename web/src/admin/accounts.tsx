import {
  ActionIcon,
  Autocomplete,
  Button,
  Checkbox,
  Group,
  NativeSelect,
  Stack,
  Text,
} from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, bodyOf } from "../api/client";
import { useObjectsOf } from "../api/objects";
import type { Grant } from "../api/types";
import { SecretDialog } from "../ui/dialogs";
import { choices } from "../ui/form";
import { time } from "../ui/format";
import { Problem } from "../ui/Problem";
import { NamedDialog, withName } from "./named";
import { Roster } from "./Roster";

const groupsQuery = { queryKey: ["groups"], queryFn: () => bodyOf(api.GET("/api/v1/groups")) };
const rolesQuery = { queryKey: ["roles"], queryFn: () => bodyOf(api.GET("/api/v1/roles")) };
const nameColumn = {
  title: "Name",
  cell: ({ name }: { name: string }) => (
    <Text size="sm" fw={500}>
      {name}
    </Text>
  ),
};

type MembershipProps = Omit<Parameters<typeof NamedDialog>[0], "save" | "children"> & {
  label: string;
  offered: { name: string }[] | undefined;
  chosen: string[];
  save: (name: string, chosen: string[]) => Promise<unknown>;
};

/** A user with their groups, or a group with its roles. */
function MembershipDialog({
  label,
  offered = [],
  chosen,
  save,
  ...dialog
}: MembershipProps): ReactNode {
  const [names, setNames] = useState(chosen);
  return (
    <NamedDialog {...dialog} save={(name) => save(name, names)}>
      <Checkbox.Group label={label} value={names} onChange={setNames}>
        <Stack gap="xs" mt={6}>
          {offered.map(({ name }) => (
            <Checkbox key={name} value={name} label={name} />
          ))}
        </Stack>
      </Checkbox.Group>
    </NamedDialog>
  );
}

export function Users(): ReactNode {
  const users = useQuery({ queryKey: ["users"], queryFn: () => bodyOf(api.GET("/api/v1/users")) });
  const groups = useQuery(groupsQuery).data?.items;
  const [link, setLink] = useState<string>();
  const newLink = useMutation({
    mutationFn: async (name: string) =>
      setLink(
        (await bodyOf(api.POST("/api/v1/users/{name}/password-link", withName(name))))
          .password_link,
      ),
  });
  const add = async (name: string, chosen: string[]): Promise<void> =>
    setLink(
      (await bodyOf(api.POST("/api/v1/users", { body: { name, groups: chosen } }))).password_link,
    );
  const regroup = (name: string, chosen: string[]) =>
    api.PUT("/api/v1/users/{name}", { ...withName(name), body: { groups: chosen } });
  return (
    <>
      <Problem error={newLink.error} />
      <Roster
        noun="user"
        about="A user has the rights of their groups."
        query={users}
        nameOf={({ name }) => name}
        columns={[
          nameColumn,
          { title: "Groups", cell: (user) => user.groups.join(", ") },
          { title: "Added", isWide: true, cell: (user) => time(user.created_at) },
        ]}
        moreActions={({ name }) => (
          <Button
            variant="default"
            size="xs"
            aria-label={`Password link for ${name}`}
            onClick={() => newLink.mutate(name)}
          >
            Password link
          </Button>
        )}
        dialog={(user, onClose) => (
          <MembershipDialog
            noun="user"
            name={user?.name}
            taken={users.data?.items}
            label="Groups"
            offered={groups}
            chosen={user?.groups ?? ["system-user"]}
            save={user ? regroup : add}
            onClose={onClose}
          />
        )}
        removal={({ name }) => ({
          loss: `This removes ${name}, with their tokens and integration links. The jobs that they own stop until someone saves them again.`,
          submit: () => api.DELETE("/api/v1/users/{name}", withName(name)),
        })}
      />
      <SecretDialog
        title="Password link"
        about="Send this link to the user. It sets their password, once."
        secret={link}
        onClose={() => setLink(undefined)}
      />
    </>
  );
}

export function Groups(): ReactNode {
  const groups = useQuery(groupsQuery);
  const roles = useQuery(rolesQuery).data?.items;
  const save = (name: string, chosen: string[]) =>
    api.PUT("/api/v1/groups/{name}", { ...withName(name), body: { roles: chosen } });
  return (
    <Roster
      noun="group"
      about="A group gives its members the rights of its roles."
      query={groups}
      nameOf={({ name }) => name}
      columns={[nameColumn, { title: "Roles", cell: (group) => group.roles.join(", ") }]}
      whyFixed={({ name }) =>
        ["system-admin", "system-user", "viewer"].includes(name) && "Built in"
      }
      dialog={(group, onClose) => (
        <MembershipDialog
          noun="group"
          name={group?.name}
          taken={groups.data?.items}
          label="Roles"
          offered={roles}
          chosen={group?.roles ?? []}
          save={save}
          onClose={onClose}
        />
      )}
      removal={({ name }) => ({
        loss: `The members of ${name} lose the rights of its roles.`,
        submit: () => api.DELETE("/api/v1/groups/{name}", withName(name)),
      })}
    />
  );
}

const rights = {
  view: "View",
  download: "Download",
  run: "Run",
  edit: "Edit",
  use: "Use connections",
  connect: "Change connections",
};

function RoleDialog({
  role,
  onClose,
}: {
  role?: { name: string; grants: Grant[] };
  onClose: () => void;
}): ReactNode {
  const [grants, setGrants] = useState(
    (role?.grants ?? []).map((grant, key) => ({ key, ...grant })),
  );
  const places = [
    "/",
    ...(useObjectsOf("folder", "connection").data ?? []).map(({ path }) => path),
  ];
  const alter = (key: number, changes: Partial<Grant>): void =>
    setGrants(grants.map((grant) => (grant.key === key ? { ...grant, ...changes } : grant)));
  const save = (name: string) =>
    api.PUT("/api/v1/roles/{name}", {
      ...withName(name),
      body: { grants: grants.map(({ right, on }) => ({ right, on })) },
    });
  return (
    <NamedDialog
      noun="role"
      name={role?.name}
      taken={useQuery(rolesQuery).data?.items}
      save={save}
      onClose={onClose}
    >
      <Text size="sm" c="dimmed">
        A right on a folder holds for all that is in it. Each right includes viewing.
      </Text>
      {grants.map(({ key, right, on }) => (
        <Group key={key} gap="xs" wrap="nowrap">
          <NativeSelect
            aria-label="Right"
            flex={1}
            miw={0}
            data={choices(rights)}
            value={right}
            onChange={(event) => alter(key, { right: event.target.value as Grant["right"] })}
          />
          <Autocomplete
            aria-label="On"
            placeholder="/folder"
            required
            flex={1}
            limit={50}
            data={places}
            value={on}
            onChange={(path) => alter(key, { on: path })}
          />
          <ActionIcon
            variant="subtle"
            color="gray"
            aria-label="Remove this right"
            onClick={() => setGrants(grants.filter((grant) => grant.key !== key))}
          >
            <X size={16} />
          </ActionIcon>
        </Group>
      ))}
      <Button
        variant="default"
        mr="auto"
        onClick={() =>
          setGrants([...grants, { key: (grants.at(-1)?.key ?? 0) + 1, right: "view", on: "" }])
        }
      >
        Add a right
      </Button>
    </NamedDialog>
  );
}

function describeGrants(grants: Grant[]): string {
  const byPlace = [...Map.groupBy(grants, ({ on }) => on)];
  return byPlace
    .map(
      ([on, given]) =>
        `${given.map(({ right }) => right).join(", ")} ${on === "/" ? "everywhere" : `in ${on}`}`,
    )
    .join("; ");
}

export function Roles(): ReactNode {
  const roles = useQuery(rolesQuery);
  return (
    <Roster
      noun="role"
      about="A role has rights on folders, or on single items."
      query={roles}
      nameOf={({ name }) => name}
      columns={[nameColumn, { title: "Rights", cell: (role) => describeGrants(role.grants) }]}
      whyFixed={({ name }) => ["admin", "user", "viewer"].includes(name) && "Built in"}
      dialog={(role, onClose) => <RoleDialog role={role} onClose={onClose} />}
      removal={({ name }) => ({
        loss: `Every group that has ${name} loses its rights.`,
        submit: () => api.DELETE("/api/v1/roles/{name}", withName(name)),
      })}
    />
  );
}

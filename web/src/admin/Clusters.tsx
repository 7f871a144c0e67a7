import { TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../api/client";
import { clustersQuery } from "../api/clusters";
import { NamedDialog, withName } from "./named";
import { Roster } from "./Roster";

function ClusterDialog({
  cluster,
  onClose,
}: {
  cluster?: { name: string; master?: string };
  onClose: () => void;
}): ReactNode {
  const [master, setMaster] = useInputState(cluster?.master ?? "");
  const save = (name: string) =>
    api.PUT("/api/v1/clusters/{name}", { ...withName(name), body: { master: master.trim() } });
  return (
    <NamedDialog
      noun="cluster"
      name={cluster?.name}
      taken={useQuery(clustersQuery).data?.items}
      save={save}
      onClose={onClose}
    >
      <TextInput
        label="Spark master"
        required
        placeholder="spark://host:7077"
        description="The server needs spark-submit on its PATH, or SPARK_HOME."
        value={master}
        onChange={setMaster}
      />
    </NamedDialog>
  );
}

export function Clusters(): ReactNode {
  const clusters = useQuery(clustersQuery);
  return (
    <Roster
      noun="cluster"
      about="A job that reads files can run on a Spark cluster."
      query={clusters}
      nameOf={({ name }) => name}
      columns={[
        { title: "Name", cell: ({ name }) => name },
        { title: "Spark master", cell: ({ master }) => master },
      ]}
      whyFixed={({ is_fixed }) => is_fixed && "Set in wharf.toml"}
      dialog={(cluster, onClose) => <ClusterDialog cluster={cluster} onClose={onClose} />}
      removal={({ name }) => ({
        loss: `Jobs that run on ${name} fail from now on.`,
        submit: () => api.DELETE("/api/v1/clusters/{name}", withName(name)),
      })}
    />
  );
}

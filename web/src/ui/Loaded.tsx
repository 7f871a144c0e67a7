import { Center, Loader } from "@mantine/core";
import type { ReactNode } from "react";
import { Problem } from "./Problem";

export function Waiting(): ReactNode {
  return (
    <Center p="xl" role="status" aria-label="Loading">
      <Loader size="sm" />
    </Center>
  );
}

type Props<Data> = {
  query: { data: Data | undefined; error: Error | null };
  children: (data: Data) => ReactNode;
};

/** What has been shown stays if reading it anew fails, so that no form is lost. */
export function Loaded<Data>({ query, children }: Props<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Problem error={query.error} /> : <Waiting />;
}

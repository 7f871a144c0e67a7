import { Button, Stack, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, bodyOf, withId } from "../api/client";
import type { Item } from "../api/types";
import { Confirm, Copyable, Dialog, type Question } from "../ui/dialogs";
import { time } from "../ui/format";
import { Listing } from "../ui/Listing";
import { Problem } from "../ui/Problem";

export function FeedDialog({
  item,
  sheet = "",
  onClose,
}: {
  item: Item;
  sheet?: string;
  onClose: () => void;
}): ReactNode {
  const [question, ask] = useState<Question | null>(null);
  const all = useQuery({
    queryKey: ["feeds", item.id],
    queryFn: () => bodyOf(api.GET("/api/v1/objects/{id}/feeds", withId(item.id))),
  });
  const made = useMutation({
    mutationFn: () =>
      bodyOf(api.POST("/api/v1/objects/{id}/feeds", { ...withId(item.id), body: { sheet } })),
  });
  const feeds = all.data?.items.filter((feed) => feed.sheet === sheet) ?? [];
  const revoke = (id: number, madeAt: string): void =>
    ask({
      title: "Revoke the link?",
      loss: `Reports that read the link of ${time(madeAt)} can no longer be refreshed.`,
      action: "Revoke",
      submit: () => api.DELETE("/api/v1/feeds/{id}", withId(id)).then(made.reset),
    });
  if (question) return <Confirm question={question} onClose={() => ask(null)} />;
  return (
    <Dialog title="Integration links" size="lg" onClose={onClose}>
      <Stack>
        <Text size="sm">
          A link serves the latest rows to “From Web” in Power BI or Excel. It needs no sign-in, so
          treat it as a password. It is shown only once.
        </Text>
        {made.data && <Copyable text={made.data.url} label="link" />}
        <Problem error={made.error ?? all.error} />
        {feeds.length > 0 && (
          <Listing
            label="Links"
            rows={feeds}
            keyOf={({ id }) => id}
            columns={[
              { title: "Made", cell: (feed) => time(feed.created_at) },
              { title: "By", cell: (feed) => feed.user },
              {
                title: "",
                cell: (feed) => (
                  <Button
                    variant="default"
                    size="xs"
                    onClick={() => revoke(feed.id, feed.created_at)}
                  >
                    Revoke
                  </Button>
                ),
              },
            ]}
          />
        )}
        <Button ml="auto" loading={made.isPending} onClick={() => made.mutate()}>
          Create a link
        </Button>
      </Stack>
    </Dialog>
  );
}

import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, bodyOf, withId } from "../api/client";
import { Outcome } from "../ui/Problem";

export function ConnectionTest({ id }: { id: number }): ReactNode {
  const test = useMutation({
    mutationFn: () => bodyOf(api.POST("/api/v1/objects/{id}/test", withId(id))),
  });
  return (
    <>
      <Button variant="default" mr="auto" loading={test.isPending} onClick={() => test.mutate()}>
        Test the connection
      </Button>
      <Outcome test={test} success="The connection works." />
    </>
  );
}

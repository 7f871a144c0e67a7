import { SimpleGrid, Text } from "@mantine/core";
import type { ReactNode } from "react";

/** Those that are empty are left out. */
export function Facts({
  facts,
  isLarge,
}: {
  facts: Record<string, ReactNode>;
  isLarge?: boolean;
}): ReactNode {
  return (
    <SimpleGrid
      component="dl"
      m={0}
      minColWidth={isLarge ? 110 : 180}
      autoFlow={isLarge ? "auto-fill" : "auto-fit"}
    >
      {Object.entries(facts).map(
        ([label, value]) =>
          value && (
            <div key={label}>
              <Text component="dt" size="xs" c="dimmed">
                {label}
              </Text>
              <Text component="dd" m={0} size={isLarge ? "xl" : "sm"} fw={isLarge ? 620 : 500}>
                {value}
              </Text>
            </div>
          ),
      )}
    </SimpleGrid>
  );
}

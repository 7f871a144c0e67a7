import type { ReactNode } from "react";
import { textOf } from "../api/fields";
import { useObjectsOf } from "../api/objects";
import { ConnectionSelect } from "../connections/ConnectionSelect";
import { ConnectionTest } from "../connections/ConnectionTest";
import { splitPlace } from "../connections/systems";
import type { StepProps } from "./state";

export function connectionErrors({ fields }: StepProps): Record<string, string> {
  return "target" in fields ? {} : { target: "Choose where the rows go." };
}

export function ConnectionStep({ fields, change, errors }: StepProps): ReactNode {
  const target = textOf(fields, "target");
  const chosen = useObjectsOf("connection").data?.find(
    ({ name }) => name === splitPlace(target).connection,
  );
  return (
    <>
      <ConnectionSelect
        offersFolders
        value={target}
        onChange={(start) => change({ target: start })}
        error={errors?.target}
      />
      {chosen && <ConnectionTest key={chosen.id} id={chosen.id} />}
    </>
  );
}

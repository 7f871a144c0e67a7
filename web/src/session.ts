import { createContext, use } from "react";
import type { Grant, User } from "./api/types";

export const Session = createContext<User | null>(null);

export function useUser(): User {
  const user = use(Session);
  if (user === null) throw new Error("nobody is signed in");
  return user;
}

/** Tells what to offer. The server decides what is allowed. */
export function useMay(): (right: Grant["right"], path: string) => boolean {
  const user = useUser();
  return (right, path) =>
    user.is_admin === true ||
    (user.grants ?? []).some(
      (grant) =>
        (grant.right === right || right === "view") &&
        (grant.on === "/" || `${path}/`.startsWith(`${grant.on}/`)),
    );
}

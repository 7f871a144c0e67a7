import createClient from "openapi-fetch";
import type { paths } from "./schema";

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status = 0,
    readonly hint = "",
  ) {
    super(message);
  }
}

let csrfToken = "";
export function setCsrfToken(token: string): void {
  csrfToken = token;
}

export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    if (request.method !== "GET") request.headers.set("X-CSRF-Token", csrfToken);
  },
  async onResponse({ response }) {
    if (response.ok) return;
    // A proxy's own page is not JSON.
    const body = await response.json().catch(() => null);
    throw new ApiError(
      body?.error?.message ?? `the server answered ${response.status}`,
      response.status,
      body?.error?.hint,
    );
  },
  onError({ error }) {
    if (error instanceof TypeError)
      return new ApiError("the server cannot be reached", 0, "check your connection");
    return undefined;
  },
});

/** The body of a reply. A failure has been thrown by then. */
export async function bodyOf<Body>(call: Promise<{ data?: Body }>): Promise<Body> {
  return (await call).data as Body;
}

/** The parameters of a call whose path has an id. */
export function withId(id: number): { params: { path: { id: number } } } {
  return { params: { path: { id } } };
}

import { api, bodyOf } from "./client";

export const clustersQuery = {
  queryKey: ["clusters"],
  queryFn: () => bodyOf(api.GET("/api/v1/clusters")),
};

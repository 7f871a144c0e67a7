import { textOf } from "../api/fields";
import { useObject, useObjectsOf } from "../api/objects";

/** What decides the details of an export. */
export type Destination = "database" | "hive" | "tableau" | "powerbi" | "maprdb" | "files";

type Part = { name: string; label: string; example?: string; isOptional?: boolean };

export type System = {
  label: string;
  /** What the form asks for, and the location that it makes of the answers. */
  parts: Part[];
  url: (answer: (name: string) => string) => string;
  /** The labels of the user and the password, where it has them. */
  login?: [string, string];
};

const encoded = encodeURIComponent;
const usualLogin: [string, string] = ["User", "Password"];

function server(label: string, scheme: string, port: number, database = "Database"): System {
  return {
    label,
    parts: [
      { name: "host", label: "Host", example: "db.example.com" },
      { name: "port", label: "Port", example: String(port), isOptional: true },
      ...(database ? [{ name: "database", label: database }] : []),
    ],
    url: (answer) =>
      `${scheme}://${answer("host")}:${answer("port") || port}/${encoded(answer("database"))}`,
    login: usualLogin,
  };
}

function located(label: string, part: string, example: string, login?: [string, string]): System {
  return {
    label,
    parts: [{ name: "url", label: part, example }],
    url: (answer) => answer("url"),
    login,
  };
}

export const anyLocation = located(
  "Any other location",
  "Location",
  "gs://bucket/folder, or odbc:DSN=name",
  usualLogin,
);

export const systems: System[] = [
  server("PostgreSQL", "postgresql", 5432),
  server("MySQL or MariaDB", "mysql", 3306),
  server("Oracle", "oracle", 1521, "Service"),
  server("Hive", "hive2", 10000),
  {
    label: "Tableau Server or Cloud",
    parts: [
      { name: "host", label: "Host", example: "tableau.example.com" },
      { name: "site", label: "Site", isOptional: true },
    ],
    url: (answer) =>
      `tableau://${answer("host")}/${answer("site") && `?site=${encoded(answer("site"))}`}`,
    login: usualLogin,
  },
  {
    label: "Power BI",
    parts: [
      { name: "workspace", label: "Workspace" },
      { name: "tenant", label: "Tenant ID" },
    ],
    url: (answer) =>
      `powerbi://${encoded(answer("workspace"))}/?tenant=${encoded(answer("tenant"))}`,
    login: ["Client ID", "Client secret"],
  },
  server("MapR-DB", "maprdb", 8243, ""),
  located("Amazon S3", "Bucket and folder", "s3://bucket/folder", ["Access key", "Secret key"]),
  located("A folder or SQLite file on the server", "Path", "/srv/data/shop.db"),
  anyLocation,
];

export function destinationOf(url: string): Destination {
  const scheme = /^(?:jdbc:)?([a-z0-9]+)(?:\+http)?:/i.exec(url)?.[1]?.toLowerCase() ?? "";
  if (scheme === "hive2") return "hive";
  if (scheme === "tableau" || scheme === "powerbi" || scheme === "maprdb") return scheme;
  // A placeholder hides its kind, and most often stands for a database.
  const isDatabase =
    /^(postgres|postgresql|mysql|mariadb|oracle|odbc)$/.test(scheme) ||
    /^\$\{|\.(db|sqlite3?)$/.test(url);
  return isDatabase ? "database" : "files";
}

/** "@lake/orders/" as the connection "lake" and the rest "orders/". A path has no connection. */
export function splitPlace(place: string): { connection: string; rest: string } {
  const [, connection, rest] = /^@([^/]*)\/?(.*)$/s.exec(place) ?? [];
  return connection === undefined
    ? { connection: "", rest: place }
    : { connection, rest: rest ?? "" };
}

export function joinPlace(connection: string, rest: string): string {
  return connection === "" ? rest : `@${connection}${rest && `/${rest}`}`;
}

/** Nothing until its connection has been read. */
export function useDestination(place: string): Destination | undefined {
  const { connection } = splitPlace(place);
  const found = useObjectsOf("connection").data?.find(({ name }) => name === connection);
  const definition = useObject(found?.id).data?.definition;
  if (connection === "") return place === "" ? undefined : destinationOf(place);
  return definition && destinationOf(textOf(definition, "url"));
}

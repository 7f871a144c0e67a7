"""PostgreSQL made up as Oracle, with its dictionary and with definitions that commit.

It shows what the Oracle dialect does and in which order. It cannot show that Oracle takes the SQL.
"""

from tests.sinks.targets.odbc_postgres import OdbcTable

DICTIONARY = """
CREATE VIEW nls_database_parameters(parameter, value) AS VALUES ('NLS_CHARACTERSET', 'AL32UTF8');
CREATE VIEW all_tab_cols AS
  SELECT table_schema AS owner, table_name, column_name,
    CASE udt_name WHEN 'numeric' THEN 'NUMBER' WHEN 'varchar' THEN 'VARCHAR2'
      WHEN 'float8' THEN 'BINARY_DOUBLE' ELSE upper(udt_name) END AS data_type,
    character_maximum_length AS data_length, 'B' AS char_used, numeric_scale AS data_scale,
    numeric_precision AS data_precision, 'NO' AS virtual_column, is_identity AS identity_column
  FROM information_schema.columns;
CREATE VIEW all_cons_columns AS
  SELECT table_schema AS owner, table_name, constraint_name, column_name::text
  FROM information_schema.constraint_column_usage;
CREATE FUNCTION sys_context(text, text) RETURNS text RETURN current_schema();
CREATE FUNCTION standard_hash(text, text) RETURNS text RETURN md5($1);
CREATE FUNCTION to_binary_double(text) RETURNS float8 RETURN $1::float8;
CREATE FUNCTION decode(anyelement, anyelement, int, int) RETURNS int LANGUAGE sql
  AS 'SELECT CASE WHEN $1 IS NOT DISTINCT FROM $2 THEN $3 ELSE $4 END';
"""

RULES = {
    r"^ALTER SESSION .*": "SET lock_timeout = '5s'",
    r"^RELEASE .*": "there is no such statement",
    r"DECODE\(char_used.*?\)": "data_length",
    r", collation\b": ", NULL",
    r"\bNUMBER\(": "numeric(",
    r"VARCHAR2\((\d+) BYTE\)": "varchar($1)",
    r" BINARY_DOUBLE": " float8",
    r"PRIVATE (TEMPORARY .*) ON COMMIT PRESERVE DEFINITION": "$1",
    r"\.ROWID": ".ctid",
    r'u\.("\w+") = m': "$1 = m",
    r" WAIT \d+$": "",
    r"^DROP TABLE (.*) PURGE": "DO 'BEGIN LOCK $1 NOWAIT; DROP TABLE $1; EXCEPTION WHEN "
    "lock_not_available THEN NULL; END'",
    r"^(CREATE|ALTER|DO) .*": "COMMIT; $&; COMMIT; BEGIN",
}


class OracleStandIn(OdbcTable):
    """Wharf is given the name in lower case; `table` is the one that Oracle would store."""

    table = "T"

    def __init__(self, wharf, postgres_table, driver):
        super().__init__(
            postgres_table.url, postgres_table.connection, Driver=driver, Protocol="7.4-0"
        )
        self.execute(DICTIONARY)
        self.execute(
            f"ALTER DATABASE {self.connection.info.dbname} SET client_min_messages = error"
        )
        self._log = wharf.write("statements.log", "")
        rules = wharf.write("rules", "".join(f"{a}\n{b}\n" for a, b in RULES.items()))
        wharf.env |= {"CLAIM_SERVER": "Oracle", "CLAIM_RULES": rules, "CLAIM_LOG": self._log}

    @property
    def arguments(self):
        return [*super().arguments[:-1], self.table.lower()]

    def statements(self):
        """As Wharf sent them."""
        return self._log.read_text().split("\0")[:-1]

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

final class Metadata {
  static void relations(Connection connection) throws SQLException {
    DatabaseMetaData database = connection.getMetaData();
    Checks.expect(Checks.rows(database.getCatalogs()).contains("freshet"), true);
    Checks.show(database.getSchemas(null, "rep%"));
    Checks.show(database.getTables(null, "public", "%", null));
    String[] kinds = {"TABLE", "VIEW", "MATERIALIZED VIEW"};
    Checks.rows(database.getTables(null, null, "%", kinds)).stream()
        .filter(row -> !row.startsWith("null|freshet|"))
        .forEach(System.out::println);
  }

  static void columns(Connection connection) throws SQLException {
    for (String relation : List.of("accounts", "payments", "spending", "tiers", "samples", "Big%")) {
      Checks.show(connection.getMetaData().getColumns(null, null, relation, "%"));
    }
  }

  static void keys(Connection connection) throws SQLException {
    DatabaseMetaData database = connection.getMetaData();
    Checks.show(database.getPrimaryKeys(null, "public", "accounts"));
    Checks.show(database.getBestRowIdentifier(null, "public", "accounts", 0, true));
    Checks.show(database.getImportedKeys(null, "public", "accounts"));
    Checks.show(database.getExportedKeys(null, "public", "accounts"));
    ResultSet indexes = database.getIndexInfo(null, "public", "accounts", false, true);
    show(indexes, "INDEX_NAME", "NON_UNIQUE", "TYPE", "ORDINAL_POSITION", "COLUMN_NAME", "ASC_OR_DESC");
  }

  static void functions(Connection connection) throws SQLException {
    DatabaseMetaData database = connection.getMetaData();
    show(database.getFunctions(null, "public", "%"), "FUNCTION_NAME", "FUNCTION_TYPE");
    show(database.getFunctionColumns(null, "public", "with_tax", "%"), "COLUMN_NAME", "TYPE_NAME");
    Checks.show(database.getProcedures(null, "public", "%"));
  }

  static void privileges(Connection connection) throws SQLException {
    Checks.show(connection.getMetaData().getTablePrivileges(null, "public", "spending"));
    Checks.show(connection.getMetaData().getColumnPrivileges(null, "public", "accounts", "id"));
  }

  static void server(Connection connection) throws SQLException {
    DatabaseMetaData database = connection.getMetaData();
    Checks.expect(database.getDatabaseMajorVersion(), 15);
    Checks.expect(database.getSQLKeywords().contains("ilike"), true);
    System.out.println(database.getMaxColumnNameLength() + " " + database.getMaxColumnsInIndex());
    System.out.println(database.getDefaultTransactionIsolation());
    Checks.show(database.getUDTs(null, "public", "%", new int[] {java.sql.Types.DISTINCT}));
    Set<String> wanted = Set.of("int8", "numeric", "varchar", "timestamptz", "jsonb", "_int4");
    Checks.rows(database.getTypeInfo()).stream()
        .filter(row -> wanted.contains(row.split("\\|")[0]))
        .sorted()
        .forEach(System.out::println);
  }

  static void statement(Connection connection) throws SQLException {
    PreparedStatement statement =
        connection.prepareStatement(
            "SELECT a.id, email AS address, balance, total, balance + 1 FROM accounts a"
                + " JOIN spending ON account = id WHERE tier = ? AND total > ?");
    ResultSetMetaData result = statement.getMetaData();
    for (int i = 1; i <= result.getColumnCount(); i++) {
      System.out.printf(
          "%s.%s %s(%d,%d) nullable=%d%n",
          result.getTableName(i),
          result.getColumnLabel(i),
          result.getColumnTypeName(i),
          result.getPrecision(i),
          result.getScale(i),
          result.isNullable(i));
    }
    ParameterMetaData parameters = statement.getParameterMetaData();
    System.out.println(parameters.getParameterTypeName(1) + " " + parameters.getParameterTypeName(2));
  }

  static void updatableResult(Connection connection) throws SQLException {
    ResultSet row =
        connection
            .createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE)
            .executeQuery("SELECT id, tier FROM accounts WHERE id = 2");
    row.next();
    row.updateString("tier", "edited");
    row.updateRow();
    Checks.expect(Checks.rows(connection, "SELECT id FROM accounts WHERE tier = 'edited'"), List.of("2"));
  }

  /** For results whose other columns hold OIDs or statistics. */
  private static void show(ResultSet result, String... columns) throws SQLException {
    while (result.next()) {
      for (String column : columns) {
        System.out.print(result.getString(column) + " ");
      }
      System.out.println();
    }
  }
}

import java.io.StringReader;
import java.io.StringWriter;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.Arrays;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

final class Statements {
  /** The driver names a statement at its fifth execution, and asks for binary after that. */
  private static final int EXECUTIONS = 8;

  private static final String NEW_ACCOUNT = "INSERT INTO accounts (id, email) VALUES (?, ?)";

  static void everyType(Connection connection) throws SQLException {
    PreparedStatement select = connection.prepareStatement("SELECT * FROM samples ORDER BY id");
    int columns = select.getMetaData().getColumnCount();
    PreparedStatement insert =
        connection.prepareStatement("INSERT INTO echoes VALUES (?" + ", ?".repeat(columns - 1) + ")");
    for (int round = 0; round < EXECUTIONS; round++) {
      ResultSet row = select.executeQuery();
      while (row.next()) {
        Object[] shown = new Object[columns];
        for (int i = 1; i <= columns; i++) {
          Object value = row.getObject(i);
          insert.setObject(i, value);
          shown[i - 1] = value instanceof Array array ? array.getArray() : value;
        }
        System.out.println(Arrays.deepToString(shown));
        Checks.expect(insert.executeUpdate(), 1);
      }
      Checks.expect(Checks.rows(connection, "SELECT * FROM garbled"), List.of());
      Checks.expect(connection.createStatement().executeUpdate("DELETE FROM echoes"), 3);
    }
  }

  static void untypedTimes(Connection connection) throws SQLException {
    PreparedStatement select =
        connection.prepareStatement(
            "SELECT note FROM payments WHERE paid >= ? AND paid < ? AND note = ANY(?) AND account = ?");
    for (int round = 0; round < EXECUTIONS; round++) {
      select.setDate(1, java.sql.Date.valueOf("2024-03-01"));
      select.setTimestamp(2, Timestamp.valueOf("2024-03-01 10:04:59"));
      select.setObject(3, new String[] {"tea", "books"});
      select.setInt(4, 1);
      Checks.expect(Checks.rows(select.executeQuery()), List.of("tea"));
    }
  }

  static void batches(Connection unused) throws SQLException {
    for (boolean rewritten : new boolean[] {false, true}) {
      try (Connection connection = Checks.connect("reWriteBatchedInserts=" + rewritten)) {
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO payments (account, amount) VALUES (7, ?)");
        for (int i = 0; i < 1000; i++) {
          insert.setDouble(1, i / 4.0);
          insert.addBatch();
        }
        System.out.println(Arrays.stream(insert.executeBatch()).summaryStatistics());
        System.out.println(Checks.rows(connection, "SELECT * FROM spending WHERE account = 7"));
      }
    }
  }

  static void failedBatch(Connection connection) throws SQLException {
    PreparedStatement insert = connection.prepareStatement(NEW_ACCOUNT);
    for (long id : new long[] {10, 11, 1, 12}) {
      insert.setLong(1, id);
      insert.setString(2, "batch " + id);
      insert.addBatch();
    }
    Checks.expectError("23505", insert::executeBatch);
    Checks.expect(Checks.rows(connection, "SELECT id FROM accounts WHERE email ^@ 'batch'"), List.of());
  }

  static void generatedKeys(Connection connection) throws SQLException {
    PreparedStatement insert = connection.prepareStatement(NEW_ACCOUNT, Statement.RETURN_GENERATED_KEYS);
    for (int id = 20; id < 20 + EXECUTIONS; id++) {
      insert.setInt(1, id);
      insert.setString(2, "key " + id);
      insert.addBatch();
    }
    insert.executeBatch();
    Checks.show(insert.getGeneratedKeys());
    Statement update = connection.createStatement();
    String[] keys = {"id", "balance"};
    Checks.expect(update.executeUpdate("UPDATE accounts SET balance = 1 WHERE id = 20", keys), 1);
    Checks.show(update.getGeneratedKeys());
  }

  static void fetchSize(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    connection.createStatement().execute("CREATE TABLE numbers AS SELECT generate_series(1, 5000) AS n");
    connection.commit();
    Statement select = connection.createStatement();
    select.setFetchSize(700);
    ResultSet row = select.executeQuery("SELECT n FROM numbers");
    long sum = 0;
    while (row.next()) {
      sum += row.getInt(1);
      if (row.getRow() % 1000 == 0) {
        // The open portal must not see this.
        connection.createStatement().execute("UPDATE numbers SET n = 0");
      }
    }
    Checks.expect(sum, 5000L * 5001 / 2);
    connection.commit();
    select.setMaxRows(3);
    Checks.expect(Checks.rows(select.executeQuery("SELECT n FROM numbers")), List.of("0", "0", "0"));
    select.execute("DROP TABLE numbers");
    connection.commit();
  }

  static void savepoints(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    Statement statement = connection.createStatement();
    statement.execute("INSERT INTO accounts VALUES (30, 'kept')");
    Savepoint savepoint = connection.setSavepoint();
    Checks.expectError("22001", () -> statement.execute("UPDATE accounts SET email = repeat('x', 41)"));
    Checks.expectError("25P02", () -> statement.execute("SELECT 1"));
    connection.rollback(savepoint);
    connection.commit();
    Checks.expect(Checks.rows(connection, "SELECT email FROM accounts WHERE id = 30"), List.of("kept"));
  }

  static void pooling(Connection connection) throws SQLException {
    Checks.expect(connection.isValid(30), true);
    Checks.expect(connection.getTransactionIsolation(), Connection.TRANSACTION_READ_COMMITTED);
    connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    Checks.expect(connection.getTransactionIsolation(), Connection.TRANSACTION_REPEATABLE_READ);
    connection.setClientInfo("ApplicationName", "a pool");
    Checks.expect(connection.getClientInfo("ApplicationName"), "a pool");
    connection.setSchema("reports");
    Checks.expect(connection.getSchema(), "reports");
    connection.setReadOnly(true);
    connection.setAutoCommit(false);
    Checks.expectError("25006", () -> connection.createStatement().execute("DELETE FROM public.accounts"));
    connection.setAutoCommit(true);
    connection.createStatement().execute("DISCARD ALL");
    Checks.expect(connection.getSchema(), "public");
  }

  static void copy(Connection connection) throws Exception {
    CopyManager copies = connection.unwrap(PGConnection.class).getCopyAPI();
    StringReader input = new StringReader("8,1.5,\"a,b\",2024-01-01\n".repeat(3000));
    Checks.expect(copies.copyIn("COPY payments FROM STDIN (FORMAT csv)", input), 3000L);
    StringWriter output = new StringWriter();
    copies.copyOut("COPY (SELECT * FROM spending WHERE account = 8) TO STDOUT", output);
    Checks.expect(output.toString(), "8\t3000\t4500.00\n");
  }

  static void timeout(Connection connection) throws SQLException {
    Statement statement = connection.createStatement();
    statement.setQueryTimeout(1);
    Checks.expectError("57014", () -> statement.execute("SELECT endless()"));
    Checks.expect(Checks.rows(connection, "SELECT 1"), List.of("1"));
  }

  static void login(Connection unused) throws SQLException {
    String options = "user=analyst&sslmode=verify-full&sslrootcert=" + System.getenv("CERTIFICATE");
    try (Connection analyst = Checks.connect(options)) {
      Checks.expect(Checks.rows(analyst, "SELECT current_user"), List.of("analyst"));
      Checks.expectError("42501", () -> Checks.rows(analyst, "SELECT * FROM accounts"));
    }
    Checks.expectError("28P01", () -> Checks.connect(options + "&password=wrong"));
  }
}

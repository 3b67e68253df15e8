import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;

/** JDBC. It prints the transcript that ../transcript.py describes. */
final class Checks {
  interface Check {
    void run(Connection connection) throws Exception;
  }

  interface Action {
    void run() throws SQLException;
  }

  public static void main(String[] arguments) {
    run("every type, past the switch to binary", Statements::everyType);
    run("dates and times of java.sql", Statements::untypedTimes);
    run("batches", Statements::batches);
    run("a failed batch", Statements::failedBatch);
    run("generated keys", Statements::generatedKeys);
    run("fetch size", Statements::fetchSize);
    run("savepoints", Statements::savepoints);
    run("what a pool does", Statements::pooling);
    run("copy", Statements::copy);
    run("a timeout cancels", Statements::timeout);
    run("login", Statements::login);
    run("relations", Metadata::relations);
    run("columns", Metadata::columns);
    run("keys and indexes", Metadata::keys);
    run("functions", Metadata::functions);
    run("privileges", Metadata::privileges);
    run("the server and its types", Metadata::server);
    run("the columns and parameters of a statement", Metadata::statement);
    run("an updatable result", Metadata::updatableResult);
  }

  private static void run(String name, Check check) {
    System.out.println("== " + name);
    try (Connection connection = connect("")) {
      check.run(connection);
    } catch (Exception | AssertionError error) {
      System.out.println("!! " + error.toString().replace("\n", "\n!! "));
      for (StackTraceElement frame : error.getStackTrace()) {
        if (!frame.getClassName().contains(".")) {
          System.out.println("!!   at " + frame);
        }
      }
    }
  }

  static Connection connect(String options) throws SQLException {
    Properties login = new Properties();
    login.put("user", System.getenv("PGUSER"));
    login.put("password", System.getenv("PGPASSWORD"));
    String server = System.getenv("PGHOST") + ":" + System.getenv("PGPORT");
    return DriverManager.getConnection("jdbc:postgresql://" + server + "/freshet?" + options, login);
  }

  static void expect(Object actual, Object expected) {
    if (!Objects.equals(actual, expected)) {
      throw new AssertionError("expected " + expected + ", but got " + actual);
    }
  }

  static void expectError(String state, Action action) {
    try {
      action.run();
    } catch (SQLException error) {
      expect(error.getSQLState(), state);
      return;
    }
    throw new AssertionError("expected the error " + state);
  }

  static List<String> rows(ResultSet result) throws SQLException {
    List<String> rows = new ArrayList<>();
    while (result.next()) {
      List<String> fields = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        fields.add(result.getString(i));
      }
      rows.add(String.join("|", fields));
    }
    return rows;
  }

  static List<String> rows(Connection connection, String query) throws SQLException {
    return rows(connection.createStatement().executeQuery(query));
  }

  static void show(ResultSet result) throws SQLException {
    rows(result).forEach(System.out::println);
  }
}

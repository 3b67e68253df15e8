import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

/** Appends, queries and subscribes with JDBC. The PG variables name the server. */
public final class Example {
  public static void main(String[] arguments) throws SQLException {
    try (Connection db = connect();
        Connection follower = connect();
        Statement setup = db.createStatement();
        Statement subscribe = follower.createStatement();
        PreparedStatement append = db.prepareStatement("INSERT INTO visits VALUES (?)");
        PreparedStatement query = db.prepareStatement("SELECT url, n FROM pages WHERE url = ?")) {
      setup.execute("DROP STREAM IF EXISTS visits CASCADE");
      setup.execute("CREATE STREAM visits (url TEXT)");
      setup.execute("CREATE VIEW pages AS SELECT url, count(*) AS n FROM visits GROUP BY url");

      // Once the batch returns, the view has its rows.
      for (String url : List.of("/home", "/cart", "/home")) {
        append.setString(1, url);
        append.addBatch();
      }
      append.executeBatch();

      query.setString(1, "/home");
      ResultSet page = query.executeQuery();
      while (page.next()) {
        System.out.printf("%s has %d views%n", page.getString("url"), page.getLong("n"));
      }

      // Without these two calls the driver waits for the last row, which never comes.
      follower.setAutoCommit(false);
      subscribe.setFetchSize(100);
      // First come the view's rows, then its changes.
      ResultSet change = subscribe.executeQuery("SUBSCRIBE pages");
      append.setString(1, "/home");
      append.executeUpdate();
      for (int seen = 0; seen < 4 && change.next(); seen++) {
        System.out.printf("%+d %s %d%n", change.getLong("diff"), change.getString("url"), change.getLong("n"));
      }
    }
  }

  private static Connection connect() throws SQLException {
    Map<String, String> environment = System.getenv();
    String server = environment.getOrDefault("PGHOST", "127.0.0.1") + ":" + environment.getOrDefault("PGPORT", "5480");
    return DriverManager.getConnection(
        "jdbc:postgresql://" + server + "/freshet",
        environment.getOrDefault("PGUSER", "freshet"),
        environment.get("PGPASSWORD"));
  }
}

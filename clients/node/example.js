// Appends, queries and subscribes with node-postgres. The PG variables name the server.
import pg from "pg";
import Cursor from "pg-cursor";

const db = new pg.Client();
const follower = new pg.Client();
await Promise.all([db.connect(), follower.connect()]);
await db.query("DROP STREAM IF EXISTS visits CASCADE");
await db.query("CREATE STREAM visits (url TEXT)");
await db.query("CREATE VIEW pages AS SELECT url, count(*) AS n FROM visits GROUP BY url");

// An array appends many rows in one statement. Once that returns, the view has them.
const append = (urls) => db.query("INSERT INTO visits SELECT * FROM unnest($1::text[])", [urls]);
await append(["/home", "/cart", "/home"]);

const { rows } = await db.query("SELECT url, n FROM pages WHERE url = $1", ["/home"]);
for (const { url, n } of rows) console.log(`${url} has ${n} views`);

// First come the view's rows, then its changes. A read waits only for its first row.
const changes = follower.query(new Cursor("SUBSCRIBE pages"));
async function printChanges() {
  for (const { diff, url, n } of await changes.read(100)) console.log(`${diff > 0 ? "+" : ""}${diff} ${url} ${n}`);
}
await printChanges();
await append(["/home"]);
await printChanges();

await changes.close();
await Promise.all([db.end(), follower.end()]);

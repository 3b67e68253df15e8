// node-postgres. It prints the transcript that ../transcript.py describes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";

import pg from "pg";
import copy from "pg-copy-streams";
import Cursor from "pg-cursor";

async function connected(options, work) {
  const client = new pg.Client(options);
  await client.connect();
  try {
    await work(client);
  } finally {
    await client.end();
  }
}

async function check(name, work) {
  console.log("==", name);
  try {
    await connected({}, work);
  } catch (error) {
    console.log(error.stack.replace(/^/gm, "!! "));
  }
}

await check("every type", async (client) => {
  const { rows } = await client.query({ text: "SELECT * FROM samples ORDER BY id", rowMode: "array" });
  for (const row of rows) {
    console.log(JSON.stringify(row));
    const marks = row.map((_, i) => `$${i + 1}`);
    await client.query({ name: "echo", text: `INSERT INTO echoes VALUES (${marks})`, values: row });
  }
  assert.deepEqual((await client.query("SELECT * FROM garbled")).rows, []);
});

await check("several statements", async (client) => {
  const results = await client.query("UPDATE accounts SET tier = tier; SELECT * FROM tiers ORDER BY 1");
  console.log(JSON.stringify(results.map(({ command, rowCount, rows }) => [command, rowCount, rows])));
  assert.equal((await client.query(";")).command, null);
});

await check("errors and transactions", async (client) => {
  await client.query("BEGIN");
  await client.query("INSERT INTO accounts (id, email) VALUES ($1, $2)", [10, "undone"]);
  await assert.rejects(client.query("SELECT * FROM accounts WHERE id = $1", ["ten"]), { code: "22P02" });
  assert.equal((await client.query("COMMIT")).command, "ROLLBACK");
  assert.equal((await client.query("SELECT FROM accounts WHERE id = $1", [10])).rowCount, 0);
  await assert.rejects(client.query("SELECT $1, $2", [1]), { code: "08P01" });
  await assert.rejects(client.query("SELECT $1; SELECT 2", [1]), { code: "42601" });
});

await check("an error names its constraint", async (client) => {
  const insert = client.query("INSERT INTO accounts (id, email) VALUES ($1, $2)", [11, "ada@example.com"]);
  await assert.rejects(insert, { code: "23505", table: "accounts", constraint: "accounts_email_key" });
});

await check("a cursor outside a transaction", async (client) => {
  const cursor = client.query(new Cursor("SELECT n FROM generate_series(1, $1::int) n", [10000]));
  assert.equal((await cursor.read(3000)).length, 3000);
  assert.deepEqual(await cursor.read(2), [{ n: 3001 }, { n: 3002 }]);
  await cursor.close();
  assert.equal((await client.query("SELECT 1")).rowCount, 1);
});

await check("copy", async (client) => {
  const lines = Readable.from(Array(2000).fill("7\t0.25\n"));
  await pipeline(lines, client.query(copy.from("COPY payments (account, amount) FROM STDIN")));
  const output = client.query(copy.to("COPY (SELECT * FROM spending WHERE account = 7) TO STDOUT"));
  assert.equal(await text(output), "7\t2000\t500.00\n");
});

await check("a pool with a statement timeout", async () => {
  const pool = new pg.Pool({ max: 3, statement_timeout: 100 });
  const attempts = Array.from({ length: 4 }, () => assert.rejects(pool.query("SELECT endless()"), { code: "57014" }));
  await Promise.all(attempts).finally(() => pool.end());
});

await check("a cancel from another session", async (client) => {
  await connected({}, async (victim) => {
    const outcome = victim.query("SELECT endless()").catch((error) => error.code);
    const cancel = "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE pid = $1 AND state = 'active'";
    const pause = () => new Promise((resolve) => setTimeout(resolve, 100));
    while (!(await Promise.race([outcome, pause()]))) await client.query(cancel, [victim.processID]);
    assert.equal(await outcome, "57014");
  });
});

await check("login", async () => {
  const ssl = { ca: readFileSync(process.env.CERTIFICATE), host: process.env.PGHOST };
  const options = { user: "analyst", ssl, enableChannelBinding: true };
  await connected(options, (analyst) => assert.rejects(analyst.query("TABLE payments"), { code: "42501" }));
  await assert.rejects(connected({ ...options, password: "wrong" }, assert.fail), { code: "28P01" });
});
